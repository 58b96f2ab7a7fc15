"""GPT-2: split with a pattern, then merge the bytes of each piece."""

import regex

from .bpe import LETTER_OF, merge, spell, unspell

END = "<|endoftext|>"
PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Gpt2:
    def __init__(self, merges):
        self.ranks = {pair: rank for rank, pair in enumerate(merges)}
        self.tokens = [*LETTER_OF.values(), *map("".join, merges), END]
        self.vocab = {token: id_ for id_, token in enumerate(self.tokens)}

    def tokenize(self, text, parse_special=False):
        # As in tiktoken: a pair of surrogates is its character, and a lone one is U+FFFD.
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        tokens = []
        for stretch in text.split(END) if parse_special else [text]:
            for piece in regex.findall(PATTERN, stretch):
                tokens += merge(spell(piece), self.ranks)
            tokens.append(END)
        return tokens[:-1]

    def encode(self, text, parse_special=False):
        return [self.vocab[token] for token in self.tokenize(text, parse_special)]

    def decode_bytes(self, ids):
        return unspell("".join(self.tokens[id_] for id_ in ids))
