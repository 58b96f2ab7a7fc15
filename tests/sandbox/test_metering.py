"""The core charges for all its work, so a limit holds in JavaScript too, which has no fuel.

What a call was charged is known to a factor of two from the lowest limit `work` that lets it pass.
The fuel that it burnt must not be much more than that, whether it passed or was refused.
"""

import json
import re

import pytest

import isotok
from helpers.costs import fuel_used
from helpers.crafted import tokenizer_json
from helpers.paths import ROOT
from helpers.random_stages import charsmap

pytestmark = pytest.mark.slow

# What Python's fuel allows a step, so that no call should end for want of fuel.
MOST_FUEL_PER_STEP = 1000
# What no file can inflate is not charged, such as checking the text and converting its offsets.
MOST_FUEL_PER_BYTE = 1500
LONG, SIZE = 200_000, 5000
RUN, NEAR_MISS = "a" * LONG, "a" * 2000 + "b"
TEXTS = ["a" * SIZE, "a " * SIZE, "a." * SIZE, "é\u0301日" * SIZE, "<" * SIZE, " " * SIZE]


def with_patterns(kind, **settings):
    patterns = [{"String": RUN}, {"String": NEAR_MISS}, {"String": ""}, {"Regex": "a*b|(?=a+c)"}]
    return [{"type": kind, "pattern": pattern, **settings} for pattern in patterns]


def plain(*kinds):
    return [{"type": kind} for kind in kinds]


METASPACE = {"type": "Metaspace", "replacement": "a", "prepend_scheme": "always"}
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
REPLACES = [*with_patterns("Replace", content="x"), *with_patterns("Replace", content=RUN)[2:]]
STAGES = {
    "normalizer": [
        *plain("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"),
        {"type": "Strip", "strip_left": True, "strip_right": True},
        {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "lowercase": True,
        },
        {"type": "Prepend", "prepend": RUN},
        {"type": "Precompiled"},
        *REPLACES,
    ],
    "pre_tokenizer": [
        *plain(
            "BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts", "Punctuation"
        ),
        {"type": "Digits", "individual_digits": True},
        {"type": "CharDelimiterSplit", "delimiter": " "},
        {"type": "FixedLength", "length": 1},
        METASPACE,
        BYTE_LEVEL,
        *with_patterns("Split", behavior="Isolated", invert=False),
    ],
    "decoder": [
        *plain("ByteFallback", "Fuse"),
        {"type": "WordPiece", "prefix": RUN, "cleanup": True},
        {"type": "BPEDecoder", "suffix": RUN},
        {"type": "CTC", "pad_token": RUN, "word_delimiter_token": "|", "cleanup": True},
        {"type": "CTC", "pad_token": "", "word_delimiter_token": RUN, "cleanup": True},
        {"type": "Strip", "content": "a", "start": 10**9, "stop": 10**9},
        METASPACE,
        BYTE_LEVEL,
        *REPLACES,
    ],
}
LISTS = {"normalizer": "normalizers", "pre_tokenizer": "pretokenizers", "decoder": "decoders"}
LONG_TOKENS = ["?", "a", NEAR_MISS, "<" * 4000 + "b", *("a" * size for size in range(2, 200))]
VOCAB = {token: id_ for id_, token in enumerate(LONG_TOKENS)}
AFFIXES = {"continuing_subword_prefix": "#" * 4000, "end_of_word_suffix": "$" * 4000}
MODELS = [
    {"type": "BPE", "vocab": VOCAB, "merges": [["a" * size, "a"] for size in range(1, 199)]},
    {"type": "BPE", "vocab": VOCAB, "merges": [], "ignore_merges": True, **AFFIXES},
    {"type": "WordLevel", "vocab": VOCAB, "unk_token": "?"},
    {"type": "Unigram", "vocab": [[token, -1.0] for token in LONG_TOKENS], "unk_id": 0},
    {
        "type": "WordPiece",
        "vocab": VOCAB,
        "unk_token": "?",
        "continuing_subword_prefix": "",
        "max_input_chars_per_word": 10**9,
    },
]


def assert_charged(source, calls, **options):
    """Each call is a function of the tokenizer, with the bytes of its input."""
    tok = None
    for work in (2**power for power in range(9)):
        try:
            tok = isotok.load(source, limits=isotok.Limits(work=work), **options)
        except isotok.LimitError:
            continue
        refused = []
        for call, size in calls:

            def attempt(call=call, size=size, tok=tok, refused=refused):
                try:
                    call(tok)
                except isotok.LimitError as error:
                    assert "fuel" not in str(error)
                    refused.append((call, size))

            most = (MOST_FUEL_PER_STEP * work + MOST_FUEL_PER_BYTE) * size
            assert fuel_used(attempt) < most, f"with work={work}"
        if not (calls := refused):
            return
    assert tok, "it never loaded"


