"""Whole runs: workers, kills, full disks, other runs, and Dask."""

import functools
import json
import os
import pty
import signal
import subprocess
import sys
import time

import psutil
import pytest

import isotok
from helpers.corpora import corpus
from helpers.processes import run_python

COMMAND = [sys.executable, "-m", "isotok", "corpus", "-t", "gpt2", "--shard-size", "16K"]
SHARD_SIZE = 16 << 10


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("source"), corpus("english")
    (folder / "a.txt").write_text("".join(texts[:200]), "utf-8")
    rows = (json.dumps({"text": text[:2000]}) + "\n" for text in texts[:2000])
    (folder / "b.jsonl").write_text("".join(rows))
    return folder


@pytest.fixture(scope="module")
def expected(gpt2, source, tmp_path_factory):
    out = tmp_path_factory.mktemp("expected")
    isotok.tokenize_corpus(gpt2, source, out, shard_size=SHARD_SIZE, workers=1)
    return contents(out)


@pytest.fixture
def run(gpt2, source, tmp_path):
    def run(tok=gpt2, inputs=source, **options):
        options = {"shard_size": SHARD_SIZE, **options}
        return isotok.tokenize_corpus(tok, inputs, tmp_path / "out", **options)

    return run


class Stop(Exception):
    pass


def stop_halfway(done, total):
    if done > total / 2:
        raise Stop


@pytest.mark.parametrize("workers", [2, 3])
def test_any_number_of_workers_gives_the_same_bytes(run, expected, tmp_path, workers):
    seen = []

    def leave_work_for_the_helpers(done, total):
        seen.append((done, total))
        time.sleep(0.002)

    run(workers=workers, progress=leave_work_for_the_helpers)
    assert contents(tmp_path / "out") == expected
    assert seen == sorted(seen) and seen[-1][0] == seen[-1][1] > 0


def test_a_script_needs_no_main_guard(source, expected, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import isotok, sys; print('once', flush=True)\n"
        f"isotok.tokenize_corpus(isotok.load('gpt2'), *sys.argv[1:], shard_size={SHARD_SIZE})"
    )
    assert subprocess.check_output([sys.executable, script, source, tmp_path / "o"]) == b"once\n"
    assert contents(tmp_path / "o") == expected


@pytest.mark.parametrize("victim", ["parent", "worker", "interrupt"])
def test_a_killed_run_resumes(source, expected, tmp_path, victim):
    command = [*COMMAND, source, "--out", tmp_path, "--workers", "2"]
    # A shell's background job ignores Ctrl-C, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        wait_until(lambda: len(list(tmp_path.glob("*.bin"))) > 3)
        [worker] = psutil.Process(process.pid).children()
        if victim == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            (process if victim == "parent" else worker).kill()
        # The worker shares this pipe, so it has ended too when this returns.
        message = process.communicate(timeout=60)[1]
    assert process.returncode == {"parent": -9, "worker": 1, "interrupt": 130}[victim]
    assert (b"a worker was killed by signal 9" in message) == (victim == "worker")
    with pytest.raises(isotok.InputError, match="repeat it to finish"):
        isotok.open_corpus(tmp_path)
    first, damaged = sorted(tmp_path.glob("*.bin"))[:2]
    damaged.write_bytes(bytes(damaged.stat().st_size))
    written = first.stat().st_mtime_ns
    subprocess.run(command, check=True)
    assert contents(tmp_path) == expected
    assert first.stat().st_mtime_ns == written


