"""Files in ../shared. What is missing skips the test, with the reason."""

import json
import lzma
from functools import cache

import pytest

from helpers.paths import ROOT

SHARED = ROOT.parent / "shared"


def shared(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not beside the checkout")
    return path


@cache
def shared_rows(name):
    opener = lzma.open if name.endswith(".xz") else open
    with opener(shared(name), "rb") as lines:
        return [json.loads(line) for line in lines]
