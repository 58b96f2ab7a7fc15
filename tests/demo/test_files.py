"""The demo with the user's own files. Bare merges number the bytes from "!", then each merge."""

import base64
import json
import re
import shutil

import pytest

import isotok
from helpers.demo_page import (
    copied,
    drop,
    expect,
    expect_ids,
    hub_snapshot,
    panel,
    pick,
    press,
    write,
)
from helpers.paths import ROOT
from helpers.tiny import LETTERS, added, byte_level, tokenizer_json

pytestmark = pytest.mark.slow

MERGES = "a b\nab c\n"
UNIGRAM, BPE = (ROOT / f"tests/identical/files/{name}.model" for name in ("unigram", "bpe"))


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
    expect(own.get_by_role("alert")).to_contain_text("under Split pattern")
    own.page.get_by_label("Split pattern").select_option("cl100k")
    expect_ids(own, [256, ord("c")])


def test_a_worker_that_overruns_is_replaced(own, tmp_path, tiktoken):
    # The core's meter stops every real file in time, so this worker is made to hang.
    hang = "Blob.prototype.arrayBuffer = () => { console.log('hangs'); for (;;); };\n"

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


def numbered_from(first):
    """A vocabulary JSON for MERGES, in which "abc" has the id `first`."""
    return json.dumps({token: id_ for id_, token in enumerate(["abc", "ab", *LETTERS], first)})


@pytest.mark.parametrize("order", [1, -1])
def test_files_opened_one_by_one_join(own, tmp_path, order):
    files = write(tmp_path, {"vocab (1).json": numbered_from(4), "merges (1).txt": MERGES})
    first, second = files[::order]
    pick(own, "Open files", first)
    hint = "open the merges file too" if order == 1 else "open its vocab.json too"
    expect(own).to_contain_text(hint)
    pick(own, "Open files", second)
    expect_ids(own, [4])
    expect(own.locator(".file-facts dd").first).to_have_text(f"{first.name}, {second.name}")
    expect(own.locator(".notes li")).to_have_count(0)


def test_files_of_two_models_are_not_mixed(own, tmp_path):
    one = write(tmp_path / "one", {"vocab.json": numbered_from(4), "merges.txt": MERGES})
    two = write(tmp_path / "two", {"vocab.json": numbered_from(9), "merges.txt": MERGES})
    drop(own, *one)
    expect_ids(own, [4])
    drop(own, two[1])
    expect_ids(own, [257])
    expect(own.locator(".notes")).to_contain_text("Closed vocab.json.")
    drop(own, *write(tmp_path, {"vocab.json": '{"a": 0}'}))
    expect(own.locator(".notes")).to_contain_text(re.compile("Closed merges.txt: .* same model"))

    # Chromium renames the second of two dropped files with one name.
    drop(own, one[0], *two)
    expect_ids(own, [4])
    expect(own.locator(".notes")).to_contain_text("Not read: vocab (1).json.")

    for open_both, complaint in [
        (lambda: drop(own, tmp_path / "one", tmp_path / "two"), "one folder at a time"),
        (lambda: pick(own, "Open files", [one[0], *two]), "Two of the files are named vocab.json"),
        (lambda: drop(own, tmp_path / "one", two[0]), "one folder at a time"),
    ]:
        open_both()
        expect(own.get_by_role("alert")).to_contain_text(complaint)
        expect(own.locator(".id:visible")).to_have_count(0)


@pytest.mark.parametrize("view", ["Your files", "Compare"])
def test_a_link_asks_for_the_files_and_keeps_their_family(own, view):
    reference = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=str(UNIGRAM))
    ids, tab = [id_ + 1 for id_ in reference.encode("cat")], own.page
    tab.locator("#input").fill("cat")
    drop(own, UNIGRAM)
    tab.get_by_label("SentencePiece family").select_option("xlm_roberta")
    expect_ids(own, ids)
    tab.get_by_role("radio", name=view).check()
    link = copied(tab, tab, "Share link")

    other = panel(tab.context.new_page(), "Your files")
    other.page.goto(link)
    tab.locator("#input").fill("cat")
    tab.reload()
    for card in (own, other):
        expect(card.get_by_role("alert")).to_contain_text("Open unigram.model")
        expect(card.page.get_by_role("radio", name=view)).to_be_checked()
        pick(card, "Open files", UNIGRAM)
        expect_ids(card, ids)


def test_a_folder_of_symbolic_links_is_explained_and_opens_as_files(own, tmp_path):
    snapshot = hub_snapshot(tmp_path, {"vocab.json": numbered_from(4), "merges.txt": MERGES})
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
        expect(own.locator(".notes")).to_contain_text("symbolic links")
        pick(own, "Open files", list(snapshot.iterdir()))
        expect_ids(own, [4])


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
        expect(own.locator(".folders button")).to_have_text(
            ["Open tokenizer/", "Open tokenizer_2/"]
        )
        press(own, "Open tokenizer/")
        expect_ids(own, [257])
        press(own, "Open tokenizer_2/")
        expect_ids(own, [64, 256])
        expect(own.locator(".about")).to_have_text(f"{tmp_path.name}/tokenizer_2")


def test_the_cut_is_on_the_side_where_the_model_truncates(own, tmp_path):
    config = json.dumps({"model_max_length": 3, "truncation_side": "left"})
    drop(own, *write(tmp_path, {"merges.txt": "x y", "tokenizer_config.json": config}))
    own.page.locator("#input").fill("abcde")
    expect(own.locator(".limit")).to_contain_text("2 over the limit: 3 fit.")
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
        expect(own.locator(".about")).to_have_text(f"case{number}")
        expect(own.get_by_role("alert")).to_have_text(re.compile(f"{re.escape(ending)}$"))
        expect(own.get_by_text("symbolic links")).to_have_count(int("Open files" in ending))
