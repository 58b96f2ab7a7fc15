"""Random tokenizer.json files of version 2.0, also such as no file of version 1.0 converts to."""

import json

from helpers import random_stages as old
from helpers.splitters import GPT2
from helpers.tiny import LETTERS


def spelled_in_bytes(model):
    """A BPE model without the tokens that a byte-level vocabulary cannot have, such as "▁"."""
    letters = set(LETTERS)
    return model | {
        "vocab": old.numbered(token for token in model["vocab"] if letters.issuperset(token)),
        "merges": [merge for merge in model["merges"] if letters.issuperset("".join(merge))],
    }


def convertible(rng):
    """Version 1.0. `tokenizers` 1.0 converts no `Sequence` of pre-tokenizers inside another."""
    document = old.like_llama(rng) if rng.random() < 0.2 else old.random_tokenizer(rng)
    stages = (document["pre_tokenizer"] or {}).get("pretokenizers", [])
    if stages and stages[0]["type"] == "Sequence":
        stages[:1] = stages[0]["pretokenizers"]
    if document["model"]["type"] == "BPE" and "ByteLevel" in json.dumps(document["pre_tokenizer"]):
        document["model"] = spelled_in_bytes(document["model"])
    return document


def regex(source, syntax="fancy_regex"):
    return {"Regex": {"pattern": source, "syntax": syntax}}


def metaspace(prepend="always", whitespace_match="only_space", replacement="▁"):
    settings = {"prepend": prepend, "whitespace_match": whitespace_match}
    return {"type": "Metaspace", "replacement": replacement, **settings}


def with_syntaxes(rng, value):
    """`value` with each regular expression in the new spelling."""
    if isinstance(value, list):
        return [with_syntaxes(rng, item) for item in value]
    if not isinstance(value, dict):
        return value
    if "Regex" in value:
        return regex(value["Regex"], rng.choice(["oniguruma", "fancy_regex"]))
    return {key: with_syntaxes(rng, item) for key, item in value.items()}


def pre_tokenizers(rng, replacement):
    def plain():
        while (stage := old.pre_tokenizer(rng))["type"] in ("Metaspace", "ByteLevel"):
            pass
        return stage

    before = {"type": "Split", "pattern": {"String": replacement}, "behavior": "MergedWithNext"}
    gpt2 = {"type": "Split", "pattern": {"Regex": GPT2}}
    return [*old.some(rng, [before], 0.5), *old.some(rng, [plain(), plain(), gpt2], 0.3)]


def template(rng):
    def layout(*texts):
        pieces = [{"ids": rng.choices([1, 2], k=rng.randint(0, 2))}]
        for text in texts:
            pieces += [{"seq": text}, *old.some(rng, [{"ids": [2]}, {"ids": [1, 0]}], 0.5)]
        return [piece | rng.choice([{}, {"type_id": 1}, {"type_id": 7}]) for piece in pieces]

    return {"type": "TemplateProcessing", "single": layout("A"), "pair": layout("A", "B")}


def native(rng):
    document, replacement = old.random_tokenizer(rng), rng.choice("▁▁▁_ ")
    model = document["model"]
    if model["type"] == "BPE":
        model = (spelled_in_bytes(model) if (on := old.flag(rng)) else model) | {"byte_level": on}
    elif model["type"] == "WordPiece" and old.flag(rng):
        model["max_input_chars_per_word"] = None
    spaces = metaspace(
        rng.choice(["always", "first", "never"]),
        rng.choice(["only_space", "any_unicode"]),
        replacement,
    )
    normalizers = [document["normalizer"], *old.some(rng, [old.replace(rng)], 0.3)]
    stages = {
        "normalizer": {"type": "Sequence", "normalizers": list(filter(None, normalizers))},
        "piece_normalizer": rng.choice([spaces, spaces, spaces, {"type": "PrefixSpace"}, None]),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": pre_tokenizers(rng, replacement)},
        "post_processor": template(rng) if old.flag(rng) else None,
        "decoder": document["decoder"],
    }
    added = [token | {"control": False} for token in document["added_tokens"]]
    return {"version": "2.0", "added_tokens": added, **with_syntaxes(rng, stages), "model": model}
