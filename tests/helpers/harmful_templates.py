"""Templates that would take all the time, memory or stack that they can get."""

FOREVER = "{% for a in range(99999) %}{% for b in range(99999) %}BODY{% endfor %}{% endfor %}"
BIG = "{% set s = 'ab ' * 300000 %}{% set l = range(99999) | list %}{% set ns = namespace(x='x') %}"

NAMES = ",".join(f"v{number}" for number in range(45_000))


def forever(body):
    return BIG + FOREVER.replace("BODY", body)


def nested(opening, middle, closing, times=50_000):
    return opening * times + middle + closing * times


def printed(expression):
    return "{{ " + expression + " }}"


HARMFUL = {
    "empty loops": forever(""),
    "loops over one list": BIG + "{% for a in l %}{% for b in l %}{% endfor %}{% endfor %}",
    "endless text": forever("some text"),
    "endless markers": forever("<|im_end|>{{ messages[0].content }}"),
    "a string that doubles": forever("{% set ns.x = ns.x + ns.x %}"),
    "a string that grows": forever("{% set ns.x = ns.x ~ 'x' %}"),
    "a block that doubles": forever("{% set ns.x %}{{ ns.x }}{{ ns.x }}{% endset %}"),
    "JSON that doubles": forever("{% set ns.x = [ns.x, ns.x] | tojson %}"),
    "a list that doubles": forever("{% set ns.x = ns.x | list * 2 %}"),
    "a list that deepens": forever("{% set ns.x = [ns.x] %}"),
    "a chain of namespaces": forever("{% set ns.x = namespace(x=ns.x) %}"),
    "a chain of cyclers": forever("{% set ns.x = cycler(ns.x).next %}"),
    "a chain of methods": forever("{% set ns.x = [ns.x].count %}"),
    "a chain of loops": forever("{% for c in [ns.x] %}{% set ns.x = loop %}{% endfor %}"),
    "a chain of keywords": forever("{% set ns.x = loop.cycle(x=ns.x) %}"),
    "a chain of missing fields": forever("{% set ns.x = {'a': ns.x}.b %}"),
    "a chain of macros": forever(
        "{% set x = ns.x %}{% macro m() %}{{ x }}{% endmacro %}{% set ns.x = m %}"
    ),
    "deep JSON": printed("('[' * 99999) | from_json"),
    "a number that squares": forever("{% set ns.x = (ns.x | int + 2) ** 2 %}"),
    "a tree of shared lists": BIG
    + "{% for a in range(90) %}{% set ns.x = [ns.x, ns.x] %}{% endfor %}{{ ns.x }}",
    "comparing such trees": BIG
    + "{% for a in range(90) %}{% set ns.x = [ns.x, ns.x] %}{% endfor %}{{ ns.x == ns.x }}",
    "one huge string": printed("'x' * 10 ** 10"),
    "one large string": printed("'x ' * 10 ** 8"),
    "one huge list": printed("[1] * 10 ** 9"),
    "a huge width": printed("'%999999999d' % 1 ~ '{:999999999}'.format(1)"),
    "a huge precision": printed("'%.999999999f' % 1"),
    "a huge indent": printed("messages | tojson(indent=10 ** 9)"),
    "a huge power": printed("9 ** (9 ** 9)"),
    "replacing nothing": BIG + printed("s.replace('', s)"),
    "searching": forever("{{ 'x' if 'abc' in s }}"),
    "removing a prefix": forever("{% set x = s.removeprefix(s) %}"),
    "removing a suffix": forever("{% set x = s.removesuffix(s) %}"),
    "formatting with a huge key": BIG
    + "{% set d = {s: 1} %}"
    + FOREVER.replace("BODY", "{{ ''.format_map(d) }}"),
    "splitting": forever("{% set x = s.split() %}"),
    "sorting": forever("{% set x = l | sort %}"),
    "changing case": forever("{% set x = s | title %}"),
    "indexing": forever("{% set x = s[-1] %}"),
    "spreading a list": forever("{% set x = 1 is defined(*l) %}"),
    "calling macros": "{% macro m(a=1) %}{% endmacro %}" + forever("{{ m() }}"),
    "defining macros": forever("{% macro m() %}{{ a }}{% endmacro %}"),
    "small dicts": forever("{% set x = {'a': 1, 'b': 2}.items() %}"),
    "filters": forever("{% set x = a | string | trim | int %}"),
    "reading attributes": forever("{% set x = ns.x.nothing is defined %}" * 20),
    "keywords": forever("{% set x = dict(a=1, b=2, c=3) %}"),
    "long names": forever("{% set NAME = 1 %}{{ '' if NAME }}".replace("NAME", "n" * 100_000)),
    "deep scopes": nested("{% with x = 1 %}", forever("{{ z }}" * 50), "{% endwith %}", 70),
    "deep recursive scopes": "{% for c in [0] recursive %}{% if loop.depth < 190 %}{{ loop([0]) }}"
    + "{% else %}"
    + forever("{{ z }}" * 50)
    + "{% endif %}{% endfor %}",
    "recursion": "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    "recursion that forks": "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}"
    "{{ m(50) }}",
    "recursion through a caller": "{% macro m() %}{{ caller() }}{% endmacro %}"
    "{% macro n() %}{% call m() %}{{ n() }}{% endcall %}{% endmacro %}{{ n() }}",
    "recursion that prints a deep list": BIG
    + "{% for a in range(98) %}{% set ns.x = {'a': ns.x} %}{% endfor %}{% set ns.f = none %}"
    "{% macro m() %}{{ ns.x }}{{ ns.x | tojson }}{{ ns.x == ns.x }}{{ ns.f() }}{% endmacro %}"
    "{% set ns.f = m %}{{ m() }}",
    "a recursive loop": "{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}",
    "map in map": printed("['a'] | map(" + "'map', " * 5000 + "'trim') | list"),
    "open parentheses": "{{ " + "(" * 50_000,
    "open brackets": "{{ " + "[" * 50_000,
    "open braces": "{" * 50_000,
    "closed brackets": printed(nested("[", "", "]")),
    "nested calls": printed(nested("f(", "", ")")),
    "nested blocks": nested("{% if 1 %}", "", "{% endif %}", 20_000),
    "nested macros": nested("{% macro m() %}", printed(f"[{NAMES}]"), "{% endmacro %}", 70),
    "many branches": "{% if 0 %}" + "{% elif 0 %}" * 30_000 + "{% endif %}",
    "many attributes": printed("a" + ".a" * 50_000),
    "many filters": printed("a" + " | trim" * 50_000),
    "many nots": printed("not " * 50_000 + "1"),
    "many signs": printed("- " * 50_000 + "1"),
    "many terms": printed("1" + " + 1" * 50_000),
    "many conditions": printed("1 if 0 else " * 30_000 + "1"),
    "nested targets": "{% set " + nested("(", "a", ",)") + " = 1 %}",
    "a huge template": "{{ 1 }}" * 1_000_000,
}
