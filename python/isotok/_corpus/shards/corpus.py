"""A finished corpus, as a sequence of documents."""

from __future__ import annotations

import operator
import os
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from isotok._corpus.errors import printable
from isotok._corpus.shards.folder import MANIFEST, OFFSETS, SHARD
from isotok._corpus.shards.manifest import read_manifest
from isotok._errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Ids = NDArray[np.uint16 | np.uint32]

# Each mapping holds a file open, and a process may be allowed only 256.
_MAX_MAPPED = 64


class Corpus(Sequence["Ids"]):
    """Made by `isotok.open_corpus`. Document `i` is `ids(offsets[i], offsets[i + 1])`."""

    def __init__(self, folder: Path) -> None:
        import numpy as np

        self._folder = folder
        self.manifest = manifest = read_manifest(folder)
        try:
            self._dtype = np.dtype({"<u2": "<u2", "<u4": "<u4"}[manifest["dtype"]])
            names = [shard["file"] for shard in manifest["shards"]]
            sizes = [operator.index(shard["tokens"]) for shard in manifest["shards"]]
            documents = operator.index(manifest["documents"])
            self._checksums = [manifest["sha256"], [each["sha256"] for each in manifest["shards"]]]
            if not all(map(SHARD.fullmatch, names)) or sum(sizes) != manifest["tokens"]:
                raise ValueError
        except (LookupError, TypeError, ValueError):
            raise _damaged(folder / MANIFEST) from None
        self._starts = list(accumulate(sizes, initial=0))
        shards = [
            (folder / name, _modified(folder / name, size * self._dtype.itemsize))
            for name, size in zip(names, sizes, strict=True)
        ]
        self._shard = lru_cache(_MAX_MAPPED)(partial(_map, shards, self._dtype))
        try:
            self.offsets: NDArray[np.int64] = np.asarray(np.load(folder / OFFSETS, mmap_mode="r"))
        except (FileNotFoundError, ValueError, EOFError):
            raise _damaged(folder / OFFSETS) from None
        if self.offsets.shape != (documents + 1,) or self.offsets[-1] != self._starts[-1]:
            raise _damaged(folder / OFFSETS)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: SupportsIndex) -> Ids: ...
    @overload
    def __getitem__(self, index: slice) -> list[Ids]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Ids | list[Ids]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = operator.index(index)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no document {index} in a corpus of {len(self)}")
        index %= len(self)
        return self.ids(self.offsets[index], self.offsets[index + 1])

    def ids(self, start: SupportsIndex, stop: SupportsIndex) -> Ids:
        """A copy of a stretch of all the ids, across documents and shards."""
        import numpy as np

        first, last, starts = operator.index(start), operator.index(stop), self._starts
        if not 0 <= first <= last <= starts[-1]:
            raise IndexError(f"there are no ids {first} to {last} in a corpus of {starts[-1]}")
        ids, at = np.empty(last - first, self._dtype), first
        while at < last:
            number = bisect_right(starts, at) - 1
            part = self._shard(number)[at - starts[number] : last - starts[number]]
            ids[at - first : at - first + len(part)] = part
            at += len(part)
        return ids

    def __repr__(self) -> str:
        return f"<isotok.Corpus of {len(self)} documents and {self._starts[-1]} ids>"

    def __getstate__(self) -> dict[str, Any]:
        return {"folder": str(self._folder), "checksums": self._checksums}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Corpus.__init__(self, Path(state["folder"]))
        if self._checksums != state["checksums"]:
            raise _replaced(self._folder)


def open_corpus(folder: str | os.PathLike[str]) -> Corpus:
    """The documents that `tokenize_corpus` or `isotok corpus` wrote to `folder`."""
    return Corpus(Path(folder).resolve())


def _modified(path: Path, size: int) -> int:
    if not path.is_file() or (status := path.stat()).st_size != size:
        raise _damaged(path)
    return status.st_mtime_ns


def _map(shards: list[tuple[Path, int]], dtype: Any, number: int) -> Any:
    import numpy as np

    path, modified = shards[number]
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_mtime_ns != modified:
            raise _replaced(path)
        return np.asarray(np.memmap(file, dtype, "r"))


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{printable(path)} is missing or damaged; copy it again, or repeat the run that made it"
    )


def _replaced(path: Path) -> InputError:
    return InputError(f"{printable(path)} has changed since the corpus was opened; open it again")


Corpus.__module__ = open_corpus.__module__ = "isotok"
