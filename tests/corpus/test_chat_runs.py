"""Whole runs on chats: resuming, repairs, workers, the summary, and the stored format."""

import json
import pickle
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import isotok
from helpers.chat_corpus import (
    TEMPLATE,
    WITH_DATE,
    as_lines,
    chat,
    chatty,
    one_by_one,
    set_day,
    with_masks,
)
from helpers.chats import say
from helpers.paths import ROOT

CHATS = [chat(number) for number in range(40)]
FIXTURE = ROOT / "tests/fixtures/corpus-3"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def inodes(folder):
    return {path.name: path.stat().st_ino for path in folder.glob("shard-*")}


class Stop(Exception):
    pass


def stop_halfway(done, total):
    if done > total / 2:
        raise Stop


@pytest.fixture
def source(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(as_lines({"text": "a", "messages": it} for it in CHATS))
    return tmp_path / "a.jsonl"


@pytest.fixture
def run(source, tmp_path):
    def run(template=TEMPLATE, out="out", **options):
        options = {"chat": True, "workers": 1, "shard_size": "1K", **options}
        return isotok.tokenize_corpus(chatty(template), source, tmp_path / out, **options)

    return run


@pytest.fixture
def command(tmp_path):
    chatty(TEMPLATE).save(tmp_path / "model")
    start = [sys.executable, "-m", "isotok", "corpus", "-t", tmp_path / "model"]
    return [*start, tmp_path / "a.jsonl", "--out", tmp_path / "out", "--shard-size", "1K"]


@pytest.mark.parametrize("damage", ["missing", "same size"])
@pytest.mark.parametrize("name", ["shard-000001.mask", "shard-000001.bin", "offsets.npy"])
@pytest.mark.parametrize("is_finished", [True, False])
def test_a_run_that_goes_on_the_next_day_gives_the_same_bytes(
    run, tmp_path, monkeypatch, is_finished, name, damage
):
    set_day(monkeypatch, 1)
    made, out = run(WITH_DATE, "expected"), tmp_path / "out"
    assert chatty().decode(made[-1]).startswith("2020-01-01 00:00\nuser")
    if is_finished:
        run(WITH_DATE)
    else:
        with pytest.raises(Stop):
            run(WITH_DATE, progress=stop_halfway)
    kept = {key: it for key, it in inodes(out).items() if not key.startswith("shard-000001")}
    if damage == "missing":
        (out / name).unlink(missing_ok=True)
    else:
        (out / name).write_bytes(bytes((tmp_path / "expected" / name).stat().st_size))
    set_day(monkeypatch, 2)
    run(WITH_DATE)
    assert contents(out) == contents(tmp_path / "expected")
    assert kept and kept.items() <= inodes(out).items()


def test_only_a_template_that_prints_the_date_makes_days_differ(run, tmp_path, monkeypatch):
    for day in (1, 2):
        set_day(monkeypatch, day)
        run(out=f"day-{day}")
        made = run(WITH_DATE, overwrite=True)
        assert chatty().decode(made[0]).startswith(f"2020-01-0{day}")
    assert contents(tmp_path / "day-1") == contents(tmp_path / "day-2")


@pytest.mark.parametrize("is_finished", [True, False])
@pytest.mark.parametrize(
    ("options", "difference"),
    [
        ({"template": "!" + TEMPLATE}, "it had another chat template"),
        ({"train_on": "last"}, 'its option train_on was "assistant"'),
        ({"field": "messages"}, "its option field was null"),
        ({"chat": False}, "it read chats"),
    ],
)
def test_another_run_is_refused(run, is_finished, options, difference):
    if is_finished:
        run()
    else:
        with pytest.raises(Stop):
            run(progress=stop_halfway)
    with pytest.raises(isotok.InputError, match=difference):
        run(**options)


def test_texts_replace_chats_and_know_no_template(run, tmp_path):
    run()
    run(chat=False, overwrite=True)
    assert not list(tmp_path.glob("out/*.mask"))
    assert run("!" + TEMPLATE, chat=False).manifest["version"] == 2
    with pytest.raises(isotok.InputError, match="it read texts"):
        run()


def test_opening_notices_other_masks_and_missing_ones(run, tmp_path):
    pickled = pickle.dumps(run())
    run(train_on="all", overwrite=True)
    with pytest.raises(isotok.InputError, match="has changed since the corpus was opened"):
        pickle.loads(pickled)
    (tmp_path / "out/shard-000002.mask").unlink()
    with pytest.raises(isotok.InputError, match=r"shard-000002\.mask is missing or damaged"):
        isotok.open_corpus(tmp_path / "out")


def test_dropped_text_is_reported_once_by_each_run_that_ends(run, source):
    system = [say("system", "Be brief.")]
    source.write_bytes(as_lines(system * (n in (12, 13, 39)) + it for n, it in enumerate(CHATS)))
    with pytest.raises(Stop):
        run(progress=stop_halfway)
    for _ in range(2):
        with pytest.warns(UserWarning, match=r"of 3 of .* first in a\.jsonl, line 13;") as caught:
            run()
        assert [each.filename for each in caught] == [__file__]


def test_the_summary(command, source):
    # Chat n trains on "one", n times " more" and the marker, and the rest has a fixed length.
    source.write_bytes(as_lines(CHATS[:10]))
    shortest = len(chatty(TEMPLATE).encode_chat(CHATS[0]))
    lengths = {"min": 0, "p50": 4, "p90": 8, "p99": 9, "max": 9}
    lengths = {name: shortest + more for name, more in lengths.items()}
    share = 65 / (10 * shortest + 45)
    summary = json.loads(subprocess.check_output([*command, "--chat", "--json", "--workers", "1"]))
    assert summary.items() >= {"trained": 65, "trained_share": share, "unprinted": 0}.items()
    assert summary["lengths"] == lengths
    text = subprocess.check_output([*command, "--chat", "--workers", "1"], text=True)
    assert f"trained: {share:.1%} of the tokens" in text and f"p90 {shortest + 8}," in text
    result = subprocess.run([*command, "--train-on", "all"], capture_output=True, text=True)
    assert result.returncode == 2 and "add --chat" in result.stderr


@pytest.mark.slow
def test_a_killed_run_on_two_workers_resumes(command, source, tmp_path):
    source.write_bytes(as_lines(CHATS * 40))
    out, command = tmp_path / "out", [*command, "--chat", "--workers", "2"]
    with subprocess.Popen(command) as process:
        while len(list(out.glob("*.mask"))) < 4 and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert not (out / "manifest.json").exists()
    subprocess.run(command, check=True)
    tok, alone = isotok.load(tmp_path / "model"), tmp_path / "alone"
    made = isotok.tokenize_corpus(tok, source, alone, chat=True, shard_size="1K", workers=1)
    assert with_masks(made) == one_by_one(CHATS, tok) * 40
    assert contents(out) == contents(alone)


@pytest.mark.slow
def test_dask_workers_print_the_runs_date(run, tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    set_day(monkeypatch, 1)
    run(WITH_DATE, "expected")
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **place) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        run(WITH_DATE, workers=None, dask=client)
    assert contents(tmp_path / "out") == contents(tmp_path / "expected")


def test_version_3_opens_and_numpy_alone_reads_it():
    """Never write this fixture anew."""
    stored = isotok.open_corpus(FIXTURE / "finished")
    dated = chatty("2020-01-01 00:00\n" + TEMPLATE)
    assert with_masks(stored) == one_by_one(CHATS[:12], dated)
    paths = sorted(FIXTURE.glob("finished/*.mask"))
    joined = np.concatenate([np.fromfile(path, np.uint8) for path in paths])
    assert joined.tolist() == [mark for _, mask in with_masks(stored) for mark in mask]
    assert stored.manifest["version"] == 3


@pytest.mark.parametrize("name", ["finished", "unfinished"])
def test_version_3_resumes_and_is_what_is_written(tmp_path, name):
    out = shutil.copytree(FIXTURE / name, tmp_path / "out")
    (out / "offsets.npy").unlink(missing_ok=True)
    before, options = (
        inodes(out),
        {"chat": True, "skip_bad": True, "shard_size": "1K", "workers": 1},
    )
    with pytest.warns(UserWarning, match="left out the text of 1 "):
        isotok.tokenize_corpus(chatty(WITH_DATE), FIXTURE / "chats.jsonl", out, **options)
    assert contents(out) == contents(FIXTURE / "finished")
    assert before.items() <= inodes(out).items()
