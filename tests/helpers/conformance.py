"""Small cases with the answers of the references. tests/conformance/README.md has their fields."""

import json
from functools import cache

from helpers.paths import ROOT


@cache
def _rows(name):
    lines = (ROOT / "tests/conformance" / name).read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def hard_cases(tokenizer=None):
    """Those of one tokenizer, or all."""
    return [row for row in _rows("hard-cases.jsonl") if tokenizer in (None, row["tokenizer"])]


def reported_cases(*prefixes):
    cases = [row for row in _rows("reported-cases.jsonl") if row["name"].startswith(prefixes)]
    assert cases
    return cases


def reported_case(name):
    [case] = [row for row in reported_cases(name) if row["name"] == name]
    return case
