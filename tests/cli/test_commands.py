"""The command, run as users run it. The ids are tiktoken's and OpenAI's."""

import hashlib
import json
import os
import subprocess
import sys

import pytest

import isotok
from helpers.processes import COMMAND, output, run
from isotok._files.shipped import MODULE_PATH


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("encode -t clip a photo of a cat", "320 1125 539 320 2368"),
        ("encode -t clip --add-special --json cat", "[49406, 2368, 49407]"),
        ("encode -t gpt2 --parse-special <|endoftext|>", "50256"),
        ("encode -t gpt2 <|endoftext|>", "27 91 437 1659 5239 91 29"),
        ("encode -t gpt2", ""),
        ("decode -t gpt2 --skip-unknown [15496,-100,60000,995]", "Hello world"),
        ("count -t clip --add-special cat", "3"),
        ("count -t gpt2 --json --parse-special <|endoftext|>", '{"count": 1}'),
        ("decode -t gpt2 15496 50256", "Hello<|endoftext|>"),
        ("decode -t gpt2 --skip-special --json 15496 50256", '"Hello"'),
    ],
)
def test_arguments(line, expected):
    assert output(*line.split()) == expected + "\n"


@pytest.mark.parametrize("saved", [b"a\nb", b"a\nb\n", b"\xef\xbb\xbfa\r\nb\r\n\r\n"])
def test_a_text_gives_the_same_ids_however_it_was_saved(saved):
    assert output("encode", "-t", "gpt2", stdin=saved) == "64 198 65\n"


@pytest.mark.parametrize("saved", [b"[15496, 995]\n", b"\xef\xbb\xbf15496\r\n\r\n995"])
def test_ids_give_the_same_text_however_they_were_saved(saved):
    assert output("decode", "-t", "gpt2", stdin=saved) == "Hello world\n"


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_raw_round_trip_keeps_every_byte(form):
    text = "\ufeffnaïve \x1b[31m🙂\r\n\n"
    ids = output("encode", "-t", "gpt2", "--raw", *form, stdin=text.encode())
    assert output("decode", "-t", "gpt2", "--raw", stdin=ids.encode()) == text


def test_show_puts_ids_under_tokens_and_wraps():
    rows = output("show", "-t", "gpt2", "Hello" + " world" * 5).splitlines()
    assert [row.rstrip() for row in rows] == [
        "Hello ·world ·world ·world ·world",
        "15496 995    995    995    995",
        "",
        "·world",
        "995",
    ]


def test_show_keeps_a_split_character_whole():
    shown = json.loads(output("show", "-t", "gpt2", "--json", "a🙂"))
    assert shown == [{"text": "a", "ids": [64]}, {"text": "🙂", "ids": [8582, 25081]}]


def test_show_spells_out_controls_and_ignores_markup():
    texts = output("show", "-t", "gpt2", "\x1b[b]\u202e").splitlines()[0]
    assert texts.replace(" ", "") == r"\x1b[b]\u202e"


@pytest.mark.parametrize("form", [[], ["--raw"]])
def test_decode_sends_no_escape_to_a_terminal(form):
    screen, terminal = pytest.importorskip("pty").openpty()
    subprocess.run([*COMMAND, "decode", "-t", "gpt2", *form, "215"], stdout=terminal, check=True)
    shown = os.read(screen, 100)
    os.close(terminal)
    os.close(screen)
    assert shown.strip() == rb"\x1b"


@pytest.mark.parametrize(
    ("line", "stdin", "status", "cause"),
    [
        ("encode cat", b"", 2, "--tokenizer"),
        ("encode -t missing\x1b cat", b"", 1, "missing"),
        ("encode -t gpt2", b"ok\ncaf\xe9", 1, "line 2: byte 0xe9 is not UTF-8"),
        ("decode -t gpt2 50257", b"", 1, "50257"),
        ("decode -t gpt2 9999999999", b"", 1, "id"),
        ("decode -t gpt2", b"1 -2", 1, "item 2: '-2' is not a token id"),
        ("decode -t gpt2", b"[1, 2", 1, "item 1: '[1' is not a token id"),
        ("decode -t gpt2 --raw --json 1", b"", 2, "--raw and --json"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(line, stdin, status, cause):
    result = run(*line.split(), stdin=stdin)
    [message] = result.stderr.decode().splitlines()
    assert (result.returncode, result.stdout) == (status, b"")
    assert message.startswith("isotok: ") and message.isprintable()
    assert cause in message


@pytest.mark.parametrize("name", ["encode", "show"])
def test_a_closed_pipe_ends_quietly(name):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, name, "-t", "gpt2", "cat"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""


def test_no_arguments_give_the_help():
    assert {"count", "decode", "encode", "show"} <= set(output().split("Commands:")[1].split())


def test_version_names_the_module():
    digest = hashlib.sha256(MODULE_PATH.read_bytes()).hexdigest()
    assert output("--version") == f"isotok {isotok.__version__} (module sha256 {digest})\n"


def test_starting_imports_neither_rich_nor_numpy():
    code = "import sys, isotok._cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"rich", "numpy"} & set(modules)
