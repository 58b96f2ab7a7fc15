"""Long pieces in scripts without spaces, which byte-level BPE merges in parts."""

import random
from itertools import pairwise

import pytest

from helpers.marks import FULL
from helpers.splitters import SPLITTERS
from helpers.tiny import LETTERS, both, tokenizer_json
from reference.bpe import spell

# Of one to four bytes, and some with the same first or last bytes.
CHARACTERS = "日本旦语あアกé𠀀a"


def random_merges(rng, clause):
    """Joins neighbours in the clause, also within characters, so that every merge can apply."""
    symbols, merges = spell(clause), []
    while len(merges) < 60:
        pair = rng.choice(list(pairwise(symbols)))
        merges += [pair] * (pair not in merges)
        if rng.random() < 0.7:
            spaced = " ".join(["", *symbols, ""])
            symbols = spaced.replace(f" {' '.join(pair)} ", f" {''.join(pair)} ").split()
    return merges


@pytest.mark.slow
@pytest.mark.parametrize("splitter", ["llama3", "qwen2", "o200k", "deepseek", "gpt2"])
@pytest.mark.parametrize("ignore_merges", [False, True])
def test_random_vocabularies(splitter, ignore_merges):
    for seed in range(300 if FULL else 15):
        rng = random.Random(seed)

        def clause(length, rng=rng):
            return "".join(rng.choices(CHARACTERS, [5] * 7 + [1] * 3, k=length))

        merges = random_merges(rng, clause(300))
        if seed % 2:
            rng.shuffle(merges)
        # No merge makes these, so they count as a whole piece and never as a part of one.
        unreachable = [clause(length) for length in (1, 1, 2, 2, 6)]
        names = [*LETTERS, *map("".join, merges), *("".join(spell(it)) for it in unreachable)]
        vocab = {name: id_ for id_, name in enumerate(dict.fromkeys(names))}
        model = {"vocab": vocab, "ignore_merges": ignore_merges}
        ours, reference = both(tokenizer_json(merges, model, pre_tokenizer=SPLITTERS[splitter]))
        texts = [*unreachable, *(clause(length) for length in [*range(1, 40), 170, 1300, 1400])]
        texts.append("\n".join(clause(rng.randint(4, 160)) for _ in range(80)))
        expected = [reference.encode(text).ids for text in texts]
        assert ours.encode_batch(texts).tolist() == expected, seed
