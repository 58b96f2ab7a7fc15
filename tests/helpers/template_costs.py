"""Every operation of the template language, with operands that make it costly."""

import re

from helpers.paths import ROOT

SOURCE = ROOT / "wasm-core/chat/src"


def names_in(file, start, end):
    """The names that a table or a `match` in the module's source lists."""
    text = (SOURCE / file).read_text(encoding="utf-8")
    table = text[text.index(start) :].partition(end)[0]
    arms = re.findall(r'^ {4,8}((?:"[^"]+"(?: \| )?)+) =>', table, re.MULTILINE)
    names = re.findall(r'"([^" ]+)"', " ".join(arms) or table)
    assert names, file
    return names


FILTERS = [
    name
    for file in ("filters", "sequences", "texts")
    for name in names_in(f"jinja/{file}.rs", "pub fn find", "\n}")
]
TESTS = names_in("jinja/predicates.rs", "pub fn named", "\n}")
METHODS = sorted(
    {
        *names_in("python/methods.rs", "const OF_STRINGS", "\n]"),
        *names_in("python/methods.rs", "fn reads_dict", "\n}"),
        *names_in("python/methods.rs", "pub fn exists", "\n    }"),
    }
)
# "message" is the argument of `raise_exception`.
GLOBALS = sorted({*names_in("jinja/globals.rs", "pub fn all", "\n}"), "strftime_now"} - {"message"})
GLOBALS = [{"fromkeys": "dict.fromkeys"}.get(name, name) for name in GLOBALS]
# These never succeed.
REFUSED = {"encode", "maketrans", "translate", "raise_exception"}

N = 6000
"""The bytes of a large string. A large list has a sixth as many items."""
KEYS = f"range({N // 6}) | map('string')"

# Each takes a template few steps to make, for its size.
STRINGS = {
    "letters": f"'a' * {N}",
    "nearly the letters": f"'a' * {N // 2} ~ 'b'",
    "words": f"'Ab c' * {N // 4}",
    "spaces": f"' ' * {N}",
    "lines": f"'\\n\\t' * {N // 2}",
    "Greek": f"'Σΐ' * {N // 4}",
    "marks": f"'aΣ' ~ '\\u0301' * {N // 2}",
    "unprintable": f"'\\x01\\ue000<' * {N // 5}",
    "digits": f"'1' * {N}",
    "other digits": f"'\\U0001d7ff' * {N // 4}",
    "path": f"'0.' * {N // 2} ~ '0'",
    "two authors": f"(messages[0].content ~ 'a') * {N // 2}",
    "markup": f"('<' * {N}) | safe",
    "braces": f"'{{0}}' * {N // 30}",
    "named braces": f"'{{a}}' * {N // 30}",
    "long spec": f"'{{0:' ~ '0' * {N} ~ '}}'",
    "percents": f"'%(a)s' * {N // 50}",
    "flags": f"'%' ~ '-' * {N} ~ 's'",
    "dates": f"'%c' * {N // 200}",
    "JSON": f"'[' ~ '1,1.5,\"\",[],{{}},null,' * {N // 20} ~ '1]'",
    "JSON escapes": f"'\"' ~ '\\\\n\\\\u00e9' * {N // 8} ~ '\"'",
    "JSON float": f"'2.4703282292062327208828439643411068618252990130716' ~ '2' * {N} ~ 'e-324'",
}
COLLECTIONS = {
    "ints": f"range({N // 6}) | list",
    "floats": f"[1e308, 5e-324] * {N // 60}",
    "huge ints": f"[2 ** 126 // 3, 7] * {N // 60}",
    "strings": f"{KEYS} | list",
    "empty strings": f"('',) * {N // 6}",
    "long strings": f"['a' * {N}, 'a' * {N}] * 10",
    "pairs": f"[('a', 1)] * {N // 6}",
    "dicts": f"[{{'a': 1}}] * {N // 6}",
    "nested tuples": "(((('a',) * 6,) * 6,) * 6,) * 6",
    "many keys": f"dict.fromkeys({KEYS}, 1)",
    "keys without values": f"dict.fromkeys(range({N // 6}))",
    "long keys": f"dict.fromkeys(range(20) | map('string') | map('center', {N}), 1)",
    "a long key": f"{{'a' * {N * 10}: 1, 'a': 1}}",
    "a long value": f"{{'a': 'a' * {N}}}",
    "a namespace": f"namespace(dict.fromkeys({KEYS}, 1))",
}
SMALL = {
    "a letter": "'a'",
    "nothing": "''",
    "one": "1",
    "a count": f"{N}",
    "a huge int": "2 ** 126 // 3",
    "a huge float": "1e308",
    "a tiny float": "5e-324",
    "undefined": "messages[0].nothing",
    "a dict": "{'a': 1}",
}
OPERANDS = STRINGS | COLLECTIONS | SMALL

