"""The demo with the user's own files. Bare merges number the bytes from "!", then each merge."""

import base64
import json
import re
import shutil

import pytest

import isotok
from helpers.demo_page import (
    chip,
    compare,
    drop,
    expect,
    expect_ids,
    expect_own_models,
    failure,
    hub_snapshot,
    option,
    panel,
    pass_time_until,
    pick,
    press,
    write,
)
from helpers.gguf_files import bpe_keys, with_weights, write_gguf
from helpers.paths import ROOT
from helpers.tiny import added, byte_level, tokenizer_json

pytestmark = pytest.mark.slow

MERGES = "a b\nab c\n"
UNIGRAM, BPE = (ROOT / f"tests/identical/files/{name}.model" for name in ("unigram", "bpe"))


def test_files_and_folders_stay_open_until_they_are_closed(own, tmp_path):
    tab, others = own.page, {"README.md": "?", "config.json": "{}"}
    drop(own, *write(tmp_path, {"merges.txt": MERGES}))
    expect_ids(own, [257])
    write(tmp_path / "dropped", {"merges.txt": "a b", **others})
    drop(own, tmp_path / "dropped")
    expect_ids(own, [256, 66])
    write(tmp_path / "picked", {"merges.txt": "b c", **others})
    pick(own, "Open a folder", tmp_path / "picked")
    expect_ids(own, [64, 256])
    pick(own, "Open files", write(tmp_path, {"merges.txt": "x y", "tokenizer_config.json": "{}"}))
    expect_ids(own, [64, 65, 66])
    expect_own_models(tab, ["merges.txt", "dropped", "picked", "merges.txt (2)"])

    option(own, "Name").fill("Mine")
    tab.keyboard.press("Enter")
    # The file has changed on the disk since it was opened.
    chip(tab, "merges.txt").check()
    option(own, "Split pattern").select_option("cl100k")
    expect_ids(own, [257])
    with tab.expect_worker() as started:
        drop(own, tmp_path / "dropped")
    expect_ids(own, [256, 66])
    expect_own_models(tab, ["merges.txt", "dropped", "picked", "Mine"])
    with started.value.expect_event("close"):
        press(own, "Close")
    expect_own_models(tab, ["merges.txt", "picked", "Mine"])
    expect_ids(panel(tab, "Mine"), [64, 65, 66])


def test_several_folders_and_gguf_files_open_at_once(own, tmp_path):
    tab = own.page
    write(tmp_path, {"one/merges.txt": MERGES})
    # Reading either file whole would take 30 GB.
    for name, merges in {"b.gguf": [("b", "c")], "a.gguf": [("a", "b")]}.items():
        with_weights(write_gguf(tmp_path / name, bpe_keys(merges)))
    compare(tab)
    drop(own, tmp_path / "one", tmp_path / "a.gguf", tmp_path / "b.gguf")
    for name, ids in {"one": [257], "a.gguf": [256, 66], "b.gguf": [64, 256]}.items():
        expect_ids(panel(tab, name), ids)
    expect(panel(tab, "a.gguf").locator(".limit")).to_contain_text("room for 64")


def test_a_packed_file_is_known_by_its_content(own, tmp_path):
    write(
        tmp_path / "model",
        {"merges.txt": MERGES, "chat_template.jinja": "x{{ messages[0].content }}"},
    )
    drop(own, *write(tmp_path, {"mine.data": isotok.load(tmp_path / "model").pack()}))
    expect_ids(panel(own.page, "mine.data"), [257])
    own.page.goto(f"{own.page.url}#t=gpt2&chat=user:+abc")
    chip(own.page, "mine.data").check()
    expect_ids(own, [87, 257])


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


