"""Finds a vocabulary's files and hands their bytes to the module, which says what they are."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from isotok._errors import VocabularyError
from isotok._instance import Instance
from isotok._limits import Limits
from isotok._pool import Source
from isotok._tokenizer import Tokenizer

Bytes = bytes | bytearray | memoryview
File = str | os.PathLike[str] | Bytes

_SHIPPED = {
    name: Path(__file__).parent / f"vocabularies/{name}.txt.gz" for name in ("gpt2", "clip")
}


class _Offer(NamedTuple):
    """A file that has not been read yet."""

    name: str
    size: int
    content: Path | Bytes

    def read(self, limits: Limits) -> bytes:
        if not isinstance(self.content, Path):
            return bytes(self.content)
        with _reading(self.content), self.content.open("rb") as file:
            # A pipe has no size, and a file may have grown.
            return file.read(limits.file_size + 1)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise VocabularyError(
            f'{path} is not a file or a folder, nor one of the shipped "gpt2" and "clip"'
        ) from None
    except (OSError, ValueError) as error:
        raise VocabularyError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _offer(file: File, argument: str, name: str | None = None) -> _Offer:
    if isinstance(file, Bytes):
        return _Offer(_printable(name or argument), memoryview(file).nbytes, file)
    if not isinstance(file, (str, os.PathLike)):
        raise TypeError(f"{argument} must be a path or bytes")
    path = Path(file)
    with _reading(path):
        return _Offer(_printable(name or path.name), path.stat().st_size, path)


def _listing(folder: Path) -> list[_Offer]:
    with _reading(folder):
        return [_offer(path, "source") for path in sorted(folder.iterdir()) if path.is_file()]


def _ask(request: Mapping[str, object], limits: Limits) -> Any:
    with contextlib.closing(Instance(Limits().memory)) as instance:
        return instance.prepare({"limits": dataclasses.asdict(limits), **request})


def _read_chosen(offers: list[_Offer], folder: Path | None, limits: Limits) -> dict[str, bytes]:
    listing = [(offer.name, offer.size) for offer in offers]
    try:
        chosen = _ask({"files": listing, "folder": folder is not None}, limits)["chosen"]
    except VocabularyError as error:
        raise VocabularyError(f"{folder}: {error}") if folder else error from None
    return {offers[place].name: offers[place].read(limits) for place in chosen}


def load(
    source: File | Mapping[str, File],
    *,
    vocab: File | None = None,
    pattern: str | None = None,
    clean: str | None = None,
    num_merges: int | None = None,
    special_tokens: Mapping[str, int] | None = None,
    family: str | None = None,
    src_lang: str | None = None,
    tgt_lang: str | None = None,
    side: str | None = None,
    legacy: bool | None = None,
    extra_ids: int | None = None,
    do_lower_case: bool | None = None,
    remove_space: bool | None = None,
    keep_accents: bool | None = None,
    split_by_punct: bool | None = None,
    limits: Limits | None = None,
) -> Tokenizer:
    """Load "gpt2", "clip", a file, a model's folder, a file's bytes, or files by name.

    `vocab` is the JSON that goes with a merges file. docs/formats.md has the other options.
    """
    limits = limits or Limits()
    if not isinstance(limits, Limits):
        raise TypeError("limits must be an isotok.Limits")
    if isinstance(source, str):
        source = _SHIPPED.get(source, source)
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
        if folder or len(offers) != 1:
            raise TypeError("vocab goes with one merges file")
        second = _offer(vocab, "vocab")
        offers.append(second._replace(name="vocab") if second.name == offers[0].name else second)
    options = {
        "has_vocab": vocab is not None or None,
        "pattern": pattern,
        "clean": clean,
        "num_merges": num_merges,
        "family": family,
        "src_lang": src_lang,
        "tgt_lang": tgt_lang,
        "side": side,
        "legacy": legacy,
        "extra_ids": extra_ids,
        "do_lower_case": do_lower_case,
        "remove_space": remove_space,
        "keep_accents": keep_accents,
        "split_by_punct": split_by_punct,
        "special_tokens": special_tokens and dict(special_tokens),
    }
    given = {name: value for name, value in options.items() if value is not None}
    return Tokenizer(
        Source(_read_chosen(offers, folder, limits), given, dataclasses.asdict(limits))
    )


def from_pretrained(repo: str, *, revision: str | None = None, **options: Any) -> Tokenizer:
    """Load a model's tokenizer from the Hugging Face hub. `options` are those of `load`."""
    try:
        from huggingface_hub import snapshot_download
    except ImportError as error:
        raise ImportError("from_pretrained needs huggingface_hub, the extra [hub]") from error
    names = _ask({}, options.get("limits") or Limits())["known_names"]
    # The hub's stars match slashes too.
    folder = snapshot_download(repo, revision=revision, allow_patterns=names, ignore_patterns="*/*")
    return load(Path(folder), **options)
