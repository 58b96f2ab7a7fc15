"""The tokenizer files of published models, a folder each."""

import contextlib
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from helpers.outside import SHARED, shared


@cache
def zoo(name):
    """The folder of a published model's files, unpacked into a cache."""
    is_in_more = (SHARED / f"zoo/more/{name}.tar.xz").exists()
    archive = shared(f"zoo/{'more/' * is_in_more}{name}.tar.xz")
    root = Path.home() / ".cache/isotok/zoo" / str(archive.stat().st_size)
    if not (root / name).exists():
        root.mkdir(parents=True, exist_ok=True)
        # Another process of the tests may be doing the same.
        with tempfile.TemporaryDirectory(dir=root) as partial, tarfile.open(archive) as files:
            files.extractall(partial, filter="data")
            with contextlib.suppress(OSError):
                Path(partial, name).rename(root / name)
    return root / name


def zoo_names():
    """Every model whose folder loads with no option. Llama 4's file needs a pattern."""
    names = {path.name.removesuffix(".tar.xz") for path in SHARED.glob("zoo/**/*.tar.xz")}
    return sorted(names - {"llama4-tiktoken"})
