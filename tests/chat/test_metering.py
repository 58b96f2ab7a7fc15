"""JavaScript has no fuel, so there only the module's own count of steps ends a harmful template.
These tests hold that count to the fuel that wasmtime sees burnt, which no machine changes."""

import json
import re
from functools import cache
from typing import NamedTuple

import pytest

import isotok
from helpers.chats import call, result, say
from helpers.chats import template as published
from helpers.harmful_templates import nested
from helpers.template_costs import OPERANDS, OPERATIONS, REFUSED, SECONDS, SMALL
from isotok._api.chat import chat_request
from isotok._files.shipped import CHAT_MODULE_PATH
from isotok._runtime import protocol
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool, Source

pytestmark = pytest.mark.slow

# An ordinary step burns about 300. At this rate, a short chat's steps burn 4 billion.
FUEL_PER_STEP = 1000
STEPS_FOR_ANY_CHAT = 256 << 14


class Cost(NamedTuple):
    fuel: int
    steps: int
    error: Exception | None


class Gauged(Instance):
    def _run(self, *arguments):
        before = self._store.get_fuel()
        try:
            super()._run(*arguments)
        finally:
            self.burnt = before - self._store.get_fuel()


class GaugedPool(Pool):
    instance_type = Gauged


@cache
def pool():
    limits = isotok.load(b"#version: 0.2\n")._pool.source.limits
    return GaugedPool(CHAT_MODULE_PATH, Source({}, {}, limits))


def cost(template, messages=None, flags=0, **variables):
    request = chat_request(messages or [say("user", "b")], False, False, None, template, variables)

    def measure(instance):
        error = None
        try:
            instance.request(protocol.RENDER_CHAT, request, flags)
        except (isotok.InputError, isotok.LimitError) as refusal:
            error = refusal
        fuel = instance.burnt
        instance.request(protocol.CHAT_WORK, [b""])
        return Cost(fuel, int.from_bytes(instance.part(0), "little"), error)

    return pool().run(measure)


def choose(variable, names):
    """Sets a variable to the operand that the caller names, so that one template serves all."""
    branches = (
        f"{variable}_is == {name!r} %}}{{% set {variable} = {OPERANDS[name]} %}}" for name in names
    )
    return "{% if " + "{% elif ".join(branches) + "{% endif %}"


def repeated(statement):
    setup = choose("a", OPERANDS) + choose("b", SECONDS)
    return setup + "{% for _ in range(passes) %}" + statement + "{% endfor %}"


def passes(a, b):
    """On small operands it takes many to show a cost."""
    return 10 if a in SMALL and b in (None, "a letter", "one") else 1


@cache
def costs_of_operands():
    template = repeated("")
    cost(template, passes=0)
    costs = {
        (a, b): cost(template, a_is=a, b_is=b, passes=passes(a, b))
        for a in OPERANDS
        for b in [None, *SECONDS]
    }
    assert {case: it.error for case, it in costs.items() if it.error} == {}
    return costs


def measurements(statement):
    """The cost of a statement with each pair of operands, and that of the operands alone."""
    template, setups = repeated(statement), costs_of_operands()
    assert not cost(template, passes=0).error
    for a in OPERANDS:
        errors = []
        for b in SECONDS if re.search(r"(?<!')\bb\b", statement) else [None]:
            whole = cost(template, a_is=a, b_is=b, passes=passes(a, b))
            yield (a, b), whole, setups[a, b]
            errors.append(whole.error and str(whole.error))
            # The second operands start with three of different types, so `b` is not the cause.
            if len(errors) == 3 and errors[0] and len(set(errors)) == 1:
                break
        if "arguments too many" in str(whole.error) and "*" not in statement:
            return


def in_new_instance(statement, a, b):
    pool.cache_clear()
    cost(repeated(statement), passes=0)
    return cost(repeated(statement), a_is=a, b_is=b, passes=passes(a, b))


