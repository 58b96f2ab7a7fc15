"""`isotok check`, and the options that load a tokenizer."""

import json

import pytest

from helpers.processes import output, run

# GPT-2 spells these bytes as themselves, and the others as the characters from U+0100 on.
PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
LETTERS = [chr(point) for point in [*PRINTABLE, *range(256, 324)]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "merges.txt").write_text("a b\nab c\n1 2\n12 3\n123 4\n")
    (tmp_path / "page.txt").write_text("<!DOCTYPE html>")
    return tmp_path


def write_vocab(folder, *more):
    tokens = [*more, "ab", "abc", "12", "123", "1234", *(set(LETTERS) - {"z"})]
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))


def test_a_file_is_described():
    assert output("check", "merges.txt").splitlines() == [
        "format:         merges",
        "model:          byte-level BPE",
        "size:           262",
        "missing bytes:  none",
        "special tokens: 1",
        "      261  <|endoftext|>",
    ]


def test_a_folder_is_described_in_json(folder):
    write_vocab(folder, "<end>")
    assert json.loads(output("check", "--json", ".")) == {
        "ok": True,
        "format": "merges with a vocabulary JSON",
        "model": "byte-level BPE",
        "vocab_size": 261,
        "special_tokens": {"<end>": 0},
        "missing_bytes": 1,
    }


def test_a_strangers_tokens_are_inert_and_few(folder):
    write_vocab(folder, "<\x1b[2J\n\x9b\u202e>", f"<{'a' * 999}>", *(f"<{n}>" for n in range(30)))
    lines = output("check", "merges.txt", "--vocab", "vocab.json").splitlines()
    assert lines[3] == "missing bytes:  1"
    assert r"        0  <\x1b[2J\n\x9b\u202e>" in lines
    assert all(line.isprintable() and len(line) < 80 for line in lines)
    assert lines[25:] == ["  and 12 more, which --json lists"]


def test_a_refusal_in_json():
    result = run("check", "--json", "--limit", "file-size=3", "merges.txt")
    report = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (1, b"")
    assert (report["ok"], report["error"]) == (False, "LimitError")
    assert report["message"].startswith("merges.txt: the file holds more than 3 bytes")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("encode -t merges.txt --num-merges 1 abc", "256 66"),
        ("encode -t merges.txt --pattern cl100k 1234", "259 19"),
        ("decode -t merges.txt --vocab vocab.json 1 0", "abcab"),
    ],
)
def test_options_reach_the_tokenizer(folder, line, expected):
    # Without it the ids follow the merges. A vocab.json beside them would be read unasked.
    if "--vocab" in line:
        write_vocab(folder)
    assert output(*line.split()) == expected + "\n"


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("check page.txt", 1, "page.txt: this is an HTML page"),
        ("check merges.txt --clean openai", 2, "clean applies only to CLIP"),
        ("check . --vocab merges.txt", 2, "vocab goes with one merges file"),
        ("check merges.txt --limit speed=1", 2, "file_size, entries"),
        ("check merges.txt --limit work=lots", 2, "NAME=VALUE"),
        ("count -t merges.txt --limit work=0 a", 2, "the limit work must be from 1"),
        ("count -t merges.txt --limit text_size=2 --limit work=9 abc", 1, "limit text_size"),
    ],
)
def test_the_status_tells_a_refusal_from_a_mistake(line, status, cause):
    result = run(*line.split())
    [message] = result.stderr.decode().splitlines()
    assert (result.returncode, result.stdout) == (status, b"")
    assert cause in message
