"""Files as people save them, the ways to hand them over, and the usual mistakes."""

import gzip
import json

import pytest

import isotok
from helpers.hub import hub_file
from helpers.outside import shared
from helpers.tiny import spell_merges, spell_ranks, tokenizer_json
from reference.clip import Clip
from reference.gpt2 import Gpt2

MERGES = [("a", "b"), ("ab", "c")]
CLIP_MERGES = [("a", "b"), ("ab", "c</w>")]


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False).encode() + b"\n"


VOCAB = as_json(Gpt2(MERGES).vocab)
# Each format's files, and the ids of "abc".
FORMATS = {
    "merges": ({"merges.txt": spell_merges(MERGES)}, [257]),
    "pair": ({"merges.txt": b"#version: 0.2\n" + spell_merges(MERGES), "vocab.json": VOCAB}, [257]),
    "clip": ({"vocab.bpe": spell_merges(CLIP_MERGES)}, [513]),
    "clip pair": (
        {"vocab.bpe": spell_merges(CLIP_MERGES), "encoder.json": as_json(Clip(CLIP_MERGES).vocab)},
        [513],
    ),
    "tiktoken": (
        {"r50k_base.tiktoken": spell_ranks([*(bytes([n]) for n in range(256)), b"ab", b"abc"])},
        [257],
    ),
    "tokenizer.json": ({"tokenizer.json": as_json(tokenizer_json(MERGES))}, [257]),
    "configured": (
        {
            "tokenizer.json": as_json(tokenizer_json(MERGES)),
            "tokenizer_config.json": as_json({"added_tokens_decoder": {"258": {"content": "bc"}}}),
        },
        [64, 258],
    ),
}
SAVINGS = {
    "clean": bytes,
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n\n"),
    "trailing spaces": lambda data: data.replace(b"\n", b" \t\n"),
    "no final newline": bytes.rstrip,
    "gzip": gzip.compress,
    "several": lambda data: gzip.compress(b"\xef\xbb\xbf\r\n" + data.replace(b"\n", b" \r\n")[:-3]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FORMATS)
def test_saving_changes_no_id(name, saving, tmp_path):
    files, expected = FORMATS[name]
    for file, content in files.items():
        (tmp_path / file).write_bytes(SAVINGS[saving](content))
    ours = isotok.load(tmp_path)
    assert ours.encode("abc") == expected
    assert ours.get_vocab() == isotok.load(files).get_vocab()


@pytest.mark.parametrize("name", ["merges", "clip", "tokenizer.json"])
def test_content_decides_and_names_do_not(name, tmp_path):
    files, expected = FORMATS[name]
    (content,) = files.values()
    path = tmp_path / "vocab.json"
    path.write_bytes(content)
    for source in (path, str(path), content, bytearray(content), memoryview(content)):
        assert isotok.load(source).encode("abc") == expected
    assert isotok.load({"x.tiktoken": content}).encode("abc") == expected


@pytest.mark.parametrize("vocab", ["vocab.json", "encoder.json", "my-vocab.json.gz"])
@pytest.mark.parametrize("merges", ["merges.txt", "vocab.bpe"])
def test_a_folders_json_is_never_overlooked(merges, vocab, tmp_path):
    (tmp_path / merges).write_bytes(spell_merges(MERGES))
    (tmp_path / vocab).write_bytes(as_json({**Gpt2(MERGES).vocab, "abc": 999}))
    (tmp_path / f"._{merges}").write_bytes(b"\0")
    assert isotok.load(tmp_path).encode("abc") == [999]


LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 456318\n"
MISTAKES = {
    "an HTML page": b"\n<!DOCTYPE html>\n<html><title>404</title></html>",
    "HTML page, not": b'<html lang="en"><body>Sign in</body></html>',
    "a Git LFS pointer": LFS,
    "empty": b"\r\n",
    "UTF-16": "a b\n".encode("utf-16"),
    "an archive": b"PK\x03\x04",
    "cut short": gzip.compress(VOCAB)[:-20],
}


@pytest.mark.parametrize("message", MISTAKES)
@pytest.mark.parametrize("name", ["pair", "tiktoken", "configured"])
def test_a_wrong_file_is_named(name, message):
    files, _ = FORMATS[name]
    for file in files:
        with pytest.raises(isotok.VocabularyError, match=f"{file}: .*{message}"):
            isotok.load({**files, file: MISTAKES[message]})


def test_swapped_arguments():
    with pytest.raises(isotok.VocabularyError, match="arguments swapped"):
        isotok.load(VOCAB, vocab=spell_merges(MERGES))
    with pytest.raises(isotok.VocabularyError, match="needs its merges"):
        isotok.load(VOCAB)


def real_file(name):
    if "/" in name:
        return hub_file(*name.rsplit("/", 1))
    return shared(f"vocabularies/torchtext/{name}")


@pytest.mark.download
@pytest.mark.parametrize(
    ("merges", "vocab"),
    [
        ("gpt2_bpe_vocab.bpe", "clip_encoder.json"),
        ("clip_vocab.bpe", "gpt2_bpe_encoder.json"),
        ("gpt2_bpe_vocab.bpe", "openai/whisper-tiny/vocab.json"),
        ("HuggingFaceTB/SmolLM2-135M-Instruct/merges.txt", "gpt2_bpe_encoder.json"),
    ],
)
def test_files_of_two_models(merges, vocab):
    with pytest.raises(isotok.VocabularyError, match=r"line \d+: .* from the same model"):
        isotok.load(real_file(merges), vocab=real_file(vocab))


def test_what_is_no_vocabulary(tmp_path):
    with pytest.raises(isotok.VocabularyError, match="is not a file or a folder"):
        isotok.load(tmp_path / "absent")
    with pytest.raises(isotok.VocabularyError, match="found no tokenizer"):
        isotok.load(tmp_path)
    with pytest.raises(isotok.VocabularyError, match="load its folder"):
        isotok.load({"config.json": b'{"model_type": "gpt2", "n_layer": 12}'})
    with pytest.raises(isotok.VocabularyError, match="found both a"):
        (tmp_path / "a.tiktoken").touch()
        (tmp_path / "b.tiktoken").touch()
        isotok.load(tmp_path)
