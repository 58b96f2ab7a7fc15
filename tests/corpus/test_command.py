"""What `isotok corpus` adds to the function: its flags, warnings and exit status."""

import subprocess
import sys

import pytest

import isotok


@pytest.fixture
def command(tmp_path):
    def command(*arguments):
        start = [sys.executable, "-m", "isotok", "corpus", "-t", "gpt2", "--out", "out"]
        return subprocess.run([*start, *arguments], capture_output=True, text=True, cwd=tmp_path)

    return command


def documents(tmp_path):
    return [document.tolist() for document in isotok.open_corpus(tmp_path / "out")]


def test_keeping_nothing_is_a_failure_that_costs_no_overwrite(command, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "Hello"}\n' * 2)
    for _ in range(2):
        result = command("a.jsonl", "--skip-bad")
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert "no document was kept" in result.stderr and "no field 'text'" in result.stderr
    assert command("a.jsonl", "--field", "body").returncode == 0
    assert documents(tmp_path) == [[15496, 50256]] * 2


def test_a_start_marker_a_delimiter_and_an_empty_text(command, tmp_path):
    (tmp_path / "a.csv").write_text("1\tHello\nTotal\t\n")
    result = command("a.csv", "--bos", "!", "--delimiter", r"\t", "--field", "2")
    assert documents(tmp_path) == [[0, 15496, 50256], [0, 50256]]
    assert result.stderr.startswith("isotok: warning: 1 of the documents is empty")


def test_bos_does_not_swallow_an_input(command, tmp_path):
    for name in ("data", "more"):
        (tmp_path / name).write_text("Hello")
    result = command("--bos", "data", "more")
    assert result.returncode == 2 and "write --bos after the inputs" in result.stderr


def test_a_field_without_effect(command, tmp_path):
    (tmp_path / "a.txt").write_text("Hello")
    result = command("a.txt", "--field", "body")
    assert (result.returncode, result.stderr.count("\n")) == (0, 1)
    assert result.stderr.startswith("isotok: warning: --field has no effect")
