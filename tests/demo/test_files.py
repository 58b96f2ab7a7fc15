"""The demo with the user's own files. Bare merges number the bytes from "!", then each merge."""

import base64
import json
import re
import shutil

import pytest

import isotok
from demo.test_page import browser, expect, expect_ids, page, panel, press, url  # noqa: F401
from support import ROOT
from tiny import added, byte_level, tokenizer_json

MERGES = "a b\nab c\n"
UNIGRAM, BPE = (ROOT / f"tests/identical/files/{name}.model" for name in ("unigram", "bpe"))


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


def test_a_sentencepiece_model_plain_and_in_a_family(own, tmp_path):
    processor = pytest.importorskip("sentencepiece").SentencePieceProcessor
    unigram, bpe = (processor(model_file=str(model)) for model in (UNIGRAM, BPE))
    tab, tokens, text = own.page, own.locator(".token"), "cat cat  🦜"
    tab.get_by_label("Text", exact=True).fill(text)
    tab.get_by_label("Add start and end tokens").check()
    drop(own, UNIGRAM)
    ids = unigram.encode(text)
    expect_ids(own, ids)
    expect(tokens).to_have_text(["cat", "·cat", "··", "🦜<unk>"])

    family = tab.get_by_label("SentencePiece family")
    with pytest.raises(isotok.InputError) as refusal:
        isotok.load(UNIGRAM, family="")
    families = re.findall(r'"(\w+)"', str(refusal.value))
    expect(family.locator("option")).to_have_text(["From the files", *families])
    # XLM-R moves the pieces up by one, and has <s> at 0, </s> at 2 and <unk> at 3.
    family.select_option("xlm_roberta")
    expect_ids(own, [0, *(id_ + 1 for id_ in ids[:-1]), 3, 2])

    shutil.copy(UNIGRAM, tmp_path / "spiece.model")
    unigram_json = '{"model": {"type": "Unigram"}}'
    write(tmp_path, {"config.json": '{"model_type": "t5"}', "tokenizer.json": unigram_json})
    drop(own, tmp_path)
    expect_ids(own, [*ids, unigram.eos_id()])

    drop(own, BPE)
    tab.get_by_label("Decode").check()
    tab.get_by_label("Ids", exact=True).fill(
        str([bpe.bos_id(), *bpe.encode("cat 🦜"), bpe.unk_id()])
    )
    expect(tokens).to_have_text(["<s>", "·cat", "·", "🦜", "<unk>"])
    expect(tokens.nth(3)).to_have_attribute("data-split", "4")
