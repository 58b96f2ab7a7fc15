"""Texts to compare on: random ones, samples of a corpus, and all of Unicode."""

import random
import unicodedata
from functools import cache

# What the split patterns tell apart.
SPLIT_PARTS = [
    *"aaesAAST  \n\r\t\xa0\u2028\x85\x1c'/.!11²٣ⅣéÉǅʰ日ſK\u0301\u0345😀",
    *["'s", "'S", "'ll", "'LL", "'rE", "'ve", "'d", "'M", "'t", "1234", "   ", "\r\n", "word"],
    *"か・\u3040\u3099龦\u200b",
]


def random_texts(parts, count, longest=8):
    rng = random.Random(0)
    return ["".join(rng.choices(parts, k=rng.randint(0, longest))) for _ in range(count)]


def sample(texts, count, longest=2000):
    """Evenly spread texts, each cut to its middle."""
    chosen = texts[:: max(1, len(texts) // count)]
    return [text[max(0, len(text) - longest) // 2 :][:longest] for text in chosen]


def without_surrogates(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@cache
def assigned_characters():
    """Every character that this Python knows, private use included, surrogates not."""
    characters = map(chr, range(0x110000))
    return [char for char in characters if unicodedata.category(char) not in ("Cn", "Cs")]


def within_promise(text):
    """Whether every character is surely in Unicode 14, as far as this Python can tell."""
    older = unicodedata.unidata_version in ("13.0.0", "14.0.0")
    database = unicodedata if older else unicodedata.ucd_3_2_0
    return all(database.category(char) != "Cn" for char in text)
