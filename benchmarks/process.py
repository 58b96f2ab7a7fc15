"""Measure two threads, start-up and loading. Needs Linux."""

import argparse
import compileall
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter

import contenders
import isotok
import texts

START = {
    "isotok": "import isotok; isotok.load('gpt2').encode('Hello, world')",
    "tokenizers": "import sys, tokenizers\n"
    "tokenizers.Tokenizer.from_file(sys.argv[1]).encode('Hello, world')",
}
# Prints the seconds for each half of the texts.
THREADS = """
import pickle, sys, time, numpy, isotok
texts, tok = pickle.load(sys.stdin.buffer), isotok.load('gpt2')
for half in texts[: len(texts) // 2], texts[len(texts) // 2 :]:
    start = time.perf_counter()
    tok.encode_batch(half, threads=int(sys.argv[1]))
    print(time.perf_counter() - start)
"""


def seconds(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


def medians(repeats: int, *jobs: Callable[[], object]) -> list[float]:
    rounds = [list(map(seconds, jobs)) for _ in range(repeats)]
    return [1e3 * median(times) for times in zip(*rounds, strict=True)]


def threads(corpus: list[str], repeats: int) -> None:
    loaders = [partial(contenders.isotok_batch, "gpt2", count) for count in (1, 2)]
    one, two = (load().run(corpus) for load in loaders)
    if (one.ids.tobytes(), one.offsets.tobytes()) != (two.ids.tobytes(), two.offsets.tobytes()):
        sys.exit("two threads give other ids than one")

    def halves(count: int) -> list[float]:
        command = [sys.executable, "-c", THREADS, str(count)]
        return list(
            map(float, subprocess.check_output(command, input=pickle.dumps(corpus)).split())
        )

    rounds = [[halves(1), halves(2)] for _ in range(repeats)]
    for place, name in enumerate(["first", "second"]):
        one, two = (median(times[count][place] for times in rounds) for count in (0, 1))
        print(f"| Two threads, {name} half | {one / two:.2f}x | One thread |")


def start_up(repeats: int) -> None:
    for package in ("isotok", "wasmtime", "tokenizers"):
        # As pip does. An editable install has no bytecode until something writes it.
        compileall.compile_dir(import_module(package).__path__[0], quiet=1)
    file = contenders.hub_file("openai-community/gpt2", "tokenizer.json")
    with tempfile.TemporaryDirectory() as cache:
        run = partial(subprocess.run, check=True, env={**os.environ, "XDG_CACHE_HOME": cache})
        jobs = [partial(run, [sys.executable, "-c", code, file]) for code in START.values()]

        def first_start() -> None:
            shutil.rmtree(Path(cache, "isotok"), ignore_errors=True)
            jobs[0]()

        [first] = medians(repeats, first_start)
        ours, theirs = medians(repeats, *jobs)
    print(f"| Import, load GPT-2, encode once | {ours:.0f} ms | {theirs:.0f} ms with tokenizers |")
    print(f"| The same the first time ever | {first / 1e3:.1f} s | |")


def loading(repeats: int) -> None:
    file = contenders.hub_file("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")
    loaders = (isotok.load, import_module("sentencepiece").SentencePieceProcessor)
    ours, theirs = medians(repeats, *(partial(load, file) for load in loaders))
    print(
        f"| Loading XLM-R's 250,000 pieces | {ours:.0f} ms | {theirs:.0f} ms with sentencepiece |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    texts.add_options(parser)
    options = parser.parse_args()
    corpus = texts.read(options, "english")
    print("| Work | isotok | Beside |\n|---|--:|---|")
    threads(corpus, options.repeats)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    start_up(options.repeats)
    loading(options.repeats)


if __name__ == "__main__":
    main()
