"""`isotok train`: the corpus job's inputs and runners, its folder, and its report."""

import functools
import gzip
import json
import os
import pty
import random
import signal
import subprocess
import sys

import pytest
import transformers

import isotok
from helpers.corpora import corpus
from helpers.documents import as_jsonl, as_parquet, as_table
from helpers.trainer import bpe_trainer, model_of

COMMAND = [sys.executable, "-m", "isotok"]
TRAIN = [*COMMAND, "train", "--out", "out", "--vocab-size"]


@pytest.fixture
def train(tmp_path):
    def train(vocab_size, *arguments):
        command = [*TRAIN, str(vocab_size), *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    return train


@pytest.fixture
def trained(tmp_path):
    return lambda: (tmp_path / "out/tokenizer.json").read_bytes()


@pytest.fixture
def mixed_inputs(tmp_path):
    """The documents of a folder `data` that has several formats and one long text."""
    texts = [text for text in corpus("multilingual")[::50] if "\r" not in text]
    long_text = "".join(texts * 3).strip()
    files = {
        "a.jsonl": as_jsonl(texts[:10]),
        "b.csv.gz": gzip.compress(as_table(texts[10:15], ";")),
        "c.parquet": as_parquet(texts[15:]),
        "d.txt": long_text.replace("\n", "\r\n").encode(),
    }
    (tmp_path / "data").mkdir()
    for name, content in files.items():
        (tmp_path / "data" / name).write_bytes(content)
    return [*texts, long_text]


def test_any_division_of_the_work_gives_the_references_result(train, trained, mixed_inputs):
    expected = model_of(bpe_trainer(mixed_inputs, vocab_size=4000, pattern="cl100k"))
    for division in ["--workers 1", "--workers 3 --shard-size 70K", "--skip-bad"]:
        options = ["--pattern", "cl100k", "--overwrite", "--json", *division.split()]
        result = train(4000, "data", *options)
        assert (result.stderr, json.loads(result.stdout)["documents"]) == ("", len(mixed_inputs))
        assert model_of(trained()) == expected


def test_on_dask(train, trained, mixed_inputs, tmp_path):
    from distributed import LocalCluster

    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=2, processes=False, protocol="tcp://", **place) as cluster:
        result = train(4000, "data", "--dask", cluster.scheduler_address, "--shard-size", "70K")
    assert result.returncode == 0, result.stderr
    assert model_of(trained()) == model_of(bpe_trainer(mixed_inputs, vocab_size=4000))


def test_the_folder_serves_the_corpus_job_and_transformers(train, tmp_path):
    text = "In 12345 sand banks  \n\nstand 12345 bands"
    (tmp_path / "a.txt").write_text(text)
    options = ["--pattern", "cl100k", "--special", "<|pad|>", "--special", "<|end|>"]
    summary = json.loads(train(275, "a.txt", "--json", *options).stdout)
    subprocess.run([*COMMAND, "corpus", "-tout", "a.txt", "-o", "ids"], cwd=tmp_path, check=True)
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    assert (len(theirs), theirs.pad_token_id, theirs.eos_token_id) == (275, 0, 1)
    assert isotok.open_corpus(tmp_path / "ids")[0].tolist() == [*theirs.encode(text), 1]
    assert theirs.decode(theirs.encode(text)) == text
    assert summary["bytes_per_token"] == round(len(text) / len(theirs.encode(text)), 3)


def test_a_long_document_that_turns_out_bad_leaves_no_counts(train, trained, tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"zz zz\n" * 500_000 + b"\xff")
    (tmp_path / "good.txt").write_text("sand bank")
    stopped = train(260, "bad.txt", "good.txt")
    assert stopped.returncode == 1 and "bad.txt, line 500001" in stopped.stderr
    assert not (tmp_path / "out").exists()
    assert "skipped: 1" in train(260, "bad.txt", "good.txt", "--skip-bad").stdout
    assert model_of(trained()) == model_of(bpe_trainer(["sand bank"], vocab_size=260))
    assert json.loads((tmp_path / "out/skipped.jsonl").read_text())["file"] == "bad.txt"


def test_a_full_memory_is_no_bad_record(train, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(map(str, range(10**6))))
    result = train(300, "a.txt", "--lines", "--skip-bad", "--limit", f"memory={16 << 20}")
    assert result.returncode == 1 and "distinct pieces" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ([100, "missing.txt"], 2, "at least 256"),
        ([300, "missing.txt", "--pattern", "(a"], 2, "not closed"),
        ([300, "empty.txt"], 1, "no text to train on"),
        ([300, "a.jsonl", "--skip-bad"], 1, "no document was kept"),
        ([300, "a.jsonl", "--out", "a.jsonl/inside"], 1, "cannot write to a.jsonl/inside"),
        ([300, "a.jsonl", "--out", ".", "--overwrite"], 1, "holds other files"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(train, tmp_path, arguments, status, says):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "a.jsonl").write_text("{}\n")
    result = train(*arguments)
    assert (result.returncode, result.stderr.count("\n")) == (status, 1) and says in result.stderr
    assert len(list(tmp_path.iterdir())) == 2


def test_overwrite_replaces_only_what_training_wrote(train, tmp_path):
    (tmp_path / "a.txt").write_text("sand bank")
    (tmp_path / "out/.git").mkdir(parents=True)
    assert train(257, "a.txt").returncode == 0
    (tmp_path / "out/skipped.jsonl").touch()
    assert "add --overwrite" in train(258, "a.txt").stderr
    assert "the vocabulary has 262 tokens, not 300" in train(300, "a.txt", "--overwrite").stderr
    assert isotok.load(tmp_path / "out").vocab_size == 262
    assert (tmp_path / "out/.git").exists() and not (tmp_path / "out/skipped.jsonl").exists()


def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_nothing(tmp_path):
    letters = bytes.maketrans(bytes(range(256)), b"acgt" * 64)
    (tmp_path / "a.txt").write_bytes(random.Random(0).randbytes(15 << 20).translate(letters))
    screen, terminal = pty.openpty()
    # A job that a shell put in the background ignores Ctrl-C, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*TRAIN, "900000", "a.txt"], stderr=terminal, cwd=tmp_path, env=environment, preexec_fn=heed
    ) as process:
        os.close(terminal)
        shown = b""
        while b"Merging" not in shown:
            shown += os.read(screen, 1 << 16)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert b"Counting" in shown and process.returncode == 130
    assert list(tmp_path.iterdir()) == [tmp_path / "a.txt"]
