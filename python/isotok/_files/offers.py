"""Lists a source's files with their sizes, so that the module can choose before any is read."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from isotok._errors import VocabularyError
from isotok._files import encodings
from isotok._files.hub import is_hub_name
from isotok._files.shipped import VOCABULARIES
from isotok._runtime import messages
from isotok._runtime.protocol import TEMPLATE_FOLDER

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
        with _reading(self.content), self.content.open("rb") as file:
            # A pipe has no size, and a file may have grown.
            return file.read(most + 1)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        is_name = len(path.parts) == 2 and is_hub_name(path.as_posix())
        hint = messages.seems_on_hub("from_pretrained") if is_name else ""
        hint = messages.is_an_encoding("from_pretrained") if str(path) in encodings.FILES else hint
        raise VocabularyError(messages.no_such_file(path) + hint) from None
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
    with _reading(path):
        return Offer(_printable(name or path.name), path.stat().st_size, path)


def _listing(folder: Path, prefix: str = "") -> list[Offer]:
    with _reading(folder):
        paths = [path for path in sorted(folder.iterdir()) if path.is_file()]
        offers = [_offer(path, "source", prefix + path.name) for path in paths]
        if not prefix and (folder / TEMPLATE_FOLDER).is_dir():
            offers += _listing(folder / TEMPLATE_FOLDER, f"{TEMPLATE_FOLDER}/")
    return offers


def offers_of(
    source: File | Mapping[str, File], vocab: File | None
) -> tuple[list[Offer], str | None]:
    """The files on offer, and the folder's path if the source is one."""
    if isinstance(source, str):
        source = VOCABULARIES.get(source, source)
    folder = None
    if isinstance(source, Mapping):
        offers = [_offer(file, "a file", str(name)) for name, file in source.items()]
    # Unlike `Path`, this takes no empty string for the current folder.
    elif isinstance(source, (str, os.PathLike)) and os.path.isdir(source):  # noqa: PTH112
        folder = Path(source)
        offers = _listing(folder)
    else:
        offers = [_offer(source, "source")]
    if vocab is not None:
        offers.append(_offer(vocab, "vocab"))
    return offers, _printable(str(folder)) if folder else None
