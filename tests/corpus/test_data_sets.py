"""A data set's folder: which files are its data, and what is said of the others."""

import gzip
import json
import subprocess
import sys
import warnings
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import isotok
from helpers.documents import TEXTS, as_jsonl, as_parquet, as_table

SIDE_FILES = {
    "README.md": '# Data\n\n{"text": "An example"}\n',
    "readme_zh.TXT": "说明",
    "LICENSE": "Permission is granted",
    "LICENSE-APACHE": "Apache",
    "LICENSES/MIT.txt": "MIT",
    "CITATION.cff": "cff-version: 1.2.0",
    "CHANGELOG.md": "Changes",
    "USAGE.md": "Usage",
    "dataset_infos.json": json.dumps({"features": {"text": {"dtype": "string"}}}, indent=2),
    "metadata": json.dumps({"rows": 4}),
    "metadata.json": json.dumps({"columns": {"text": "string"}}),
    "metadata.csv": "file,rows\npart-00000,4\n",
    "build-report.json": json.dumps({"rows": 4}),
    "load.py": "import datasets",
    "card.yaml": "license: mit",
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0",
    "SHA256SUMS": "00  part-00000",
    "train/README": "The training split",
    "train/state.json": json.dumps({"_split": "train"}, indent=2),
    "train/part-00000.md5": "00",
}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, content in files.items():
        path = Path("data", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def run(gpt2):
    def run(inputs="data", out="out", **options):
        """The documents and the warnings."""
        options = {"eos": False, "workers": 1, **options}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            made = isotok.tokenize_corpus(gpt2, inputs, out, **options)
        return [*map(gpt2.decode, made)], [str(warning.message) for warning in caught]

    return run


@pytest.mark.parametrize("way", ["folder", "glob", "shell"])
@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("part-00000", as_jsonl(TEXTS), {}),
        ("part-00000", as_jsonl(TEXTS), {"format": "jsonl"}),
        ("part-00000.gz", gzip.compress(as_table(TEXTS)), {}),
        ("a.json", as_jsonl(TEXTS), {"field": "text"}),
        ("a.parquet", as_parquet(TEXTS), {"format": "parquet"}),
    ],
    ids=range(5),
)
def test_only_the_data_is_read(run, way, name, content, options):
    write({**SIDE_FILES, f"train/{name}": content})
    inputs = {"folder": "data", "glob": "data/**", "shell": sorted(Path("data").iterdir())}[way]
    texts, [warning] = run(inputs, **options)
    assert texts == TEXTS
    named = warning.split(": ")[1].split("; ")[0].split(", ")
    assert set(named) == {f"data/{name}" for name in SIDE_FILES}


def test_a_side_file_that_is_named_is_read(run):
    write({"LICENSE": "Terms", "README.md": "Hello", "a.jsonl": as_jsonl(["a"])})
    assert run(["data/README.md", "data/a.jsonl"]) == (["Hello", "a"], [])
    assert run(["data", "data/README.md"], "other")[0] == ["Hello", "a"]


def test_a_star_means_the_same_once_the_output_lies_beside_the_inputs(run):
    write({"README.md": "Hello", "a.jsonl": as_jsonl(["a"])})
    for _ in range(2):
        assert run(["data/README.md", "data/a.jsonl"], "data/out")[0] == ["a"]


def test_among_plain_texts_a_readme_is_a_text(run):
    write({"books/README.md": "Hello", "books/a.txt": "a", "web/b.jsonl": as_jsonl(["b"])})
    assert run(["data/books", "data/web"]) == (["Hello", "a", "b"], [])
    assert run("data", "other", format="text")[0][:2] == ["Hello", "a"]


def test_metadata_about_plain_texts_is_left_out(run):
    write({"README.md": "Hello", "a.txt": "a", "metadata.csv": "file,author\na.txt,Ann\n"})
    assert run()[0] == ["a"]


def test_what_has_the_field_is_data_whatever_its_name(run):
    long = "word " * 100_000
    write({"a.jsonl": as_jsonl(["a"]), "license.csv": as_table(["b"]), "TRAIN": as_jsonl(["c"])})
    write({"metadata.jsonl": as_jsonl([long]), "metadata.parquet": as_parquet(["d"])})
    pq.write_table(pa.table({"rows": [4]}), "data/stats.parquet")
    texts, [warning] = run()
    assert texts == ["c", "a", "b", long, "d"]
    assert "data/stats.parquet;" in warning


def test_code_and_pages_beside_records_are_data(run):
    many = {f"{number}.py": "pass" for number in range(11)}
    pages = {f"{number}/index.html": "<p>" for number in range(11)}
    write({**many, **pages, "scripts/a.sh": "ls", "story.md": "Once", "z.jsonl": as_jsonl(["z"])})
    texts, said = run()
    assert (sorted(texts), said) == (sorted(["pass", "<p>"] * 11 + ["ls", "Once", "z"]), [])


@pytest.mark.parametrize("other", [{"README.md": "Hello"}, {"b.json": '{"text": "b"}'}])
def test_a_record_without_the_field_is_not_taken_for_metadata(run, other):
    write({"a.json": '{"body": "a"}', **other})
    with pytest.raises(isotok.InputError, match=r"a\.json, line 1: there is no field"):
        run()


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_inputs_without_a_document_are_named(run, workers):
    empty = {
        "a.csv": "id,text\n",
        "b.json": "[]",
        "c.jsonl": "\n" * 3000,
        "d.parquet": as_parquet(pa.array([], pa.string())),
        "e.txt": "",
        "f.txt": "\n",
        "g.txt.gz": gzip.compress(b""),
    }
    # Most tasks of these two end no document.
    long = "word " * 1000 + "end"
    write({**empty, "h.jsonl": as_jsonl([long]), "i.txt": long, "j.txt": "j", "k.txt": "k"})
    paths = ", ".join(f"data/{name}" for name in empty)
    expected = [long, long, "j", "k"], [f"found no document in {paths}"]
    assert run(shard_size=1024, workers=workers) == expected


def test_a_folder_with_only_bookkeeping_has_no_document(run):
    write({"a/_SUCCESS": "", "b/b.txt": "b"})
    assert run(["data/a", "data/b"]) == (["b"], ["found no document in data/a"])


@pytest.mark.slow
@pytest.mark.parametrize("job", [["corpus", "-t", "gpt2"], ["train", "--vocab-size", "257"]])
def test_the_summary(job):
    write({"README.md": "Hi", "_SUCCESS": "", "a.txt": "ab", "part-0": as_jsonl(["ab"] * 2)})
    write({"part-1.jsonl": "", "LICENSE.\x1b": "Terms"})
    command = [sys.executable, "-m", "isotok", *job, "data", "--out", "out", "--overwrite"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stderr == "isotok: warning: found no document in data/part-1.jsonl\n"
    lines = result.stdout.splitlines()
    assert lines[1] == "formats: 2 jsonl, 1 text (data/a.txt)"
    assert lines[-1] == r"left out: data/LICENSE.\x1b, data/README.md, data/_SUCCESS"
    summary = json.loads(subprocess.run([*command, "--json"], capture_output=True).stdout)
    assert (summary["documents"], summary["files"]) == (3, 3)
    assert summary["left_out"] == ["data/LICENSE.\x1b", "data/README.md", "data/_SUCCESS"]