def excess(whole, setup):
    """A list with the fuel for each step and the steps, if that is too much."""
    fuel, steps = whole.fuel - setup.fuel, max(whole.steps - setup.steps, 1)
    # An error ends the render, so it may cost what its operands did.
    free_steps = 100 + setup.steps if whole.error else 50
    return [(fuel // steps, steps)] if fuel > FUEL_PER_STEP * (steps + free_steps) else []


@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_operation_is_charged_for_the_fuel_that_it_burns(operation):
    faults, has_run = [], False
    for statement in OPERATIONS[operation]:
        for operands, whole, setup in measurements(statement):
            # The allocator's share varies with what earlier calls left behind.
            if excess(whole, setup):
                fresh = [in_new_instance(it, *operands) for it in (statement, "")]
                faults += [(*rate, statement, *operands) for rate in excess(*fresh)]
            has_run |= not whole.error
    assert sorted(faults, key=lambda fault: -fault[0])[:3] == []
    assert has_run or operation.split()[1] in REFUSED, "no case suits it; see template_costs"


LOOP = "{% for a in range(9000) %}{% if a or a or a or a %}{% endif %}{% endfor %}"


@pytest.mark.parametrize(
    "failure", ["{{ raise_exception('no') }}", "{{ 1 + 'a' }}", "{% set a, b = 1 %}", "{{ range }}"]
)
def test_a_render_that_fails_while_a_mask_is_sought_is_charged(failure):
    # The search renders shorter chats, to see the generation prompt and a plain answer.
    messages = [say(role, "a") for role in ("user", "assistant") * 26]
    template = (
        f"{{% if messages | length < {len(messages)} %}}{LOOP}{failure}{{% endif %}}"
        "{% for m in messages %}assistant:{{ m.content }}{% endfor %}"
    )
    once, sought = cost(template, messages), cost(template, messages, protocol.MASK)
    assert sought.steps > once.steps + 9000
    assert sought.fuel < FUEL_PER_STEP * sought.steps


@pytest.mark.parametrize(
    "unit", ["<", "<a>", "[A", " ", "a", "1 ", "é", "assistan ", "<assistant>"]
)
@pytest.mark.parametrize("place", ["opening", "closing", "prompt", "result", "gathered"])
def test_the_search_for_a_mask_is_charged_for_the_markup_that_it_reads(place, unit):
    messages = [say(role, "a") for role in ("user", "assistant", "tool", "assistant") * 10]
    markup = dict.fromkeys(["opening", "closing", "prompt", "result", "gathered"], "<a>")
    markup[place] = unit * 300
    template = (
        "{% set ns = namespace(text='') %}{% for m in messages %}{{ opening }}{{ m.content }}"
        "{% for other in messages %}{{ result if other.role == 'tool' }}{% endfor %}{{ closing }}"
        "{% set ns.text = ns.text ~ gathered ~ m.content %}{% endfor %}{{ ns.text }}"
        "{{ prompt if add_generation_prompt }}"
    )
    template = "".join(f"{{% set {name} = '{text}' %}}" for name, text in markup.items()) + template
    cost(template, messages)
    once, sought = cost(template, messages), cost(template, messages, protocol.MASK)
    assert not sought.error
    assert sought.fuel - once.fuel < FUEL_PER_STEP * (sought.steps - once.steps)


@pytest.mark.parametrize("name", ["meta-llama-llama-3.1-8b-instruct", "qwen3", "glm-4.6"])
@pytest.mark.parametrize("text", ["", "word"], ids=["empty", "text"])
def test_the_mask_of_ten_times_the_chat_costs_ten_times_as_much(name, text):
    calling = say("assistant", text, tool_calls=[call({})])
    turn = [say("user", text), calling, result(text), say("assistant", text)]
    cost(published(name), turn)
    short, long = (cost(published(name), turn * count, protocol.MASK) for count in (100, 1000))
    assert not long.error
    assert long.fuel < 11 * short.fuel


def many(form, count=20_000):
    return "".join(form.replace("#", str(number)) for number in range(count))


NAMES = "{{ [" + many("v#,", 45_000) + "] }}"
LARGE_TEMPLATES = {
    "names": NAMES,
    "macros": many("{% macro m#() %}{% endmacro %}", 10_000),
    "nested macros": nested("{% macro m() %}", NAMES, "{% endmacro %}", 70),
    "nested small macros": nested("{% macro m(a) %}", many("{{v#}}", 30), "{% endmacro %}", 70),
    "nested calls": nested("{% call m() %}", many("{{ a }}"), "{% endcall %}", 70),
    "scopes in a macro": nested(
        "{% macro m() %}",
        nested("{% with a = 1 %}", NAMES, "{% endwith %}", 70),
        "{% endmacro %}",
        1,
    ),
    "nested loops": nested("{% for a in b if c %}", many("{%set n#.a=1%}"), "{% endfor %}", 70),
    "targets": "{% set " + many("a#,") + "a = 1 %}",
    "keywords": "{{ f(" + many("a#=1,", 1900) + ") }}",
    "constants": "{{ " + nested("(1 and ", "[" + many("1,", 90_000) + "]", ")", 25) + " }}",
    "attributes": many("{{a" + ".a" * 100 + "}}", 2000),
    "terms": many("{{a" + "-a" * 100 + "}}", 2000),
    "escapes": "{{ '" + "\\é" * 100_000 + "' }}",
    "lines": many("a\n{##}{{a}}", 30_000),
}


@pytest.mark.parametrize("name", LARGE_TEMPLATES)
def test_compiling_burns_no_more_than_a_short_chat_may(name):
    template = "{% if 0 %}" + LARGE_TEMPLATES[name] + "{% endif %}"
    assert cost(template).fuel < FUEL_PER_STEP * STEPS_FOR_ANY_CHAT


def test_a_speech_models_tokens_cost_linear_time_once_and_a_chat_nothing():
    def costs(count):
        tokens = [f"<|speech_{number}|>" for number in range(count)]
        flags = dict.fromkeys(["lstrip", "normalized", "rstrip", "single_word", "special"], False)
        settings = {
            "added_tokens_decoder": {at: {"content": it, **flags} for at, it in enumerate(tokens)},
            "additional_special_tokens": tokens,
            "extra_special_tokens": tokens,
            "model_specific_special_tokens": {f"s{at}": it for at, it in enumerate(tokens)},
            "eos_token": '"}]',
            "chat_template": "{{ s7 }}{{ eos_token }}",
        }
        files = {"tokenizer_config.json": json.dumps(settings, indent=2).encode()}
        own = GaugedPool(CHAT_MODULE_PATH, Source(files, {}, pool().source.limits))
        loading = own.idle[0].burnt
        request = chat_request([say("user", "b")], False, False, None, None, {})
        assert own.ask(protocol.RENDER_CHAT, request) == b'<|speech_7|>"}]'
        return loading, own.idle[0].burnt

    few, all_of_them = costs(20_000), costs(200_000)
    assert all_of_them[0] < 12 * few[0]
    assert all_of_them[1] < 1.2 * few[1]
