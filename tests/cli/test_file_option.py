"""`--file`, and the pointer to it."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    (tmp_path / "my book").write_bytes(b"\xef\xbb\xbfa\r\nb\r\n")
    (tmp_path / "a").write_bytes(b"a\n\xff")

    def run(name, *arguments):
        command = [sys.executable, "-m", "isotok", name, "-t", "gpt2", *arguments]
        return subprocess.run(command, input="b", capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("encode", [64, 198, 65]),
        ("count", {"count": 3}),
        ("show", [{"text": t, "ids": [id]} for t, id in [("a", 64), ("\n", 198), ("b", 65)]]),
    ],
)
def test_the_file_is_read_as_standard_input_is(run, name, expected):
    result = run(name, "--json", "--file", "my book")
    assert (json.loads(result.stdout), result.stderr) == (expected, "")


def test_raw_and_a_dash(run, tiktoken):
    ids = json.loads(run("encode", "--json", "--raw", "--file", "my book").stdout)
    assert ids == tiktoken.encode("\ufeffa\r\nb\r\n")
    assert run("encode", "--file", "-").stdout == "65\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--file", "a"], 1, "a, line 2: byte 0xff is not UTF-8"),
        (["--file", "b\x1b"], 1, r"cannot read b\x1b: No such file"),
        (["--file", "a", "text"], 2, "Give one text"),
        (["--file", "a", "--file", "my book"], 2, "Give one text"),
    ],
)
def test_mistakes(run, arguments, status, message):
    result = run("count", *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("words", "count"), [(["my book"], 2), (["my", "book"], 2), (["my book", "a"], 3)]
)
def test_a_text_that_names_files_gets_a_pointer(run, words, count):
    result = run("count", *words)
    assert (result.returncode, result.stdout) == (0, f"{count}\n")
    assert result.stderr.endswith("to read the file, write --file 'my book'\n")


@pytest.mark.parametrize("words", [["a", "cat"], ["."], ["word " * 2000]], ids=range(3))
def test_other_texts_get_none(run, words):
    result = run("count", *words)
    assert (result.returncode, result.stderr) == (0, "")
