"""Where a template comes from, and that it stays with its tokenizer."""

import copy
import json
import pickle
import shutil

import pytest

import isotok
from helpers import reference_5
from helpers.chats import ASK, TOOLS
from helpers.processes import run_python
from helpers.zoo import zoo

NAMED = [
    {"name": name, "template": f"{{{{ '{name}' }}}}"} for name in ("default", "tool_use", "rag")
]
EXTRA = "additional_chat_templates"


def folder_with(folder, files, **settings):
    """SmolLM2's tokenizer, with only the templates that are given."""
    shutil.copy(zoo("smollm2") / "tokenizer.json", folder)
    config = json.loads((zoo("smollm2") / "tokenizer_config.json").read_bytes())
    del config["chat_template"]
    (folder / "tokenizer_config.json").write_text(json.dumps({**config, **settings}))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


LAYOUTS = {
    "string": ({}, {"chat_template": "{{ 'settings' }}"}),
    "list": ({}, {"chat_template": NAMED}),
    "file": ({"chat_template.jinja": "{{ 'file' }}\n"}, {"chat_template": NAMED}),
    "files": (
        {
            "chat_template.jinja": "{{ 'file' }}",
            f"{EXTRA}/tool_use.jinja": "{{ 'tools' }}",
            f"{EXTRA}/rag.jinja": "{{ 'documents' }}",
        },
        {},
    ),
    "processor": (
        {"chat_template.json": '{"chat_template": "processor"}'},
        {"chat_template": "{{ 'settings' }}"},
    ),
    "tokens": (
        {
            "chat_template.jinja": "{{ [bos_token, eos_token, pad_token, unk_token, sep_token, "
            "image_token, audio_token, video_token, boi_token, add_bos_token, "
            "additional_special_tokens, extra_special_tokens] }}"
        },
        {
            "eos_token": {"__type": "AddedToken", "content": "<|endoftext|>"},
            "pad_token": None,
            "extra_special_tokens": {"image_token": "<image>"},
            "image_token": "<repo_name>",
            "audio_token": "<reponame>",
            "video_token": {"__type": "AddedToken", "content": "<filename>"},
            "add_bos_token": False,
            "additional_special_tokens": [],
        },
    ),
}
CALLS = [{}, {"tools": TOOLS}, {"tools": []}, {"template": "{{ 1 }}"}]


def texts(tok, calls):
    return [tok.render_chat([ASK], **options) for options in calls]


def texts_of_transformers(folder, calls):
    return [
        reference_5.ask(
            reference_5.render,
            str(folder),
            [ASK],
            tools=options.get("tools"),
            chat_template=options.get("template"),
        )
        for options in calls
    ]


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_template_is_the_one_that_transformers_takes(layout, tmp_path):
    files, settings = LAYOUTS[layout]
    folder, saved = folder_with(tmp_path, files, **settings), tmp_path / "saved"
    calls = CALLS + [{"template": "rag"}] * (layout in ("list", "files"))
    tok, want = isotok.load(folder), texts_of_transformers(folder, calls)
    assert texts(tok, calls) == want
    twins = [pickle.loads(pickle.dumps(tok)), copy.deepcopy(tok), tok.with_tokens(["new"])]
    assert [texts(twin, calls) for twin in twins] == [want] * 3
    twins[-1].save(saved)
    assert texts(isotok.load(saved), calls) == texts_of_transformers(saved, calls) == want


@pytest.mark.slow
def test_a_folder_that_transformers_5_saved_keeps_its_named_tokens(tmp_path):
    source = "{{ image_token }} {{ boi_token }} {{ audio_token }} {{ eos_token }}"
    folder, saved = folder_with(tmp_path, {"chat_template.jinja": source}), tmp_path / "saved"
    named = {"boi_token": "<boi>", "audio_token": "<audio>"}
    reference_5.ask(
        reference_5.save, str(folder), saved, image_token="<image>", extra_special_tokens=named
    )
    isotok.load(saved).save(tmp_path / "again")
    for folder in (saved, tmp_path / "again"):
        assert texts(isotok.load(folder), [{}]) == texts_of_transformers(folder, [{}])
    assert texts(isotok.load(saved), [{}])[0].startswith("<image> <boi> ")


def test_a_processors_file_serves_where_there_is_no_other(tmp_path):
    files = {"chat_template.json": '{"chat_template": "{{ eos_token }}"}'}
    isotok.load(folder_with(tmp_path, files)).save(tmp_path / "saved")
    for folder in (tmp_path, tmp_path / "saved"):
        assert isotok.load(folder).render_chat([ASK]) == "<|im_end|>"


def test_files_by_name_and_saved_on_windows():
    saved = "{% if 1 %}\r\na\r\n{% endif %}\r\n".encode("utf-8-sig")
    tok = isotok.load({"merges.txt": b"#version: 0.2\n", "chat_template.jinja": saved})
    assert tok.render_chat([ASK]) == "a\n"


@pytest.mark.parametrize(
    ("files", "settings", "says"),
    [
        ({"chat_template.jinja": "a\n{% if %}"}, {}, "the chat template, line 2: unexpected"),
        ({"chat_template.jinja": "a".encode("utf-16")}, {}, "chat_template.jinja: this is not UTF"),
        ({"chat_template.jinja": ""}, {}, "chat_template.jinja: the file is empty"),
        ({"chat_template.jinja": "version https://git-lfs.x"}, {}, "a Git LFS pointer"),
        (
            {"chat_template.json": '{"chat_template": "a'},
            {},
            "chat_template.json: this is not JSON",
        ),
        ({}, {"chat_template": 5}, "tokenizer_config.json: chat_template must be a string"),
        ({}, {"chat_template": [{"name": "default"}]}, "must be a string, or a list"),
        ({}, {"chat_template": "\ud800{{" + "{" * 200_000}, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_broken_template_fails_only_the_chats_that_need_it(files, settings, says, tmp_path):
    tok = isotok.load(folder_with(tmp_path, files, **settings))
    with pytest.raises(isotok.VocabularyError, match=says):
        tok.render_chat([ASK])
    assert tok.encode_chat([ASK], template="{{ eos_token }}") == [2]


def test_a_missing_template_is_named(gpt2, tmp_path):
    with pytest.raises(isotok.InputError, match="has no chat template"):
        gpt2.render_chat([ASK])
    tok = isotok.load(folder_with(tmp_path, {}, chat_template=NAMED[1:]))
    with pytest.raises(isotok.InputError, match="give one of these as template: rag, tool_use"):
        tok.render_chat([ASK])
    with pytest.raises(isotok.InputError, match='no chat template "tools"; this model has rag'):
        tok.render_chat([ASK], template="tools")


def test_only_a_chat_loads_the_second_module():
    script = """
        import sys, isotok
        opened = []
        sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
        tok = isotok.load(sys.argv[1])
        chat = [{"role": "user", "content": "a"}]
        for call, argument in [(tok.encode, "a"), (tok.encode_chat, chat), (tok.render_chat, chat)]:
            call(argument)
            print(sum(path.endswith("chat.wasm") for path in opened))
    """
    assert run_python(script, zoo("smollm2")).split() == ["0", "1", "1"]
