"""Which tests run, and how much each compares."""

import os
import unicodedata

import pytest

# Compare all of the corpora and every model, where CI takes samples.
FULL = os.environ.get("ISOTOK_FULL") == "1"
needs_unicode_14 = pytest.mark.skipif(
    unicodedata.unidata_version != "14.0.0",
    reason=f"needs Python 3.11's Unicode 14; this Python has {unicodedata.unidata_version}",
)


def marked(mark, values):
    """Parameters that make a test `slow` or have it `download`."""
    return [pytest.param(value, marks=getattr(pytest.mark, mark)) for value in values]
