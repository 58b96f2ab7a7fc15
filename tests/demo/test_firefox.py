"""What differs between browsers: pasting, the clipboard, undo, and linked files."""

import json

import pytest

from helpers.demo_page import hub_snapshot, write
from helpers.marionette import CONTROL, driven_firefox
from helpers.tiny import LETTERS, vocab_of

pytestmark = pytest.mark.slow

SHIFT = "\ue008"


@pytest.fixture(scope="module")
def firefox():
    with driven_firefox() as firefox:
        yield firefox


def clipboard(firefox):
    """Firefox lets a page read, without a prompt, what the same page has copied."""
    return firefox.evaluate("navigator.clipboard.readText()")


def paste(firefox, text):
    firefox.evaluate("navigator.clipboard.writeText(arguments[0])", text)
    firefox.press(f"{CONTROL}v")


def visit(firefox, address):
    """In a new tab, which has kept no input."""
    firefox.open_tab()
    firefox.call("Navigate", url=address)


def test_paste_undo_and_reload(firefox, url):
    visit(firefox, f"{url}#t=gpt2")
    firefox.click("#input")
    firefox.press(*"Hello")
    paste(firefox, " world\r\n")
    firefox.expect_text(".ids", "15496 995 198")
    firefox.press(f"{CONTROL}z")
    firefox.expect_text(".ids", "15496")
    firefox.press(f"{CONTROL}{SHIFT}z")
    firefox.expect_text(".ids", "15496 995 198")
    firefox.click("#clear")
    firefox.expect_text(".count", "0")
    firefox.press(f"{CONTROL}z")
    firefox.expect_text(".ids", "15496 995 198")
    firefox.call("Refresh")
    firefox.expect_text(".ids", "15496 995 198")
    firefox.call("Navigate", url=f"{url}#t=gpt2&text=old")
    firefox.expect_text(".ids", "727")
    firefox.call("Back")
    firefox.expect_text(".ids", "15496 995 198")


def test_a_huge_paste_and_the_clipboard(firefox, url, tiktoken):
    pasted = "".join(f"line {number} 🌊\n" for number in range(20_000))
    text = f"{pasted}end"
    visit(firefox, f"{url}#t=gpt2")
    firefox.click("#input")
    paste(firefox, pasted.replace("\n", "\r\n"))
    firefox.press(*"end")
    firefox.expect_text(".characters", f"{len(text):,}")
    firefox.expect_text(".document-size", f"{len(pasted):,} characters, 20,000 lines")
    firefox.click(".copy-ids")
    firefox.expect_text("#toast", "Copied the ids as JSON.")
    assert json.loads(clipboard(firefox)) == tiktoken.encode(text)

    firefox.click("#clear")
    firefox.expect_text(".characters", "0")
    firefox.press(f"{CONTROL}z")
    firefox.expect_text(".characters", f"{len(text):,}")
    firefox.call("Refresh")
    firefox.click(".copy-document")
    firefox.expect_text("#toast", "Copied the document.")
    assert clipboard(firefox) == text


def test_a_chat_is_pasted_undone_and_reloaded(firefox, url, tmp_path):
    template = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}"
    files = write(tmp_path, {"merges.txt": "a b", "chat_template.jinja": template})
    visit(firefox, f"{url}#t=gpt2&chat=user:+a")
    firefox.choose("#files-input", files)
    firefox.expect_text(".tokens", "<user>a")
    firefox.click("#add-message")
    paste(firefox, "b\r\nuser:c")
    firefox.expect_text(".tokens", "<user>a<assistant>b↵\nuser:c")
    firefox.press(f"{CONTROL}z")
    firefox.expect_text(".tokens", "<user>a<assistant>")
    firefox.press("b")
    firefox.call("Refresh")
    firefox.choose("#files-input", files)
    firefox.expect_text(".tokens", "<user>a<assistant>b")


def test_symbolic_links_open_as_files(firefox, url, tmp_path):
    files = {
        "vocab.json": json.dumps(vocab_of([["a", "b"]], ["<s>", *LETTERS])),
        "merges.txt": "a b",
    }
    snapshot = hub_snapshot(tmp_path, files)
    visit(firefox, f"{url}#t=gpt2&text=ab")
    firefox.choose("#files-input", snapshot.iterdir())
    firefox.expect_text(".panel:has(.close:not([hidden])) .ids", "257")
