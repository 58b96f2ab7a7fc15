"""A pickle holds a version, the source bytes and the options, and opens in every later release."""

import dataclasses
import io
import json
import pickle
import shutil

import pytest

import isotok
from helpers.paths import ROOT
from helpers.processes import run_python
from helpers.tiny import spell_merges, vocab_of

MERGES = [("a", "b"), ("ab", "c")]


class Contents(pickle.Unpickler):
    """Reads a pickle's state without isotok, and refuses any class but the public one."""

    def find_class(self, module, name):
        assert (module, name) == ("isotok", "Tokenizer")
        return type("State", (), {})


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "merges.txt").write_bytes(spell_merges(MERGES))
    (folder / "vocab.json").write_text(json.dumps(vocab_of(MERGES)))
    (folder / "added_tokens.json").write_text('{"<x>": 258}')
    (folder / "model.safetensors").write_bytes(b"weights")
    return folder


def test_it_opens_in_another_process_after_the_files_are_deleted(folder, tmp_path):
    saved = tmp_path / "tok.pickle"
    saved.write_bytes(pickle.dumps(isotok.load(folder).with_special_tokens(["<y>"])))
    shutil.rmtree(folder)
    script = """
        import pickle, sys
        with open(sys.argv[1], "rb") as file:
            print(pickle.load(file).encode("abc<x>ab<y>", parse_special=True))
    """
    assert json.loads(run_python(script, saved)) == [257, 258, 256, 259]


def test_it_holds_only_the_version_the_source_and_the_options(folder):
    limits = isotok.Limits(text_size=1000)
    tok = isotok.load(folder, pattern="o200k", limits=limits).with_special_tokens(["<y>"])
    tok(["a private text"], padding=False)
    tok.decode([257])
    names = ["merges.txt", "vocab.json", "added_tokens.json"]
    assert vars(Contents(io.BytesIO(pickle.dumps(tok))).load()) == {
        "version": 1,
        "files": {name: (folder / name).read_bytes() for name in names},
        "options": {"pattern": "o200k", "new_tokens": ["<y>"]},
        "limits": dataclasses.asdict(limits),
    }


def test_a_shipped_vocabulary_is_held_as_its_file(tok, tokenizer_name):
    name = f"{tokenizer_name}.txt.gz"
    content = (ROOT / "python/isotok/vocabularies" / name).read_bytes()
    data = pickle.dumps(tok)
    assert Contents(io.BytesIO(data)).load().files == {name: content}
    assert len(data) < len(content) + 1000


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_protocol(folder, protocol):
    assert pickle.loads(pickle.dumps(isotok.load(folder), protocol)).encode("abc") == [257]


def test_format_1_still_opens():
    """Never write the fixture anew: it stands for the pickles that users hold. It was saved from

    merges = b"#version: 0.2\\na b\\nab c\\n1 2\\n12 3\\n123 4\\nx y\\n"
    load({"merges.txt": merges}, pattern="cl100k", num_merges=5, special_tokens={"<pad>": 300},
         limits=Limits(text_size=64)).with_special_tokens(["<new>"])
    """
    old = pickle.loads((ROOT / "tests/fixtures/format-1.pickle").read_bytes())
    for tok in [old, pickle.loads(pickle.dumps(old))]:
        assert tok.encode("abc") == [257]
        assert tok.tokenize("1234") == ["123", "4"]
        assert tok.tokenize("xy") == ["x", "y"]
        assert tok.encode("<|endoftext|><pad><new>", parse_special=True) == [261, 300, 301]
        assert tok(["ab", ""])["input_ids"].tolist() == [[256], [300]]
        assert tok.with_special_tokens(["<newer>"]).token_to_id("<newer>") == 302
        assert tok.count("a" * 64) == 64
        with pytest.raises(isotok.LimitError, match="text_size"):
            tok.encode("a" * 65)


def test_a_later_format_is_refused():
    with pytest.raises(isotok.VocabularyError, match="format 2; upgrade isotok"):
        isotok.Tokenizer.__new__(isotok.Tokenizer).__setstate__({"version": 2})
