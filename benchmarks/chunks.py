"""Measure `chunks` on 1 MB and 10 MB of a corpus, and how full the chunks are."""

import argparse
from functools import partial
from statistics import mean

import isotok
import texts
from process import medians

MAX_LENGTH, OVERLAP = 256, 32
MODELS = ["openai-community/gpt2", "sentence-transformers/all-MiniLM-L6-v2", "google-t5/t5-small"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    texts.add_options(parser)
    options = parser.parse_args()
    whole = "\n\n".join(texts.read(options, "english")).encode()
    short, long = (whole[:size].decode(errors="ignore") for size in (10**6, 10**7))
    print("| Model | 1 MB | 10 MB | A chunk's mean share of the limit |\n|---|--:|--:|--:|")
    for name in MODELS:
        tok = isotok.from_pretrained(name)
        chunks = partial(tok.chunks, max_length=MAX_LENGTH, overlap=OVERLAP)
        counts = [tok.count(long[start:end], add_special=True) for start, end in chunks(long)]
        assert max(counts) <= MAX_LENGTH
        one, ten = medians(options.repeats, partial(chunks, short), partial(chunks, long))
        print(f"| `{name}` | {one:.0f} ms | {ten:.0f} ms | {mean(counts) / MAX_LENGTH:.1%} |")


if __name__ == "__main__":
    main()
