"""The input box: long texts, undo and reloads."""

import json

import pytest

from helpers.demo_page import copied, expect, expect_ids, panel, press

pytestmark = pytest.mark.slow

LONG = "".join(f"{number} 🌊\n" for number in range(6000))


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator("#input").press("ControlOrMeta+v")


def whole_text(page):
    page.locator("#input").press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+c")
    return page.evaluate("navigator.clipboard.readText()")


def test_a_pasted_megabyte_is_counted_whole_and_drawn_in_part(page, url, tiktoken):
    text = "The quick brown fox jumps over the lazy dog.\n" * 23_400
    page.goto(f"{url}#t=gpt2")
    gpt2, box, ids = panel(page, "GPT-2"), page.locator("#input"), tiktoken.encode(text)
    page.evaluate("text => navigator.clipboard.writeText(text)", text.replace("\n", "\r\n"))
    box.press("ControlOrMeta+v")
    expect(gpt2.locator(".count")).to_have_text(f"{len(ids):,}")
    assert len(page.workers) == 1
    assert len(box.input_value()) < 10_000
    expect(gpt2.locator(".id")).to_have_count(1000)
    press(gpt2, "Show more")
    expect(gpt2.locator(".id")).to_have_count(2000)
    assert json.loads(copied(page, gpt2, "Copy ids")) == ids
    press(page, "Share link")
    expect(page.get_by_role("status")).to_contain_text("too long")

    box.press("ControlOrMeta+a")
    box.press("ControlOrMeta+c")
    assert page.evaluate("navigator.clipboard.readText()") == text
    page.keyboard.type("Hello")
    expect_ids(gpt2, [15496])


def test_undo_brings_back_all_of_a_long_text(page, url):
    page.goto(f"{url}#t=gpt2&text={'word+' * 8000}")
    characters = panel(page, "GPT-2").locator(".characters")
    expect(characters).to_have_text("40,000")
    for key, count in [("Backspace", "0"), ("ControlOrMeta+z", "40,000")]:
        page.locator("#input").press("ControlOrMeta+a")
        page.keyboard.press(key)
        expect(characters).to_have_text(count)
    press(page, "Show all")
    expect(page.locator("#input")).to_have_value("word " * 8000)


def test_typing_goes_on_where_a_long_paste_ends(page, url):
    page.goto(f"{url}#t=gpt2&text=[]")
    page.locator("#input").press("ArrowRight")
    paste(page, LONG)
    page.keyboard.type("here")
    for key, typed in [("Control+Home", "<"), ("Control+End", ">")]:
        page.keyboard.press(key)
        page.keyboard.type(typed)
    press(page, "Go to start")
    page.keyboard.type("!")
    assert whole_text(page) == f"!<[{LONG}here]>"


def test_the_caret_passes_the_edge_of_what_the_box_holds(page, url):
    lines = [f"{number:>39}\n" for number in range(1000)]
    page.goto(f"{url}#t=gpt2")
    paste(page, "".join(lines))
    assert lines[-130] not in page.locator("#input").input_value()
    for _ in range(130):
        page.keyboard.press("ArrowUp")
    page.keyboard.type("x")
    assert whole_text(page) == "".join([*lines[:-130], "x", *lines[-130:]])


def test_clear_an_example_and_a_cut_can_be_undone(page, url):
    page.goto(f"{url}#t=gpt2")
    box = page.locator("#input")
    box.press_sequentially("mine")
    press(page, "Clear")
    page.keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value("mine")
    press(page, "Numbers")
    page.keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value("mine")
    press(page, "Undo")
    expect(box).to_have_value("")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    box.press("ControlOrMeta+Shift+z")
    paste(page, LONG)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+x")
    expect(box).to_have_value("")
    page.keyboard.press("ControlOrMeta+z")
    assert whole_text(page) == f"mine{LONG}"
    page.keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value("mine")


def test_a_reload_keeps_both_inputs_and_the_controls(page, url):
    page.goto(f"{url}#t=gpt2")
    paste(page, LONG)
    page.get_by_label("Decode").check()
    page.locator("#input").fill("15496 50256")
    page.get_by_label("Skip special").check()
    page.reload()
    expect(panel(page, "GPT-2").locator(".output p")).to_have_text("Hello")
    page.get_by_label("Encode").check()
    assert whole_text(page) == LONG

    page.goto("about:blank")
    page.goto(f"{url}#t=gpt2&text=Hello")
    expect_ids(page, [15496])
    press(page, "Undo")
    assert whole_text(page) == LONG


def test_the_browser_asks_before_it_drops_a_text_too_long_to_keep(page, url):
    page.goto(f"{url}#t=gpt2")
    page.get_by_label("Decode").check()
    paste(page, " " * 6_000_000)
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()
