"""Hypothesis strategies for the text on which tokenizers go wrong."""

import unicodedata
from html.entities import html5

from ftfy.chardata import CHARMAP_ENCODINGS
from hypothesis import strategies as st


def joined(parts, max_size=8):
    return st.lists(parts, min_size=1, max_size=max_size).map("".join)


# Unicode 3.2 is in every Python and inside the promise; other tests cover each later character.
characters = st.characters(exclude_categories=["Cn", "Cs", "Co"]).filter(
    lambda char: unicodedata.ucd_3_2_0.category(char) != "Cn"
)
spaces = st.sampled_from([*" \n\t\r\v\f\x1c\x85\xa0\u2003\u2028\u2029\u3000", "\r\n", "  "])
contractions = st.sampled_from(["'", "'s", "'t", "'d", "'m", "'ll", "'ve", "'re", "'l", "'S", "'ſ"])
markers = st.sampled_from(
    ["<|endoftext|>", "<|startoftext|>", "<|ENDOFTEXT|>", "<|ſtartoftext|>", "<|endof", "</w>"]
)
surrogates = st.sampled_from(["\ud83d", "\ude00", "\ud83d\ude00", "\ud800", "\udfff"])
repairable = st.sampled_from(
    [
        *"ĲĳﬁﬅŉǄＡ＆；ｶﾞ‘’“”ʼ\x00\x7f\x80\x81\x9f\ufeff￼\u206aİḲ́ͅe",
        "\x1b[31m",
        "\x1b[",
        "\x1b[٣;1m",
        "ᄀ",
        "ᅡ",
        "ᆨ",
    ]
)
sigmas = joined(st.sampled_from("ΣΣΣΑσa1 .':\xad\u0301\u0345ʰⅣⓐǅ"))
words = st.sampled_from(
    [
        "a",
        "the",
        "Photo",
        " of",
        "42",
        "!",
        "...",
        "à",
        "à la ",
        "às ",
        "café",
        "não",
        "Ünï",
        "’s",
        "—",
        "“x”",
        "€5",
        "™",
        "\xa0",
        "°C",
        "Привет",
        "Р",
        "Ελλάδα",
        "łódź",
        "İş",
        "šķēps",
        "שלום",
        "مرحبا",
        "日本語",
        "한글",
        "हिंदी",
        "ไทย",
        "😀",
        "👍🏽",
        "𝐀",
        "❤️",
        "�",
        "٣",
        "½",
    ]
)
prose = joined(st.one_of(words, words, st.just(" "), characters))


def cesu8(text):
    """Java's UTF-8: each half of a surrogate pair on its own, and two bytes for NUL."""
    units = memoryview(text.encode("utf-16")[2:]).cast("H")
    data = b"".join(chr(unit).encode("utf-8", "surrogatepass") for unit in units)
    return data.replace(b"\0", b"\xc0\x80")


@st.composite
def mojibake(draw):
    """UTF-8 read in the wrong codec, up to three times, in whole or in part, with damage."""
    text = draw(prose) + draw(st.sampled_from(["", "", "\0"]))
    for _ in range(draw(st.integers(1, 3))):
        data = draw(st.sampled_from([str.encode, str.encode, cesu8]))(text)
        damage = draw(st.sampled_from(["none", "none", "space", "lost", "question", "cut"]))
        codec = draw(st.sampled_from(CHARMAP_ENCODINGS))
        if damage == "space":
            data = data.replace(b"\xa0", b" ")
        elif damage == "cut":
            place = draw(st.integers(0, len(data)))
            data = data[:place] + data[place + 1 :]
        elif damage in ("lost", "question"):
            codec = codec.removeprefix("sloppy-")
        text = data.decode(codec, "replace")
        if damage == "question":
            text = text.replace("\ufffd", "?")
        if draw(st.booleans()):
            text = draw(words) + text + draw(words)
    return text + draw(st.sampled_from(["", "", "\n", "\n\n", "\r\n", " "]))


@st.composite
def entities(draw):
    code = draw(
        st.integers(0, 0x17F)
        | st.sampled_from([0xD800, 0xDFFF, 0xFDD0, 0xFFFE, 0x1F600, 0x10FFFF, 0x110000, 10**30])
    )
    name = draw(st.sampled_from(sorted(html5))).rstrip(";")
    forms = [name, name.upper(), name + "x", name[:-1], "lt", "amp", "#", "#x", "#1a", "#٣"]
    forms += [f"#{code}", f"#x{code:x}", f"#X{code:X}", f"#{code:024}"]
    nesting = draw(st.lists(st.sampled_from(["amp;", "amp", "AMP;", "#38;", "#x26;"]), max_size=5))
    end = draw(st.sampled_from([";", ";", "", " ", ";;"]))
    return "&" + "".join(nesting) + draw(st.sampled_from(forms)) + end


markup = joined(st.one_of(entities(), entities(), st.sampled_from("<>\n\r&; a")))
fragments = st.one_of(words, spaces, contractions, markers, surrogates, repairable, characters)
mixed = joined(fragments, 24)
messy = joined(st.one_of(fragments, mojibake(), markup, sigmas), 5)


@st.composite
def straddling(draw):
    """Fragments that begin just before the edge of a 64-byte block, and runs that span one."""
    text = ""
    for _ in range(draw(st.integers(1, 3))):
        filler = draw(st.sampled_from(["a", "7", "!", " ", "\n", "ab ", "'s"]))
        used = len(text.encode("utf-8", "surrogatepass"))
        gap = (-used - draw(st.integers(0, 5))) % 64 + draw(st.sampled_from([0, 64]))
        text += (filler * 128)[:gap] + draw(joined(fragments, 4))
    return text


TEXTS = {
    "mixed": mixed,
    "straddling": straddling(),
    "mojibake": mojibake(),
    "markup": markup,
    "sigmas": sigmas,
    "messy": messy,
}
