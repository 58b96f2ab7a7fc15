"""The demo in Chromium. Expected ids come from the references."""

import json
import re
import subprocess

import pytest

from demo.test_server import COMMAND, demo
from runtimes import chromium, node, serve
from support import ROOT

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

START, END = 49406, 49407


@pytest.fixture(scope="module")
def url():
    with demo() as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, url):
    """A blank tab. An uncaught error, a breach of the policy or an outside request fails."""
    faults, requests = [], []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: requests.append(request.url))
        yield context.new_page()
    assert not faults
    assert all(request.startswith(url.removesuffix("web-demo/")) for request in requests)


def panel(page, name):
    return page.get_by_role("region", name=name)


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def expect_ids(scope, ids, selector=".id"):
    expect(scope.locator(selector)).to_have_text([str(id_) for id_ in ids])


def copied(page, scope, button):
    page.evaluate("navigator.clipboard.writeText('')")
    press(scope, button)
    expect(page.get_by_role("status")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_typing_and_comparing(page, url, tiktoken, plain_clip):
    fetched = []
    page.context.on("request", lambda request: fetched.append(request.url.rpartition("/")[2]))
    page.goto(url)
    clip, gpt2 = panel(page, "CLIP"), panel(page, "GPT-2")
    press(page, "Clear")
    expect(clip.locator(".count")).to_have_text("0")
    text = "A  Café &amp; 🌊"
    page.keyboard.type(text)
    expect_ids(clip, plain_clip.encode(text))
    expect(clip.locator(".output p")).to_have_text("a café & 🌊")
    expect(clip.locator("dd")).to_have_text([str(len(plain_clip.encode(text))), "15", "19"])
    assert [name for name in fetched if name.endswith(".bin")] == ["clip.bin"]

    page.get_by_label("Compare").check()
    expect_ids(gpt2, tiktoken.encode(text))
    assert clip.bounding_box()["y"] == gpt2.bounding_box()["y"]
    assert json.loads(copied(page, gpt2, "Copy ids")) == tiktoken.encode(text)
    version = subprocess.check_output([*COMMAND, "--version"], text=True)
    expect(page.locator("#digest")).to_have_text(re.search(r"[0-9a-f]{64}", version)[0])


def test_tokens_link_to_their_ids_by_pointer_and_keyboard(page, url, tiktoken):
    page.goto(f"{url}#t=gpt2&text=Hi🌊+there%0A%EF%BB%BF")
    tokens, wave = page.locator(".token"), tiktoken.encode("🌊")
    expect(tokens).to_have_text(["Hi", "🌊", "·there", "↵", "BOM"])
    expect(tokens.nth(1)).to_have_attribute("data-split", str(len(wave)))
    tokens.nth(1).hover()
    expect_ids(page, wave, ".id.active")
    expect(panel(page, "GPT-2").locator(".inspector")).to_contain_text("f0 9f 8c 8a")
    page.locator(".id").first.hover()
    expect(page.locator(".token.active")).to_have_text("Hi")

    page.mouse.move(0, 0)
    page.get_by_role("button", name="Copy ids").focus()
    for key in ["Tab", "End", "ArrowLeft", "ArrowLeft"]:
        page.keyboard.press(key)
    expect_ids(page, tiktoken.encode(" there"), ".id.active")
    page.get_by_role("radio", name="GPT-2").press("ArrowLeft")
    expect(panel(page, "CLIP")).to_be_visible()


def test_clips_limit_leaves_room_for_75_tokens(page, url, plain_clip):
    page.goto(f"{url}#t=clip&text={'cat+' * 75}")
    limit = panel(page, "CLIP").locator(".limit")
    expect(limit).to_contain_text("0 left")
    expect(page.locator(".cut, .dropped")).to_have_count(0)
    page.locator("#input").fill("cat " * 75 + "red dog")
    for count in ["77", "79"]:
        page.get_by_label("Add start and end").set_checked(count == "79")
        expect(panel(page, "CLIP").locator(".count")).to_have_text(count)
        expect(limit).to_contain_text("2 over the limit")
        expect_ids(page, plain_clip.encode("red dog"), ".id.dropped")
        expect(page.locator(".cut + .token")).to_contain_text("red")
    expect_ids(page, [START, *plain_clip.encode("cat " * 75), END], ".id:not(.dropped)")


def test_decoding(page, url):
    page.goto(f"{url}#t=gpt2&text=my+draft")
    gpt2, box = panel(page, "GPT-2"), page.locator("#input")
    page.get_by_label("Decode").check()
    for ids in ["[15496, 995]", "\ufeff15496\r\n\r\n995", "tensor([[15496, 995]], device='cpu')"]:
        box.fill("")
        expect_ids(gpt2, [])
        box.fill(ids)
        expect(gpt2.locator(".output p")).to_have_text("Hello world")
    assert copied(page, gpt2, "Copy text") == "Hello world"
    complaints = {"cat": "“cat”", "-1": "“-1”", "1.5": "“1.5”", 2**32: "that large", 60000: "60000"}
    for bad, complaint in complaints.items():
        box.fill(f"15496 {bad}")
        expect(gpt2.get_by_role("alert")).to_contain_text(complaint)
        expect(gpt2.locator(".result")).to_be_hidden()
    page.get_by_label("Encode").check()
    expect(box).to_have_value("my draft")
    expect(gpt2.get_by_role("alert")).to_be_hidden()


def test_a_link_restores_the_page_and_markup_stays_text(page, url, tiktoken):
    text = '<img src="x"><b>100% a+b&t=c #🌊</b>\n<|endoftext|>'
    page.goto(f"{url}#t=unknown&text=%ff%")
    page.get_by_label("Compare").check()
    page.get_by_label("as a token").check()
    page.locator("#input").fill(text)
    link = copied(page, page, "Share link")
    assert link.startswith(f"{url}#")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#input")).to_have_value(text)
    expect_ids(panel(page, "GPT-2"), tiktoken.encode(text, allowed_special="all"))
    expect(panel(page, "CLIP").locator(".output p")).to_contain_text("<b>100%")
    expect(page.locator("main img, main b")).to_have_count(0)
    page.locator("#input").fill("changed")
    expect(page).to_have_url(url)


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


def test_a_late_answer_gives_way_to_newer_text(page, url):
    held = []
    page.context.route("**/gpt2.bin", lambda route: held.append(route))
    page.goto(f"{url}#t=gpt2&text=old")
    page.locator("#input").fill("Hello")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect_ids(page, [15496])


@pytest.mark.parametrize("file", ["worker.js", "isotok.wasm", "gpt2.bin"])
def test_a_failed_download_is_reported_and_tried_again(page, url, file):
    page.context.route(f"**/{file}", lambda route: route.abort())
    page.goto(f"{url}#t=gpt2")
    expect(page.get_by_role("alert")).not_to_be_empty()
    page.context.unroute(f"**/{file}")
    page.locator("#input").fill("Hello")
    expect_ids(page, [15496])


def test_a_plain_file_server_can_host_the_page(browser):
    node("js/prepack.js")
    with serve(ROOT) as site, browser.new_page() as page:
        page.goto(f"{site}/web-demo/#t=gpt2&text=Hello")
        expect_ids(page, [15496])


def test_every_example_fits_a_phone_and_dark_is_dark(page, url):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(url)
    for mode in ["Encode", "Decode"]:
        page.get_by_label(mode).check()
        examples = page.locator("#examples button").all()
        assert examples
        for example in examples:
            example.click()
            expect(page.locator("[aria-busy=true]")).to_have_count(0)
            expect(page.locator(".token:visible").first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert all((int(part) < 128) == (scheme == "dark") for part in re.findall(r"\d+", colour))
