"""The ids that end a reply."""

import json
import pickle

import pytest

import isotok
from helpers import llama_cpp
from helpers.folders import configured, edit_json
from helpers.gguf_files import published
from helpers.marks import marked
from helpers.tiny import added, tokenizer_json
from isotok._corpus.shards.fingerprint import fingerprint

END, TURN = 256, 257


@pytest.fixture
def folder(tmp_path):
    tokens = [added(name, special=True) for name in ["</s>", "<turn>"]]
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer_json(added_tokens=tokens)))
    edit_json(tmp_path / "tokenizer_config.json", eos_token="</s>")
    return tmp_path


@pytest.mark.slow
def test_llama_3_has_three(tmp_path):
    configured("llama3.1", tmp_path)
    edit_json(tmp_path / "generation_config.json", eos_token_id=[128001, 128008, 128009])
    assert isotok.load(tmp_path).stop_ids == (128001, 128008, 128009)


@pytest.mark.parametrize(
    ("name", "settings", "wanted"),
    [
        ("generation_config.json", {"eos_token_id": [TURN, 10, TURN]}, (10, END, TURN)),
        ("generation_config.json", {"eos_token_id": None}, (END,)),
        ("generation_config.json", {"eos_token_id": [-1, 5000]}, (END,)),
        ("config.json", {"eos_token_id": TURN}, (END, TURN)),
        ("config.json", {"text_config": {"eos_token_id": [TURN]}}, (END, TURN)),
        # A class's default, which is an ordinary token here.
        ("config.json", {"eos_token_id": 2}, (END,)),
    ],
)
def test_each_file(folder, name, settings, wanted):
    (folder / name).write_text(json.dumps(settings, indent=1), "utf-8-sig", newline="\r\n")
    assert isotok.load(folder).stop_ids == wanted


def test_they_are_stored_and_leave_a_corpus_its_tokenizer(folder):
    before = fingerprint(isotok.load(folder))
    edit_json(folder / "generation_config.json", eos_token_id=TURN)
    tok = isotok.load(folder)
    assert fingerprint(tok) == before
    tok.with_tokens(["new"]).save(saved := folder / "saved")
    assert isotok.load(saved).stop_ids == pickle.loads(pickle.dumps(tok)).stop_ids == (END, TURN)
    # The model that was tuned in that folder has the last word, and keeps its file.
    edit_json(saved / "generation_config.json", eos_token_id=10)
    tok.save(saved)
    assert isotok.load(saved).stop_ids == (10, END)


@pytest.mark.parametrize("content", ["", "{", '{"eos_token_id": "</s>"}'])
def test_a_broken_file_fails_only_the_stop_ids(folder, content):
    (folder / "generation_config.json").write_text(content)
    tok = isotok.load(folder)
    assert tok.encode("a") == [64]
    with pytest.raises(isotok.VocabularyError, match=r"generation_config\.json"):
        _ = tok.stop_ids


def test_without_such_files(gpt2):
    assert gpt2.stop_ids == (50256,)
    assert isotok.load(b"[UNK]\n[CLS]\n[SEP]\n").stop_ids == ()


@pytest.mark.parametrize("name", marked("slow", ["llama-bpe", "phi-3", "qwen2", "starcoder"]))
def test_a_gguf_file_has_llama_cpps(name):
    path = published(name)
    assert list(isotok.load(path).stop_ids) == llama_cpp.ask(path, [])["stops"]
