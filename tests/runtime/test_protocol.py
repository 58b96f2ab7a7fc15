"""The host follows what the core states: its options, and each reply's own columns."""

import inspect
import json
from types import SimpleNamespace

import numpy as np
import pytest

import isotok
from isotok._runtime import protocol
from isotok._runtime.table import read_table, stack


@pytest.mark.parametrize(
    ("function", "passed_on", "own"),
    [
        (isotok.load, protocol.LOAD_OPTIONS, ["vocab", "limits"]),
        (isotok.Tokenizer.__call__, protocol.ROW_OPTIONS, ["parse_special", "threads"]),
    ],
)
def test_every_option_reaches_the_core(function, passed_on, own):
    parameters = inspect.signature(function).parameters.values()
    options = {each.name for each in parameters if each.kind == each.KEYWORD_ONLY}
    assert options == {*passed_on, *own}


def table(width, ends, spans):
    """A reply with a column that the host has never heard of."""
    column = {"name": "spans", "type": "int32", "per_token": 2, "pad": -1}
    description = json.dumps({"width": width, "pads_left": True, "columns": [column]})
    parts = [description.encode(), np.uint32(ends).tobytes(), np.int32(spans).tobytes()]
    return read_table(SimpleNamespace(part=lambda index: memoryview(parts[index])), "int64")


def test_a_column_with_two_values_per_token_is_padded_with_its_own_value():
    arrays = stack([table(1, [1], [0, 1]), table(2, [2], [2, 3, 4, 5])])
    assert arrays["spans"].tolist() == [[[-1, -1], [0, 1]], [[2, 3], [4, 5]]]


def test_such_a_column_is_split_by_tokens_without_padding():
    rows = stack([table(None, [1, 3, 3], [0, 1, 2, 3, 4, 5])])["spans"]
    assert [row.tolist() for row in rows] == [[[0, 1]], [[2, 3], [4, 5]], []]
