"""What a corpus makes of each kind of file, however it was saved. The ids are tiktoken's."""

import codecs
import gzip
import random

import pyarrow as pa
import pytest

import isotok
from helpers import spm_models
from helpers.corpora import corpus
from helpers.documents import PACKERS, TEXTS, as_array, as_jsonl, as_parquet, as_table
from isotok._corpus.reading import boundaries, documents, lines, streams

CLEAN = {
    "whole.txt": (b"one\n\ntwo\n", {}, ["one\n\ntwo"]),
    "lines.txt": (b"one\n \t\n two \n", {"lines": True}, ["one", " two "]),
    "parts.txt": (b"a\nb\n--\nc--d\n", {"separator": "--"}, ["a\nb", "c", "d"]),
    "paragraphs.txt": (b"a\nb\n\n\nc\n", {"separator": "\n\n"}, ["a\nb", "c"]),
    "a.jsonl": (as_jsonl([*TEXTS, "", "\r\n\ud800"]), {}, [*TEXTS, "", "\r\n\ud800"]),
    "A.CSV": (as_table(TEXTS), {}, TEXTS),
    "a.tsv": (as_table(TEXTS, "\t"), {}, TEXTS),
    "bare.tsv": (b'"Hi" there\turl\nb\turl\n', {"field": "1", "raw": True}, ['"Hi" there', "b"]),
    "array.json": (as_array([*TEXTS, "", "\r\n\ud800"]), {}, [*TEXTS, "", "\r\n\ud800"]),
    "semicolons.csv": (as_table(TEXTS, ";"), {}, TEXTS),
    "other.data": (b'{"body": "x"}\n', {"field": "body", "format": "jsonl"}, ["x"]),
}
SAVED = {
    "clean": lambda data: data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "BOM": lambda data: codecs.BOM_UTF8 + data,
    "blank lines": lambda data: data + b"\n\r\n",
    "no final newline": lambda data: data[:-1],
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_a_file_gives_the_same_documents_however_it_was_saved(read, ids, name, way):
    content, options, texts = CLEAN[name]
    assert read(name, SAVED[way](content), **options) == ids(texts)


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", CLEAN)
def test_archives_of_several_members(read, ids, name, suffix):
    (content, options, texts), pack = CLEAN[name], PACKERS[suffix]
    assert read(f"{name}.{suffix}", pack(content[:5]) + pack(content[5:]), **options) == ids(texts)


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv", "a.txt.gz"])
def test_an_empty_file_has_no_documents(read, name):
    assert read(name, b"") == []


@pytest.mark.parametrize("name", ["lines.txt", "a.jsonl"])
def test_lines_that_end_in_a_lone_return(read, name):
    content, options, _ = CLEAN[name]
    with pytest.raises(isotok.InputError, match="line 1: its lines end in a lone CR"):
        read(name, content.replace(b"\n", b"\r"), **options)


def test_a_stray_nul_is_text(read, ids):
    assert read("a.csv", b"id,text\n1,a\0\n") == ids(["a\0"])


def test_raw_keeps_every_byte(read, ids):
    assert read("a.txt", "\ufeffa\0\r\n\n".encode(), raw=True) == ids(["\ufeffa\0\r\n\n"])


@pytest.mark.parametrize("kind", ["string", "large_string", "binary", "dictionary"])
def test_parquet_is_divided_by_row_groups(read, ids, tmp_path, kind):
    texts = [f"{number} {text}" for number in range(100) for text in TEXTS]
    column = pa.array(texts).dictionary_encode() if kind == "dictionary" else pa.array(texts, kind)
    assert read("a.parquet", as_parquet(column, row_group_size=30), shard_size=2048) == ids(texts)
    assert len(list(tmp_path.glob("out/*.bin"))) > 3


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("separator", [None, "\n", "\n\n", "--", "-a-", "<|endoftext|>"])
def test_no_boundary_of_a_block_or_a_shard_shows(read, ids, monkeypatch, separator, raw):
    for module, name, size in [
        (streams, "BLOCK", 61),
        (documents, "BLOCK", 61),
        (documents, "WINDOW", 80),
    ]:
        monkeypatch.setattr(module, name, size)
    parts = [
        "\n",
        "\r\n",
        "\r",
        " ",
        "  ",
        "-",
        "-a",
        "word",
        "'s",
        "é",
        "🙂",
        "12",
        "<|endoftext|>",
    ]
    rng = random.Random(f"{separator} {raw}")
    for bos, start in [(False, []), ("!", [0])] * 2:
        text = "\n" + "".join(rng.choices(parts, [rng.random() ** 3 for _ in parts], k=6000))
        texts = [text if raw else text.replace("\r\n", "\n")]
        texts = texts[0].split(separator) if separator else texts
        if not raw:
            texts = [each.strip("\n") if separator else each.rstrip("\n") for each in texts]
            texts = [each for each in texts if each.strip() or not separator]
        options = {"separator": separator, "raw": raw, "shard_size": rng.randrange(1024, 1200)}
        expected = [[*start, *document] for document in ids(filter(None, texts))]
        assert read("a.txt", text.encode(), bos=bos, **options) == expected


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a.jsonl"])
def test_a_huge_text_is_cut_without_changing_its_ids(read, ids, name):
    text = "".join(corpus("multilingual")[::8]).replace("\r", "").rstrip("\n")
    saved = text.replace("\n", "\r\n").encode()
    content = {"a.txt": saved, "a.txt.gz": gzip.compress(saved, 1), "a.jsonl": as_jsonl([text])}
    assert len(saved) > 1 << 20
    assert read(name, content[name], shard_size=500_000) == ids([text])


@pytest.mark.parametrize("name", ["test_sentencepiece_bpe", "test_sentencepiece"])
def test_sentencepiece(read, name):
    tok, reference = spm_models.both(name)
    text = "".join(corpus("english")[:60]).replace("\r", "").rstrip("\n")
    found = read("a.txt", text.encode(), tok, eos=False, shard_size=9999)
    assert found == [reference.encode(text)]


def test_end_markers_and_wide_ids(read, gpt2, clip, tmp_path):
    assert read("a.txt", b"cat", clip) == [[2368, 49407]]
    assert read("a.txt", b"Hello", eos=False) == [[15496]]
    wide = gpt2.with_special_tokens([f"<{number}>" for number in range(15280)])
    assert read("a.txt", b"Hello", wide, eos="<15279>") == [[15496, 65536]]
    assert (tmp_path / "out/shard-000000.bin").read_bytes() == b"\x88\x3c\0\0\0\0\1\0"
    with pytest.raises(isotok.InputError, match="'<nope>' is not in the vocabulary"):
        read("a.txt", b"Hello", eos="<nope>")


@pytest.mark.parametrize("eos", [True, False])
@pytest.mark.parametrize("count", [1, 50], ids=["few documents", "many short ones"])
def test_a_start_marker(read, tiktoken, count, eos):
    texts = ["", "Hello world", "", "", "a"] * count
    expected = [[0, *tiktoken.encode(text), *[50256] * eos] for text in texts]
    assert read("a.jsonl", as_jsonl(texts), bos="!", eos=eos) == expected


def test_gpt2_starts_with_its_end_of_text(read):
    assert read("a.txt", b"Hello", bos=True) == [[50256, 15496, 50256]]


def test_a_start_marker_that_is_missing(read):
    with pytest.raises(isotok.InputError, match="start marker '<s>' is not in the vocabulary"):
        read("a.txt", b"Hello", bos="<s>")
    with pytest.raises(TypeError, match="bos must be True, False or a token"):
        read("a.txt", b"Hello", bos=1)


MANY = 3000
BAD = {
    "null": ("a.jsonl", b'{"text": null}', "the field 'text' is null"),
    "number": ("a.jsonl", b'{"text": 1}', "is a number, not a string"),
    "missing": ("a.jsonl", b'{"\\u001b[2J": ""}', r"no field 'text'.*'\\x1b\[2J'"),
    "array": ("a.jsonl", b'["text"]', "not a JSON object"),
    "cut short": ("a.jsonl", b'{"text": "a', "not JSON .Unterminated string"),
    "two objects": ("a.jsonl", b'{"text": "a"}{"text": "a"}', "not JSON .Extra data"),
    "deep": ("a.jsonl", b"[" * 100_000, "nested too deeply"),
    "Latin-1 JSON": ("a.jsonl", b'{"text": "\xe9"}', "0xe9 is not UTF-8"),
    "Latin-1 line": ("a.txt", b"caf\xe9", "0xe9 is not UTF-8"),
    "Latin-1 cell": ("a.csv", b"1,caf\xe9", "0xe9 is not UTF-8"),
    "cells": ("a.csv", b"1,a,b", "has 3 cells, and the first has 2"),
    "quote": ("a.csv", b'1,"a" b', "does not end properly"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_record_is_named_or_listed(read, ids, skipped, case):
    name, record, reason = BAD[case]
    head, good = {
        "a.jsonl": (b"\n", b'{"text": "ok"}\r\n'),
        "a.txt": (b"\n", b"ok\r\n"),
        "a.csv": (b"id,text\n", b"1,ok\r\n"),
    }[name]
    content, options = head + good * MANY + record + b"\n" + good, {"shard_size": 4096}
    with pytest.raises(isotok.InputError, match=f"{name}, line {MANY + 2}: .*{reason}"):
        read(name, content, lines=True, **options)
    found = read(name, content, lines=True, skip_bad=True, overwrite=False, **options)
    assert found == ids(["ok"]) * (MANY + 1)
    assert [(entry["file"], entry["line"]) for entry in skipped()] == [(name, MANY + 2)]


@pytest.mark.filterwarnings("ignore:no document was kept")
@pytest.mark.parametrize("separator", [None, "\n\n"])
def test_a_bad_byte_deep_in_a_text_takes_all_of_it_back(read, ids, skipped, separator):
    content = b"first\n\n\n" + b"some words\n" * 100_000 + b"\xff\n\nlast"
    with pytest.raises(isotok.InputError, match="line 100004: byte 0xff"):
        read("a.txt", content, separator=separator, shard_size=700_000)
    found = read("a.txt", content, separator=separator, shard_size=700_000, skip_bad=True)
    assert found == ids(["first", "last"] if separator else [])
    assert [entry["line"] for entry in skipped()] == [100004]


def test_lines_are_counted_through_quoted_cells_and_an_open_quote_is_noticed(read):
    with pytest.raises(isotok.InputError, match="line 4: a quoted cell in this row of 2 lines"):
        read("a.csv", b'id,text\n1,"a\nb"\n2,"c\n3,d\n')


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv"])
def test_utf16_is_never_read_as_text(read, skipped, name, encoding):
    content, options = ('{"text": "a"}\n' * 200).encode(encoding), {"shard_size": 1024}
    with pytest.raises(isotok.InputError, match="line 1: this is UTF-16"):
        read(name, content, lines=True, **options)
    with pytest.warns(UserWarning, match="no document was kept.*line 1: this is UTF-16"):
        assert read(name, content, lines=True, skip_bad=True, **options) == []
    assert len(skipped()) == 1


def test_bad_tables(read, ids, skipped):
    content = as_parquet(["a", "b", None, "c"], row_group_size=2)
    with pytest.raises(isotok.InputError, match="row 3: the column 'text' is null"):
        read("a.parquet", content)
    assert read("a.parquet", content, skip_bad=True) == ids("abc")
    assert [entry["row"] for entry in skipped()] == [3]
    for name, saved, options, reason in [
        ("a.parquet", content, {"field": "id"}, "holds int64, not strings"),
        ("a.parquet", content, {"field": "body"}, "one of 'id', 'text'"),
        ("a.parquet", content[:-9], {}, "not Parquet, or is damaged"),
        ("a.csv", b"text,text\na,b\n", {}, "several columns"),
    ]:
        with pytest.raises(isotok.InputError, match=reason):
            read(name, saved, **options)


def test_past_the_limit(read, ids, clip, monkeypatch):
    for module in (boundaries, lines, documents):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 400_000)
    with pytest.raises(isotok.LimitError, match=r"line 1: .*CLIP's clean-up.*--lines"):
        read("a.txt", b"cat\n" * 200_000, clip)
    for shard_size in (100_000, 10**7):
        with pytest.raises(isotok.LimitError, match="no place where a cut keeps the ids"):
            read("a.txt", b"a" * 800_000, shard_size=shard_size)
    content = as_jsonl(["a", "b " * 400_000, "c"])
    with pytest.raises(isotok.LimitError, match="line 2: a record may have"):
        read("a.jsonl", content)
    assert read("a.jsonl", content, skip_bad=True) == ids("ac")


def test_small_files_that_share_a_request(gpt2, ids, skipped, tmp_path):
    def read(**options):
        made = isotok.tokenize_corpus(gpt2, tmp_path, tmp_path / "out", overwrite=True, **options)
        return [document.tolist() for document in made]

    for number, content in enumerate([codecs.BOM_UTF8 + b"a\r\nb\r\n", b"\n", b"", b"c"]):
        (tmp_path / f"{number}.txt").write_bytes(content)
    assert read() == ids(["a\nb", "c"])
    (tmp_path / "2.txt").write_bytes(b"x\n\xe9")
    with pytest.raises(isotok.InputError, match=r"2\.txt, line 2: byte 0xe9"):
        read()
    assert read(skip_bad=True) == ids(["a\nb", "c"])
    assert [entry["file"] for entry in skipped()] == ["2.txt"]