def test_a_failed_open_closes_nothing_and_a_pattern_can_be_chosen(own, tmp_path):
    tab = own.page
    drop(own, *write(tmp_path / "good", {"merges.txt": MERGES}))
    expect_ids(own, [257])
    bad = {"<b>.txt": "<img src=x onerror=alert(1)>", "cat.png": b"\x89PNG\r\n\x1a\n\0\0"}
    for file in write(tmp_path / "bad", bad):
        drop(own, file)
        expect(failure(tab)).to_contain_text(f"{file.name}: ")
        expect(tab.locator("main img, main b")).to_have_count(0)
    drop(own, tmp_path / "bad")
    expect(failure(tab)).to_contain_text("bad: found no tokenizer.json")
    press(tab, "Dismiss")
    expect(failure(tab)).to_have_count(0)
    tab.locator("#input").fill("abc abc")
    expect_ids(own, [257, 220, 257])
    expect_own_models(tab, ["merges.txt"])

    tab.locator("#input").fill("abc")
    tokens = [*(bytes([byte]) for byte in range(256)), b"ab"]
    lines = [f"{base64.b64encode(token).decode()} {rank}" for rank, token in enumerate(tokens)]
    drop(own, *write(tmp_path, {"mine.tiktoken": "\n".join(lines)}))
    expect(own.get_by_role("alert")).to_contain_text("under Split pattern")
    own.page.get_by_label("Split pattern").select_option("cl100k")
    expect_ids(own, [256, ord("c")])


def test_a_worker_that_overruns_is_replaced(own, tmp_path, tiktoken):
    # The core's meter stops every real file in time, so this worker is made to hang.
    hang = """addEventListener("message", ({ data }) => {
        if (data.question.query?.input === "hang") { console.log("hangs"); for (;;); }
    });"""

    def with_hang(route):
        response = route.fetch()
        route.fulfill(response=response, body=hang + response.text())

    tab, gpt2, box = own.page, panel(own.page, "GPT-2"), own.page.locator("#input")
    compare(tab)
    expect(tab.locator(".count")).to_have_text(["1", "1"])
    tab.clock.install()
    tab.context.route("**/worker.js", with_hang)
    with tab.expect_worker() as started:
        drop(own, *write(tmp_path, {"merges.txt": MERGES}))
    expect_ids(own, [257])
    with tab.expect_console_message(lambda message: message.text == "hangs"):
        box.fill("hang")
    box.fill("abc abc")
    expect_ids(gpt2, tiktoken.encode("abc abc"))
    expect(panel(tab, "CLIP").locator(".count")).to_have_text("2")
    with started.value.expect_event("close"):
        tab.clock.run_for(11_000)
    # The text changed meanwhile, so a new worker is asked at once.
    expect_ids(own, [257, 220, 257])

    with tab.expect_console_message(lambda message: message.text == "hangs"):
        box.fill("hang")
    pass_time_until(tab, own.get_by_text("more than 10 seconds"))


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

    expect(own.locator(".notes")).to_contain_text("SentencePiece’s own ids")

    family = tab.get_by_label("SentencePiece family")
    with pytest.raises(isotok.InputError) as refusal:
        isotok.load(UNIGRAM, family="")
    families = re.findall(r'"(\w+)"', str(refusal.value))
    expect(family.locator("option")).to_have_text(["From the files", *families])
    # XLM-R moves the pieces up by one, and has <s> at 0, </s> at 2 and <unk> at 3.
    family.select_option("xlm_roberta")
    expect_ids(own, [0, *(id_ + 1 for id_ in ids[:-1]), 3, 2])
    expect(own.locator(".file-facts dd").last).to_have_text("xlm_roberta")
    expect(own.locator(".notes li")).to_have_count(0)

    shutil.copy(UNIGRAM, tmp_path / "spiece.model")
    write(tmp_path, {"config.json": '{"model_type": "t5"}'})
    drop(own, tmp_path)
    expect_ids(own, [*ids, unigram.eos_id()])
    expect(own.locator(".file-facts dd").last).to_have_text("t5")

    drop(own, BPE)
    tab.get_by_label("Decode").check()
    tab.get_by_label("Ids", exact=True).fill(
        str([bpe.bos_id(), *bpe.encode("cat 🦜"), bpe.unk_id()])
    )
    expect(tokens).to_have_text(["<s>", "·cat", "·", "🦜", "<unk>"])
    expect(tokens.nth(3)).to_have_attribute("data-split", "4")


