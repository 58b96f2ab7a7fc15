"""The drop-ins' pickles that release 0.1.0 wrote. Never write these fixtures anew.

The WordPiece ones have the vocabulary of `fixtures/corpus-of-a-model`, and the others the 256 bytes
and one merge, of "a" and "b".
"""

import pickle

import pytest

from helpers.paths import ROOT

pytestmark = pytest.mark.slow


def stored(name, *needed):
    for module in needed:
        pytest.importorskip(module)
    return pickle.loads((ROOT / f"tests/fixtures/drop-ins-1/{name}.pickle").read_bytes())


def test_transformers():
    """It was given the token "new", and padding on the left."""
    tok = stored("transformers", "transformers")
    rows = tok(["A ab new", "b"], padding=True)["input_ids"]
    assert rows == [[2, 5, 5, 7, 8, 3], [0, 0, 0, 2, 6, 3]]


def test_a_result_of_transformers():
    batch = stored("transformers-batch", "transformers")
    assert batch["input_ids"] == [2, 5, 5, 7, 3]
    assert batch.tokens() == ["[CLS]", "a", "a", "##b", "[SEP]"]
    assert batch.word_ids() == [None, 0, 1, 1, None]


def test_clip():
    assert stored("clip", "torch").encode("AB") == [512]


def test_open_clip():
    assert stored("open_clip", "torch")("ab <new>").tolist() == [[513, 512, 515, 514, 0]]
    assert stored("open_clip-tiktoken", "torch")("ab").tolist() == [[259, 256, 257, 258, 258]]
    assert stored("open_clip-hf", "transformers")("ab").tolist() == [[2, 5, 7, 3, 0]]


def test_torchtext():
    """GPT-2's has `<|endoftext|>`, and was given the token "<pad>"."""
    assert stored("torchtext-gpt2", "torch")("ab<pad>") == ["256", "258"]
    assert stored("torchtext-clip", "torch")("AB") == ["ab</w>"]
