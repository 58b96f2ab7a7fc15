"""Outside files that hold a vocabulary which ships with isotok, and so can be made without a
download. Their checksums in outside.json prove that they equal the published files."""

import json
import tempfile
from functools import cache
from pathlib import Path

from helpers import reference_5
from helpers.openai_files import shipped_merges
from helpers.tiny import spell_merges
from reference.clip import Clip
from reference.gpt2 import Gpt2


def _ids(reference):
    return {token: id_ for id_, token in enumerate(reference.tokens)}


def _gpt2_merges():
    return b"#version: 0.2\n" + spell_merges(shipped_merges("gpt2"))


def _gpt2_encoder():
    return json.dumps(_ids(Gpt2(shipped_merges("gpt2")))).encode() + b"\n"


def _clip_merges():
    header = b"#version: 0.2 - Trained by `huggingface/tokenizers`\n"
    return header + spell_merges(shipped_merges("clip"))


def _clip_encoder():
    ids = _ids(Clip(shipped_merges("clip")))
    return json.dumps(ids, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


@cache
def _clip_folder():
    """The files that transformers 5 saves, by name."""
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as saved:
        Path(source, "merges.txt").write_bytes(_clip_merges())
        Path(source, "vocab.json").write_bytes(_clip_encoder())
        Path(source, "tokenizer_config.json").write_text('{"tokenizer_class": "CLIPTokenizer"}')
        error = reference_5.ask(reference_5.save, source, saved)
        assert error is None
        return {path.name: path.read_bytes() for path in Path(saved).iterdir()}


RECIPES = {
    "vocabularies/torchtext/gpt2_bpe_vocab.bpe": _gpt2_merges,
    "vocabularies/torchtext/gpt2_bpe_encoder.json": _gpt2_encoder,
    "vocabularies/torchtext/clip_vocab.bpe": _clip_merges,
    "vocabularies/torchtext/clip_encoder.json": _clip_encoder,
    **{
        f"vocabularies/transformers-clip/{name}": lambda name=name: _clip_folder()[name]
        for name in ("tokenizer.json", "tokenizer_config.json")
    },
}
