"""Measure what a program that serves a model calls, on Qwen 3. Needs Linux."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from statistics import median
from time import perf_counter

import contenders
import isotok
import texts
from process import medians

REPLIES, REPLY_LENGTH = 100, 500
# Prints the megabytes that the process has gained, and the slowest call's milliseconds.
THREADS = """
import sys, time, isotok
from concurrent.futures import ThreadPoolExecutor
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
def call(text):
    start = time.perf_counter()
    tok.encode(text)
    return 1e3 * (time.perf_counter() - start)
texts, before = sys.stdin.read().split("\\0"), resident()
tok = isotok.load(sys.argv[1])
with ThreadPoolExecutor(int(sys.argv[2])) as threads:
    slowest = max(threads.map(call, texts))
    print(resident() - before, slowest)
"""


def steps(file: str, corpus: list[str], repeats: int) -> None:
    """A new tokenizer streams replies that it has not seen, as a server's does after its start."""
    peer = import_module("tokenizers").Tokenizer.from_file(file)
    new_stream = import_module("tokenizers.decoders").DecodeStream
    replies = [ids[:REPLY_LENGTH] for ids in isotok.load(file).encode_batch(corpus)]
    replies = [ids for ids in replies if len(ids) == REPLY_LENGTH]
    replies = replies[:: max(len(replies) // REPLIES, 1)][:REPLIES]
    count, times = sum(map(len, replies)), []
    for _ in range(repeats):
        tok = isotok.load(file)
        tok.decode([0])
        ours, theirs, start = [], [], perf_counter()
        for ids in replies:
            stream = tok.decode_stream()
            ours.append([stream.step(id) for id in ids])
        middle = perf_counter()
        for ids in replies:
            other = new_stream()
            theirs.append([other.step(peer, id) for id in ids])
        times.append((middle - start, perf_counter() - middle))
        for one, two in zip(ours, theirs, strict=True):
            # The peer holds back a whole token that ends inside a character.
            assert "".join(one).startswith("".join(filter(None, two)))
    own, peers = (1e6 * median(column) / count for column in zip(*times, strict=True))
    print(f"| A stream's step | {own:.2f} µs | {peers:.2f} µs with tokenizers' `DecodeStream` |")


def threads(file: str, corpus: list[str], count: int) -> None:
    calls = "\0".join(text[:2000] for text in corpus).encode()
    printed = subprocess.check_output(
        [sys.executable, "-c", THREADS, file, str(count)], input=calls
    )
    memory, slowest = map(float, printed.split())
    print(f"| Threads: {count} | {memory:.0f} MB | The slowest call takes {slowest:.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    texts.add_options(parser)
    options = parser.parse_args()
    corpus, file = texts.read(options, "english"), contenders.json_file("qwen3")
    print("| Work | isotok | Beside |\n|---|--:|---|")
    steps(file, corpus, options.repeats)
    tok, long = isotok.load(file), "\n\n".join(corpus)
    cut = partial(tok.truncate, max_length=512)
    jobs: list[Callable[[], object]] = [
        partial(isotok.load, file),
        tok.vocab_bytes,
        partial(cut, long),
        partial(cut, long[:5000]),
    ]
    load, table, of_long, of_short = medians(options.repeats, *jobs)
    print(f"| `vocab_bytes` | {table:.0f} ms | Loading takes {load:.0f} ms |")
    size = len(long) / 1e6
    print(
        f"| `truncate`, {size:.0f} MB to 512 ids | {of_long:.2f} ms | {of_short:.2f} ms for 5 KB |"
    )
    for count in (1, 32):
        threads(file, corpus, count)


if __name__ == "__main__":
    main()
