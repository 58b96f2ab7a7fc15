"""Large collections of real text."""

from helpers.outside import shared_rows

CORPORA = ["english", "multilingual", "captions"]


def corpus(name):
    return [row["text"] for row in shared_rows(f"corpora/{name}.jsonl.xz")]
