"""A JSON file that is one array. The ids are tiktoken's."""

import gzip
import json

import pytest

import isotok
from helpers.documents import TEXTS, as_array
from isotok._corpus.reading import json_array, streams


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("block", [7, 300, 1 << 18])
def test_no_boundary_of_a_block_or_a_shard_shows(read, ids, monkeypatch, block, indent):
    monkeypatch.setattr(streams, "BLOCK", block)
    texts = [*TEXTS, "", '"}, ]', "é🙂\\" * 300] * 10
    items = [{"n": [-1.5e10, None, {"text": 1}], "text": text} for text in texts]
    for ensure_ascii in (False, True):
        content = json.dumps(items, indent=indent, ensure_ascii=ensure_ascii).encode()
        assert read("a.json", content, shard_size=1024) == ids(texts)


def test_strings_and_nothing(read, ids):
    assert read("a.json", json.dumps(TEXTS).encode()) == ids(TEXTS)
    assert read("a.jsonl", b" [\n]\n") == []


def test_json_lines_that_start_with_an_array_stay_lines(read, ids):
    assert read("a.jsonl", b'["a"]\n{"text": "b"}\n', skip_bad=True) == ids("b")


@pytest.mark.parametrize(
    ("rest", "message", "kept"),
    [
        (b'{"text": null},\n"b"]', "is null", "ab"),
        (b'12,\n"b"]', "not a JSON object", "ab"),
        (b'"\xe9",\n"b"]', "0xe9 is not UTF-8", "ab"),
        (b'{"text" "x"},\n"b"]', "not a JSON array .Expecting ':'", "a"),
        (b'{"text": "x', "not a JSON array .Unterminated string", "a"),
        (b'"b"', "the file ends before the array does", "ab"),
        (b'"b" "c"]', "a comma or ] must follow", "ab"),
        (b'"b"] ["c"]', "more follows the array", "ab"),
        (b"]", "no comma after the last item", "a"),
        (b'{"text": "x",}]', "no comma after the last item", "a"),
        (b'// note\n"b"]', "JSON has no comments", "a"),
        (b"[" * 100_000, "nested too deeply", "a"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_item_is_named_or_listed(read, ids, skipped, rest, message, kept):
    content = b'[\n{"text":\n"a"},\n' + rest
    with pytest.raises(isotok.InputError, match=f"a.json, line 4: .*{message}"):
        read("a.json", content)
    assert read("a.json", content, skip_bad=True) == ids(kept)
    assert [entry["line"] for entry in skipped()] == [4]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"// note", "JSON has no comments"),
        (b"```json", "Markdown code fence"),
        (b'{"text": "a"},', "no comma after the last item"),
        (b'{"text": "a", }', "no comma after the last item"),
        (b"{", "each line must hold one whole object"),
    ],
)
def test_what_people_add_to_json_lines(read, line, message):
    with pytest.raises(isotok.InputError, match=f"line 1: .*{message}"):
        read("a.jsonl", line + b'\n{"text": "b"}\n')


def test_damage_after_the_array_is_reported(read):
    with pytest.raises(isotok.InputError, match="gzip data is cut short"):
        read("a.json.gz", gzip.compress(as_array(TEXTS))[:-4])


def test_the_limit_is_on_an_item(read, ids, monkeypatch):
    monkeypatch.setattr(json_array, "MAX_RECORD_BYTES", 1000)
    assert read("a.json", as_array(["a"] * 200, None)) == ids(["a"] * 200)
    for content in (as_array(["a" * 1001]), b'["' + b"a" * 10**6):
        with pytest.raises(isotok.LimitError, match="an item may have"):
            read("a.json", content)
