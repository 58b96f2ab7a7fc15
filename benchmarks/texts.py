"""Reads the corpus of a benchmark."""

import argparse
import gzip
import json
import lzma
import sys
from pathlib import Path
from typing import Any

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"
OPENERS: dict[str, Any] = {".xz": lzma.open, ".gz": gzip.open}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", type=Path, help="a JSON Lines file, which may be .xz or .gz")
    parser.add_argument("--field", default="text", help="the field that holds the text (text)")
    parser.add_argument("--repeats", type=positive, default=5, help="the median of this many (5)")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def read(options: argparse.Namespace, default: str) -> list[str]:
    path, texts = options.corpus or CORPORA / f"{default}.jsonl.xz", []
    place = str(path)
    try:
        with OPENERS.get(path.suffix, open)(path, "rb") as file:
            for number, line in enumerate(file, 1):
                place = f"{path}, line {number}"
                if record := line.decode("utf-8-sig").strip():
                    # The peers take only strings, and none with a lone surrogate.
                    texts.append(str.encode(json.loads(record)[options.field]).decode())
    except (OSError, EOFError, ValueError, KeyError, TypeError, lzma.LZMAError) as error:
        cause = f"{type(error).__name__}: {error}"
        sys.exit(f'{place}: {cause}; give --corpus JSON Lines with a string in "{options.field}"')
    if not texts:
        sys.exit(f"{path} has no texts")
    return texts
