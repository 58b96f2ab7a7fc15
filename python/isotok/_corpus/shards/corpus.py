"""A finished corpus, as a sequence of documents."""

from __future__ import annotations

import operator
import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from isotok._corpus.errors import printable
from isotok._corpus.shards.folder import MANIFEST, MASK, OFFSETS, SHARD
from isotok._corpus.shards.manifest import CHAT_VERSION, read_manifest
from isotok._errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Ids = NDArray[np.uint16 | np.uint32]
    Mask = NDArray[np.bool_]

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
            has_masks = manifest["version"] == CHAT_VERSION
            masks = [shard["mask"] for shard in manifest["shards"]] if has_masks else []
            # Two corpora may have the same ids, and differ in what is trained on.
            self._checksums[1] += [mask["sha256"] for mask in masks]
            if not all(MASK.fullmatch(mask["file"]) for mask in masks):
                raise ValueError
        except (LookupError, TypeError, ValueError):
            raise _damaged(folder / MANIFEST) from None
        self._starts = list(accumulate(sizes, initial=0))
        self._shard = _mapper([folder / name for name in names], sizes, self._dtype)
        mask_paths = [folder / mask["file"] for mask in masks]
        self._mask = _mapper(mask_paths, sizes, np.dtype(bool)) if has_masks else None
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
        return self.ids(*self._bounds(index))

    @overload
    def mask(self, index: SupportsIndex) -> Mask: ...
    @overload
    def mask(self, index: slice) -> list[Mask]: ...
    def mask(self, index: SupportsIndex | slice) -> Mask | list[Mask]:
        """For each id of the chat `corpus[index]`, whether it is trained on."""
        if self._mask is None:
            raise InputError(
                f"{printable(self._folder)} holds texts, which have no masks; "
                "make a corpus of chats with --chat, or chat=True"
            )
        if isinstance(index, slice):
            return [self.mask(each) for each in range(len(self))[index]]
        mask: Mask = self._copy(self._mask, bool, *self._bounds(index))
        return mask

    def ids(self, start: SupportsIndex, stop: SupportsIndex) -> Ids:
        """A copy of a stretch of all the ids, across documents and shards."""
        first, last, total = operator.index(start), operator.index(stop), self._starts[-1]
        if not 0 <= first <= last <= total:
            raise IndexError(f"there are no ids {first} to {last} in a corpus of {total}")
        ids: Ids = self._copy(self._shard, self._dtype, first, last)
        return ids

    def _bounds(self, index: SupportsIndex) -> tuple[int, int]:
        index = operator.index(index)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no document {index} in a corpus of {len(self)}")
        index %= len(self)
        return int(self.offsets[index]), int(self.offsets[index + 1])

    def _copy(self, mapped: Callable[[int], Any], dtype: Any, first: int, last: int) -> Any:
        """`mapped` gives a shard or a mask by its number."""
        import numpy as np

        values, at, starts = np.empty(last - first, dtype), first, self._starts
        while at < last:
            number = bisect_right(starts, at) - 1
            part = mapped(number)[at - starts[number] : last - starts[number]]
            values[at - first : at - first + len(part)] = part
            at += len(part)
        return values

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


def _mapper(paths: list[Path], sizes: list[int], dtype: Any) -> Callable[[int], Any]:
    """Checks that each file has its size, and gives a function that maps one by its number."""
    files = [
        (path, _modified(path, size * dtype.itemsize))
        for path, size in zip(paths, sizes, strict=True)
    ]
    return lru_cache(_MAX_MAPPED)(partial(_map, files, dtype))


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
