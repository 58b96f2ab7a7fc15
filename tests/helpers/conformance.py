"""Small cases with the answers of the references."""

from helpers.outside import shared_rows


def hard_cases(tokenizer):
    rows = shared_rows("conformance/hard-cases.jsonl")
    return [row for row in rows if row["tokenizer"] == tokenizer]


def reported_cases(*prefixes):
    rows = shared_rows("conformance/reported-cases.jsonl")
    cases = [row for row in rows if row["name"].startswith(prefixes)]
    assert cases
    return cases
