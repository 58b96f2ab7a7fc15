"""Random lists of stages against `tokenizers`, and each normalizer on every character."""

import itertools
import json
import random
import re

import pytest

from helpers.comparing import assert_same, assert_same_ids, general_loop, withheld_ids
from helpers.marks import FULL, needs_unicode_14
from helpers.random_stages import PARTS, charsmap, like_llama, random_tokenizer
from helpers.texts import assigned_characters, random_texts
from helpers.tiny import added, both, tokenizer_json, vocab_of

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


def finds_marker(ours, encoding):
    """Whether the reference's model made a special token of a part of the text."""
    marks = zip(encoding.ids, encoding.special_tokens_mask, strict=True)
    return not withheld_ids(ours).isdisjoint(id_ for id_, of_template in marks if not of_template)


def check_encoding(ours, general, reference, text, way):
    reference.encode_special_tokens = not way["parse_special"]
    expected = unless_it_panics(reference.encode, text, add_special_tokens=way["add_special"])
    if expected is not None and not way["parse_special"] and finds_marker(ours, expected):
        assert withheld_ids(ours).isdisjoint(ours.encode(text))
        assert general.encode(text, **way) == ours.encode(text, **way)
    elif expected is not None:
        assert ours.encode(text, **way) == expected.ids
        assert general.encode(text, **way) == expected.ids
        assert ours.tokenize(text, **way) == expected.tokens
        words = ours([text], offsets=True, **way)["word_ids"][0].tolist()
        assert words == [-1 if word is None else word for word in expected.word_ids]
        if has_true_offsets(reference):
            assert ours.encode_with_offsets(text, **way) == (expected.ids, expected.offsets)


def check_decoding(ours, reference, file, ids, skip):
    """Two deliberate differences have their own tests: broken byte tokens, and added words."""
    expected = unless_it_panics(reference.decode, ids, skip_special_tokens=skip)
    text, stream = ours.decode(ids, skip_special=skip), ours.decode_stream(skip_special=skip)
    assert "".join(map(stream.step, ids)) + stream.flush() == text
    if expected is None or ('"ByteFallback"' in file and "\ufffd" in expected):
        return
    added = reference.get_added_tokens_decoder()
    has_word = any(id_ in added and not added[id_].special for id_ in ids)
    if has_word and re.search(r'"Prepend"|"WhitespaceSplit"|"end_of_word_suffix": "', file):
        text, expected = text.replace(" ", ""), expected.replace(" ", "")
    assert text == expected


@pytest.mark.slow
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
        check_decoding(ours, reference, json.dumps(document), ids, rng.random() < 0.5)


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


@pytest.mark.slow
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


@pytest.mark.parametrize("flags", list(itertools.product([False, True], repeat=4)))
def test_bert_in_one_pass(flags):
    names = ["clean_text", "handle_chinese_chars", "lowercase", "strip_accents"]
    normalizer = {"type": "BertNormalizer", **dict(zip(names, flags, strict=True))}
    ours, reference = both(tokenizer_json(normalizer=normalizer))
    # The last four are marks that are not stripped, and that NFD puts in order.
    parts = [*"aZ \t\n\0\x7f\xa0\xadÉİẞΣ日한😀𠀀\u0301\u0323\u200b\ufffd", "Sixteen bytes OF text"]
    texts = random_texts([*parts, *"\u302e\u1b44\U0001d165\U0001d16d"], 1500)
    assert_same(ours.normalize, reference.normalizer.normalize_str, texts)
    assert_same_ids(ours, reference, texts, [{}])


@pytest.mark.slow
@pytest.mark.parametrize("strip", [{}, {"lstrip": True}, {"rstrip": True}])
def test_an_added_token_on_each_line_as_in_gemma(strip):
    merges = [("▁", "a"), ("a", "b"), ("b", "▁a"), ("▁a", "b")]
    tokens = [added("\n"), added("\n\n"), added("<b>", **strip), added("<s>", special=True)]
    document = tokenizer_json(
        merges,
        {"vocab": vocab_of(merges, "?▁ab<>s"), "unk_token": "?", "fuse_unk": True},
        normalizer={"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
        pre_tokenizer=None,
        decoder=None,
        added_tokens=tokens,
    )
    parts = [*"aab  日", "<b>", "<s>", *"\n" * (not strip), "ab a" * 600, "b<b>" * 6000]
    assert_same_ids(*both(document), random_texts(parts, 60), [{}, {"parse_special": True}])
