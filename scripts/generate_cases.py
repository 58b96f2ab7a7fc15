"""Write tests/identical/cases.jsonl, with each expected value from its reference.

A line's other keys are its input, and stay. The models of `MODELS` get the usual lines too.
"""

import argparse
import functools
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from identical.references import reference_for
from identical.table import TABLE, revive

Case = dict[str, Any]

MODELS: dict[str, Case] = {
    "unigram": {"source": {"$file": "tests/identical/files/unigram.model"}},
    "spm bpe": {"source": {"$file": "tests/identical/files/bpe.model"}},
    "nfkc": {"source": {"$shared": "vocabularies/sentencepiece/test_sentencepiece.model"}},
    **{
        f"{kind} json": {"source": {"$file": f"tests/identical/files/{kind}-tokenizer.txt"}}
        for kind in ["wordpiece", "fallback", "unigram", "wordlevel"]
    },
    "vocab.txt": {"source": {"$file": "tests/identical/files/bert-vocab.txt"}},
}
TEXTS = {
    "words": "the cat sat on a photo",
    "empty": "",
    "spaces": "  the \t cat\n ",
    "mapped": "ﬁne cafe\u0301 Ａ\u200b",
    "unknowns": "a 🦜🦜 猫x",
    "markers": "<s>a<sep>b</s> ▁",
    "NUL and BOM": "\ufeffa\0t",
}
MIXED = "ﬁne  cafe\u0301 🦜 cat"


@functools.cache
def loaded(arguments: str) -> Any:
    source, options = revive(json.loads(arguments))
    return reference_for(source, **options)


def reference_of(case: Case) -> Any:
    return loaded(json.dumps([case["source"], case.get("load", {})]))


def answer(target: Any, call: Case) -> Any:
    method = getattr(target, call["method"])
    value = method(*revive(call.get("args", [])), **revive(call.get("options", {})))
    if "then" in call:
        return [answer(value, step) for step in call["then"]]
    return list(value) if isinstance(value, bytes) else value


def usual_cases(name: str, model: Case) -> Iterator[Case]:
    calls: dict[str, tuple[str, object]] = {
        **{f"encode: {label}": ("encode", text) for label, text in TEXTS.items()},
        "normalize": ("normalize", MIXED),
        "decode": ("decode", reference_of(model).encode(MIXED)),
        "tokenize": ("tokenize", TEXTS["words"]),
        "offsets": ("encode_with_offsets", TEXTS["words"]),
    }
    for label, (method, argument) in calls.items():
        call = {"method": method, "args": [argument], "expect": None}
        yield {"name": f"{name} {label}", **model, **call}
    yield {"name": f"{name} vocab_size", **model, "method": "vocab_size", "expect": None}


def generate(lines: list[str]) -> list[str]:
    cases = [json.loads(line) for line in lines if line.strip()]
    places = {case["name"]: place for place, case in enumerate(cases)}
    for name, model in MODELS.items():
        for case in usual_cases(name, model):
            place = places.get(case["name"], len(cases))
            cases[place : place + 1] = [case]
    for case in cases:
        if "expect" in case and "reasoning" not in case:
            try:
                case["expect"] = answer(reference_of(case), case)
            except Exception as error:
                raise RuntimeError(f"no reference answers the case {case['name']!r}") from error
    # A reference may order a dictionary's keys in another way, which changes no value.
    known = {json.dumps(json.loads(line), sort_keys=True): line for line in lines if line.strip()}
    return [known.get(json.dumps(case, sort_keys=True), json.dumps(case)) for case in cases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    lines = TABLE.read_text().splitlines()
    wanted = generate(lines)
    if not check:
        TABLE.write_text("".join(f"{line}\n" for line in wanted))
    elif wanted != lines:
        stale = [json.loads(line)["name"] for line in wanted if line not in lines]
        sys.exit(f"{TABLE.name} is stale in {stale}; run scripts/generate_cases.py")


if __name__ == "__main__":
    main()
