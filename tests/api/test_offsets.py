"""Offsets against `tokenizers`. OpenAI's clean-up has no reference, so there by reasoning."""

import itertools
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import isotok
from helpers.comparing import EVERY_WAY, assert_same
from helpers.conformance import hard_cases
from helpers.corpora import CORPORA, corpus
from helpers.hub import BYTE_LEVEL_MODELS, hub_file
from helpers.marks import marked
from helpers.outside import shared
from helpers.strategies import joined, messy, mixed, spaces, straddling
from helpers.texts import SPLIT_PARTS, random_texts, sample, without_surrogates
from helpers.tiny import (
    LETTERS,
    added,
    all_pairs,
    both,
    byte_level,
    sequence,
    tokenizer_json,
    vocab_of,
)

tokenizers = pytest.importorskip("tokenizers")

CLIP = "vocabularies/transformers-clip/tokenizer.json"
MODELS = [*marked("download", BYTE_LEVEL_MODELS), CLIP]
MARKERS = ["<s>", "</s>", "<mask>", "<|im_start|>", "<|en|>", "<|0.00|>", "<|endoftext|>"]
TWO_WAYS = EVERY_WAY[::3]
COMBINING = [
    *"aeqİ <>\u0301\u0323\u0307\u0338\u0344\u0958\u0f73\u212b\u1e9b\u1100\u1161\u11a8가\ufb2c"
]
PARTS = [*SPLIT_PARTS, *COMBINING, "Ġ", "<x>", "<x>", " <y> "]
# Spaces merge with each other and with anything else, as trimming must see them.
MERGES = [("Ġ", "Ġ"), ("Ġ", "a"), ("ĠĠ", "Ġ"), ("Ċ", "Ġ"), ("Â", "ł"), ("Ã", "©"), ("Ġ", "Ã")]
few = settings(max_examples=settings().max_examples // 4)


def assert_same_offsets(ours, reference, texts, ways=TWO_WAYS):
    for way in ways:
        reference.encode_special_tokens = not way["parse_special"]

        def expected(text, way=way):
            encoding = reference.encode(text, add_special_tokens=way["add_special"])
            return encoding.ids, encoding.offsets

        assert_same(lambda text, way=way: ours.encode_with_offsets(text, **way), expected, texts)


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    name = request.param
    path = shared(name) if name == CLIP else hub_file(name, "tokenizer.json")
    return isotok.load(path), tokenizers.Tokenizer.from_file(str(path))


def test_models_on_the_corpora(model):
    for name, count in zip(CORPORA, [10, 20, 200], strict=True):
        assert_same_offsets(*model, sample(corpus(name), count, 1000))


def test_models_on_small_hard_texts(model):
    parts = [*PARTS, *MARKERS, "\x04", "\U00040000", "<|ENDOFTEXT|>"]
    assert_same_offsets(*model, random_texts(parts, 800))


@few
@given(joined(st.one_of(mixed, messy, straddling(), spaces, st.sampled_from(MARKERS)), 4))
def test_models_on_generated_text(model, text):
    assert_same_offsets(*model, [without_surrogates(text)], EVERY_WAY)


def roberta(**settings):
    return {"type": "RobertaProcessing", "cls": ["!", 0], "sep": ["#", 2], **settings}


def chain(*processors):
    return {"type": "Sequence", "processors": processors}


TEMPLATE = json.loads(
    tokenizers.processors.TemplateProcessing(
        single="! $A !", pair="$A $B", special_tokens=[("!", 0)]
    ).__getstate__()
)
PROCESSORS = {
    "none": None,
    "untrimmed": byte_level(trim_offsets=False),
    "trimmed": byte_level(),
    "trimmed with prefix": byte_level(add_prefix_space=True),
    "roberta untrimmed": roberta(trim_offsets=False, add_prefix_space=True),
    "roberta": roberta(trim_offsets=True, add_prefix_space=False),
    "roberta with prefix": roberta(trim_offsets=True, add_prefix_space=True),
    "trim then template": chain(byte_level(add_prefix_space=True), TEMPLATE),
    "template then trim": chain(TEMPLATE, byte_level(add_prefix_space=True)),
    "trimmed twice": chain(byte_level(), roberta(trim_offsets=True, add_prefix_space=True)),
}


@pytest.mark.parametrize("digits", [None, False, True])
@pytest.mark.parametrize("prefix", [False, True])
@pytest.mark.parametrize("processor", PROCESSORS)
def test_stages(processor, prefix, digits):
    splitter = byte_level(add_prefix_space=prefix)
    if digits is not None:
        splitter = sequence({"type": "Digits", "individual_digits": digits}, splitter)
    document = tokenizer_json(
        MERGES,
        normalizer={"type": "NFC"},
        pre_tokenizer=splitter,
        post_processor=PROCESSORS[processor],
        added_tokens=[added("<x>", special=True), added(" <y> ", normalized=True)],
    )
    assert_same_offsets(*both(document), random_texts(PARTS, 150))


@pytest.mark.parametrize("processor", ["none", "trimmed", "roberta with prefix"])
@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(("lstrip", "rstrip"), [*itertools.product([False, True], repeat=2)])
def test_added_tokens_that_swallow_spaces(lstrip, rstrip, normalized, processor):
    flags = {"lstrip": lstrip, "rstrip": rstrip, "normalized": normalized}
    document = tokenizer_json(
        MERGES,
        normalizer={"type": "NFC"},
        post_processor=PROCESSORS[processor],
        added_tokens=[added(name, **flags) for name in ["<x>", "é", "Ġa"]],
    )
    parts = [*"a  \n\xa0\u2000\u3000é", "e\u0301", "<x>", "<x>", "Ġa"]
    assert_same_offsets(*both(document), random_texts(parts, 200))


def test_normal_form_c():
    document = tokenizer_json(normalizer={"type": "NFC"})
    assert_same_offsets(*both(document), random_texts(COMBINING, 3000, 6), EVERY_WAY[:1])


def test_tokens_that_straddle_characters():
    document = tokenizer_json(all_pairs()[:30_000], post_processor=byte_level())
    assert_same_offsets(*both(document), random_texts(PARTS, 500))


@pytest.mark.parametrize("model", [{}, {"unk_token": "<unk>"}, {"ignore_merges": True}], ids=str)
def test_missing_bytes(model):
    letters = [letter for letter in LETTERS if letter not in "e©"]
    merges = [("a", "a"), ("Ġ", "a")]
    vocab = vocab_of(merges, [*letters, "<unk>", "word", "ae"])
    document = tokenizer_json(merges, {"vocab": vocab, **model})
    assert_same_offsets(*both(document), random_texts([*"aae é日", "word"], 500))


@pytest.mark.download
def test_a_roberta_folder_without_tokenizer_json_trims():
    repo = "FacebookAI/roberta-base"
    files = {name: hub_file(repo, name) for name in ["vocab.json", "merges.txt", "config.json"]}
    reference = tokenizers.Tokenizer.from_file(str(hub_file(repo, "tokenizer.json")))
    assert_same_offsets(isotok.load(files), reference, random_texts(PARTS, 200))


def test_gpt2_spans_are_the_characters_that_a_tokens_bytes_touch(gpt2, tiktoken):
    for text in random_texts(PARTS, 500):
        owners = [at for at, char in enumerate(text) for _ in char.encode()]
        ids = tiktoken.encode_ordinary(text)
        ends = [0, *itertools.accumulate(map(len, tiktoken.decode_tokens_bytes(ids)))]
        spans = [(owners[start], owners[end - 1] + 1) for start, end in itertools.pairwise(ends)]
        assert gpt2.encode_with_offsets(text) == (ids, spans)


def covered(tok, text, **options):
    """The stretch of each token, with the neighbours that share one counted once."""
    spans = tok.encode_with_offsets(text, **options)[1]
    return [text[start:end] for (start, end), _ in itertools.groupby(spans)]


@pytest.mark.parametrize(
    ("text", "stretches"),
    [
        ("", []),
        (" \n ", []),
        ("  A   Photo\tof it's 42 ", ["A", "Photo", "of", "it", "'s", "4", "2"]),
        ("a\xa0\u3000cat", ["a", "cat"]),
        ("a &amp; b", ["a", "&amp;", "b"]),
        ("a &amp;amp;amp; b", ["a", "&amp;amp;amp;", "b"]),
        ("<b> &lt; c&#97;t", ["<", "b", ">", "&lt;", "c&#97;t"]),
        ("a&nbsp;cat", ["a", "cat"]),
        ("a cafÃ© cat", ["a", "cafÃ©", "cat"]),
        ("a cafÃƒÂ© cat", ["a", "cafÃƒÂ©", "cat"]),
        ("itâ€™s a cat", ["it", "â€™s", "a", "cat"]),
        ("日 itâ€™s", ["日", "it", "â€™s"]),
        ("a cafe\u0301 cat", ["a", "cafe\u0301", "cat"]),
        ("a ﬁsh ＣＡＴ", ["a", "ﬁsh", "ＣＡＴ"]),
        ("“a” cat", ["“", "a", "”", "cat"]),
        ("\ufeffa c\x00at\x00", ["a", "c\x00at"]),
        ("\x1b[31mred\x1b[0m cat", ["red", "cat"]),
        ("a\r\nb\r\ncafÃ©", ["a", "b", "cafÃ©"]),
        ("😀 𝐀 cat", ["😀", "𝐀", "cat"]),
        ("a \ud83d\ude00 cat", ["a", "\ud83d\ude00", "cat"]),
        ("a \ud83d cat", ["a", "\ud83d", "cat"]),
    ],
    ids=ascii,
)
def test_clip_points_at_what_was_rewritten(clip, text, stretches):
    assert covered(clip, text) == stretches


def test_markers(tok):
    text = "a <|endoftext|> b"
    assert covered(tok, text, parse_special=True).count("<|endoftext|>") == 1


def test_the_templates_markers_span_nothing(clip):
    expected = [49406, 2368, 49407], [(0, 0), (1, 4), (0, 0)]
    assert clip.encode_with_offsets(" cat", add_special=True) == expected


def test_surrogates_count_as_python_counts_them(gpt2):
    text = "\ud83d\ude00a\ude00b\ud83d\ud83d\ude00c"
    spans = sorted(set(gpt2.encode_with_offsets(text)[1]))
    assert spans == [(0, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 8), (8, 9)]


def assert_sound(tok, text, **way):
    ids, spans = tok.encode_with_offsets(text, **way)
    assert ids == tok.encode(text, **way)
    assert len(spans) == len(ids)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    for edges in zip(*spans, strict=True):
        assert list(edges) == sorted(edges)


@given(joined(st.one_of(mixed, messy, straddling()), 3), st.booleans())
def test_spans_are_in_order_and_ids_unchanged(tok, text, parse_special):
    assert_sound(tok, text, parse_special=parse_special)


def test_spans_of_hard_cases_and_captions(tok, tokenizer_name):
    for text in [case["text"] for case in hard_cases(tokenizer_name)] + corpus("captions")[::10]:
        assert_sound(tok, text)


@given(messy, messy)
def test_a_word_between_rewritten_stretches_keeps_its_place(clip, before, after):
    text = f"{before} . zebra . {after}"
    ids, spans = clip.encode_with_offsets(text)
    assert spans[ids.index(clip.token_to_id("zebra</w>"))] == re.search("zebra", text).span()


def test_clip_tokens_of_clean_text_spell_their_span(clip):
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("abeTHs'  \n\t1.!-", k=rng.randrange(90)))
        # The curly quote takes the text through the whole clean-up.
        for whole in [text, text + " ”"]:
            for id_, (start, end) in zip(*clip.encode_with_offsets(whole), strict=True):
                assert whole[start:end].lower().replace("”", '"') == clip.decode([id_]).strip()


@pytest.mark.parametrize(
    ("clean", "stretches"),
    [
        ("whitespace", ["a", "_", "cat", "&amp;", "cafÃ©"]),
        ("canonicalize", ["a", "cat", "cafÃ©"]),
    ],
)
def test_open_clips_other_clean_ups(clean, stretches):
    tok = isotok.load("clip", clean=clean)
    assert covered(tok, " a_cat  &amp; cafÃ©") == stretches
    for text in random_texts([*PARTS, "_", "&amp;", "Ã©", "Σ", "\ud83d"], 500):
        assert_sound(tok, text)
