"""The demo with the files of published models. Expected ids come from the references."""

import base64

import pytest

from helpers.demo_page import (
    chip,
    copied,
    copied_ids,
    drop,
    expect,
    expect_ids,
    failure,
    panel,
    pick,
    press,
)
from helpers.openai_files import ranks_file
from helpers.outside import shared
from helpers.zoo import zoo

pytestmark = pytest.mark.slow

TEXT = "Hello, wörld! I'LL pay 1234567 € for 🦜\n\n  日本語"


def reference_ids(folder, text, **options):
    tokenizer = pytest.importorskip("tokenizers").Tokenizer.from_file(f"{folder}/tokenizer.json")
    return tokenizer.encode(text, **options).ids


def test_llama_3(own):
    folder = zoo("llama3")
    own.page.locator("#input").fill(TEXT)
    own.page.get_by_label("Add start and end").check()
    drop(own, folder)
    ids = reference_ids(folder, TEXT)
    expect_ids(own, ids)
    expect(own.locator(".file-facts")).to_contain_text("128,256 tokens")
    own.page.get_by_label("Decode").check()
    own.page.get_by_label("Skip special").check()
    own.page.locator("#input").fill(str({"input_ids": [128_000, *ids, 128_001]}))
    assert copied(own.page, own, "Copy text") == TEXT


def openai_reference(name, monkeypatch):
    tiktoken = pytest.importorskip("tiktoken")
    from tiktoken_ext import openai_public

    lines = map(str.split, ranks_file(name).read_text().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    return tiktoken.Encoding(**getattr(openai_public, name)())


def test_openais_encodings_built_in_and_as_a_file(own, monkeypatch):
    tab, text, fetched = own.page, f"{TEXT}<|endoftext|>", []
    tab.context.on("request", lambda request: fetched.append(request.url.rpartition("/")[2]))
    tab.locator("#input").fill(text)
    tab.get_by_label("as a token").check()
    for name, encoding in {"GPT-4o": "o200k", "GPT-4": "cl100k"}.items():
        ids = openai_reference(f"{encoding}_base", monkeypatch).encode(text, allowed_special="all")
        assert f"{encoding}.bin" not in fetched
        chip(tab, name).check()
        expect_ids(panel(tab, name), ids)
        assert fetched.count(f"{encoding}.bin") == 1
        assert f"#t={encoding}_base&" in copied(tab, tab, "Share link")
    pick(own, "Open files", ranks_file("cl100k_base"))
    expect(own.locator("h2")).to_have_text("cl100k_base.tiktoken")
    assert copied_ids(own) == ids


def test_qwen_takes_its_own_configuration_and_not_llamas(own):
    qwen, tab = zoo("qwen2.5"), own.page
    tab.locator("#input").fill(TEXT)
    tab.get_by_label("Add start and end").check()
    drop(own, qwen / "tokenizer.json")
    ids = reference_ids(qwen, TEXT)
    expect_ids(own, ids)
    drop(own, zoo("llama3.1") / "tokenizer_config.json")
    press(tab, "Add to tokenizer.json")
    expect(failure(tab)).to_contain_text("is it from another model?")
    expect(own.locator(".file-facts dd").first).to_have_text("tokenizer.json")
    pick(own, "Add files", qwen / "tokenizer_config.json")
    expect(own.locator(".limit")).to_contain_text("room for 131,072")
    expect_ids(own, ids)


def test_robertas_files_one_by_one(own):
    folder = zoo("roberta-base")
    own.page.locator("#input").fill(TEXT)
    for button, name in [
        ("Open files", "vocab.json"),
        ("Open files", "merges.txt"),
        ("Add files", "config.json"),
    ]:
        pick(own, button, folder / name)
        expect(own.locator(".file-facts dd").first).to_contain_text(name)
    own.page.get_by_label("Add start and end").check()
    expect_ids(own, reference_ids(folder, TEXT))


@pytest.mark.parametrize("path", ["transformers-clip", "openai-clip/bpe_simple_vocab_16e6.txt.gz"])
def test_ones_own_clip_has_the_limit(own, plain_clip, path):
    own.page.locator("#input").fill("cat " * 75 + "red dog")
    drop(own, shared(f"vocabularies/{path}").resolve())
    expect(own.locator(".cut")).to_have_text("77-token limit")
    expect_ids(own, plain_clip.encode("red dog"), ".id.dropped")


def auto_ids(folder, **options):
    auto = pytest.importorskip("transformers").AutoTokenizer
    return auto.from_pretrained(folder, **options).encode(TEXT)


@pytest.fixture
def marked(own):
    own.page.locator("#input").fill(TEXT)
    own.page.get_by_label("Add start and end").check()
    return own


def test_a_bert_folder_and_its_lone_vocabulary(marked):
    folder, tab = zoo("bert-base-cased"), marked.page
    drop(marked, folder)
    expect_ids(marked, auto_ids(folder))
    expect(marked.locator(".file-facts")).to_contain_text("WordPiece, 28,996 tokens")
    expect(marked.locator(".limit")).to_contain_text("room for 510, plus 2")
    expect(marked.locator(".token").nth(1)).to_have_text("Hello")

    pick(marked, "Open files", folder / "vocab.txt")
    expect(marked.locator(".notes")).to_contain_text("choose that under Letter case")
    expect_ids(marked, auto_ids(folder))
    tab.get_by_label("Letter case").select_option("uncased")
    expect_ids(marked, auto_ids(folder, do_lower_case=True))
    expect(marked.locator(".notes li")).to_have_count(0)
    assert "casing=uncased" in copied(tab, tab, "Share link")


def test_llamas_two_files(marked):
    folder, tab = zoo("llama2-meta"), marked.page
    transformers = pytest.importorskip("transformers")
    pick(marked, "Open files", folder / "tokenizer.model")
    expect(marked.locator(".notes")).to_contain_text("SentencePiece’s own ids")
    for family in ["llama", "gemma"]:
        tab.get_by_label("SentencePiece family").select_option(family)
        slow = getattr(transformers, f"{family.title()}Tokenizer")(str(folder / "tokenizer.model"))
        expect_ids(marked, slow.encode(TEXT))

    pick(marked, "Open files", folder / "tokenizer.json")
    expect(marked.locator(".file-facts dd").first).to_have_text("tokenizer.json")
    ids = reference_ids(folder, TEXT)
    expect_ids(marked, ids)
    tab.get_by_label("Decode").check()
    tab.get_by_label("Skip special").check()
    tab.locator("#input").fill(str(ids))
    assert copied(tab, marked, "Copy text") == TEXT
