"""Comparisons of a tokenizer with a reference, or with its own general loop."""

import copy

import pytest

EVERY_WAY = [
    {"add_special": add, "parse_special": parse} for add in (False, True) for parse in (False, True)
]


def shrink(text, differs):
    """Cut stretches out of a text for as long as it still shows the difference."""
    size = len(text) // 2
    budget = 20_000_000
    while size and budget > 0:
        start = 0
        while start < len(text) and budget > 0:
            shorter = text[:start] + text[start + size :]
            budget -= len(shorter)
            if differs(shorter):
                text = shorter
            else:
                start += size
        size //= 2
    return text


def assert_same(ours, reference, texts):
    """Compare two functions on each text, and report a short input on which they differ."""
    assert texts
    wrong = [text for text in texts if ours(text) != reference(text)]
    if wrong:
        text = shrink(min(wrong, key=len), lambda text: ours(text) != reference(text))
        pytest.fail(
            f"{len(wrong)} of {len(texts)} texts differ; {text!a:.300} gives "
            f"{ours(text)!a:.300}, not {reference(text)!a:.300}"
        )


def reference_ids(reference, text, add_special=False, parse_special=False):
    reference.encode_special_tokens = not parse_special
    return reference.encode(text, add_special_tokens=add_special).ids


def withheld_ids(ours):
    """Without `parse_special`, a reference's model may find these in a text, and ours may not."""
    special = {id_ for name, id_ in ours.special_tokens.items() if len(name) > 1}
    return special - {ours.unk_id}


def assert_same_ids(ours, reference, texts, ways=EVERY_WAY):
    withheld = withheld_ids(ours)
    for way in ways:
        compared = texts
        if withheld and not way.get("parse_special"):
            assert all(withheld.isdisjoint(ours.encode(text)) for text in texts)
            compared = [it for it in texts if withheld.isdisjoint(reference_ids(reference, it))]
        assert_same(
            lambda text, way=way: ours.encode(text, **way),
            lambda text, way=way: reference_ids(reference, text, **way),
            compared,
        )


def general_loop(tok):
    """The same tokenizer with no tuned loop, cache or shortcut."""
    twin, state = copy.copy(tok), tok.__getstate__()
    twin.__setstate__({**state, "options": {**state["options"], "general_loop": True}})
    return twin
