"""The demo in Chromium. Expected ids come from the references."""

import json
import re
import subprocess

import pytest

from helpers.demo_page import compare, copied, expect, expect_ids, panel, pass_time_until, press
from helpers.paths import ROOT
from helpers.processes import COMMAND
from helpers.runtimes import node, serve

pytestmark = pytest.mark.slow

START, END = 49406, 49407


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
    expect(clip.locator(".cleaned p")).to_have_text("a café & 🌊")
    expect(clip.locator(".summary dd")).to_have_text(
        [str(len(plain_clip.encode(text))), "15", "19"]
    )
    assert [name for name in fetched if name.endswith(".bin")] == ["clip.bin"]

    compare(page)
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
    expect(limit).to_contain_text("just fits")
    expect(page.locator(".cut, .dropped")).to_have_count(0)
    page.locator("#input").fill("cat " * 75 + "red dog")
    for count in ["77", "79"]:
        page.get_by_label("Add start and end").set_checked(count == "79")
        expect(panel(page, "CLIP").locator(".count")).to_have_text(count)
        expect(limit).to_contain_text("2 over the limit")
        expect_ids(page, plain_clip.encode("red dog"), ".id.dropped")
        expect(page.locator(".cut + .token")).to_contain_text("red")
    expect_ids(page, [START, *plain_clip.encode("cat " * 75), END], ".id:not(.dropped)")


def test_a_link_restores_the_page_and_markup_stays_text(page, url, tiktoken):
    text = '<img src="x"><b>100% a+b&t=c #🌊</b>\n<|endoftext|>'
    page.goto(f"{url}#t=unknown&text=%ff%")
    expect(page.get_by_role("status")).to_contain_text("a tokenizer that the page does not have")
    compare(page)
    page.get_by_label("as a token").check()
    page.locator("#input").fill(text)
    link = copied(page, page, "Share link")
    assert link.startswith(f"{url}#")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#input")).to_have_value(text)
    expect_ids(panel(page, "GPT-2"), tiktoken.encode(text, allowed_special="all"))
    expect(panel(page, "CLIP").locator(".cleaned p")).to_contain_text("<b>100%")
    expect(page.locator("main img, main b")).to_have_count(0)
    page.locator("#input").fill("changed")
    expect(page).to_have_url(url)


def test_copying_waits_for_the_newest_text(page, url):
    page.goto(f"{url}#t=gpt2&text=old")
    expect_ids(page, [727])
    # In one task of the page, the click surely comes before the worker's answer.
    page.evaluate("""() => {
        document.querySelector("#input").select();
        document.execCommand("insertText", false, "Hello");
        document.querySelector(".copy-ids").click();
    }""")
    expect(page.get_by_role("status")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "[15496]"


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
    page.goto(f"{url}#t=gpt2&text=Hello")
    expect(page.get_by_role("alert")).to_contain_text(
        re.compile("connection failed|server still up")
    )
    page.context.unroute(f"**/{file}")
    press(page, "Try again")
    expect_ids(page, [15496])


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        ("isotok.wasm", "Cannot download isotok.wasm: nothing arrived for 10 seconds"),
        ("gpt2.bin", "Cannot download gpt2.bin: nothing arrived for 10 seconds"),
        ("worker.js", "scripts did not arrive"),
    ],
)
def test_a_download_that_hangs_is_reported(page, url, file, complaint):
    page.clock.install()
    page.context.route(f"**/{file}", lambda route: None)
    with page.context.expect_event("request", lambda request: request.url.endswith(file)):
        page.goto(f"{url}#t=gpt2")
    if file != "isotok.wasm":
        # Otherwise that download would be the first to run out of time.
        expect(page.locator("#digest")).not_to_be_empty()
    # Typing on does not put off the message.
    page.locator("#input").fill("Hello")
    pass_time_until(page, page.get_by_text(complaint).locator("visible=true"))


def test_scripts_that_do_not_arrive_are_reported(page, url):
    page.route("**/main.js", lambda route: None)
    page.goto(url, wait_until="commit")
    expect(page.locator("#starting")).to_have_css("visibility", "hidden")
    page.evaluate("document.getAnimations().forEach((wait) => wait.finish())")
    expect(page.locator(".error:visible")).to_contain_text("scripts have not arrived")


def test_a_web_page_in_place_of_a_module_is_reported(page, url):
    page.route("**/isotok.wasm", lambda route: route.fulfill(content_type="text/html", body="<p>"))
    page.goto(url)
    expect(page.get_by_role("alert")).to_contain_text("isotok.wasm: the server sent a web page")


def test_a_plain_file_server_can_host_the_page(browser):
    node("js/prepack.js")
    with serve(ROOT) as site, browser.new_page() as page:
        page.goto(f"{site}/web-demo/#t=gpt2&text=Hello")
        expect_ids(page, [15496])
