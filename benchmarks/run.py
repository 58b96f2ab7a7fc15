"""Check isotok's answers, then time it beside its peers on one core.

Prints a Markdown table. A ratio is the peer's time over isotok's, so above 1 isotok is faster.
The first pass is a newly loaded tokenizer's; the second repeats the same input.
"""

import argparse
import gc
import json
import lzma
import os
import pickle
import sys
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

import numpy as np

from workloads import WORKLOADS, Loader, Workload

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"
OURS = "isotok"
HEADER = """\
| Workload | Peer | Peer wrong | First pass | Second pass | isotok, ms | Peer, ms |
|---|---|--:|--:|--:|--:|--:|"""


def read_corpus(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
        lines = (lzma.decompress(data) if path.suffix == ".xz" else data).splitlines()
        texts = [json.loads(line)["text"] for line in lines if line.strip()]
    except (OSError, ValueError, KeyError, TypeError, lzma.LZMAError) as error:
        sys.exit(f'{path}: {error!r}; give --corpus a JSON Lines file with a "text" field')
    if not texts:
        sys.exit(f"{path} has no texts")
    return texts


def answers(load: Loader, inputs: list[Any]) -> Any:
    contender = load()
    return contender.answers(contender.run(inputs))


def count_wrong(workload: Workload, inputs: list[Any]) -> dict[str, int]:
    (reference, load_reference), *others = workload.peers.items()
    expected = answers(load_reference, inputs)
    wrong = {reference: 0}
    for name, load in [(OURS, workload.ours), *others]:
        wrong[name] = sum(a != b for a, b in zip(answers(load, inputs), expected, strict=True))
    return wrong


def level_memory(cold: bool) -> None:
    """Some virtual machines take back memory that was free for two seconds, and getting it again
    costs 2 ms per MB. Left alone, each contender's time would depend on who ran before it."""
    if cold:
        sleep(3)
    else:
        np.ones(256 << 20, np.uint8)


def time_two_passes(load: Loader, inputs: list[Any], cold: bool) -> list[float]:
    # A string keeps its UTF-8 once a library has asked for it, so the first pass gets new ones.
    run, inputs = load().run, pickle.loads(pickle.dumps(inputs))
    seconds = []
    gc.collect()
    gc.disable()
    level_memory(cold)
    for _ in range(2):
        start = perf_counter()
        result = run(inputs)
        seconds.append(perf_counter() - start)
        del result
    gc.enable()
    return seconds


def measure(workload: Workload, corpus: Path, repeats: int, cold: bool) -> None:
    inputs = workload.inputs(read_corpus(corpus))
    wrong = count_wrong(workload, inputs)
    if wrong[OURS]:
        sys.exit(f"{workload.name}: isotok is wrong on {wrong[OURS]} of {len(inputs)} inputs")

    # Interleaved, so that a slow spell of the machine falls on everyone.
    loaders = {OURS: workload.ours, **workload.peers}
    rounds = [
        {name: time_two_passes(load, inputs, cold) for name, load in loaders.items()}
        for _ in range(repeats)
    ]
    ms = {name: [1e3 * median(r[name][i] for r in rounds) for i in (0, 1)] for name in loaders}
    for peer in workload.peers:
        ratios = [f"{theirs / ours:.2f}x" for theirs, ours in zip(ms[peer], ms[OURS], strict=True)]
        times = [f"{first:.1f} / {second:.1f}" for first, second in (ms[OURS], ms[peer])]
        cells = [workload.name, peer, f"{wrong[peer]} of {len(inputs):,}", *ratios, *times]
        print("|", " | ".join(cells), "|", flush=True)


def pin_to_one_core() -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        print("Not pinned to one core: that needs Linux.", file=sys.stderr)


def main() -> None:
    names = [workload.name for workload in WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names, help="may be repeated")
    parser.add_argument("--corpus", type=Path, help='a .jsonl[.xz] file with a "text" field')
    parser.add_argument("--repeats", type=int, default=5, help="the median of this many (5)")
    parser.add_argument("--cold-memory", action="store_true", help="idle before each first pass")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    pin_to_one_core()
    print(HEADER)
    for workload in WORKLOADS:
        if workload.name in (options.only or names):
            corpus = options.corpus or CORPORA / f"{workload.corpus}.jsonl.xz"
            try:
                measure(workload, corpus, options.repeats, options.cold_memory)
            except ModuleNotFoundError as error:
                sys.exit(f"{error}; install the peers with: pip install --group bench")


if __name__ == "__main__":
    main()
