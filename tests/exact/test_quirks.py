"""The references' odd corners, one by one."""

from html.entities import html5
from itertools import product

import pytest
from ftfy.chardata import CHARMAP_ENCODINGS

import isotok
from helpers.comparing import assert_same
from helpers.strategies import cesu8
from reference.clip import normalize

START, END = 49406, 49407


def test_clip_opens_ligatures(clip):
    assert clip.encode("Ĳ ĳ") == [72, 329, 72, 329]


def test_clip_marks_the_end_of_a_one_byte_word(clip):
    assert clip.tokenize("a 1 !") == ["a</w>", "1</w>", "!</w>"]


def test_clip_drops_ypogegrammeni(clip, plain_clip):
    assert clip.encode("\u0345") == []
    assert_same(clip.encode, plain_clip.encode, ["x\u0345y", "!\u0345!", "α\u0345", "1\u0345"])


def test_clip_marker_after_punctuation_is_text(clip, plain_clip):
    assert clip.encode("a<|endoftext|>", parse_special=True) == [320, END]
    assert clip.encode("!<|endoftext|>", parse_special=True) == plain_clip.encode("!<|endoftext|>")


@pytest.mark.parametrize("parse_special", [False, True])
def test_markers(tok, plain, parse_special):
    markers = ["<|endoftext|>", "<|startoftext|>", "<|EndOfText|>", "<|ſtartoftext|>"]
    markers += ["&lt;|endoftext|&gt;", "＜|endoftext|＞", "<|endoftext|", "<|endoftext|>" * 2]
    around = ["", " ", "  ", "a", "!", "1", "'s", "\n", "\u0345"]
    assert_same(
        lambda text: tok.encode(text, parse_special=parse_special),
        lambda text: plain.encode(text, parse_special),
        [*map("".join, product(around, markers, around))],
    )


def test_surrogates(gpt2, clip, tiktoken, plain_clip):
    parts = ["", "a", "\ud83d", "\ude00", "\ufeff", "Ã©", "\n"]
    texts = [*map("".join, product(parts, repeat=4))]
    assert_same(gpt2.encode, tiktoken.encode_ordinary, texts)
    assert_same(clip.encode, plain_clip.encode, texts)


def test_every_offset_in_a_block(tok, plain):
    pieces = ["'ll", " 're", "'ſ", "  x", "\n\n x", " é", "\u3000\u3000x", " 😀!", "日本", " 12٣"]
    cases = product("a !1", range(56, 132), pieces, ["", "z" * 70])
    assert_same(
        tok.encode, plain.encode, [fill * size + piece + end for fill, size, piece, end in cases]
    )


@pytest.mark.parametrize("unit", ["a", "ab", " ", "\n", "!", "0", "é", "語", "😀"])
def test_long_pieces(tok, plain, unit):
    assert_same(tok.encode, plain.encode, [unit * size for size in [*range(70), 255, 256, 5001]])


@pytest.mark.slow
def test_every_token_as_text(tok, plain):
    texts = [plain.decode_bytes([id_]).decode(errors="ignore") for id_ in range(len(plain.tokens))]
    assert_same(tok.encode, plain.encode, texts)


@pytest.mark.parametrize("codec", CHARMAP_ENCODINGS)
def test_mojibake_in_each_codec(clip, codec):
    originals = [
        "voilà le café",
        "à",
        "Привет, Рим",
        "“it’s” — ok",
        "Ελλάδα",
        "日本語",
        "a😀",
        "é\0",
    ]
    texts = []
    for original, encode, end in product(originals, [str.encode, cesu8], ["", "\n", " é"]):
        data = encode(original)
        once = data.decode(codec)
        lost = data.decode(codec.removeprefix("sloppy-"), "replace")
        spaced = data.replace(b"\xa0", b" ").decode(codec)
        forms = [once, once[:-1], encode(once).decode(codec), spaced]
        texts += [form + end for form in [*forms, lost, lost.replace("\ufffd", "?")]]
    assert_same(clip.normalize, normalize, texts)


@pytest.mark.parametrize("context", ["&_", "<&_", "&amp;amp;_", "<&amp;_x"])
def test_every_entity(clip, context):
    names = [*html5, *map(str.upper, html5), *(f"#{code};" for code in range(0x180))]
    assert_same(clip.normalize, normalize, [context.replace("_", name) for name in names])


def test_a_tag_stops_ftfy_unescaping_from_its_line_on(clip):
    nested = "&amp;amp;amp;amp;"
    assert clip.normalize(f"{nested}\n<\n{nested}") == "& < &amp;amp;"
    texts = [f"<{gap}{nested}" for gap in ["", "\r", "\u2028"]]
    texts += [f"{nested}{gap}<" for gap in ["", "\r", "\u2028"]] + [f"&lt;\n{nested}"]
    assert_same(clip.normalize, normalize, texts)


@pytest.mark.slow
@pytest.mark.parametrize(("tail", "before"), [("Ã©", 1), ("Ã©", 2), ("&amp;amp;amp;<", 13)])
def test_ftfy_cuts_a_line_at_a_million_code_points(clip, tail, before):
    text = "語" * 10 + "x" * (1_000_000 - 10 - before) + tail
    ours, expected = clip.normalize(text), normalize(text)
    assert (len(ours), ours[:20], ours[-40:]) == (len(expected), expected[:20], expected[-40:])


def test_final_sigma(clip):
    assert clip.normalize("ΟΔΟΣ Σ ΣΑΣ. ΑΣ.Α") == "οδος σ σας. ασ.α"


def test_nesting_past_the_limit_is_refused(clip):
    assert clip.normalize("&" + "amp;" * 60) == "&"
    with pytest.raises(isotok.LimitError, match="64"):
        clip.encode("&" + "amp;" * 100)
    assert clip.encode("a") == [320]


def test_clip_decodes_every_word_end_as_a_space(clip, plain_clip):
    assert clip.decode([START, 320, 1125, END]) == "<|startoftext|>a photo <|endoftext|>"
    # OpenAI replaces in the joined text, so a "</w>" spelled by several tokens counts too.
    assert clip.decode([plain_clip.vocab[token] for token in "a</w>b"]) == "a b"
