"""One entrant's turn, in a process of its own: load, do one part of the work, then the other.

`run.py` starts it. It reads the parts from a pickle, and prints what it measured as JSON.
"""

import gc
import json
import pickle
import sys
import zlib
from importlib import import_module
from pathlib import Path
from time import perf_counter

from workloads import FAST_PEERS, WORKLOADS

# It cannot be installed beside the reference, which is an older version of it.
TOKENIZERS_1 = Path(sys.prefix, "tokenizers-1")


def megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def main(workload: str, entrant: str, parts_file: str, mode: str) -> None:
    parts = pickle.loads(Path(parts_file).read_bytes())
    if entrant == "tokenizers 1.0":
        sys.path.insert(0, str(TOKENIZERS_1.resolve(strict=True)))
    if entrant in (*FAST_PEERS, "nanotoken", "sentencepiece"):
        # gigatoken imports this in its first call.
        import_module("awkward" if entrant == "gigatoken" else "numpy")
        import_module(entrant.split()[0])
    load = WORKLOADS[workload].entrants[entrant]
    gc.collect()
    gc.disable()
    before, start = megabytes("VmRSS"), perf_counter()
    contender = load()
    report: dict[str, object] = {"load": perf_counter() - start}
    seconds, answers = [], []
    for part in parts:
        start = perf_counter()
        result = contender.run(part)
        seconds.append(perf_counter() - start)
        if mode == "check":
            answers += [zlib.crc32(ascii(one).encode()) for one in contender.answers(result)]
        del result
    report |= {"seconds": seconds, "answers": answers, "memory": megabytes("VmRSS") - before}
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