# What goes with each first operand, `a`. The operand `b` is in turn each of `SECONDS`.
ARGUMENTS = ["", "a", "a, a", "*a", "**a", "b", "'', b"]
SECONDS = ["nearly the letters", "one", "ints", "a long key", "a letter", "a count"]
# For those that do their work only with certain arguments.
MORE_ARGUMENTS = {
    "dictsort": ["true", "true, 'value'"],
    "groupby": ["'a'", "0"],
    "indent": ["b, true, true"],
    "map": ["'string'", "'default', b", "'first'", "'abs'", "'default', **a", "attribute=b"],
    "max": ["true", "attribute=b"],
    "reject": ["'eq', b"],
    "rejectattr": ["'a', 'eq', b"],
    "round": ["300", "-30", "300, 'ceil'"],
    "select": ["'in', a", "'eq', b", "'odd'", "'filter'", "'test'", "'defined', *a"],
    "selectattr": ["'a', 'eq', b", "b, 'defined'"],
    "sort": ["false, true", "attribute=b"],
    "sum": ["start=[]", "start=()", "start=''"],
    "tojson": ["true", "indent=b", "sort_keys=true", "separators=(b, b)"],
    "unique": ["true"],
    "find": ["'a', -1", "'b', 1, b"],
    "startswith": ["'a', -1"],
    "index": ["1, -1"],
    "center": ["b, 'é'"],
    "replace": ["'a', b", "b, a"],
    "batch": ["1, b", "b, 1"],
    "slice": ["b, 1"],
    "truncate": ["b, true, a"],
    "range": ["1, b"],
}

OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "~", "==", "!=", "<", "<=", ">", ">=", "in"]
EXPRESSIONS = [
    *(f"a {symbol} {other}" for symbol in OPERATORS for other in "ab"),
    *("b in a", "b % a", "a not in b", "a < b < a", "-a", "not a", "a and b", "a if b else b"),
    *("a[b]", "b[a]", "a[a]", "a[-1]", "a[b:]", "a[:b]", "a[::-1]", "a[::b]", "a.a", "a.items"),
    *("[a, b]", "(a, b)", "{a: b}", "{a: 1, a: 2}"),
    *(f"'%{spec}' % a" for spec in ["s", "r", "a", "d", "x", "f", "e", ".999f", ".999g", "999d"]),
    *(f"'{{:{spec}}}'.format(a)" for spec in ["", ",", "b", "0999,", "é^999", ".999e", "%"]),
]
STATEMENTS = [
    "{{ a }}",
    "{% for c in a %}{% endfor %}",
    "{% for c in a %}{% break %}{% endfor %}",
    "{% for c in a if c %}{{ loop.nextitem is none }}{% endfor %}",
    "{% for c in [1] recursive %}{{ loop(a) if loop.depth == 1 }}{% endfor %}",
    "{% for c in [1, 2] %}{{ loop.changed(a) }}{% set d = loop.cycle(a, b) %}{% endfor %}",
    "{% for c in [1] %}{{ loop[a] }}{% endfor %}",
    "{% with c = a, d = b %}{% endwith %}",
    "{% set c %}{{ a }}{% endset %}",
    "{% filter trim %}{{ a }}{% endfilter %}",
    "{% generation %}{{ a }}{% endgeneration %}",
    "{% set a.c = b %}",
    "{% set c = cycler(a, b) %}{% set d = [c.next(), c.reset()] %}",
    "{% set c = joiner(a) %}{% set d = [c(), c()] %}",
    "{% macro m() %}{{ varargs | length }}{% endmacro %}{{ m(*a) }}",
    "{% macro m(c, d) %}{{ kwargs | length }}{% endmacro %}{{ m(**a) }}",
    "{% macro m() %}{{ caller(a) }}{% endmacro %}{% call(c) m() %}{{ c }}{% endcall %}",
    "{% macro m() %}{% if 0 %}{{ ["
    + ",".join(f"{'v' * 90}{at}" for at in range(100))
    + "] }}{% endif %}{% endmacro %}{{ m() }}",
]


def calls(name, form):
    """Statements that call one function in each way."""
    arguments = ARGUMENTS + MORE_ARGUMENTS.get(name, [])
    return [f"{{% set x = {form.format(name=name, arguments=one)} %}}" for one in arguments]


def calls_of_test(name):
    # `a is ==(b)` is no Jinja.
    if name.isidentifier():
        return [f"{{% set x = a is {name}({one}) %}}" for one in ["", "a", "b", "*a"]]
    return [f"{{% set x = [a] | select('{name}', {other}) %}}" for other in "ab"]


OPERATIONS = {
    **{f"filter {name}": calls(name, "a | {name}({arguments})") for name in FILTERS},
    **{f"test {name}": calls_of_test(name) for name in TESTS},
    **{f"method {name}": calls(name, "a.{name}({arguments})") for name in METHODS},
    **{f"global {name}": calls(name, "{name}({arguments})") for name in GLOBALS},
    **{f"expression {one}": [f"{{% set x = {one} %}}"] for one in EXPRESSIONS},
    **{f"statement {one[:70]}": [one] for one in STATEMENTS},
}
