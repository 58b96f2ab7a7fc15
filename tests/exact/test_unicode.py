"""Every character assigned in Unicode 14, in the contexts that reveal how it is treated."""

import unicodedata

import pytest

from helpers.comparing import assert_same
from helpers.marks import FULL, needs_unicode_14
from helpers.texts import assigned_characters
from reference.clip import normalize

pytestmark = needs_unicode_14
# CLIP's reference is slow.
STEP = 1 if FULL else 5


def in_context(context, separator):
    cases = [context.replace("_", char) for char in assigned_characters()]
    return [separator.join(cases[start : start + 50]) for start in range(0, len(cases), 50)]


@pytest.mark.parametrize("context", ["_", "a_b", "1_2", "!_'s", " _  _", "'_\n_"])
def test_gpt2(gpt2, tiktoken, context):
    assert_same(gpt2.encode, tiktoken.encode_ordinary, in_context(context, ""))


@pytest.mark.slow
# A line each, because ftfy judges a whole line at a time.
@pytest.mark.parametrize("context", ["_", "a_b !_! '_"])
def test_clip(clip, plain_clip, context):
    assert_same(clip.encode, plain_clip.encode, in_context(context, "\n")[::STEP])


@pytest.mark.slow
@pytest.mark.parametrize("context", ["AΣ_ AΣ_a _Σ A_Σ", "a_\u0323 a\u0301_"])
def test_clip_case_and_combining_classes(clip, context):
    assert_same(clip.normalize, normalize, in_context(context, "\n")[::STEP])


def test_clip_composes_every_decomposition(clip):
    decomposed = [unicodedata.normalize("NFD", char) for char in assigned_characters()]
    assert_same(clip.normalize, normalize, [text for text in decomposed if len(text) > 1])
