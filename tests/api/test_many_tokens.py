"""A speech model has a token for each of its sounds, and so up to 200,000 added tokens."""

import json
import pickle

import pytest

import isotok
from helpers.costs import fuel_used
from helpers.marks import FULL
from helpers.paths import ROOT
from helpers.runtimes import node
from helpers.zoo import zoo

pytestmark = pytest.mark.slow

SOUNDS = [f"<|s_{number}|>" for number in range(200_000)]
SPEECH = "".join(SOUNDS[-50:])
CONTENT = "{{ messages[0].content }}"


def assert_has_sounds(tok, first):
    want = list(range(first + len(SOUNDS) - 50, first + len(SOUNDS)))
    assert tok.encode(SPEECH, parse_special=True) == want
    assert tok.decode(want) == SPEECH
    chat = [{"role": "user", "content": SPEECH}]
    assert tok.encode_chat(chat, template=CONTENT, parse_special=True) == want
    assert tok.decode(tok.encode_chat(chat, template=CONTENT)) == SPEECH


@pytest.mark.parametrize("method", ["with_tokens", "with_special_tokens"])
def test_adding_saving_and_pickling(gpt2, method, tmp_path):
    tok = getattr(gpt2, method)(SOUNDS)
    tok.save(tmp_path)
    for same in (tok, isotok.load(tmp_path), pickle.loads(pickle.dumps(tok))):
        assert_has_sounds(same, 50257)


@pytest.mark.parametrize("method", ["with_tokens", "with_special_tokens"])
def test_the_work_is_linear(method):
    add = getattr(isotok.load(b"#version: 0.2\n"), method)
    few, many = (fuel_used(lambda count=count: add(SOUNDS[:count])) for count in (20_000, 200_000))
    assert few < many < 14 * few


@pytest.mark.parametrize("special", [False, True] if FULL else [True])
def test_a_folder_that_transformers_saved(special, tmp_path):
    transformers = pytest.importorskip("transformers")
    theirs = transformers.AutoTokenizer.from_pretrained(zoo("qwen2.5"))
    first = len(theirs)
    theirs.add_tokens(SOUNDS[:100], special_tokens=special)
    theirs.save_pretrained(tmp_path)
    # To save time, the files are continued here as transformers began them.
    files = {path: json.loads(path.read_bytes()) for path in tmp_path.glob("*token*.json")}
    config, ids = files[tmp_path / "tokenizer_config.json"], files[tmp_path / "added_tokens.json"]
    listed = files[tmp_path / "tokenizer.json"]["added_tokens"]
    for id_, sound in enumerate(SOUNDS[100:], first + 100):
        config["added_tokens_decoder"][id_] = {
            **config["added_tokens_decoder"][str(first)],
            "content": sound,
        }
        listed.append({**listed[-1], "id": id_, "content": sound})
        ids[sound] = id_
    if special:
        config["additional_special_tokens"] += SOUNDS
    for path, content in files.items():
        path.write_text(json.dumps(content, indent=2))
    tok = isotok.load(tmp_path)
    assert_has_sounds(tok, first)
    assert SPEECH in tok.render_chat([{"role": "user", "content": SPEECH}])

    from isotok.compat.transformers import AutoTokenizer

    assert AutoTokenizer.from_pretrained(tmp_path).encode(SOUNDS[-1]) == [len(SOUNDS) + first - 1]


def test_the_drop_ins(tmp_path):
    pytest.importorskip("transformers")
    from isotok.compat import tiktoken
    from isotok.compat.transformers import AutoTokenizer

    tok = AutoTokenizer.from_pretrained(zoo("qwen2.5"))
    last = len(tok) + len(SOUNDS) - 1
    assert tok.add_tokens(SOUNDS) == len(SOUNDS)
    tok.save_pretrained(tmp_path)
    assert tok.encode(SOUNDS[-1]) == isotok.load(tmp_path).encode(SOUNDS[-1]) == [last]

    ranks = {bytes([byte]): byte for byte in range(256)}
    special = {sound: id_ for id_, sound in enumerate(SOUNDS, 256)}
    encoding = tiktoken.Encoding("x", pat_str=".", mergeable_ranks=ranks, special_tokens=special)
    assert encoding.encode(SOUNDS[-1], allowed_special="all") == [special[SOUNDS[-1]]]


def test_node():
    script = """
        import { load } from "./js/src/index.js";
        const sounds = Array.from({ length: 200000 }, (_, number) => `<|s_${number}|>`);
        const gpt2 = await load("gpt2");
        const messages = [{ role: "user", content: sounds.slice(-50).join("") }];
        for (const tok of [gpt2.withTokens(sounds), gpt2.withSpecialTokens(sounds)]) {
          const options = { template: "{{ messages[0].content }}", parseSpecial: true };
          console.log(JSON.stringify([...(await tok.encodeChat(messages, options))]));
        }
    """
    node(ROOT / "js/prepack.js")
    printed = node("--input-type=module", "--eval", script).splitlines()
    assert [json.loads(line) for line in printed] == [list(range(250_207, 250_257))] * 2