def encodings(**options):
    return [
        (lambda tok, text=text, how=how: getattr(tok, how)(text, **options), len(text.encode()))
        for text in TEXTS
        for how in ("encode", "encode_with_offsets")
    ]


def decodings():
    rows = [[64, 65] * SIZE, [64] * SIZE, [94, 220] * SIZE]
    return [(lambda tok, ids=ids: tok.decode(ids), 4 * len(ids)) for ids in rows]


def stage_cases():
    for place, stages in STAGES.items():
        for number, stage in enumerate(stages):
            yield pytest.param(place, stage, id=f"{place} {number} {stage['type']}")


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize(("place", "stage"), [*stage_cases()])
def test_stages(place, stage, count):
    if stage["type"] == "Precompiled":
        stage = {**stage, "precompiled_charsmap": charsmap()}
        count = min(count, 4)
    stages = {place: {"type": "Sequence", LISTS[place]: [stage] * count}}
    # The added token cuts a text into many stretches, and each goes through the stages.
    file = tokenizer_json(added=[{"content": ".", "normalized": False}], **stages)
    assert_charged(file, decodings() if place == "decoder" else encodings())


def test_every_stage_has_a_case():
    source = (ROOT / "wasm-core/isotok/src/formats/tokenizer_json/stages.rs").read_text()
    read = set(re.findall(r'^ +"([A-Z]\w+)" =>', source, re.M))
    assert len(read) > 20
    assert read <= {stage["type"] for stages in STAGES.values() for stage in stages} | {"Sequence"}


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model["type"])
def test_models(model, special):
    markers = [{"content": token, "special": True} for token in LONG_TOKENS[2:] if special]
    assert_charged(tokenizer_json(model=model, pre_tokenizer=None, added=markers), encodings())


@pytest.mark.parametrize("flag", ["lstrip", "rstrip", "single_word", "normalized"])
def test_added_tokens(flag):
    names = [NEAR_MISS, "<" * 4000 + "b", " " * 4000 + "b", "a", " "]
    file = tokenizer_json(added=[{"content": name, flag: True} for name in names])
    assert_charged(file, encodings())


def test_markers_in_clips_pattern():
    special = {"<" * 4000 + "b": 50_000, "!absent": 50_001}
    assert_charged("clip", encodings(parse_special=True), special_tokens=special)


@pytest.mark.parametrize("content", ["<" * 4000 + ">", "<" * SIZE])
def test_a_chat_whose_template_almost_holds_its_tokens(content):
    file = tokenizer_json(added=["<" * size + ">" for size in range(3990, 4001)])
    template = "{% if false %}" + "<" * 100_000 + "{% endif %}{{ messages[0].content }}"
    files = {
        "tokenizer.json": file,
        "tokenizer_config.json": json.dumps({"chat_template": template}).encode(),
    }
    chat = [{"role": "user", "content": content}]
    assert_charged(files, [(lambda tok: tok.encode_chat(chat), len(template) + len(content))])


@pytest.mark.parametrize(
    "padding",
    [
        {"strategy": "BatchLongest", "pad_to_multiple_of": 200_000_000},
        {"strategy": {"Fixed": 16_000_000}},
    ],
)
def test_padding_that_a_file_asks_for(padding):
    tok = isotok.load(tokenizer_json(padding={**padding, "pad_id": 0, "pad_type_id": 0}))

    def attempt():
        with pytest.raises(isotok.LimitError, match="too much padding; give max_length"):
            tok("a")

    assert fuel_used(attempt) < 1_000_000
    assert tok("a", max_length=8, pad_to_multiple_of=8)["input_ids"].shape == (1, 8)


def test_padding_to_a_models_huge_max_length():
    config = json.dumps({"model_max_length": 16_000_000, "pad_token": "a"}).encode()
    tok = isotok.load({"tokenizer.json": tokenizer_json(), "tokenizer_config.json": config})
    with pytest.raises(isotok.LimitError, match="too much padding"):
        tok(["a"] * 20, padding="max_length")


def test_the_padding_of_real_files_is_far_from_the_limit():
    padding = {"strategy": {"Fixed": 32_768}, "pad_id": 0, "pad_type_id": 0}
    tok = isotok.load(tokenizer_json(padding=padding))
    assert tok(["a"] * 128)["input_ids"].shape == (128, 32_768)
