"""Which files are read, and in which format."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import isotok
from helpers.documents import TEXTS, as_array, as_jsonl, as_parquet, as_table


def test_folders_and_globs(gpt2, tmp_path):
    for name in ["b.txt", "a/z.txt", "a.txt", ".hidden", ".git/x", "[c].txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "a/loop").symlink_to(tmp_path / "a")
    for inputs, expected in [
        ([tmp_path], ["[c].txt", "a/z.txt", "a.txt", "b.txt"]),
        ([tmp_path / "b.txt", f"{tmp_path}/*", tmp_path], ["b.txt", "[c].txt", "a/z.txt", "a.txt"]),
        ([tmp_path / "[c].txt", tmp_path / ".hidden"], ["[c].txt", ".hidden"]),
    ]:
        made = isotok.tokenize_corpus(gpt2, inputs, tmp_path / "out", eos=False, overwrite=True)
        assert [*map(gpt2.decode, made)] == expected
        assert len(made.manifest["shards"]) == 1
    with pytest.raises(isotok.InputError, match=r"found no file at .*\\x1b\[2J"):
        isotok.tokenize_corpus(gpt2, tmp_path / "\x1b[2J", tmp_path / "out")


@pytest.mark.parametrize("way", ["folder", "glob", "shell"])
def test_bookkeeping_beside_parquet_is_left_out(gpt2, tmp_path, way):
    data = tmp_path / "data"
    data.mkdir()
    (data / "part-0.parquet").write_bytes(as_parquet(TEXTS))
    for name in ["_metadata", "_common_metadata"]:
        pq.write_metadata(pa.schema({"text": pa.string()}), data / name)
    for name in ["_SUCCESS", "_committed_12", "_started_12"]:
        (data / name).write_text('{"committer": "magic"}')
    inputs = {"folder": data, "glob": f"{data}/*", "shell": sorted(data.iterdir())}[way]
    made = isotok.tokenize_corpus(gpt2, inputs, tmp_path / "out", eos=False)
    assert [*map(gpt2.decode, made)] == TEXTS
    assert [*made.manifest["inputs"]] == ["part-0.parquet"]


def test_other_names_with_an_underscore_are_texts(gpt2, tmp_path):
    names = ["__init__.py", "_index.md", "_metadata", "part-0"]
    for name in [*names, "_SUCCESS"]:
        (tmp_path / name).write_text(name)
    made = isotok.tokenize_corpus(gpt2, tmp_path, tmp_path / "out", eos=False)
    assert [*map(gpt2.decode, made)] == names


RECORDS = {
    "part-00000": as_jsonl(TEXTS),
    "a.jsonl.1": b"\xef\xbb\xbf\r\n" + as_jsonl(TEXTS),
    "a.jl.gz": gzip.compress(as_jsonl(TEXTS)),
    "array.txt": as_array(TEXTS),
    "a.dat": as_table(TEXTS, ";"),
    "a.tab": as_table(TEXTS, "\t"),
    "000000_0": as_parquet(TEXTS),
}


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.filterwarnings("ignore:what looks like a table")
def test_records_are_found_under_any_name(read, ids, name):
    assert read(name, RECORDS[name]) == read(name, RECORDS[name], field="text") == ids(TEXTS)
    if name.endswith(("dat", "tab")):
        with pytest.warns(UserWarning, match="--field has no effect.*add --format"):
            read(name, RECORDS[name], field="body")
    else:
        with pytest.raises(isotok.InputError, match=r"no (field|column) 'body'"):
            read(name, RECORDS[name], field="body")


def test_prose_beside_records_stays_a_document(gpt2, tmp_path):
    texts = {"Notes.md": "# Data\n\nid, body, date\nare the fields.\n", "b.txt": "{{title}}"}
    for name, text in {**texts, "a.data": json.dumps({"body": "one"})}.items():
        (tmp_path / name).write_text(text)
    made = isotok.tokenize_corpus(gpt2, tmp_path, tmp_path / "out", field="body", eos=False)
    assert [*map(gpt2.decode, made)] == [texts["Notes.md"].strip(), "one", texts["b.txt"]]


def test_a_detected_format_makes_another_run(read, ids):
    content = b'{"text": "a"}'
    assert read("a.data", content, format="text") == ids([content.decode()])
    with pytest.raises(isotok.InputError, match="it read an input in another format"):
        read("a.data", content, overwrite=False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"body": "a"}\n', "no field 'text'.*'body'"),
        (b'{"text": "a"}\nbroken\n', "line 2: this is not JSON"),
        (b'# Export\n{"text": "a"}\n{"text": "b"}\n', "no comments"),
        (b"{'text': 'a'}\n{'text': 'b'}\n", "this is not JSON"),
        (b'{\n "text": "a"\n}\n{\n "text": "b"\n}\n', "each line must hold one whole object"),
        (b'["a", "b"]\n["c", "d"]\n', "not a JSON object"),
        (b'// Export\n[\n {\n  "text": "a"\n }\n]\n', "no comments"),
        (b"```csv\nid,text\n1,a\n```\n", "code fence"),
        (b"id,body\n1,a\n2,b\n", "no column 'text'.*'body'"),
        (b"1\ta b\n2\tc d\n3\te f\n", "give the column's number"),
    ],
)
def test_records_that_cannot_be_read_do_not_pass_for_prose(read, ids, content, message):
    with pytest.raises(isotok.InputError, match=f"{message}.*if it is prose, add --format text"):
        read("part-00000", content)
    assert read("part-00000", content, format="text") == ids([content.decode().strip()])


@pytest.mark.parametrize("content", [b'["a", "b"]', b'[\n "a",\n "b"\n]\n'])
def test_an_array_of_strings_is_found(read, ids, content):
    assert read("part-00000", content) == ids(["a", "b"])


def test_a_header_alone_is_no_prose(read):
    with pytest.warns(UserWarning, match="found no document"):
        assert read("part-00000", b"id,text\n") == []


def test_a_first_record_that_is_longer_than_the_head(read, ids):
    texts = ["word " * 10_000, "b"]
    for content in as_jsonl(texts), as_array(texts), json.dumps(texts).encode():
        assert read("part-00000", content) == ids(texts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["story", "story.md"])
@pytest.mark.parametrize(
    "text",
    [
        "text\nand more",
        "Text, again\nHello, world",
        "Roses are red,\nviolets are blue,\nsugar is sweet,\nand so on,",
        "One, two\nthree, four\nfive, six",
        pytest.param("1\tone\n" * 40 + "So much for the table.\nThe end.", id="a table first"),
        '{"Hello," he said}',
        '["A link"](to a page)',
        '[1] A note\n[2] "Another"',
        '{"title": "Front matter"}\n\nA line.\nAnother.',
        'A record:\n{"text": "a"}\nThat was it.',
    ],
)
def test_prose_is_not_taken_for_records(read, ids, name, text):
    assert read(name, text.encode()) == ids([text])


def test_a_table_without_the_field_under_a_text_name_gets_a_warning(read, ids):
    with pytest.warns(UserWarning, match=r"looks like a table.*a\.txt; add --format csv"):
        assert read("a.txt", b"1\ta\n2\tb\n3\tc", lines=True) == ids(["1\ta", "2\tb", "3\tc"])


def test_lines_of_json_are_ambiguous(read, ids):
    with pytest.raises(isotok.InputError, match=r"looks like jsonl, but --lines.*--format text"):
        read("a.txt", b'{"text": "a"}', lines=True)
    assert read("a.txt", b'{"text": "a"}', lines=True, field="text") == ids(["a"])


@pytest.mark.parametrize("options", [{"field": "2"}, {"delimiter": ";"}])
def test_options_for_tables_need_a_table(read, options):
    with pytest.raises(isotok.InputError, match="add --format csv"):
        read("a.dat", b"1;a\n2;b\n", **options)


@pytest.mark.parametrize(
    ("size", "expected"), [("64M", 64 << 20), ("2k", 2048), ("1 GiB", 1 << 30), ("5000", 5000)]
)
def test_a_shard_size_with_a_unit(gpt2, tmp_path, size, expected):
    (tmp_path / "a.txt").write_text("a")
    made = isotok.tokenize_corpus(gpt2, tmp_path, tmp_path / "out", shard_size=size)
    assert made.manifest["options"]["shard_size"] == expected
    with pytest.raises(isotok.InputError, match="is not a size such as 64M"):
        isotok.tokenize_corpus(gpt2, tmp_path, tmp_path / "out", shard_size=f"-{size}")
