"""A bad template ends in an error, and the tokenizer goes on."""

import contextlib
import json
import random
import re

import pytest

import isotok
from helpers.chats import ASK, VARIABLES, lines_of
from helpers.harmful_templates import HARMFUL
from helpers.marks import FULL
from helpers.paths import ROOT
from helpers.runtimes import node

pytestmark = pytest.mark.slow

REFUSALS = ("LimitError", "InputError")
# A quarter of the default ends each loop sooner.
LIMITS = {} if FULL else {"work": 64}


@pytest.fixture(scope="module")
def outcomes():
    tok, found = isotok.load("gpt2", limits=isotok.Limits(**LIMITS)), {}
    for name, source in HARMFUL.items():
        try:
            found[name] = ["ids", len(tok.encode_chat([ASK], template=source))]
        except isotok.IsotokError as error:
            found[name] = [type(error).__name__, str(error)]
        assert tok.encode_chat([ASK], template="Hello{{ ' world' }}") == [15496, 995]
    return found


def test_each_is_refused_by_the_module_itself(outcomes):
    assert {name: it for name, it in outcomes.items() if it[0] not in REFUSALS} == {}
    # JavaScript has none.
    assert [name for name, (_, message) in outcomes.items() if "fuel" in message] == []


def test_node_refuses_each_in_the_same_words(outcomes):
    script = """
        import { readFileSync } from "node:fs";
        import { load } from "./js/src/index.js";
        const [templates, limits, message] = JSON.parse(readFileSync(0));
        const tok = await load("gpt2", { limits });
        const found = {};
        for (const [name, template] of Object.entries(templates)) {
          found[name] = await tok.encodeChat([message], { template }).then(
            (ids) => ["ids", ids.length],
            (error) => [error.name, error.message],
          );
        }
        const after = await tok.encodeChat([message], { template: "Hello{{ ' world' }}" });
        console.log(JSON.stringify([found, [...after]]));
    """
    node(ROOT / "js/prepack.js")
    printed = node("--input-type=module", "-e", script, stdin=json.dumps([HARMFUL, LIMITS, ASK]))
    assert json.loads(printed) == [outcomes, [15496, 995]]


def test_memory_has_a_cap_of_its_own():
    tok = isotok.load("gpt2", limits=isotok.Limits(memory=128 << 20))
    with pytest.raises(isotok.LimitError, match="raise the limit memory"):
        tok.render_chat([ASK], template="{{ ('x' * 40000000) | length }}")
    assert tok.render_chat([ASK], template="{{ ('x' * 4000000) | length }}") == "4000000"


def test_a_template_cannot_hand_the_tokenizer_a_huge_text(gpt2):
    with pytest.raises(isotok.LimitError, match="prints too much"):
        gpt2.encode_chat([ASK], template="{{ 'x' * 10000000 }}")


def test_a_refusal_cannot_command_a_terminal(gpt2):
    with pytest.raises(isotok.InputError) as refusal:
        gpt2.render_chat([ASK], template=r"{{ raise_exception('\x1b[2J' * 9999) }}")
    assert "\x1b" not in str(refusal.value)
    assert len(str(refusal.value)) < 4000


def test_no_garbled_template_makes_the_module_trap(gpt2):
    rng, rendered = random.Random(0), 0
    lines = [f"{{{{ {line} }}}}" for line in lines_of("expressions.txt")] + lines_of(
        "statements.txt"
    )
    words = [re.findall(r"{[{%].?|\w+|'[^']*'|.", line) for line in lines]
    extremes = ["-1", "0", "2 ** 126", "-(2 ** 63)", "4294967296", "1e308", "'é🌧'", "''", "loop"]
    for _ in range(200_000 if FULL else 5000):
        source = list(rng.choice(words))
        for _ in range(rng.randint(1, 3)):
            values = [at for at, word in enumerate(source) if word[0] in "0123456789'"]
            if values and rng.random() < 0.7:
                source[rng.choice(values)] = f"({rng.choice(extremes)})"
            else:
                source[rng.randrange(len(source))] = rng.choice(rng.choice(words))
        with contextlib.suppress(isotok.InputError, isotok.LimitError):
            gpt2.encode_chat_with_mask([ASK], template="".join(source), **VARIABLES)
            rendered += 1
    assert rendered > 500
