"""Random lists of stages against `tokenizers`, and each normalizer on every character."""

import json
import random

import pytest

from random_stages import PARTS, charsmap, like_llama, random_tokenizer
from support import FULL, assert_same, assigned_characters, general_loop, needs_unicode_14
from tiny import both, tokenizer_json

tokenizers = pytest.importorskip("tokenizers")
pytest.importorskip("sentencepiece")


def unless_it_panics(call, *arguments, **options):
    """Some lists of stages make the reference read outside a string."""
    try:
        return call(*arguments, **options)
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        return None


def has_true_offsets(reference):
    """Byte tokens that spell a prefix or a suffix get offsets outside the text there."""
    model = reference.model
    is_bpe = isinstance(model, tokenizers.models.BPE)
    affix = is_bpe and (model.continuing_subword_prefix or model.end_of_word_suffix)
    return not (affix and model.byte_fallback)


def check_encoding(ours, general, reference, text, way):
    reference.encode_special_tokens = not way["parse_special"]
    expected = unless_it_panics(reference.encode, text, add_special_tokens=way["add_special"])
    if expected is not None:
        assert ours.encode(text, **way) == expected.ids
        assert general.encode(text, **way) == expected.ids
        assert ours.tokenize(text, **way) == expected.tokens
        words = ours([text], offsets=True, **way)["word_ids"][0].tolist()
        assert words == [-1 if word is None else word for word in expected.word_ids]
        if has_true_offsets(reference):
            assert ours.encode_with_offsets(text, **way) == (expected.ids, expected.offsets)


def check_decoding(ours, reference, ids, skip):
    expected = unless_it_panics(reference.decode, ids, skip_special_tokens=skip)
    if expected is not None:
        assert ours.decode(ids, skip_special=skip) == expected
        stream = ours.decode_stream(skip_special=skip)
        assert "".join(map(stream.step, ids)) + stream.flush() == expected


@pytest.mark.parametrize("seed", range(3000 if FULL else 200))
def test_random_stages(seed):
    rng = random.Random(seed)
    document = random_tokenizer(rng) if seed % 5 else like_llama(rng)
    print(json.dumps(document, ensure_ascii=False).replace(charsmap(), "..."))
    ours, reference = both(document)
    general = general_loop(ours)
    for _ in range(30):
        text = "".join(rng.choices(PARTS, k=rng.randint(0, 9)))
        way = {"add_special": rng.random() < 0.5, "parse_special": rng.random() < 0.7}
        print(ascii(text), way)
        check_encoding(ours, general, reference, text, way)
        ids = ours.encode(text, **way)
        ids.insert(rng.randint(0, len(ids)), rng.randrange(ours.vocab_size))
        print(ids)
        check_decoding(ours, reference, ids, rng.random() < 0.5)


BERT = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True}
STAGES = {
    **{kind: {"normalizer": {"type": kind}} for kind in ["NFC", "NFD", "NFKC", "NFKD", "Nmt"]},
    **{kind: {"normalizer": {"type": kind}} for kind in ["Lowercase", "StripAccents"]},
    "Bert": {"normalizer": {"type": "BertNormalizer", **BERT}},
    "Precompiled": {"normalizer": {"type": "Precompiled"}},
    **{
        kind: {"pre_tokenizer": {"type": kind}}
        for kind in ["BertPreTokenizer", "Whitespace", "UnicodeScripts"]
    },
}


@needs_unicode_14
@pytest.mark.parametrize("name", STAGES)
def test_every_character(name):
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    document = tokenizer_json(model=model, **STAGES[name])
    if name == "Precompiled":
        document["normalizer"]["precompiled_charsmap"] = charsmap()
    ours, reference = both(document)
    characters = [char for char in assigned_characters() if char < "\U000f0002"]
    # Marks around each character show its combining class, and what it composes with.
    around = "e\u0345{0}\u0323{0}a{0} " if "normalizer" in STAGES[name] else "a{0}日{0}."
    lines = (characters[at : at + 200] for at in range(0, len(characters), 200))
    texts = ["".join(map(around.format, line)) for line in lines]
    if "normalizer" in STAGES[name]:
        assert_same(ours.normalize, reference.normalizer.normalize_str, texts)
    else:
        spans = reference.pre_tokenizer.pre_tokenize_str
        assert_same(
            lambda text: ours.encode_with_offsets(text)[1],
            lambda text: [span for _, span in spans(text)],
            texts,
        )
