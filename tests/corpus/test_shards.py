"""The stored format, and reading it. The fixtures stay as they are for all later releases."""

import hashlib
import json
import pickle
import shutil

import numpy as np
import pytest

import isotok
from helpers.paths import ROOT
from helpers.processes import run_python
from helpers.stored_corpus import FIXTURE, TEXTS


@pytest.fixture
def expected(tiktoken):
    return [[*tiktoken.encode_ordinary(text), 50256] for text in TEXTS]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "copy")


def test_version_1_opens(expected):
    corpus = isotok.open_corpus(FIXTURE)
    assert [document.tolist() for document in corpus] == expected
    assert [document.tolist() for document in corpus[-3::2]] == expected[-3::2]
    assert corpus[np.int64(-4)].dtype == np.uint16
    assert corpus.ids(1, 4).tolist() == [995, 50256, 50256]
    for read in (lambda: corpus[4], lambda: corpus.ids(0, 10**6)):
        with pytest.raises(IndexError):
            read()


def test_version_2_opens_and_is_what_is_written(gpt2, tiktoken, tmp_path):
    stored = isotok.open_corpus(ROOT / "tests/fixtures/corpus-2")
    expected = [[0, *tiktoken.encode_ordinary(text), 50256] for text in TEXTS[:3]]
    assert [document.tolist() for document in stored] == expected
    assert (stored.manifest["version"], stored.manifest["start_marker"]) == (2, 0)
    rows = (
        f"{number}:{text}\n" for number, text in zip(["id", *"123"], ["text", *TEXTS], strict=False)
    )
    (tmp_path / "a.dat").write_bytes("".join(rows).encode())
    made = isotok.tokenize_corpus(gpt2, tmp_path, tmp_path / "out", bos="!", delimiter=":")
    assert made.manifest == stored.manifest


def test_numpy_alone_reads_what_is_written(gpt2, expected, tmp_path):
    rows = [json.dumps({"text": text}) + "\n" for text in [*TEXTS[:3], None]]
    (tmp_path / "a.jsonl").write_text("".join(rows))
    (tmp_path / "b.txt").write_text(TEXTS[3])
    out = tmp_path / "out"
    isotok.tokenize_corpus(gpt2, tmp_path, out, shard_size=1024, skip_bad=True)
    manifest, offsets = (
        json.loads((out / "manifest.json").read_text()),
        np.load(out / "offsets.npy"),
    )
    shards = {shard["file"]: shard["sha256"] for shard in manifest["shards"]}
    ids = np.concatenate([np.memmap(out / name, manifest["dtype"], "r") for name in shards])
    assert [part.tolist() for part in np.split(ids, offsets[1:-1])] == expected
    assert (manifest["documents"], manifest["tokens"], manifest["skipped"]) == (4, len(ids), 1)
    for name, sha256 in {**shards, **manifest["sha256"]}.items():
        assert hashlib.sha256((out / name).read_bytes()).hexdigest() == sha256
    stored = isotok.open_corpus(FIXTURE).manifest
    assert manifest["tokenizer"] == stored["tokenizer"]
    # What version 2 added is written also where it is not used.
    added = {key: manifest[key] for key in manifest.keys() - stored.keys()}
    assert (manifest["version"], added) == (2, {"start_marker": None, "formats": {}})
    assert manifest["options"] == {**stored["options"], "delimiter": None}
    assert manifest.keys() >= stored.keys()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "format version 4.*upgrade isotok"),
        ({"format": "other"}, "not the manifest of a corpus"),
        ({"dtype": "O"}, "manifest.json is missing or damaged"),
        ({"documents": 5}, "offsets.npy is missing or damaged"),
        ({"tokens": 1, "shards": [{"file": "../x", "tokens": 1, "sha256": ""}]}, "manifest.json"),
    ],
)
def test_a_manifest_that_cannot_be_trusted(copy, change, message):
    path = copy / "manifest.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(isotok.InputError, match=message):
        isotok.open_corpus(copy)


def test_a_shard_that_is_cut_short(copy):
    (copy / "shard-000001.bin").write_bytes(b"ab")
    with pytest.raises(isotok.InputError, match=r"shard-000001\.bin is missing or damaged"):
        isotok.open_corpus(copy)


def test_a_pickle_holds_no_ids_and_notices_a_new_corpus(gpt2, copy, expected, tmp_path):
    pickled = pickle.dumps(isotok.open_corpus(copy))
    assert b"numpy" not in pickled and b"_corpus." not in pickled
    assert [document.tolist() for document in pickle.loads(pickled)] == expected
    (tmp_path / "a.txt").write_text("new")
    isotok.tokenize_corpus(gpt2, tmp_path / "a.txt", copy, overwrite=True)
    with pytest.raises(isotok.InputError, match="has changed since"):
        pickle.loads(pickled)


def test_thousands_of_shards_need_few_open_files(copy):
    manifest, count = json.loads((copy / "manifest.json").read_text()), 3000
    shards = [{"file": f"shard-{n:06}.bin", "tokens": 1, "sha256": ""} for n in range(count)]
    for number, shard in enumerate(shards):
        (copy / shard["file"]).write_bytes(number.to_bytes(2, "little"))
    np.save(copy / "offsets.npy", np.arange(count + 1))
    manifest.update(shards=shards, tokens=count, documents=count)
    (copy / "manifest.json").write_text(json.dumps(manifest))
    script = """
        import isotok, resource, sys
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
        print([int(ids[0]) for ids in list(isotok.open_corpus(sys.argv[1]))])
    """
    assert json.loads(run_python(script, copy)) == list(range(count))
