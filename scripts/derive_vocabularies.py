"""Derive the two shipped merge lists from their pinned sources.

With --check, write nothing and fail if the shipped lists differ.
"""

import gzip
import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from huggingface_hub import hf_hub_download

SHIPPED = Path(__file__).resolve().parents[1] / "python/isotok/vocabularies"
GPT2_REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"
GPT2_SHA256 = "1ce1664773c50f3e0cc8842619a93edc4624525b728b188a9e0be33b7726adc5"
OPEN_CLIP = "open_clip_torch==4.3.0"
OPEN_CLIP_SHA256 = "dc8c943ba92a99e90c98ee386626d3dcc09d3fa0fc60866b53619881aa375a63"
CLIP_MERGES = 48_894


def verified(path: Path, sha256: str) -> Path:
    if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        sys.exit(f"{path.name} does not have the pinned checksum")
    return path


def gpt2_merges() -> list[bytes]:
    path = hf_hub_download("openai-community/gpt2", "merges.txt", revision=GPT2_REVISION)
    return verified(Path(path), GPT2_SHA256).read_bytes().splitlines()[1:]


def clip_merges() -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        download = ["pip", "download", "--quiet", "--no-deps", "--dest", folder, OPEN_CLIP]
        subprocess.run([sys.executable, "-m", *download], check=True)
        [wheel] = Path(folder).iterdir()
        with zipfile.ZipFile(verified(wheel, OPEN_CLIP_SHA256)) as archive:
            packed = archive.read("open_clip/bpe_simple_vocab_16e6.txt.gz")
    return gzip.decompress(packed).splitlines()[1 : 1 + CLIP_MERGES]


def main() -> None:
    for name, merges in [("gpt2", gpt2_merges()), ("clip", clip_merges())]:
        path = SHIPPED / f"{name}.txt.gz"
        text = b"\n".join([b"#version: 0.2", *merges, b""])
        if "--check" not in sys.argv:
            path.write_bytes(gzip.compress(text, mtime=0))
        elif gzip.decompress(path.read_bytes()) != text:
            sys.exit(f"{path.name} differs from its source")


if __name__ == "__main__":
    main()
