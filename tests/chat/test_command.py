"""`isotok chat`."""

import json
import subprocess
import sys

import pytest

from helpers.chats import ANSWER, ASK, TOOLS, model, template
from helpers.zoo import zoo

CHAT = [ASK, ANSWER]


def run(*arguments, stdin=b""):
    command = [sys.executable, "-m", "isotok", "chat", "-t", zoo("smollm2"), *arguments]
    result = subprocess.run(command, input=stdin, capture_output=True)
    return result.returncode, result.stdout.decode(), result.stderr.decode()


def printed(*arguments, stdin=b""):
    status, out, err = run(*arguments, stdin=stdin)
    assert (status, err) == (0, "")
    return out


def words(numbers):
    return " ".join(map(str, numbers)) + "\n"


def test_text_ids_count_and_mask():
    tok, chat = model("smollm2"), json.dumps(CHAT)
    ids, mask = tok.encode_chat_with_mask(CHAT)
    assert printed(stdin=chat.encode()) == tok.render_chat(CHAT) + "\n"
    assert printed(chat, "--ids") == words(ids)
    assert printed(chat, "--mask") == words(ids) + words(mask)
    assert json.loads(printed(chat, "--mask", "--json")) == {"ids": ids, "mask": mask}
    with_prompt = tok.encode_chat(CHAT, add_generation_prompt=True)
    assert printed(chat, "--count", "--add-generation-prompt") == words([len(with_prompt)])


def test_tools_template_and_variables(tmp_path):
    (tmp_path / "chat.json").write_text(json.dumps({"model": "x", "messages": [ASK]}))
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    (tmp_path / "qwen.jinja").write_text(template("qwen3"), encoding="utf-8-sig", newline="\r\n")
    options = {"tools": TOOLS, "add_generation_prompt": True, "enable_thinking": False}
    want = model("smollm2").render_chat([ASK], template=template("qwen3"), **options)
    files = [tmp_path / "chat.json", "--tools", tmp_path / "tools.json"]
    flags = ["--add-generation-prompt", "--var", "enable_thinking=False", "--json"]
    assert json.loads(printed(*files, "--template", tmp_path / "qwen.jinja", *flags)) == want


def test_lines_of_chats_and_lines_of_messages():
    def saved_on_windows(values):
        return "".join(json.dumps(value) + "\r\n\r\n" for value in values).encode("utf-8-sig")

    one, both = (model("smollm2").encode_chat(chat) for chat in ([ASK], CHAT))
    chats = saved_on_windows([{"messages": [ASK]}, CHAT])
    assert printed("--ids", stdin=chats) == words(one) + words(both)
    assert printed("--ids", stdin=saved_on_windows(CHAT)) == words(both)


@pytest.mark.parametrize(
    ("stdin", "says"),
    [
        (b"", "standard input is empty"),
        (b'[\n{"role": "user",}]', "standard input, line 2, column 17: this is not JSON"),
        (b'[{"role": "user", "content": ""}]\n["hi"]', "line 2: messages[0] is a string, not a"),
        (b'{"prompt": "hi"}', 'neither "messages" nor "role"'),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=["empty", "comma", "string", "object", "brackets"],
)
def test_bad_input_gets_one_line(stdin, says):
    status, _, err = run(stdin=stdin)
    assert (status, err.count("\n")) == (1, 1)
    assert says in err
