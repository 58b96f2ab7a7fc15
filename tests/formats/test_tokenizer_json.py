"""tokenizer.json against `tokenizers`: real models, then each setting on a small vocabulary."""

import itertools
import json
import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import isotok
from helpers.comparing import EVERY_WAY, assert_same, assert_same_ids, reference_ids
from helpers.corpora import CORPORA, corpus
from helpers.hub import BYTE_LEVEL_MODELS, hub_file
from helpers.marks import marked, needs_unicode_14
from helpers.outside import shared as shared_path
from helpers.splitters import GPT2, SPLITTERS, after_split
from helpers.strategies import joined, messy, mixed, spaces, straddling
from helpers.texts import SPLIT_PARTS, assigned_characters, random_texts, sample, without_surrogates
from helpers.tiny import (
    LETTERS,
    added,
    all_pairs,
    both,
    byte_level,
    load_json,
    tokenizer_json,
    vocab_of,
)

tokenizers = pytest.importorskip("tokenizers")

CLIP = "vocabularies/transformers-clip/tokenizer.json"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = [*marked("download", BYTE_LEVEL_MODELS), CLIP]
PLAIN = EVERY_WAY[:1]
MARKERS = ["<s>", "</s>", "<mask>", "<pad>", "<|im_start|>", "<|en|>", "<|0.00|>", "<|endoftext|>"]


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    name = request.param
    path = shared_path(name) if name == CLIP else hub_file(name, "tokenizer.json")
    return isotok.load(path), tokenizers.Tokenizer.from_file(str(path)), name


def test_models_on_the_corpora(model):
    ours, reference, _ = model
    for name, count in zip(CORPORA, [30, 30, 500], strict=True):
        assert_same_ids(ours, reference, sample(corpus(name), count), EVERY_WAY[::3])


