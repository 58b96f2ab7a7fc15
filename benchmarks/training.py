"""Times training beside other trainers, and at scale. Needs Linux, and two cores to itself."""

import argparse
import json
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import isotok
import texts
from corpus import CPUS, peak_memory

VOCAB_SIZE = 32_000
# The only pattern that all four trainers have.
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
SEPARATOR = "<|end of document|>"


def with_isotok(documents: list[str]) -> Any:
    return isotok.train(documents, vocab_size=VOCAB_SIZE)


def with_tokenizers(documents: list[str]) -> Any:
    tokenizers = import_module("tokenizers")
    byte_level = tokenizers.pre_tokenizers.ByteLevel
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = byte_level(add_prefix_space=False)
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=VOCAB_SIZE, initial_alphabet=byte_level.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator(documents, trainer)
    return tokenizer


def with_rustbpe(documents: list[str]) -> Any:
    tokenizer = import_module("rustbpe").Tokenizer()
    tokenizer.train_from_iterator(iter(documents), VOCAB_SIZE, pattern=GPT2)
    return tokenizer


def with_gigatoken(documents: list[str]) -> Any:
    joined, train_bpe = SEPARATOR.join(documents).encode(), import_module("gigatoken").train_bpe
    return train_bpe(joined, VOCAB_SIZE, [], separator=SEPARATOR.encode())


TRAINERS: dict[str, Callable[[list[str]], Any]] = {
    "isotok": with_isotok,
    "tokenizers": with_tokenizers,
    "rustbpe": with_rustbpe,
    "gigatoken": with_gigatoken,
}


def beside_others(name: str, documents: list[str], repeats: int) -> None:
    os.sched_setaffinity(0, CPUS[:1])
    times: dict[str, list[float]] = {trainer: [] for trainer in TRAINERS}
    for _ in range(repeats):
        made = {}
        for trainer, train in TRAINERS.items():
            started = time.perf_counter()
            made[trainer] = train(documents)
            times[trainer].append(time.perf_counter() - started)
        if made["isotok"].get_vocab() != made["tokenizers"].get_vocab():
            sys.exit("the vocabulary differs from that of tokenizers")
    medians = (f"{trainer} {statistics.median(each):.2f} s" for trainer, each in times.items())
    print(f"{name}, on one core: {', '.join(medians)}")


def write_copies(path: Path, documents: list[str], megabytes: int, *, is_new: bool) -> None:
    """With `is_new`, each further copy has its ASCII letters permuted, so its words are new."""
    letters, shuffler = string.ascii_lowercase, random.Random(0)
    text = "".join(documents).encode()
    with path.open("wb") as file:
        while (room := megabytes * 10**6 - file.tell()) > len(text):
            file.write(text)
            if is_new:
                permuted = "".join(shuffler.sample(letters, len(letters)))
                cases = (f"{each}{each.upper()}".encode() for each in (letters, permuted))
                text = text.translate(bytes.maketrans(*cases))
        file.write(text[:room].decode(errors="ignore").encode())


def run_command(path: Path, cores: int, options: list[str]) -> str:
    out = ["--out", str(path.with_name("out")), "--overwrite", "--json"]
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "isotok", "train", str(path), *out, *options],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:cores]),
    ) as process:
        peak, printed = peak_memory(process), process.communicate()[0]
    pieces = f"{json.loads(printed)['pieces']:,} pieces" if printed else "failed"
    return f"{pieces}, {time.perf_counter() - started:.1f} s, {peak / 1e6:,.0f} MB"


def at_scale(documents: list[str], sizes: list[int], options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "all.txt")
        for megabytes in sizes:
            for kind in ("repeated", "permuted"):
                write_copies(path, documents, megabytes, is_new=kind == "permuted")
                for cores, size in [(1, VOCAB_SIZE), (2, VOCAB_SIZE), (2, 128_000)]:
                    result = run_command(path, cores, ["--vocab-size", str(size), *options])
                    print(f"{megabytes} MB {kind}, {size} tokens, {cores} of the cores: {result}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the command.")
    texts.add_options(parser)
    parser.set_defaults(repeats=3)
    parser.add_argument("--only", choices=["english", "multilingual", "scale"])
    parser.add_argument("--megabytes", type=texts.positive, nargs="+", default=[100, 1000])
    options, others = parser.parse_known_args()
    os.environ["RAYON_NUM_THREADS"] = "1"
    names = [options.corpus.name] if options.corpus else ["english", "multilingual"]
    corpora = {name: texts.read(options, name) for name in names}
    for name, documents in corpora.items():
        if options.only in (None, name):
            beside_others(name, documents, options.repeats)
    if options.only in (None, "scale"):
        everything = [document for documents in corpora.values() for document in documents]
        at_scale(everything, options.megabytes, others)


if __name__ == "__main__":
    main()
