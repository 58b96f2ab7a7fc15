"""Bad stages and models in a tokenizer.json or a vocab.txt, in Python and in Node."""

import base64
import json

import pytest

import isotok
from helpers.costs import fuel_used, outcomes_under_1_gib
from helpers.crafted import tokenizer_json
from helpers.runtimes import node

PROBE = "hello world aaaa"
# About two seconds' worth.
MOST_FUEL = 4_000_000_000


def split(regex):
    pattern = {"Regex": regex}
    return {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}


def doubling(key):
    return {"type": "Sequence", key: [replace("a", "aa")] * 60}


def replace(text, content):
    return {"type": "Replace", "pattern": {"String": text}, "content": content}


def precompiled(blob):
    return {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(blob).decode()}


def unigram(*vocab, **settings):
    return tokenizer_json(model={"type": "Unigram", "vocab": vocab, "unk_id": 0, **settings})


def nested(depth):
    stage = b'{"type":"Sequence","normalizers":[' * depth + b"]}" * depth
    return tokenizer_json()[:-1] + b',"normalizer":%s}' % stage


WORDPIECE = {"type": "WordPiece", "continuing_subword_prefix": "##", "max_input_chars_per_word": 9}
# Each with what its refusal says.
BAD = {
    "an automaton that explodes": (
        lambda: tokenizer_json(pre_tokenizer=split("[ab]*a[ab]{40}")),
        "the pattern",
    ),
    "counted repeats inside each other": (
        lambda: tokenizer_json(pre_tokenizer=split("(((a{99}){99}){99}){99}")),
        "the pattern",
    ),
    "groups inside each other": (
        lambda: tokenizer_json(pre_tokenizer=split("(" * 30_000 + "a" + ")" * 30_000)),
        "the pattern",
    ),
    "a back-reference": (lambda: tokenizer_json(pre_tokenizer=split(r"(a+)\1")), "back"),
    "a normalizer that doubles": (
        lambda: tokenizer_json(normalizer=doubling("normalizers")),
        "work",
    ),
    "a decoder that doubles": (lambda: tokenizer_json(decoder=doubling("decoders")), "work"),
    "a decoder that doubles one text": (
        lambda: tokenizer_json(
            decoder={"type": "Sequence", "decoders": [{"type": "Fuse"}, doubling("decoders")]}
        ),
        "work",
    ),
    "a pre-tokenizer that doubles": (
        lambda: tokenizer_json(
            pre_tokenizer={
                "type": "Sequence",
                "pretokenizers": [{"type": "ByteLevel", "add_prefix_space": True}] * 60,
            }
        ),
        "work",
    ),
    "a Sequence 100,000 deep": (lambda: nested(100_000), "settings"),
    "a Sequence 1,000 deep": (lambda: nested(1000), "recursion"),
    "very many stages": (
        lambda: tokenizer_json(
            normalizer={"type": "Sequence", "normalizers": [{"type": "NFD"}] * 9999}
        ),
        "stages",
    ),
    "a NaN score": (lambda: unigram(["a", float("nan")]), "JSON"),
    "a score that is text": (lambda: unigram(["a", "NaN"]), "score"),
    "long Unigram tokens": (
        lambda: unigram(*([f"{number}".ljust(4000, "x"), -1] for number in range(5000))),
        "work",
    ),
    "a charsmap that is cut short": (
        lambda: tokenizer_json(normalizer=precompiled(b"\0\4\0\0" + b"\1" * 99)),
        "charsmap",
    ),
    "a charsmap that points outside": (
        lambda: tokenizer_json(
            normalizer=precompiled(b"\0\4\0\0" + b"\0\0\xff\x7f" * 256 + b"a\0")
        ),
        "charsmap",
    ),
    "WordPiece without its unknown token": (
        lambda: tokenizer_json(model={**WORDPIECE, "vocab": {"a": 0}, "unk_token": "[UNK]"}),
        "unk_token",
    ),
    "WordLevel without its unknown token": (
        lambda: tokenizer_json(model={"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "?"}),
        "unk_token",
    ),
    "vocab.txt without its unknown token": (lambda: b"[CLS]\n[SEP]\na\n", "unk_token"),
    "vocab.txt of blank lines": (lambda: b"[UNK]" + b"\n" * 50_000_000, "entries"),
    "vocab.txt of one long line": (lambda: b"[UNK]\n" + b"a" * 50_000_000, "line 2"),
}

IN_NODE = """
import { readFileSync } from "node:fs";
import { load, LimitError, VocabularyError } from "./js/src/index.js";
const [probe, ...paths] = process.argv.slice(1);
const outcomes = [];
for (const path of paths) {
  try {
    const tok = await load(path);
    tok.decode(tok.encode(probe, { addSpecial: true, parseSpecial: true }));
    outcomes.push("works");
  } catch (error) {
    if (!(error instanceof VocabularyError || error instanceof LimitError)) throw error;
    outcomes.push(`refused: ${error.message}`);
  }
}
// `maxRSS` would start from the parent's peak.
const status = readFileSync("/proc/self/status", "utf8");
console.log(JSON.stringify([outcomes, 1024 * parseInt(status.split("VmHWM:")[1])]));
"""


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    found = {}
    for name, (make, _) in BAD.items():
        file = "vocab.txt" if name.startswith("vocab.txt") else "tokenizer.json"
        found[name] = tmp_path_factory.mktemp("bad") / file
        found[name].write_bytes(make())
    return found


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_cheaply(name, paths):
    def attempt():
        with pytest.raises((isotok.VocabularyError, isotok.LimitError), match=BAD[name][1]):
            (tok := isotok.load(paths[name])).decode(tok.encode(PROBE))

    assert fuel_used(attempt) < MOST_FUEL


@pytest.mark.slow
def test_both_hosts_refuse_them_alike_within_1_gib(paths):
    in_python = outcomes_under_1_gib([(str(path), {}) for path in paths.values()], [PROBE])
    node("js/prepack.js")
    in_node, peak = json.loads(node("--input-type=module", "-e", IN_NODE, PROBE, *paths.values()))
    assert all(outcome.startswith("refused") for outcome in in_python)
    assert in_node == in_python
    assert peak < 1 << 30


@pytest.mark.parametrize(
    ("regex", "unit"),
    [
        ("(a+)+b", "a"),
        ("a*b|a", "a"),
        (r"\s+(?!\S)x|\s", " "),
        ("(?=.*b)a|.", "a"),
        ("(a|aa)*c", "a"),
    ],
)
def test_a_pattern_that_would_backtrack_takes_linear_time(regex, unit):
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}
    stages = {"type": "Sequence", "pretokenizers": [split(regex), byte_level]}
    tok = isotok.load(tokenizer_json(pre_tokenizer=stages))
    short, long = (fuel_used(lambda n=n: tok.encode(unit * n)) for n in (20_000, 200_000))
    assert long < 15 * short