@settings(max_examples=settings().max_examples // 2)
@given(joined(st.one_of(mixed, messy, straddling(), spaces, st.sampled_from(MARKERS)), 4))
def test_models_on_generated_text(model, text):
    assert_same_ids(*model[:2], [without_surrogates(text)])


def test_models_on_their_added_tokens(model):
    ours, reference, _ = model
    tokens = [token.content for token in reference.get_added_tokens_decoder().values()]
    texts = [f"{token}a {token}  b!{token.upper()}{token}" for token in tokens]
    assert_same_ids(ours, reference, texts)


def test_models_have_the_same_vocabulary(model):
    ours, reference, _ = model
    assert ours.get_vocab() == reference.get_vocab()
    assert ours.vocab_size == reference.get_vocab_size()


@pytest.mark.parametrize("skip", [False, True])
def test_models_decode(model, skip):
    ours, reference, name = model
    ids = random.Random(0).sample(range(ours.vocab_size), ours.vocab_size)
    for start in range(0, len(ids), 50):
        some = ids[start : start + 50]
        expected = reference.decode(some, skip_special_tokens=skip)
        if name == CLIP:
            expected = expected.replace("</w>", " ")
        assert ours.decode(some, skip_special=skip) == expected


@pytest.mark.download
def test_smollm2_drops_the_bytes_that_it_lacks():
    ours = isotok.load(hub_file(SMOLLM, "tokenizer.json"))
    assert sum(ours.token_to_id(letter) is None for letter in LETTERS) == 21
    assert ours.decode(ours.encode("a\x04b\x06\x13\x14\x16\x1dc")) == "abc"
    assert ours.decode_bytes(ours.encode("\U00040000")) == b"\x80\x80\x80"


@needs_unicode_14
def test_clip_on_every_character():
    path = shared_path(CLIP)
    characters = [char for char in assigned_characters() if unicodedata.category(char) != "Co"]
    texts = ["a".join(characters[at : at + 200]) for at in range(0, len(characters), 200)]
    assert_same_ids(isotok.load(path), tokenizers.Tokenizer.from_file(str(path)), texts, PLAIN)


def test_clean_overrides_the_file(clip):
    path = shared_path(CLIP)
    assert isotok.load(path).normalize("CafÃ© &amp;") == "cafã© &amp;"
    ours = isotok.load(path, clean="openai")
    assert ours.normalize("CafÃ© &amp;") == "café &"
    parts = ["<|endoftext|>", "<|STARTOFTEXT|>", "&lt;", "Ã©", "'S", "'ſ", *"Σa !\u0345\ud83d"]
    texts = sample(corpus("captions"), 500) + random_texts(parts, 500)
    for way in EVERY_WAY:
        assert [ours.encode(text, **way) for text in texts] == [
            clip.encode(text, **way) for text in texts
        ]


@pytest.mark.slow
@pytest.mark.parametrize("name", SPLITTERS)
def test_splitting(name):
    document = tokenizer_json(all_pairs(), pre_tokenizer=SPLITTERS[name])
    document["added_tokens"] = [added("<x>")]
    parts = [*SPLIT_PARTS, "<x>"]
    texts = random_texts(parts, 3000) + random_texts(parts, 100, longest=200)
    assert_same_ids(*both(document), texts, PLAIN)


@pytest.mark.parametrize("seed", range(6))
def test_words_beyond_ascii_with_few_merges(seed):
    """They are cut where no merge can join them, unless dropped bytes bring others together."""
    rng, parts = random.Random(seed), [*"a 'éж中文。𝒜", "'s"]
    byte_letters = sorted(set("".join(load_json(tokenizer_json()).tokenize("".join(parts)))))
    dropped = byte_letters.pop() if seed % 2 else None
    merges = {}
    for _ in range(150):
        pair = tuple(rng.choice(rng.choice([byte_letters, [*byte_letters, *merges]])) for _ in "ab")
        merges.setdefault("".join(pair), pair)
    vocab = vocab_of(merges.values(), [letter for letter in LETTERS if letter != dropped])
    document = tokenizer_json([*merges.values()], {"vocab": vocab})
    assert_same_ids(*both(document), random_texts(parts, 500, longest=60), PLAIN)


@needs_unicode_14
@pytest.mark.parametrize("name", ["o200k", "single digits"])
def test_splitting_knows_every_character(name):
    characters = [char for char in assigned_characters() if unicodedata.category(char) != "Co"]
    # Ideographs and syllables come in long runs of one class.
    characters = [
        char
        for at, char in enumerate(characters)
        if at % 16 == 0 or not unicodedata.name(char, "").startswith(("CJK", "HANGUL SYL"))
    ]
    texts = [
        "".join(f"a{char}{char}A" for char in characters[at : at + 100])
        for at in range(0, len(characters), 100)
    ]
    assert_same_ids(*both(tokenizer_json(all_pairs(), pre_tokenizer=SPLITTERS[name])), texts, PLAIN)


@needs_unicode_14
def test_nfc_of_every_mark_and_composite():
    ours, reference = both(tokenizer_json(normalizer={"type": "NFC"}))
    texts = []
    for char in assigned_characters():
        parts = unicodedata.normalize("NFD", char)
        if unicodedata.category(char).startswith("M"):
            texts.append(f"a{char}\u0301 a\u0315{char}\u0323\u0334 {char}{char}")
        if parts != char:
            texts.append(f"{char} {parts} {char}\u0323 {parts[0]}\u0334{parts[1:]}")
    assert_same(ours.normalize, reference.normalizer.normalize_str, texts)
    assert_same_ids(ours, reference, texts[::10], PLAIN)


FLAGS = ["lstrip", "rstrip", "single_word", "normalized", "special"]


@pytest.mark.parametrize("on", list(itertools.product([False, True], repeat=5)), ids=str)
def test_flags_of_added_tokens(on):
    flags = dict(zip(FLAGS, on, strict=True))
    tokens = [added(content, **flags) for content in ("<x>", "ab", "e\u0301!", "b c")]
    tokens += [
        added("<x>>"),
        added("x>a", normalized=True),
        added("<y>", special=True, rstrip=True),
    ]
    document = tokenizer_json(
        [("Ġ", "a"), ("a", "b"), ("Ġ", "Ġ")], added_tokens=tokens, normalizer={"type": "NFC"}
    )
    ours, reference = both(document)
    parts = [token["content"] for token in tokens] + ["é!", *"abc>_1.  \n\u2003\x1c日\u0301²\u200d"]
    assert_same_ids(ours, reference, random_texts(parts, 500), EVERY_WAY[:2])
    assert ours.get_vocab() == reference.get_vocab()


@pytest.mark.parametrize("strip", ["lstrip", "rstrip"])
def test_added_tokens_of_whitespace(strip):
    tokens = [added("<x>", **{strip: True}), added("  "), added("\n", normalized=True), added(" a")]
    texts = random_texts(["<x>", " ", "\n", "a"], 1000)
    assert_same_ids(*both(tokenizer_json(added_tokens=tokens)), texts, PLAIN)


@needs_unicode_14
def test_single_word_knows_every_word_character():
    document = tokenizer_json(added_tokens=[added("<x>", single_word=True)])
    characters = [char for char in assigned_characters() if unicodedata.category(char) != "Co"]
    texts = ["<x> ".join(characters[at : at + 100]) for at in range(0, len(characters), 100)]
    assert_same_ids(*both(document), texts, PLAIN)


def test_clip_with_added_tokens():
    document = json.loads(shared_path(CLIP).read_bytes())
    new = [added("<Cat-Toy>", normalized=True), added("Two  words", normalized=True), added("RAW")]
    document["added_tokens"] += new
    parts = ["<cat-TOY>", "two", "WORDS", "RAW", "raw", "<|endoftext|>", "<|ENDOFTEXT|>", *" \n!a"]
    assert_same_ids(*both(document), random_texts(parts, 2000))


def test_an_added_token_decodes_as_its_own_text():
    ours = load_json(tokenizer_json(added_tokens=[added("café")]))
    assert ours.decode(ours.encode("a café")) == "a café"


@pytest.mark.parametrize("spell", [list, " ".join])
@pytest.mark.parametrize("ignore", [False, True])
def test_ignore_merges_in_both_spellings(ignore, spell):
    merges = [("b", "c"), ("a", "b"), ("ab", "c"), ("#", "#")]
    model = {"ignore_merges": ignore, "merges": [spell(merge) for merge in merges]}
    ours, reference = both(tokenizer_json(merges, model, added_tokens=[added("cc", special=True)]))
    assert ours.tokenize("abc") == (["abc"] if ignore else ["a", "bc"])
    assert_same_ids(ours, reference, random_texts("abc #", 1000))


@pytest.mark.parametrize("seed", range(20))
def test_merges_in_any_order_and_repeated(seed):
    rng, tokens, merges = random.Random(seed), ["a", "b"], []
    for _ in range(20):
        merges.append(tuple(rng.choices([token for token in tokens if len(token) < 4], k=2)))
        tokens.append("".join(merges[-1]))
    rng.shuffle(merges)
    vocab = vocab_of([], dict.fromkeys(LETTERS + tokens))
    texts = random_texts("ab", 200, longest=14) + random_texts("ab", 20, longest=200)
    assert_same_ids(*both(tokenizer_json(merges, {"vocab": vocab})), texts, PLAIN)


@pytest.mark.parametrize("unknown", [None, "<unk>"])
def test_missing_bytes(unknown):
    merges = [("a", "b"), ("<unk>", "a")]
    letters = [letter for letter in LETTERS if letter not in "xÃ"] + ["<unk>"]
    model = {"vocab": vocab_of(merges, letters), "unk_token": unknown}
    ours, reference = both(tokenizer_json(merges, model))
    assert ours.tokenize("axb") == (["a", "<unk>", "b"] if unknown else ["ab"])
    texts = random_texts("abxé ", 1000) + random_texts("abx", 30, longest=200)
    assert_same_ids(ours, reference, texts, PLAIN)


def template(*names):
    def piece(name):
        return {"Sequence" if name in "AB" else "SpecialToken": {"id": name, "type_id": 0}}

    return {
        "type": "TemplateProcessing",
        "single": [piece(name) for name in names],
        "pair": [piece(name) for name in (*names, "B")],
        "special_tokens": {"two": {"id": "two", "ids": [1, 2], "tokens": ['"', "#"]}},
    }


@pytest.mark.parametrize(
    ("processor", "expected"),
    [
        (byte_level(), [64]),
        (byte_level(type="RobertaProcessing", cls=["!", 0], sep=["#", 2]), [0, 64, 2]),
        (template("A", "two"), [64, 1, 2]),
        ({"type": "Sequence", "processors": [byte_level(), template("two", "A")]}, [1, 2, 64]),
    ],
)
def test_post_processors(processor, expected):
    ours, reference = both(tokenizer_json(post_processor=processor))
    assert ours.encode("a", add_special=True) == reference_ids(reference, "a", True) == expected
    assert_same_ids(ours, reference, ["", " a b"])


LACKING = {"vocab": vocab_of([], LETTERS[1:])}
REFUSED = {
    "Rot13": {"model": {"type": "Rot13"}},
    "dropout": {"model": {"dropout": 0.1}},
    "unk_token": {"model": {**LACKING, "unk_token": "<unk>"}},
    "unk_id 1": {"model": {"type": "Unigram", "vocab": [["a", -1.0]], "unk_id": 1}},
    "entry 2": {"model": {"type": "Unigram", "vocab": [["a", -1.0], ["b", None]]}},
    "version": {"version": "3.0"},
    'normalizer "Jieba"': {"normalizer": {"type": "Sequence", "normalizers": [{"type": "Jieba"}]}},
    "behavior": {"pre_tokenizer": after_split(GPT2, behavior="Doubled")},
    "length": {"pre_tokenizer": {"type": "FixedLength", "length": 0}},
    "replacement": {"decoder": {"type": "Metaspace", "replacement": "ab"}},
    "two post-processors": {
        "post_processor": {"type": "Sequence", "processors": [template("A")] * 2}
    },
    "each text once": {"post_processor": template("A", "A")},
    '"three" has no ids': {"post_processor": template("A", "three")},
    'merge 1 needs "ab"': {"model": {"merges": ["a b"]}},
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_their_cause(name):
    with pytest.raises(isotok.VocabularyError) as refusal:
        load_json(tokenizer_json(**REFUSED[name]))
    assert name in str(refusal.value)