@pytest.mark.parametrize("room", [8000, 40_000], ids=["in a shard", "in the manifest"])
def test_a_full_disk(source, expected, tmp_path, room):
    command = [*COMMAND, source, "--out", tmp_path]
    # wasmtime's first instance needs a file in memory, which the limit would forbid too.
    script = (
        "import isotok._cli, resource; isotok.load('gpt2'); "
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); isotok._cli.main()"
    )
    limited = [sys.executable, "-B", "-c", script, *command[3:], "--workers", "1"]
    result = subprocess.run(limited, capture_output=True)
    assert (result.returncode, result.stderr.count(b"\n")) == (1, 1)
    assert b"make room" in result.stderr
    assert not (tmp_path / "manifest.json").exists()
    assert all(path.read_bytes() == expected[path.name] for path in tmp_path.glob("*.bin"))
    subprocess.run(command, check=True)
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("is_finished", [False, True])
def test_another_run_is_never_replaced_unasked(run, clip, tiktoken, tmp_path, is_finished):
    path, more = tmp_path / "a.txt", tmp_path / "b.txt"
    path.write_bytes(b"one line\n" * 9000)
    more.write_bytes(b"more")
    same = {"inputs": path, "lines": True, "workers": 1}
    if is_finished:
        run(**same)
        os.utime(path, (0, 0))
        assert len(run(**same)) == 9000
    else:
        with pytest.raises(Stop):
            run(**same, progress=stop_halfway)
    shards = {path: path.read_bytes() for path in tmp_path.glob("out/*.bin")}
    path.write_bytes(b"two line\n" + b"one line\n" * 8999)
    for change, reason in [
        ({}, r"a\.txt has changed"),
        ({"tok": clip}, "another"),
        ({"eos": False}, "another end marker"),
        ({"lines": False}, "option lines was true"),
        ({"inputs": [path, more]}, r"input b\.txt is new"),
    ]:
        with pytest.raises(isotok.InputError, match=f"{reason}.*--overwrite"):
            run(**{**same, **change})
    assert shards and all(path.read_bytes() == content for path, content in shards.items())
    assert run(**same, overwrite=True)[0].tolist()[:-1] == tiktoken.encode("two line")
    run(inputs=more, overwrite=True)
    assert len(list(tmp_path.glob("out/*.bin"))) == 1


def test_a_folder_of_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/manifest.json").write_bytes(b"mine")
    with pytest.raises(isotok.InputError, match="holds other files"):
        run(overwrite=True)
    assert contents(tmp_path / "out") == {"manifest.json": b"mine"}


def test_two_runs_cannot_share_a_folder(run, expected, tmp_path):
    def start_another(done, _total):
        if not done:
            with pytest.raises(isotok.InputError, match="another run is writing"):
                run(overwrite=True, eos=False)

    run(progress=start_another)
    assert contents(tmp_path / "out") == expected


def test_an_input_that_grows_meanwhile(run, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("a")
    with pytest.raises(isotok.InputError, match="changed while"):
        run(inputs=path, progress=lambda *_: path.write_text("a b"))


def test_the_bar_and_the_summary(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Hello world\n\xff\nHello\n")
    command = [*COMMAND, "a.txt", "--out", "o\x1b", "--separator", r"\n", "--skip-bad"]
    screen, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm"}
    printed = subprocess.check_output(command, stderr=terminal, cwd=tmp_path, env=environment)
    assert b"100%" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert printed.decode().splitlines()[1:] == [
        "corpus:  2 documents, 5 tokens",
        r"output:  1 shard of uint16 in o\x1b",
        r"skipped: 1, listed in o\x1b/skipped.jsonl",
    ]
    again = subprocess.run([*command, "--json"], capture_output=True, cwd=tmp_path)
    assert (json.loads(again.stdout)["tokens"], again.stderr) == (5, b"")


def test_other_programs_import_none_of_it():
    script = "import isotok._cli, sys; print({'isotok._corpus', 'numpy'} & set(sys.modules))"
    assert run_python(script) == "set()\n"


def test_dask_with_a_worker_killed(run, source, expected, tmp_path):
    from distributed import Client, LocalCluster

    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=tmp_path, **place
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(done, total):
            if done > total / 10 and victims:
                os.kill(victims.pop(), signal.SIGKILL)
                assert len(list(tmp_path.glob("out/*.bin"))) < len(expected) - 10

        run(dask=client, progress=kill_one)
        assert not victims
        assert contents(tmp_path / "out") == expected

        (tmp_path / "bad.jsonl").write_text("{}")
        command = [*COMMAND, "bad.jsonl", "-o", "bad", "--dask", cluster.scheduler_address]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert result.stderr.startswith("isotok: bad.jsonl, line 1: there is no field")


@pytest.mark.slow
def test_datasets_map_finds_its_cache_in_another_process(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Hello world"}\n' * 8)
    script = """
        import json, os, sys, datasets, isotok

        folder, is_used = sys.argv[1:]
        tok = isotok.load("gpt2")
        if is_used == "True":
            tok.encode_batch(["warm"] * 9, threads=2)

        def encode(rows):
            open(os.environ["MARK"], "w").close()
            return {"ids": tok.encode_batch(rows["text"]).tolist()}

        data = datasets.Dataset.from_json(f"{folder}/a.jsonl", cache_dir=f"{folder}/cache")
        print(json.dumps(list(data.map(encode, batched=True, num_proc=2)["ids"])))
    """
    for is_used in (False, True):
        mark = tmp_path / f"ran-{is_used}"
        printed = run_python(script, tmp_path, is_used, MARK=str(mark), HF_HUB_OFFLINE="1")
        assert json.loads(printed) == [[15496, 995]] * 8
        assert mark.exists() != is_used
