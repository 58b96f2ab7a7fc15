"""A chat within `max_length`, and a template that is attached to a tokenizer."""

import json
import math
import pickle

import pytest

import isotok
from helpers.chats import agent_chat, call, model, reference, result, say
from helpers.conformance import reported_case
from helpers.folders import configured
from helpers.gguf_files import bpe_keys, write_gguf
from helpers.runtimes import in_node
from helpers.zoo import zoo
from isotok import InputError
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import RENDER_CHAT

SYSTEM = say("system", "Be brief.")
TURNS = [
    [say("user", "Hi"), say("assistant", "Hello")],
    [
        say("user", "Weather?"),
        say("assistant", "", tool_calls=[call({"city": "Oslo"})]),
        result("rain"),
        say("assistant", "Rain."),
    ],
    [say("user", "And now?"), say("assistant", "", tool_calls=[call({})]), result("sun")],
]
PLAIN = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"


def from_turn(first):
    return [SYSTEM, *(message for turn in TURNS[first:] for message in turn)]


def test_truncation_is_that_of_transformers():
    row = reported_case("chat-max-length-1")
    tok, (messages, options) = model(row["model"]), row["input"].values()
    ids = reference(row["model"]).apply_chat_template(messages, **options)
    assert tok.encode_chat(messages, **options) == ids
    assert len(ids) == options["max_length"]


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_mask_is_cut_with_the_ids_on_the_models_side(side, tmp_path):
    tok = isotok.load(configured("smollm2", tmp_path, truncation_side=side, model_max_length=30))
    whole = tok.encode_chat_with_mask(TURNS[0] * 2)
    part = slice(30) if side == "right" else slice(-30, None)
    assert tok.encode_chat_with_mask(TURNS[0] * 2, truncation=True) == (
        whole[0][part],
        whole[1][part],
    )


def test_too_many_ids_are_an_error_without_truncation():
    tok = model("smollm2")
    ids = tok.encode_chat(TURNS[0])
    assert tok.encode_chat(TURNS[0], max_length=len(ids)) == ids
    with pytest.raises(InputError, match=f"{len(ids)} ids are more than the max_length of 5"):
        tok.encode_chat(TURNS[0], max_length=5)
    with pytest.raises(TypeError, match="max_length must be an integer"):
        tok.encode_chat(TURNS[0], max_length="5")


@pytest.mark.parametrize("name", ["qwen3", "llama3.1"])
def test_whole_turns_are_dropped_from_the_start(name):
    tok, options = model(name), {"add_generation_prompt": True}
    lengths = [len(tok.encode_chat(from_turn(first), **options)) for first in range(3)]
    for first, length in enumerate(lengths):
        assert tok.fit_chat(from_turn(0), max_length=length, **options) == from_turn(first)
    for first, length in enumerate(lengths[:2]):
        assert tok.fit_chat(from_turn(0), max_length=length - 1, **options) == from_turn(first + 1)
    with pytest.raises(InputError, match=f"alone take {lengths[2]} ids"):
        tok.fit_chat(from_turn(0), max_length=lengths[2] - 1, **options)


def test_a_long_chat_is_rendered_a_logarithmic_number_of_times(monkeypatch):
    tok, chat, ops, request = model("smollm2"), [SYSTEM, *TURNS[0] * 3000], [], Instance.request
    kept = [SYSTEM, *TURNS[0] * 777]
    length = len(tok.encode_chat(kept))
    monkeypatch.setattr(Instance, "request", lambda *a: ops.append(a[1]) or request(*a))
    assert tok.fit_chat(chat, max_length=length) == kept
    assert ops.count(RENDER_CHAT) <= 2 * math.log2(3000)


def test_an_error_names_the_message_by_its_place_in_the_whole_chat():
    with pytest.raises(InputError, match=r"messages\[6\]"):
        model("smollm2").fit_chat([*TURNS[0] * 3, say("user", 5)], max_length=40)


def test_node_fits_the_same_turns():
    tok, chat = model("qwen3"), agent_chat(60)
    script = f"""
        const tok = await load({str(zoo("qwen3"))!r});
        const fit = (maxLength) => tok.fitChat({json.dumps(chat)}, {{ maxLength }});
        return Promise.all([fit(900), fit(null), fit(9).catch((error) => error.message)]);"""
    with pytest.raises(InputError) as caught:
        tok.fit_chat(chat, max_length=9)
    assert in_node(script) == [tok.fit_chat(chat, max_length=900), chat, str(caught.value)]


def test_an_attached_template_is_saved_and_pickled(tmp_path):
    old = isotok.load(configured("smollm2", tmp_path))
    (tmp_path / "additional_chat_templates").mkdir()
    (tmp_path / "additional_chat_templates/tool_use.jinja").write_text("{{ 1 }}")
    new = isotok.load(tmp_path).with_chat_template(PLAIN)
    new.save(tmp_path)
    theirs = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tmp_path)
    assert theirs.chat_template == PLAIN
    for tok in [
        new,
        new.with_tokens(["x y"]),
        pickle.loads(pickle.dumps(new)),
        isotok.load(tmp_path),
    ]:
        assert tok.render_chat(TURNS[0], tools=[{}]) == "user: Hi\nassistant: Hello\n"
    assert old.render_chat(TURNS[0]).startswith("<|im_start|>")


def test_it_replaces_those_inside_a_gguf_file_and_serves_a_bare_vocabulary(gpt2, tmp_path):
    keys = bpe_keys(**{"tokenizer.chat_template.tool_use": "{{ 1 }}"})
    for old in [isotok.load(write_gguf(tmp_path / "model.gguf", keys)), gpt2]:
        old.with_chat_template(PLAIN).save(tmp_path / "saved")
        for tok in [old.with_chat_template(PLAIN), isotok.load(tmp_path / "saved")]:
            assert tok.render_chat(TURNS[0][:1], tools=[{}]) == "user: Hi\n"


def test_a_path_is_no_template(gpt2):
    with pytest.raises(InputError, match="if it is a file, give what it holds"):
        gpt2.with_chat_template("templates/chat.jinja")
