"""Jinja and Python, construct by construct: transformers' text, or an error in both."""

from pathlib import Path

import pytest

import isotok
from chat.samples import ASK, apply, model, reference

VARIABLES = {
    "s": " Hello, world ",
    "l": [3, 1, 2],
    "d": {"b": 1, "a": 2, "_x": 3},
    "floats": [1.0, 1e-7, 1e22, float("inf"), float("nan"), 5e-324, 2**70],
    "people": [{"name": "Bo", "age": 40}, {"name": "Al", "age": 30}, {"name": "Cy", "age": 30}],
    "schema": {"type": "array", "items": {"type": "string", "enum": ["é"]}},
}


def lines(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [line for line in text.split("\n") if line and not line.startswith("# ")]


def outcome(source):
    try:
        return model("smollm2").render_chat([ASK], template=source, **VARIABLES)
    except isotok.InputError as error:
        return error


def assert_as_in_transformers(sources):
    faults = []
    for source in sources:
        ours, theirs = outcome(source), apply(reference("smollm2"), [ASK], source, **VARIABLES)
        if ours != theirs and (isinstance(ours, str) or isinstance(theirs, str)):
            faults.append(f"{source!r}\n  gives {ours!r}\n  not   {theirs!r}")
    assert not faults, "\n".join(faults)


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
def test_expressions():
    assert_as_in_transformers(f"{{{{ {line} }}}}" for line in lines("expressions.txt"))


def test_statements():
    spelled = str.maketrans("⏎␍⇥", "\n\r\t")
    assert_as_in_transformers(line.translate(spelled) for line in lines("statements.txt"))


@pytest.mark.parametrize(
    "source",
    [
        "{{ s | wordwrap }}",
        "{{ s | striptags }}",
        "{{ l | random }}",
        "{{ s.encode() }}",
        "{{ 2 ** 200 }}",
        "{{ 1, 2 }}",
        "{% print 1 %}",
        "{% block a %}{% endblock %}",
        "{% autoescape true %}{{ '<' }}{% endautoescape %}",
        "{% set é = 1 %}",
        "{% for i in l %}{% with j = i %}{% continue %}{% endwith %}{% endfor %}",
    ],
)
def test_what_is_not_supported_is_refused(source):
    assert isinstance(apply(reference("smollm2"), [ASK], source, **VARIABLES), str)
    assert isinstance(outcome(source), isotok.InputError)
