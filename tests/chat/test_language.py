"""Jinja and Python, construct by construct: transformers' text, or an error in both."""

import pytest

import isotok
from helpers.chats import ASK, VARIABLES, apply, lines_of, model, reference

pytestmark = pytest.mark.slow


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
    assert_as_in_transformers(f"{{{{ {line} }}}}" for line in lines_of("expressions.txt"))


def test_statements():
    spelled = str.maketrans("⏎␍⇥", "\n\r\t")
    assert_as_in_transformers(line.translate(spelled) for line in lines_of("statements.txt"))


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
