"""Tokens such as `<0xF0>`: each whole character is kept, and streamed at once."""

import random

import pytest

import isotok
from helpers.conformance import reported_cases
from helpers.tiny import load_json, tokenizer_json
from helpers.zoo import zoo

BYTES = {f"<0x{byte:02X}>": byte for byte in range(256)}
SPACES = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
FALLBACK, FUSE = {"type": "ByteFallback"}, {"type": "Fuse"}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}


def test_reported_cases():
    cut, streamed = reported_cases("byte-run-")
    assert (
        isotok.load(zoo(cut["model"])).decode(cut["input"]["ids"], errors="ignore") == cut["want"]
    )
    stream = isotok.load(zoo(streamed["model"])).decode_stream()
    assert list(filter(None, map(stream.step, streamed["input"]["ids"]))) == streamed["want"]


def test_any_bytes_decode_as_in_sentencepiece():
    sentencepiece, folder = pytest.importorskip("sentencepiece"), zoo("llama2-meta")
    reference = sentencepiece.SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
    tok, rng = isotok.load(folder / "tokenizer.json"), random.Random(0)
    for _ in range(300):
        ids = tok.encode("a" + "".join(rng.choices(["\n", "🦊", "ሰ", " b"], k=6)))
        del ids[rng.randrange(1, len(ids))]
        stream = tok.decode_stream()
        assert tok.decode(ids) == reference.decode(ids)
        assert "".join(map(stream.step, ids)) + stream.flush() == reference.decode(ids)


@pytest.mark.parametrize(
    "stages", [[SPACES, FALLBACK, FUSE], [FALLBACK, SPACES, FUSE], [FALLBACK, METASPACE]]
)
def test_a_character_leaves_a_stream_with_its_last_byte(stages):
    decoder = {"type": "Sequence", "decoders": stages}
    stream = load_json(tokenizer_json(model={"vocab": BYTES}, decoder=decoder)).decode_stream()
    assert [*map(stream.step, "\nሰላ".encode())] == ["\n", "", "", "ሰ", "", "", "ላ"]
