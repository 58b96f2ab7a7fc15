"""The demo with the user's own files. Bare merges number the bytes from "!", then each merge."""

import base64
import json

import pytest

from test_demo_page import browser, expect, expect_ids, page, panel, press, url  # noqa: F401
from tiny import added, byte_level, tokenizer_json

MERGES = "a b\nab c\n"


@pytest.fixture
def own(page, url):  # noqa: F811
    page.goto(f"{url}#t=gpt2&text=abc")
    return panel(page, "Your files")


def pick(own, button, paths):
    with own.page.expect_file_chooser() as chooser:
        press(own.page, button)
    chooser.value.set_files(paths)


def drop(own, *paths):
    """As the desktop does it, so that a folder is a folder."""
    session = own.page.context.new_cdp_session(own.page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in files]


def test_files_and_folders_dropped_or_picked(own, tmp_path):
    others = {"README.md": "?", "config.json": "{}", "inner/tokenizer.json": "?"}
    drop(own, *write(tmp_path, {"merges.txt": MERGES}))
    expect_ids(own, [257])
    write(tmp_path, {"merges.txt": "a b", **others})
    drop(own, tmp_path)
    expect_ids(own, [256, 66])
    write(tmp_path, {"merges.txt": "b c"})
    pick(own, "Open a folder", tmp_path)
    expect_ids(own, [64, 256])
    pick(own, "Open files", write(tmp_path, {"merges.txt": MERGES, "tokenizer_config.json": "{}"}))
    expect_ids(own, [257])
    own.page.get_by_label("Compare").check()
    expect(panel(own.page, "CLIP").locator(".count")).to_have_text("1")
    expect(own).to_be_visible()


def test_tokens_show_the_text_that_they_came_from(own, tmp_path):
    roberta = {"type": "RobertaProcessing", "cls": ["<s>", 258], "sep": ["</s>", 259]}
    document = tokenizer_json(
        [["Ġ", "a"], ["Ġa", "b"]],
        added_tokens=[added(marker, special=True) for marker in ("<s>", "</s>")],
        normalizer={"type": "NFC"},
        pre_tokenizer=byte_level(add_prefix_space=True),
        post_processor={**roberta, "trim_offsets": True, "add_prefix_space": True},
    )
    own.page.goto(own.page.url + "&add-special=1")
    drop(own, *write(tmp_path, {"tokenizer.json": json.dumps(document)}))
    # The first space is added, the others are trimmed from the offsets, and the accent is composed.
    own.page.get_by_label("Text", exact=True).fill("ab  ab🦜e\u0301")
    tokens = own.locator(".token")
    expect(tokens).to_have_text(["<s>", "ab", "·", "·ab", "🦜", "e\u0301", "</s>"])
    expect(tokens.nth(4)).to_have_attribute("data-split", "4")


def test_a_refusal_stays_text_and_a_pattern_can_be_chosen(own, tmp_path):
    drop(own, *write(tmp_path, {"<b>.txt": "<img src=x onerror=alert(1)>"}))
    expect(own.get_by_role("alert")).to_contain_text("<b>.txt: this is no vocabulary file")
    expect(own.locator("img, b")).to_have_count(0)

    drop(own, tmp_path)
    expect(own.get_by_role("alert")).to_contain_text(f"{tmp_path.name}: found no tokenizer.json")

    tokens = [*(bytes([byte]) for byte in range(256)), b"ab"]
    lines = [f"{base64.b64encode(token).decode()} {rank}" for rank, token in enumerate(tokens)]
    drop(own, *write(tmp_path, {"mine.tiktoken": "\n".join(lines)}))
    expect(own.get_by_role("alert")).to_contain_text("give pattern")
    own.page.get_by_label("Split pattern").select_option("cl100k")
    expect_ids(own, [256, ord("c")])


def test_a_worker_that_overruns_is_replaced(own, tmp_path, tiktoken):
    # The core's meter stops every real file in time, so this worker is made to hang.
    hang = "File.prototype.arrayBuffer = () => { console.log('hangs'); for (;;); };\n"

    def with_hang(route):
        response = route.fetch()
        route.fulfill(response=response, body=hang + response.text())

    tab, gpt2 = own.page, panel(own.page, "GPT-2")
    expect(gpt2.locator(".count")).to_have_text("1")
    tab.clock.install()
    tab.context.route("**/worker.js", with_hang, times=1)
    with tab.expect_worker() as started, tab.expect_console_message(lambda m: m.text == "hangs"):
        drop(own, *write(tmp_path, {"merges.txt": MERGES}))
    tab.get_by_label("Compare").check()
    tab.get_by_label("Text", exact=True).fill("abc abc")
    expect_ids(gpt2, tiktoken.encode("abc abc"))
    with started.value.expect_event("close"):
        tab.clock.run_for(11_000)
    # The text changed meanwhile, so a new worker is asked at once.
    expect_ids(own, [257, 220, 257])

    tab.context.route("**/worker.js", with_hang, times=1)
    with tab.expect_console_message(lambda message: message.text == "hangs"):
        drop(own, tmp_path / "merges.txt")
    tab.clock.run_for(11_000)
    expect(own.get_by_role("alert")).to_contain_text("more than 10 seconds")
