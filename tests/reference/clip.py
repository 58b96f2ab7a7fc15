"""CLIP: repair and lower-case the text, split it, then merge each word with its end marked."""

import html

import ftfy
import regex

from .bpe import LETTER_OF, merge, spell, unspell

MARKERS = ["<|startoftext|>", "<|endoftext|>"]
WORD_END = "</w>"
_WORDS = r"'(?:[sdmt]|ll|ve|re)|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"
_PLAIN = regex.compile(_WORDS, regex.IGNORECASE)
_MARKED = regex.compile("|".join([*map(regex.escape, MARKERS), _WORDS]), regex.IGNORECASE)


def normalize(text):
    repaired = html.unescape(html.unescape(ftfy.fix_text(text)))
    return " ".join(repaired.split()).lower()


class Clip:
    def __init__(self, merges):
        self.ranks = {pair: rank for rank, pair in enumerate(merges)}
        last_letters = [letter + WORD_END for letter in LETTER_OF.values()]
        self.tokens = [*LETTER_OF.values(), *last_letters, *map("".join, merges), *MARKERS]
        self.vocab = {token: id_ for id_, token in enumerate(self.tokens)}
        self.known = {marker: [marker] for marker in MARKERS}

    def tokenize_word(self, word):
        if word not in self.known:
            parts = spell(word)
            parts[-1] += WORD_END
            self.known[word] = merge(parts, self.ranks)
        return self.known[word]

    def tokenize(self, text, parse_special=False):
        words = (_MARKED if parse_special else _PLAIN).findall(normalize(text))
        return [token for word in words for token in self.tokenize_word(word)]

    def encode(self, text, parse_special=False):
        return [self.vocab[token] for token in self.tokenize(text, parse_special)]

    def decode_bytes(self, ids):
        spelled = "".join(self.tokens[id_] for id_ in ids)
        return unspell(spelled).replace(WORD_END.encode(), b" ")
