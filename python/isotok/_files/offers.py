"""Lists a source's files with their sizes, so that the module can choose before any is read."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from isotok._errors import IsotokError, VocabularyError
from isotok._files.shipped import shipped_files
from isotok._files.starts import read_start
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import FIRST_READ, HUB_NAME, TEMPLATE_FOLDER, VOCABS_BESIDE

Bytes = bytes | bytearray | memoryview
File = str | os.PathLike[str] | Bytes


class Offer(NamedTuple):
    """A file that has not been read yet."""

    name: str
    size: int
    content: Path | Bytes

    def read(self, most: int) -> bytes:
        if not isinstance(self.content, Path):
            return bytes(self.content)
        with reading(self.content), self.content.open("rb") as file:
            # A pipe has no size, and a file may have grown.
            return file.read(most + 1)

    def read_start(self, instance: Instance) -> bytes:
        """As much as the module wants of a file that may be GGUF."""
        content, start = self.content, b""
        if not isinstance(content, Path):
            view = memoryview(content)
            flat = view.cast("B") if view.c_contiguous else view.tobytes()
            return read_start(lambda length: bytes(flat[:length]), self.name, self.size, instance)

        def first(length: int) -> bytes:
            nonlocal start
            # Reading a short start again is quicker than joining a long rest to it.
            if len(start) <= FIRST_READ and file.seekable():
                start = start[: file.seek(0)]
            start += file.read(length - len(start))
            return start

        with reading(content), content.open("rb") as file:
            return read_start(first, self.name, self.size, instance)


def is_hub_name(name: str) -> bool:
    return bool(re.match(HUB_NAME, name))


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        is_name = len(path.parts) == 2 and is_hub_name(path.as_posix())
        hint = messages.seems_on_hub("from_pretrained") if is_name else ""
        raise VocabularyError(messages.no_such_file(path) + hint) from None
    except IsotokError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise VocabularyError(messages.unreadable(path, reason)) from error


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _offer(file: File, argument: str, name: str | None = None) -> Offer:
    if isinstance(file, Bytes):
        return Offer(_printable(name or argument), memoryview(file).nbytes, file)
    if not isinstance(file, (str, os.PathLike)):
        raise TypeError(f"{argument} must be a path or bytes")
    path = Path(file)
    with reading(path):
        return Offer(_printable(name or path.name), path.stat().st_size, path)


def listing(folder: Path, prefix: str = "") -> dict[str, Path]:
    """A folder's files by name, with those in the folder of chat templates."""
    with reading(folder):
        paths = sorted(folder.iterdir())
        files = {_printable(prefix + path.name): path for path in paths if path.is_file()}
        if not prefix and (folder / TEMPLATE_FOLDER).is_dir():
            files |= listing(folder / TEMPLATE_FOLDER, f"{TEMPLATE_FOLDER}/")
    return files


def folder_of(source: object) -> Path | None:
    """The source's path, if it is a folder."""
    if not isinstance(source, (str, os.PathLike)) or shipped_files(source):
        return None
    # Unlike `Path`, this takes no empty string for the current folder.
    return Path(source) if os.path.isdir(source) else None  # noqa: PTH112


def vocab_beside(source: object) -> Path | None:
    """The JSON with the ids, if the source is the path of a merges file that has one."""
    if not isinstance(source, (str, os.PathLike)):
        return None
    path = os.fspath(source)
    beside = (path.removesuffix(end) + other for end, other in VOCABS_BESIDE if path.endswith(end))
    return next(map(Path, filter(os.path.isfile, beside)), None)


def _folder_offers(folder: Path) -> list[Offer]:
    offers = []
    for name, path in listing(folder).items():
        # Another program's temporary file may be gone already.
        with reading(path), contextlib.suppress(FileNotFoundError):
            offers.append(Offer(name, path.stat().st_size, path))
    return offers


def offers_of(
    source: File | Mapping[str, File], vocab: File | None
) -> tuple[list[Offer], str | None]:
    """The files on offer, and the folder's path if the source is one."""
    source = shipped_files(source) or source
    folder = folder_of(source)
    if isinstance(source, Mapping):
        offers = [_offer(file, "a file", str(name)) for name, file in source.items()]
    elif folder:
        offers = _folder_offers(folder)
    else:
        offers = [_offer(source, "source")]
    if vocab is not None:
        offers.append(_offer(vocab, "vocab"))
    return offers, _printable(str(folder)) if folder else None
