"""Random tokenizer.json files: any stages in any order, around a tiny vocabulary."""

import base64
import itertools
from functools import cache

from helpers.tiny import LETTERS, added, byte_level

BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
ALPHABET = [*"abcAB12 .,'▁_é\n日#"]
PARTS = [
    *ALPHABET,
    *"aabb    \t\r\0\x01\xa0\u3000\u200b\u200d\ufffd\u0301\u0323\u0345ÉİΣßﬁ½①Ａ가ᄀ\u1161かーЖ¿😀$",
    *["ab", "ab", "abc", " a", "  ", "\r\n", "<s>", "</s>", "<m>", "b a", "AB", "[UNK]", " ."],
]
REGEXES = [r"\s+", " {2,}", r"\p{L}+", r"\d{1,2}", "[.,]", r"\s+(?!\S)", r"(?i:ab)|\n"]
EMPTY = [{"String": ""}, {"Regex": "a*"}, {"Regex": "^"}]


@cache
def charsmap():
    """Keys that start each other, vanish and grow, compiled by SentencePiece."""
    import sentencepiece
    from sentencepiece import sentencepiece_model_pb2

    normalizer = sentencepiece.SentencePieceNormalizer(rule_name="nmt_nfkc_cf")
    spec = sentencepiece_model_pb2.NormalizerSpec.FromString(
        normalizer.serialized_normalizer_spec()
    )
    return base64.b64encode(spec.precompiled_charsmap).decode()


def flag(rng):
    return rng.random() < 0.5


def pattern(rng, may_be_empty=True):
    if may_be_empty and rng.random() < 0.2:
        return rng.choice(EMPTY)
    if flag(rng):
        return {"String": rng.choice([" ", " ", "a", "ab", "▁", "b a b"])}
    return {"Regex": rng.choice(REGEXES)}


def replace(rng, may_be_empty=True):
    content = rng.choice(["", " ", "▁", "ba"])
    return {"type": "Replace", "pattern": pattern(rng, may_be_empty), "content": content}


def metaspace(rng):
    return {
        "type": "Metaspace",
        "replacement": rng.choice("▁▁▁_"),
        "prepend_scheme": rng.choice(["always", "first", "never"]),
        "split": flag(rng),
    }


def normalizer(rng):
    plain = ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]
    bert = {key: flag(rng) for key in ["clean_text", "handle_chinese_chars", "lowercase"]}
    return rng.choice(
        [
            *({"type": kind} for kind in plain),
            {"type": "BertNormalizer", **bert, "strip_accents": rng.choice([None, True, False])},
            {"type": "Strip", "strip_left": flag(rng), "strip_right": flag(rng)},
            {"type": "Prepend", "prepend": rng.choice(["▁", "a "])},
            {"type": "Precompiled", "precompiled_charsmap": charsmap()},
            # The reference panics in the normalizer after one that matches nothing at the start.
            replace(rng, may_be_empty=False),
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
        ]
    )


def pre_tokenizer(rng):
    plain = ["BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts"]
    behavior = rng.choice(BEHAVIORS)
    return rng.choice(
        [
            *({"type": kind} for kind in plain),
            {"type": "Punctuation", "behavior": behavior},
            {"type": "Digits", "individual_digits": flag(rng)},
            {"type": "CharDelimiterSplit", "delimiter": rng.choice(" a▁")},
            {"type": "FixedLength", "length": rng.randint(1, 4)},
            byte_level(add_prefix_space=flag(rng), use_regex=flag(rng)),
            *[{"type": "Split", "pattern": pattern(rng), "behavior": behavior, "invert": flag(rng)}]
            * 3,
            *[metaspace(rng)] * 4,
        ]
    )


def decoder(rng):
    strip = {"content": rng.choice(" a▁"), "start": rng.randint(0, 2), "stop": rng.randint(0, 1)}
    return rng.choice(
        [
            *({"type": kind} for kind in ["ByteFallback", "Fuse"] * 2),
            {"type": "WordPiece", "prefix": "##", "cleanup": flag(rng)},
            {"type": "BPEDecoder", "suffix": rng.choice(["</w>", "a"])},
            {"type": "CTC", "pad_token": "b", "word_delimiter_token": "_", "cleanup": flag(rng)},
            {"type": "Strip", **strip},
            byte_level(),
            replace(rng),
            metaspace(rng),
        ]
    )


def post_processor(rng, start, end):
    trims = {"trim_offsets": flag(rng), "add_prefix_space": flag(rng)}
    markers = {"cls": ["<s>", start], "sep": ["</s>", end]}
    marker = {"SpecialToken": {"id": "both", "type_id": 2}}
    a, b = ({"Sequence": {"id": name, "type_id": kind}} for kind, name in enumerate("AB"))
    both = {"id": "both", "ids": [start, end], "tokens": ["<s>", "</s>"]}
    template = {"single": [a, marker], "pair": [b, marker, a], "special_tokens": {"both": both}}
    adding = rng.choice(
        [
            {"type": "BertProcessing", **markers},
            {"type": "RobertaProcessing", **markers, **trims},
            {"type": "TemplateProcessing", **template},
        ]
    )
    stages = rng.sample([adding, byte_level(**trims)], rng.randint(0, 2))
    return {"type": "Sequence", "processors": stages}


