"""What differs between browsers: pasting, the clipboard, undo, and linked files."""

import json

import pytest

from helpers.demo_page import hub_snapshot
from helpers.marionette import CONTROL, driven_firefox
from helpers.tiny import LETTERS, vocab_of

pytestmark = pytest.mark.slow

SHOWN = ".panel:not([hidden])"


@pytest.fixture(scope="module")
def firefox():
    with driven_firefox() as firefox:
        yield firefox


def clipboard(firefox):
    """Firefox lets a page read, without a prompt, what the same page has copied."""
    return firefox.evaluate("navigator.clipboard.readText()")


def test_a_long_paste_and_the_clipboard(firefox, url, tiktoken):
    text = "".join(f"line {number} 🌊\n" for number in range(20_000))
    firefox.call("Navigate", url=f"{url}#t=gpt2")
    firefox.click("#input")
    firefox.evaluate("navigator.clipboard.writeText(arguments[0])", text.replace("\n", "\r\n"))
    firefox.press(f"{CONTROL}v", *"end")
    text += "end"
    firefox.expect_text(f"{SHOWN} .characters", f"{len(text):,}")
    assert firefox.evaluate("document.querySelector('#input').value.length") < 10_000
    firefox.click(f"{SHOWN} .copy-ids")
    firefox.expect_text("#toast", "Copied the ids as JSON.")
    assert json.loads(clipboard(firefox)) == tiktoken.encode(text)

    firefox.click("#clear")
    firefox.expect_text(f"{SHOWN} .characters", "0")
    firefox.press(f"{CONTROL}z")
    firefox.expect_text(f"{SHOWN} .characters", f"{len(text):,}")
    firefox.call("Refresh")
    firefox.click("#input")
    firefox.press(f"{CONTROL}a", f"{CONTROL}x", *"Hello")
    firefox.expect_text(f"{SHOWN} .ids", "15496")
    assert clipboard(firefox) == text


def test_symbolic_links_open_as_files(firefox, url, tmp_path):
    files = {
        "vocab.json": json.dumps(vocab_of([["a", "b"]], ["<s>", *LETTERS])),
        "merges.txt": "a b",
    }
    snapshot = hub_snapshot(tmp_path, files)
    firefox.call("Navigate", url=f"{url}#t=gpt2&text=ab")
    firefox.choose("#files-input", snapshot.iterdir())
    firefox.expect_text("[aria-label='Your files'] .ids", "257")
