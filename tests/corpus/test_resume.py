"""Folders that are damaged, that have no locks, or that the first release wrote."""

import errno
import fcntl
import json
import os
import shutil

import pytest

import isotok
from helpers.documents import as_jsonl
from helpers.paths import ROOT
from helpers.stored_corpus import FIXTURE, TEXTS

LINES = [f"Line {number}" for number in range(150)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def identities(folder):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.iterdir()}


def rewritten(before, folder):
    return {name for name, identity in identities(folder).items() if before.get(name) != identity}


@pytest.fixture
def run(gpt2, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(as_jsonl([*LINES, None]))
    options = {"shard_size": "1K", "skip_bad": True, "workers": 1}
    return lambda **more: isotok.tokenize_corpus(
        gpt2, tmp_path / "a.jsonl", tmp_path / "out", **{**options, **more}
    )


@pytest.mark.parametrize("damage", ["missing", "same size"])
@pytest.mark.parametrize("name", ["shard-000002.bin", "offsets.npy", "skipped.jsonl"])
def test_only_what_is_damaged_is_made_again(run, tmp_path, name, damage):
    run()
    out = tmp_path / "out"
    expected = contents(out)
    if damage == "missing":
        (out / name).unlink()
    else:
        (out / name).write_bytes(bytes(len(expected[name])))
    before = identities(out)
    run(workers=2)
    assert contents(out) == expected
    index = {"offsets.npy", "skipped.jsonl", "manifest.json"}
    assert rewritten(before, out) == (index if name in index else {name})


def test_a_repair_never_mixes_in_other_ids(run, tmp_path):
    run()
    out = tmp_path / "out"
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["shards"][1]["sha256"] = "0" * 64
    (out / "manifest.json").write_text(json.dumps(manifest))
    before = identities(out)
    with pytest.raises(isotok.InputError, match=r"other ids for shard-000001\.bin.*--overwrite"):
        run()
    assert rewritten(before, out) <= {".isotok-partial"}
    (tmp_path / "a.jsonl").write_bytes(as_jsonl([*LINES, None]).replace(b"Line 0", b"Line X"))
    (out / "shard-000000.bin").unlink()
    with pytest.raises(isotok.InputError, match=r"a\.jsonl has changed"):
        run()


def test_a_start_marker_makes_another_run(run):
    run()
    with pytest.raises(isotok.InputError, match="it had another start marker"):
        run(bos="!")
    run(bos="!", overwrite=True)
    with pytest.raises(isotok.InputError, match="it had another start marker"):
        run()


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks(run, ids, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    def start_another(done, _total):
        if not done:
            run(eos=False)

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(isotok.IsotokError, match="another run has taken it over"):
        run(progress=start_another)
    assert [[*document.tolist(), 50256] for document in run(eos=False)] == ids(LINES)


def test_a_finished_folder_of_version_1_is_checked_and_repaired(gpt2, tmp_path):
    out = shutil.copytree(FIXTURE, tmp_path / "out")
    rows = [json.dumps({"text": text}) + "\n" for text in [*TEXTS[:3], None]]
    (tmp_path / "a.jsonl").write_text("".join(rows))
    (tmp_path / "b.txt").write_text(TEXTS[3])
    (out / "shard-000001.bin").unlink()
    before, inputs = identities(out), [tmp_path / "a.jsonl", tmp_path / "b.txt"]
    isotok.tokenize_corpus(gpt2, inputs, out, shard_size=1024, skip_bad=True)
    assert rewritten(before, out) == {"shard-000001.bin", ".isotok-lock"}
    assert contents(out) == {**contents(FIXTURE), ".isotok-lock": b""}


def test_a_folder_of_version_1_that_lost_its_index_gets_todays_manifest(gpt2, ids, tmp_path):
    out = shutil.copytree(FIXTURE, tmp_path / "out")
    rows = [json.dumps({"text": text}) + "\n" for text in [*TEXTS[:3], None]]
    (tmp_path / "a.jsonl").write_text("".join(rows))
    (tmp_path / "b.txt").write_text(TEXTS[3])
    (out / "offsets.npy").write_bytes(b"")
    inputs = [tmp_path / "a.jsonl", tmp_path / "b.txt"]
    made = isotok.tokenize_corpus(gpt2, inputs, out, shard_size=1024, skip_bad=True, workers=1)
    assert [document.tolist() for document in made] == ids(TEXTS)
    assert made.manifest["version"] == 2
    assert made.manifest["shards"] == isotok.open_corpus(FIXTURE).manifest["shards"]


def test_an_unfinished_folder_of_version_1_resumes(gpt2, ids, tmp_path):
    """It stopped at a table with semicolons, and its second shard lacks a stream of the .xz."""
    copy = shutil.copytree(ROOT / "tests/fixtures/corpus-1-unfinished", tmp_path / "copy")
    before = identities(copy / "out")
    made = isotok.tokenize_corpus(gpt2, copy / "inputs", copy / "out", shard_size=1024, workers=1)
    records, rows = [f"Record {n}" for n in range(42)], [f"Row {n}" for n in range(100)]
    texts = [*records, "First stream, second stream", *rows]
    assert [document.tolist() for document in made] == ids(texts)
    assert "shard-000000.bin" not in rewritten(before, copy / "out")
