"""Times `isotok corpus` and watches its memory. Needs Linux, and two cores to itself.

The inputs repeat ../shared/corpora/english.jsonl.xz. Each kind of run is first checked against
tiktoken's ids.
"""

import argparse
import contextlib
import hashlib
import json
import lzma
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import contenders
import isotok
from texts import CORPORA

ENGLISH = CORPORA / "english.jsonl.xz"
END = 50256
# After this, GPT-2 starts a new word whatever follows, so the ids of copies are copies of the ids.
SEAM = "\n."
CPUS = sorted(os.sched_getaffinity(0))[:2]

tiktoken = cache(contenders.tiktoken_gpt2)


def usual_row(line: bytes) -> Any:
    return np.array([*tiktoken().encode_ordinary(json.loads(line)["text"]), END], np.uint16)


def usual_script(source: Path, out: Path) -> None:
    """As in build-nanogpt's fineweb.py. Forked workers find the encoding already loaded."""
    out.mkdir()
    with (
        multiprocessing.get_context("fork").Pool(len(CPUS)) as pool,
        source.open("rb") as lines,
        (out / "shard-0.bin").open("wb") as shard,
    ):
        for ids in pool.imap(usual_row, lines, chunksize=16):
            shard.write(ids)


class Inputs:
    """Files of about a given size, each with the SHA-256 that its ids must have."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.out = folder, folder / "out"
        self.lines = lzma.decompress(ENGLISH.read_bytes())
        self.texts = [json.loads(line)["text"] for line in self.lines.splitlines()]
        self.whole = f"a{''.join(self.texts)}{SEAM}".encode()
        self.whole_ids = np.array(tiktoken().encode_ordinary(self.whole.decode()), "<u2").tobytes()
        self.row_ids = b"".join(map(usual_row, self.lines.splitlines()))

    def copies(self, megabytes: int) -> int:
        return -(-megabytes * 10**6 // len(self.whole))

    @contextlib.contextmanager
    def made(self, kind: str, megabytes: int) -> Iterator[tuple[Path, str]]:
        folder, digest = self.folder / "in", hashlib.sha256()
        folder.mkdir()
        path = folder / ("all.jsonl" if kind == "JSON Lines" else "all.txt")
        for copy in range(self.copies(megabytes)):
            if kind == "many files":
                (folder / f"{copy:04}").mkdir()
                for number, text in enumerate(self.texts):
                    name = folder / f"{copy:04}/{number:04}.txt"
                    # Links are made much faster than files, and the command reads each.
                    if copy:
                        name.hardlink_to(folder / "0000" / name.name)
                    else:
                        name.write_bytes(text.encode())
            else:
                with path.open("ab") as file:
                    file.write(self.whole if kind == "one text" else self.lines)
            digest.update(self.whole_ids if kind == "one text" else self.row_ids)
        if kind == "one text":
            digest.update(END.to_bytes(2, "little"))
        os.sync()
        yield folder if kind == "many files" else path, digest.hexdigest()
        shutil.rmtree(folder)

    def command(self, source: Path, cores: int) -> subprocess.Popen[bytes]:
        # The documents' own final newlines are part of the expected ids.
        raw = ["--raw"] if source.is_dir() else []
        return subprocess.Popen(
            [sys.executable, "-m", "isotok", "corpus", "-tgpt2", source, "--out", self.out, *raw],
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:cores]),
        )

    def run(self, source: Path, cores: int) -> None:
        if self.command(source, cores).wait():
            sys.exit("the command failed")

    def check(self, expected: str) -> None:
        digest = hashlib.sha256()
        for shard in sorted(self.out.glob("shard-*.bin")):
            digest.update(shard.read_bytes())
        if digest.hexdigest() != expected:
            sys.exit("the ids differ from tiktoken's")
        shutil.rmtree(self.out)

    def medians(self, jobs: dict[str, Callable[[], object]], repeats: int) -> list[float]:
        times: dict[str, list[float]] = {name: [] for name in jobs}
        for _ in range(repeats):
            for name, job in jobs.items():
                started = time.perf_counter()
                job()
                times[name].append(time.perf_counter() - started)
                shutil.rmtree(self.out, ignore_errors=True)
        for name, seconds in times.items():
            print(f"  {name}: {', '.join(f'{each:.2f}' for each in sorted(seconds))} s")
        return [statistics.median(seconds) for seconds in times.values()]


def plain_text(inputs: Inputs, megabytes: int, repeats: int) -> None:
    print(f"One text of {inputs.copies(megabytes) * len(inputs.whole) / 1e6:.0f} MB")
    texts = inputs.texts * inputs.copies(megabytes)
    with inputs.made("one text", megabytes) as (path, expected):
        inputs.run(path, 2)
        inputs.check(expected)
        jobs: dict[str, Callable[[], object]] = {
            "encode_batch, one thread": lambda: isotok.load("gpt2").encode_batch(texts, threads=1),
            "encode_batch, two threads": lambda: isotok.load("gpt2").encode_batch(texts, threads=2),
            "command, one core": partial(inputs.run, path, 1),
            "command, two cores": partial(inputs.run, path, 2),
        }
        batch_one, batch_two, one, two = inputs.medians(jobs, repeats)
    print(f"  of the batch's rate: {batch_one / one:.0%} on one core, {batch_two / two:.0%} on two")
    print(f"  two cores over one: {one / two:.2f}x")


def json_lines(inputs: Inputs, megabytes: int, repeats: int) -> None:
    print(f"JSON Lines of {inputs.copies(megabytes) * len(inputs.lines) / 1e6:.0f} MB")
    with inputs.made("JSON Lines", megabytes) as (path, expected):
        inputs.run(path, 2)
        inputs.check(expected)
        jobs: dict[str, Callable[[], object]] = {
            "tiktoken and multiprocessing": partial(usual_script, path, inputs.out),
            "command, two cores": partial(inputs.run, path, 2),
        }
        usual, ours = inputs.medians(jobs, repeats)
    print(f"  the command over the script: {usual / ours:.1f}x")


def memory(inputs: Inputs) -> None:
    print("Peak resident memory of all processes, on two cores")
    for megabytes in (300, 3000):
        for kind in ("one text", "many files", "JSON Lines"):
            with inputs.made(kind, megabytes) as (path, expected):
                started, process = time.perf_counter(), inputs.command(path, 2)
                peak = peak_memory(process)
                seconds = time.perf_counter() - started
                inputs.check(expected)
            print(f"  {megabytes} MB, {kind}: {peak / 1e6:.0f} MB, in {seconds:.1f} s")


def peak_memory(process: subprocess.Popen[bytes]) -> int:
    """The sum of each process's own peak, which the kernel keeps."""
    peaks, root = {}, psutil.Process(process.pid)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            for member in [root, *root.children(recursive=True)]:
                status = Path(f"/proc/{member.pid}/status").read_text()
                peaks[member.pid] = int(status.split("VmHWM:")[1].split()[0]) << 10
        time.sleep(0.02)
    return sum(peaks.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["text", "jsonl", "memory"])
    parser.add_argument("--megabytes", type=int, help="the size of the timed inputs")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, CPUS)
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Path(folder))
        if arguments.only in (None, "text"):
            plain_text(inputs, arguments.megabytes or 1000, arguments.repeats)
        if arguments.only in (None, "jsonl"):
            json_lines(inputs, arguments.megabytes or 300, arguments.repeats)
        if arguments.only in (None, "memory"):
            memory(inputs)


if __name__ == "__main__":
    main()