def nested(rng, draw, list_key, most):
    """None, one stage, or a `Sequence` that may hold others."""
    stages = [draw(rng) for _ in range(rng.randint(0, most))]
    if len(stages) < 2:
        return stages[0] if stages else None
    if flag(rng):
        stages[:2] = [{"type": "Sequence", list_key: stages[:2]}]
    return {"type": "Sequence", list_key: stages}


def some(rng, items, share):
    return [item for item in items if rng.random() < share]


def words(rng, count):
    return ["".join(rng.choices("aabbc ▁▁A1.é", k=rng.randint(2, 4))) for _ in range(count)]


def numbered(tokens):
    return {token: id_ for id_, token in enumerate(dict.fromkeys(tokens))}


def bpe(rng, base):
    prefix, suffix = rng.choice(["", "", "", "##"]), rng.choice(["", "", "", "</w>"])
    letters = [token for token in base if len(token) == 1]
    affixes = dict.fromkeys(itertools.product(["", prefix], ["", suffix]))
    tokens = base + some(rng, (a + it + b for it in letters for a, b in affixes), 0.95)
    usual = [token for token in tokens if token.strip("#</w>") in [*"abc1.▁_ĠA "]]
    merges = []
    for _ in range(40):
        left, right = rng.choice(usual), rng.choice(usual)
        if right.startswith(prefix) and [left, right] not in merges:
            merges.append([left, right])
            usual.append(left + right.removeprefix(prefix))
    return {
        "type": "BPE",
        "vocab": numbered(tokens + usual + words(rng, 10)),
        "merges": merges,
        "unk_token": rng.choice(["[UNK]", "[UNK]", None]),
        "continuing_subword_prefix": prefix or None,
        "end_of_word_suffix": suffix or None,
        "fuse_unk": flag(rng),
        "byte_fallback": flag(rng),
        "ignore_merges": rng.random() < 0.2,
    }


def wordpiece(rng, base):
    tokens = base + words(rng, 30)
    return {
        "type": "WordPiece",
        "vocab": numbered(tokens + some(rng, (f"##{token}" for token in tokens), 0.9)),
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": rng.choice([3, 100]),
    }


def wordlevel(rng, base):
    return {"type": "WordLevel", "vocab": numbered(base + words(rng, 30)), "unk_token": "[UNK]"}


def unigram(rng, base):
    # Few scores, so that paths tie, and some whose sums round.
    scores = [-1.0, -2.0, -3.0, -0.1, -0.2, -0.30000000000000004, -7.25]
    vocab = [[token, rng.choice(scores)] for token in base + words(rng, 40)]
    return {"type": "Unigram", "vocab": vocab, "unk_id": 0, "byte_fallback": flag(rng)}


def random_tokenizer(rng):
    letters = some(rng, ALPHABET + (LETTERS if flag(rng) else []), rng.choice([0.9, 1]))
    base = ["[UNK]", "<s>", "</s>", "a", *letters, *some(rng, BYTES, rng.choice([0, 0.97, 1]))]
    flags = ["single_word", "lstrip", "rstrip", "normalized"]
    tokens = [
        added(content, special=content[0] == "<", **{key: rng.random() < 0.2 for key in flags})
        for content in some(rng, ["<s>", "</s>", "<m>", "b a", "AB"], 0.5)
    ]
    return {
        "version": "1.0",
        "added_tokens": tokens,
        "normalizer": nested(rng, normalizer, "normalizers", 3),
        "pre_tokenizer": nested(rng, pre_tokenizer, "pretokenizers", rng.choice([1, 3])),
        "model": rng.choice([bpe, bpe, wordpiece, wordlevel, unigram])(rng, base),
        "post_processor": post_processor(rng, 1, 2) if flag(rng) else None,
        "decoder": nested(rng, decoder, "decoders", 4),
    }


def like_llama(rng):
    """BPE on text that no stage splits, for which there is a tuned loop."""
    document = random_tokenizer(rng)
    base = [
        "[UNK]",
        "<s>",
        "</s>",
        "▁",
        *some(rng, ALPHABET, 0.9),
        *some(rng, BYTES, rng.choice([0, 0.97, 1])),
    ]
    while (model := bpe(rng, base))["continuing_subword_prefix"] or model["end_of_word_suffix"]:
        pass
    spaces = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    prepend = some(rng, [{"type": "Prepend", "prepend": "▁"}], 0.5)
    normalizer, pre_tokenizer = rng.choice(
        [
            ({"type": "Sequence", "normalizers": [*prepend, spaces]}, None),
            (None, metaspace(rng) | {"split": False}),
        ]
    )
    return document | {"model": model, "normalizer": normalizer, "pre_tokenizer": pre_tokenizer}
