"""Measure packed files beside their folders: the size, the time to load, and the memory."""

import argparse
import gzip
import tempfile
from functools import partial
from pathlib import Path

import contenders
import isotok
import texts
from process import medians

MODELS = {"qwen3": "Qwen 3", "gemma3": "Gemma 3", "llama3.1": "Llama 3.1"}


def gzipped_megabytes(content: bytes) -> str:
    return f"{len(gzip.compress(content, 6)) / 1e6:.2f} MB"


def mebibytes(source: Path, text: str) -> str:
    """The memory of both modules after a chat and a text, which is what a Worker has to hold."""
    tok = isotok.load(source)
    tok.encode_chat([{"role": "user", "content": "Hi"}])
    tok.encode(text)
    pools = [tok._pool, tok._chats.templates]
    return f"{sum(pool.run(lambda instance: instance.size) for pool in pools) / 2**20:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    texts.add_options(parser)
    options = parser.parse_args()
    text = "\n".join(texts.read(options, "english"))[:1_000_000]
    print("| Model | Gzipped | Loading | Memory |\n|---|--:|--:|--:|")
    for model, label in MODELS.items():
        folder = contenders.zoo_folder(model)
        with tempfile.TemporaryDirectory() as scratch:
            packed = Path(scratch, model)
            packed.write_bytes(isotok.load(folder).pack())
            sources = [folder, packed]
            sizes = [
                gzipped_megabytes(it.read_bytes()) for it in [folder / "tokenizer.json", packed]
            ]
            times = medians(options.repeats, *(partial(isotok.load, it) for it in sources))
            columns = [
                sizes,
                [f"{it:.0f} ms" for it in times],
                [mebibytes(it, text) for it in sources],
            ]
        print(f"| {label} | {' | '.join('; '.join(column) for column in columns)} |")


if __name__ == "__main__":
    main()
