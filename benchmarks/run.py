"""Check isotok's answers, then time it beside its peers on one core.

Prints a Markdown table. A ratio is the peer's time over isotok's, so above 1 isotok is faster.
The first pass is a newly loaded tokenizer's; the second repeats the same input.
"""

import argparse
import gc
import os
import pickle
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

import numpy as np

import chart
import texts
from workloads import WORKLOADS, Loader, Workload

OURS, NONE = "isotok", "none"
HEADER = """\
| Workload | Peer | Peer wrong | First pass | Second pass | isotok, ms | Peer, ms |
|---|---|--:|--:|--:|--:|--:|"""


def answers(load: Loader, inputs: list[Any]) -> Any:
    contender = load()
    return contender.answers(contender.run(inputs))


def errors(given: list[Any], expected: list[Any]) -> str:
    """How many inputs get another answer, and how many ids those lack or have in excess."""
    wrong = [(Counter(a), Counter(b)) for a, b in zip(given, expected, strict=True) if a != b]
    ids = sum(max((a - b).total(), (b - a).total()) for a, b in wrong)
    return f"{ids:,} ids in {len(wrong):,} of {len(expected):,} texts" if wrong else NONE


def check(workload: Workload, inputs: list[Any]) -> dict[str, str]:
    (reference, load_reference), *others = workload.peers.items()
    expected = answers(load_reference, inputs)
    wrong = {
        name: errors(answers(load, inputs), expected)
        for name, load in [(OURS, workload.ours), *others]
    }
    if wrong[OURS] != NONE:
        sys.exit(f"{workload.name}: isotok is wrong on {wrong[OURS]}")
    return {reference: "the reference", **wrong}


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


def measure(workload: Workload, options: argparse.Namespace) -> Iterator[tuple[str, list[float]]]:
    inputs = workload.inputs(texts.read(options, workload.corpus))
    wrong = check(workload, inputs)

    # Interleaved, so that a slow spell of the machine falls on everyone.
    loaders = {OURS: workload.ours, **workload.peers}
    rounds = [
        {name: time_two_passes(load, inputs, options.cold_memory) for name, load in loaders.items()}
        for _ in range(options.repeats)
    ]
    ms = {name: [1e3 * median(r[name][i] for r in rounds) for i in (0, 1)] for name in loaders}
    for peer in workload.peers:
        ratios = [theirs / ours for theirs, ours in zip(ms[peer], ms[OURS], strict=True)]
        times = [f"{first:.1f} / {second:.1f}" for first, second in (ms[OURS], ms[peer])]
        cells = [workload.name, peer, wrong[peer], *(f"{ratio:.2f}x" for ratio in ratios), *times]
        print("|", " | ".join(cells), "|", flush=True)
        yield f"{workload.name}, beside {peer}", ratios


def pin_to_one_core() -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        print("Not pinned to one core: that needs Linux.", file=sys.stderr)


def main() -> None:
    names = [workload.name for workload in WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names, help="may be repeated")
    texts.add_options(parser)
    parser.add_argument("--chart", type=Path, help="also draw the ratios, in this SVG file")
    parser.add_argument("--cold-memory", action="store_true", help="idle before each first pass")
    options = parser.parse_args()

    pin_to_one_core()
    print(HEADER)
    chosen = [workload for workload in WORKLOADS if workload.name in (options.only or names)]
    try:
        rows = [row for workload in chosen for row in measure(workload, options)]
    except (ModuleNotFoundError, FileNotFoundError) as error:
        sys.exit(f"{error}; docs/performance.md says how to install the peers")
    if options.chart:
        options.chart.write_text(chart.draw(rows), "utf-8")


if __name__ == "__main__":
    main()
