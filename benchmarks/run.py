"""Check everyone's answers, then time isotok beside its peers on one core. Needs Linux.

Prints a Markdown table. A ratio is a peer's time over isotok's, so above 1 isotok is faster.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import chart
import texts
from workloads import NATIVE, OURS, WORKLOADS, Workload

HEADER = "| Work | isotok | Beside the fastest right peer | Beside each |\n|---|--:|--:|---|"
# The reference is slow, so it answers only one input in so many. The tests give it all.
SAMPLED = 25

Report = dict[str, Any]


@dataclass
class Row:
    label: str
    unit: str
    # By entrant, lower is better. One that cannot do the work has none.
    figures: dict[str, float]
    # By entrant, what is wrong with its answers.
    faults: dict[str, str]

    def ratios(self) -> dict[str, float]:
        return {name: it / self.figures[OURS] for name, it in self.figures.items() if name != OURS}

    def ratio(self, *, only_right: bool = True) -> float:
        peers = {name: it for name, it in self.ratios().items() if name != NATIVE}
        right = [it for name, it in peers.items() if only_right and name not in self.faults]
        return min(right or peers.values())

    def __str__(self) -> str:
        each = [
            f"{name} {ratio:.2f}" + (f" ({self.faults[name]})" if name in self.faults else "")
            for name, ratio in self.ratios().items()
        ]
        ours = f"{self.figures[OURS]:.{0 if self.figures[OURS] > 30 else 1}f} {self.unit}"
        return f"| {self.label} | {ours} | {self.ratio():.2f} | {', '.join(each)} |"


def trial(workload: str, entrant: str, parts: Path, mode: str = "time") -> Report | None:
    """Nothing, if a peer cannot load the vocabulary."""
    command = [sys.executable, str(Path(__file__).with_name("trial.py"))]
    done = subprocess.run(
        [*command, workload, entrant, parts, mode], capture_output=True, text=True
    )
    if done.returncode == 0:
        return dict(json.loads(done.stdout.splitlines()[-1]))
    problem = f"{workload}, {entrant}: {done.stderr.strip().splitlines()[-1][:200]}"
    if entrant == OURS or "NotFoundError" in problem:
        sys.exit(f"{problem}; docs/performance.md says how to install the peers")
    print(problem, file=sys.stderr)
    return None


def count_wrong(
    name: str, workload: Workload, parts: list[list[Any]], file: Path
) -> dict[str, int]:
    """How many inputs each entrant that runs gets wrong. Leaves the parts in `file`."""
    file.write_bytes(pickle.dumps([[one for part in parts for one in part][::SAMPLED]]))
    expected = trial(name, workload.reference, file, "check")
    file.write_bytes(pickle.dumps(parts))
    reports = {entrant: trial(name, entrant, file, "check") for entrant in workload.timed()}
    answers = {entrant: report["answers"] for entrant, report in reports.items() if report}
    if not expected or answers[OURS][::SAMPLED] != expected["answers"]:
        sys.exit(f"{name}: isotok's answers are not those of {workload.reference}")
    return {
        entrant: sum(a != b for a, b in zip(given, answers[OURS], strict=True))
        for entrant, given in answers.items()
    }


def measure(name: str, workload: Workload, options: argparse.Namespace) -> Iterator[Row]:
    # By entrant, its reports on each corpus.
    reports: dict[str, list[list[Report]]] = {}
    wrong, count = dict.fromkeys(workload.timed(), 0), 0
    for corpus in workload.corpora[: 1 if options.corpus else None]:
        inputs = workload.inputs(texts.read(options, corpus))
        half, count = len(inputs) // 2, count + len(inputs) * (1 + workload.repeats)
        parts = [inputs, inputs] if workload.repeats else [inputs[:half], inputs[half:]]
        with tempfile.NamedTemporaryFile() as file:
            found = count_wrong(name, workload, parts, Path(file.name))
            wrong = {entrant: wrong[entrant] + found[entrant] for entrant in found}
            # Interleaved, so that a slow spell of the machine falls on everyone.
            rounds = [
                {entrant: trial(name, entrant, Path(file.name)) for entrant in found}
                for _ in range(options.repeats)
            ]
        for entrant in found:
            reports.setdefault(entrant, []).append([one[entrant] or {} for one in rounds])
    faults = {
        entrant: f"{100 * n / count:.2g}% of texts wrong" for entrant, n in wrong.items() if n
    }

    def times(corpora: list[list[Report]], parts: list[int]) -> float:
        each = (median(one["seconds"][part] for one in runs) for runs in corpora for part in parts)
        return 1e3 * geometric_mean(each)

    def overall(key: str, scale: float) -> dict[str, float]:
        runs = {
            entrant: [one for it in corpora for one in it] for entrant, corpora in reports.items()
        }
        runs.pop(NATIVE, None)
        return {entrant: scale * median(one[key] for one in its) for entrant, its in runs.items()}

    passes = {", first pass": [0], ", second pass": [1]} if workload.repeats else {"": [0, 1]}
    for suffix, chosen in passes.items():
        figures = {entrant: times(corpora, chosen) for entrant, corpora in reports.items()}
        yield Row(workload.label + suffix, "ms", figures, faults)
    if workload.reports_loading:
        yield Row(f"Loading {workload.label}", "ms", overall("load", 1e3), faults)
        yield Row(f"Memory, {workload.label}", "MB", overall("memory", 1), faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=WORKLOADS, help="may be repeated")
    texts.add_options(parser)
    parser.add_argument("--chart", type=Path, help="also draw the ratios, in this SVG file")
    options = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rows = []
    for name in options.only or WORKLOADS:
        for row in measure(name, WORKLOADS[name], options):
            print(row, file=sys.stderr)
            rows.append(row)
    rows.sort(key=lambda row: (row.label.startswith("Memory"), row.label.startswith("Loading")))
    print(HEADER, *rows, sep="\n")
    if options.chart:
        ratios = [(row.label, row.ratio(only_right=False)) for row in rows if row.unit == "ms"]
        options.chart.write_text(chart.draw(ratios), "utf-8")


if __name__ == "__main__":
    main()
