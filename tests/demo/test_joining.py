"""Which files become one model. Bare merges number the bytes from "!", then each merge."""

import json
import re

import pytest

from helpers.demo_page import (
    drop,
    expect,
    expect_ids,
    expect_own_models,
    failure,
    option,
    pick,
    press,
    write,
)
from helpers.gguf_files import bpe_keys, with_weights, write_gguf
from helpers.paths import ROOT
from helpers.tiny import LETTERS, tokenizer_json

pytestmark = pytest.mark.slow

MERGES = "a b\nab c\n"
UNIGRAM = ROOT / "tests/identical/files/unigram.model"


def numbered_from(first):
    """A vocabulary JSON for MERGES, in which "abc" has the id `first`."""
    return json.dumps({token: id_ for id_, token in enumerate(["abc", "ab", *LETTERS], first)})


def in_use(card):
    return card.locator(".file-facts dd").first


@pytest.mark.parametrize("order", [1, -1])
def test_the_halves_of_a_vocabulary_join(own, tmp_path, order):
    files = write(tmp_path, {"vocab (1).json": numbered_from(4), "merges (1).txt": MERGES})
    first, second = files[::order]
    pick(own, "Open files", first)
    hint = "open the merges file too" if order == 1 else "open its vocab.json too"
    expect(own).to_contain_text(hint)
    pick(own, "Open files", second)
    expect_ids(own, [4])
    expect(in_use(own)).to_have_text(", ".join(["vocab.json", "merges.txt"][::order]))
    expect(own.locator(".notes li")).to_have_count(0)
    expect_own_models(own.page, [first.name.replace(" (1)", "")])


def test_the_halves_of_two_models_do_not(own, tmp_path):
    one = write(tmp_path / "one", {"vocab.json": numbered_from(4), "merges.txt": MERGES})
    two = write(tmp_path / "two", {"vocab.json": numbered_from(9), "merges.txt": MERGES})
    drop(own, *one)
    expect_ids(own, [4])
    drop(own, two[1])
    expect_ids(own, [257])
    drop(own, *write(tmp_path, {"vocab.json": '{"a": 0}'}))
    expect(own.locator(".notes")).to_contain_text(re.compile("Not joined with merges.* same model"))
    for open_both in [
        lambda: drop(own, one[0], *two),
        lambda: pick(own, "Open files", [one[0], *two]),
    ]:
        open_both()
        expect(failure(own.page)).to_contain_text("Two of the files are named vocab.json")
        press(own.page, "Dismiss")
    expect_own_models(own.page, ["vocab.json", "merges.txt", "vocab.json (2)"])


def test_a_configuration_joins_only_the_model_that_it_is_added_to(own, tmp_path):
    tab, document = own.page, json.dumps(tokenizer_json([["a", "b"]]))
    [short] = write(tmp_path, {"tokenizer_config.json": '{"model_max_length": 9}'})
    drop(own, short)
    expect(failure(tab)).to_contain_text("tokenizer_config.json holds no vocabulary")
    drop(own, *write(tmp_path, {"tokenizer.json": document}))
    expect_ids(own, [256, 66])
    expect(in_use(own)).to_have_text("tokenizer.json")

    listed = {"added_tokens_decoder": {"7": {"content": "<s>", "special": True}}}
    for config, complaint in {
        json.dumps(listed): "has <s> at id 7",
        '{"eos_token": "</s>"}': "names a start or end token that the vocabulary lacks",
        "{": "tokenizer_config.json was not added",
    }.items():
        pick(own, "Add files", write(tmp_path / "other", {"tokenizer_config.json": config}))
        expect(failure(tab)).to_contain_text(complaint)
        press(tab, "Dismiss")
    [other] = write(tmp_path / "other", {"tokenizer_config.json": json.dumps(listed)})
    drop(own, tmp_path / "tokenizer.json", other)
    expect(failure(tab)).to_contain_text("if the files are from one model, open their folder")
    drop(own, short)
    expect(failure(tab)).to_contain_text("Add it only to the model that it came from")
    expect(in_use(own)).to_have_text("tokenizer.json")
    press(tab, "Add to tokenizer.json")
    expect(own.locator(".limit")).to_contain_text("fits, 7 left")
    expect_ids(own, [256, 66])


def test_one_more_file_keeps_the_options(own, tmp_path):
    reference = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=str(UNIGRAM))
    own.page.locator("#input").fill("cat")
    drop(own, UNIGRAM)
    option(own, "SentencePiece family").select_option("xlm_roberta")
    pick(own, "Add files", write(tmp_path, {"tokenizer_config.json": '{"model_max_length": 9}'}))
    expect(in_use(own)).to_have_text("unigram.model, tokenizer_config.json")
    expect(own.get_by_label("SentencePiece family")).to_have_value("xlm_roberta")
    # XLM-R moves the pieces up by one.
    expect_ids(own, [id_ + 1 for id_ in reference.encode("cat")])


def test_a_template_takes_the_place_of_that_in_a_gguf_file(own, url, tmp_path):
    own.page.goto(f"{url}#t=gpt2&chat=user:+ab")
    drop(own, with_weights(write_gguf(tmp_path / "model.gguf", bpe_keys([("a", "b")]))))
    expect_ids(own, [257, 256, 258])
    pick(own, "Add files", write(tmp_path, {"chat_template.jinja": "x{{ messages[0].content }}"}))
    expect_ids(own, [87, 256])


def test_a_template_is_added_to_an_open_folder(own, url, tmp_path):
    own.page.goto(f"{url}#t=gpt2&chat=user:+abc")
    write(tmp_path, {"model/merges.txt": MERGES})
    drop(own, tmp_path / "model")
    expect(own.locator(".hint")).to_contain_text("add its chat_template.jinja with Add files")
    # As Notepad saves it.
    template = "\ufeffx\r\n{{ messages[0].content }}"
    pick(own, "Add files", write(tmp_path, {"chat_template.jinja": template}))
    expect_ids(own, [87, 198, 257])
    drop(own, *write(tmp_path, {"other.jinja": "y{{ messages[0].content }}"}))
    press(own.page, "Add to model")
    expect_ids(own, [88, 257])
