"""The input box: long texts, undo and reloads."""

import pytest

from helpers.demo_page import copied, copied_ids, expect, expect_ids, panel, paste, press, switch_to

pytestmark = pytest.mark.slow

LONG = "".join(f"{number} 🌊\n" for number in range(6000))
HUGE = LONG * 3


def selected(page):
    page.keyboard.press("ControlOrMeta+c")
    return page.evaluate("navigator.clipboard.readText()")


def expect_length(page, text):
    expect(page.locator(".characters")).to_have_text(f"{len(text):,}")


def test_a_pasted_megabyte_is_attached_counted_whole_and_drawn_in_part(page, url, tiktoken):
    text = "The quick brown fox jumps over the lazy dog.\n" * 23_400
    page.goto(f"{url}#t=gpt2")
    gpt2, box, ids = panel(page, "GPT-2"), page.locator("#input"), tiktoken.encode(text)
    paste(box, text.replace("\n", "\r\n"))
    expect(gpt2.locator(".count")).to_have_text(f"{len(ids):,}")
    document = page.get_by_role("group", name="Attached document")
    expect(document).to_contain_text("1,053,000 characters, 23,400 lines")
    expect(document).to_contain_text("The quick brown fox")
    assert len(document.text_content()) < 1000
    expect(box).to_have_value("")
    expect(gpt2.locator(".id")).to_have_count(1000)
    press(gpt2, "Show more")
    expect(gpt2.locator(".id")).to_have_count(2000)
    assert copied_ids(gpt2) == ids
    assert copied(page, page, "Copy the document") == text
    press(page, "Share link")
    expect(page.get_by_role("status")).to_contain_text("too long")

    box.fill("Hello")
    press(page, "Remove the document")
    expect_ids(gpt2, [15496])


def test_typing_goes_on_where_a_huge_paste_ends_and_all_is_undone(page, url, tiktoken):
    page.goto(f"{url}#t=gpt2&text=[]")
    box = page.locator("#input")
    box.press("End")
    box.press("ArrowLeft")
    paste(box, HUGE)
    page.keyboard.type("x")
    assert copied_ids(panel(page, "GPT-2")) == tiktoken.encode(f"[{HUGE}x]")
    box.press("ControlOrMeta+z")
    expect_length(page, f"[{HUGE}]")
    box.press("ControlOrMeta+z")
    expect(box).to_have_value("[]")
    expect_length(page, "[]")
    box.press("ControlOrMeta+Shift+z")
    assert copied(page, page, "Copy the document") == f"[{HUGE}]"
    paste(box, HUGE)
    expect(page.get_by_role("status")).to_contain_text("Added to the attached document")
    expect_length(page, f"[{HUGE}]{HUGE}")


def test_selections_reach_the_ends_of_a_long_text(page, url):
    page.goto(f"{url}#t=gpt2")
    box = page.locator("#input")
    paste(box, LONG)
    box.press("Control+Shift+Home")
    assert selected(page) == LONG
    box.press("ControlOrMeta+a")
    box.press("ArrowLeft")
    page.keyboard.type("<")
    expect(box).to_have_value(f"<{LONG}")
    box.press("Control+Shift+End")
    box.press("Delete")
    expect_ids(page, [27])
    box.press("ControlOrMeta+z")
    expect_length(page, f"<{LONG}")


def test_undo_after_an_input_method_and_after_a_drag(page, url):
    page.goto(f"{url}#t=gpt2&text=first+second+third")
    box, session = page.locator("#input"), page.context.new_cdp_session(page)
    box.press("End")
    for part in ["n", "に", "にほ"]:
        session.send(
            "Input.imeSetComposition", {"text": part, "selectionStart": 1, "selectionEnd": 1}
        )
    session.send("Input.insertText", {"text": "日本"})
    expect(box).to_have_value("first second third日本")
    box.press("ControlOrMeta+z")
    expect(box).to_have_value("first second third")

    box.evaluate("box => box.setSelectionRange(0, 6)")
    frame = box.bounding_box()
    page.mouse.move(frame["x"] + 28, frame["y"] + 28)
    page.mouse.down()
    page.mouse.move(frame["x"] + 300, frame["y"] + 28, steps=5)
    page.mouse.up()
    expect(box).to_have_value("second thirdfirst ")
    box.press("ControlOrMeta+z")
    expect(box).to_have_value("first second third")
    expect(page.locator(".token")).to_have_text(["first", "·second", "·third"])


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
    press(page, "Redo")
    expect(box).to_have_value("mine")

    # The cut leaves the text as Clear did, and is undone first all the same.
    press(page, "Clear")
    paste(box, "pasted")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+x")
    for text in ["pasted", "", "mine"]:
        page.keyboard.press("ControlOrMeta+z")
        expect(box).to_have_value(text)
        expect_length(page, text)


def test_undo_stays_within_a_mode(page, url):
    page.goto(f"{url}#t=gpt2")
    box = page.locator("#input")
    box.press_sequentially("text")
    switch_to(page, "Decode")
    box.press_sequentially("995")
    switch_to(page, "Encode")
    box.press("ControlOrMeta+z")
    expect(box).to_have_value("")
    switch_to(page, "Decode")
    expect(box).to_have_value("995")


def test_a_reload_keeps_both_inputs_and_the_controls(page, url):
    page.goto(f"{url}#t=gpt2")
    box = page.locator("#input")
    paste(box, HUGE)
    switch_to(page, "Decode")
    box.fill("15496 50256")
    page.get_by_label("Skip special").check()
    page.reload()
    expect(panel(page, "GPT-2").locator(".decoded p")).to_have_text("Hello")
    switch_to(page, "Encode")
    assert copied(page, page, "Copy the document") == HUGE

    page.goto("about:blank")
    page.goto(f"{url}#t=gpt2&text=Hello")
    expect_ids(page, [15496])
    press(page, "Undo")
    assert copied(page, page, "Copy the document") == HUGE


def test_the_browser_asks_before_it_drops_a_text_too_long_to_keep(page, url):
    page.goto(f"{url}#t=gpt2")
    switch_to(page, "Decode")
    paste(page.locator("#input"), " " * 6_000_000)
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()
