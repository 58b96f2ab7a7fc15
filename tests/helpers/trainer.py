"""The reference for training: `BpeTrainer`, with the full byte alphabet. It needs no isotok."""

import json

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from helpers.splitters import PATTERNS

# Oniguruma reads `{1,3}+` as a repeat of a repeat, and `$` as the end of any line.
NAMED = {
    **{name: PATTERNS[name] for name in ("gpt2", "o200k", "llama3", "qwen2")},
    "cl100k": PATTERNS["cl100k"].replace("{1,3}+", "{1,3}").replace("$", r"\z"),
}


def bpe_trainer(texts, *, pattern="gpt2", **options):
    """The text of the `tokenizer.json` that it makes from the arguments of `isotok.train`."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(NAMED.get(pattern, pattern)), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False, **options)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer.to_str()


def model_of(tokenizer_json):
    """What training decides."""
    model = json.loads(tokenizer_json)["model"]
    return model["merges"], model["vocab"]