def test_a_folder_of_symbolic_links_is_explained_and_opens_as_files(own, tmp_path):
    snapshot = hub_snapshot(tmp_path, {"merges.txt": MERGES, "config.json": "{}"})
    # Chromium lists no links. Playwright would wait for the files that it sees itself.
    session = own.page.context.new_cdp_session(own.page)
    chooser = session.send("Runtime.evaluate", {"expression": "document.all['folder-input']"})
    picked = {"files": [str(snapshot)], "objectId": chooser["result"]["objectId"]}
    for open_folder in [
        lambda: session.send("DOM.setFileInputFiles", picked),
        lambda: drop(own, snapshot),
        lambda: drop(own, tmp_path),
    ]:
        open_folder()
        expect(failure(own.page)).to_contain_text("symbolic links")
        press(own.page, "Dismiss")
    pick(own, "Open files", list(snapshot.iterdir()))
    expect_ids(own, [257])


def test_a_stable_diffusion_folder_offers_its_tokenizers(own, tmp_path):
    files = {
        "model_index.json": "{}",
        "text_encoder/config.json": "{}",
        "tokenizer/merges.txt": MERGES,
        "tokenizer_2/merges.txt": "b c",
    }
    write(tmp_path, files)
    for open_folder in [lambda: drop(own, tmp_path), lambda: pick(own, "Open a folder", tmp_path)]:
        open_folder()
        expect(own.page.locator(".offers button")).to_have_text(
            ["Open tokenizer/", "Open tokenizer_2/"]
        )
        press(own.page, "Open tokenizer/")
        expect_ids(own, [257])
        press(own.page, "Open tokenizer_2/")
        expect_ids(own, [64, 256])
        names = [f"{tmp_path.name}/tokenizer", f"{tmp_path.name}/tokenizer_2"]
        expect_own_models(own.page, names)
        press(own.page, "Dismiss")


def test_the_cut_is_on_the_side_where_the_model_truncates(own, tmp_path):
    config = json.dumps({"model_max_length": 3, "truncation_side": "left"})
    drop(own, *write(tmp_path, {"merges.txt": "x y", "tokenizer_config.json": config}))
    own.page.locator("#input").fill("abcde")
    expect(own.locator(".limit")).to_contain_text(
        "2 over the limit, from “ab”. There is room for 3."
    )
    expect_ids(own, [64, 65], ".id.dropped")


def test_refusals_name_only_what_the_page_has(own, tmp_path):
    model, clip = (
        UNIGRAM.read_bytes(),
        json.dumps({f"{n}</w>": n for n in range(600)} | {"a</w>": 600}),
    )
    unknown = '{"tokenizer_class": "MadeUpTokenizer"}'
    folders = [
        ({"notes.txt": "?"}, "choose the tokenizer’s files with Open files"),
        ({"a.tiktoken": "?", "b.tiktoken": "?"}, "choose the tokenizer’s files with Open files"),
        (
            {"spiece.model": model, "tokenizer_config.json": unknown},
            "choose a SentencePiece family",
        ),
        ({"spiece.model": model, "config.json": '{"model_type": "m2m_100"}'}, "open that file too"),
        ({"merges.txt": MERGES, "tokenizer_config.json": unknown}, "under Split pattern"),
        ({"merges.txt": MERGES, "vocab.json": json.dumps({"a" * 5000: 0})}, "raise that limit"),
        ({"merges.txt": "a a</w>", "vocab.json": clip}, "from the same model?"),
    ]
    for number, (files, ending) in enumerate(folders):
        write(tmp_path / f"case{number}", files)
        drop(own, tmp_path / f"case{number}")
        # Files that another file or an option would cure stay open, and their card says which.
        where = (
            panel(own.page, f"case{number}") if 2 <= number <= 4 else own.page.locator("#attempts")
        )
        expect(where.get_by_role("alert")).to_have_text(re.compile(re.escape(ending) + r"($|\. )"))
        expect(where.get_by_text("symbolic links")).to_have_count(int("Open files" in ending))
        if number < 2:
            press(own.page, "Dismiss")
