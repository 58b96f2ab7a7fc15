"""Hands a vocabulary's files to the module, which says what they are."""

import contextlib
import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isotok._api.limits import Limits
from isotok._api.tokenizer import Tokenizer
from isotok._errors import VocabularyError
from isotok._files import hub
from isotok._files.offers import File, Offer, offers_of
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Source


def _ask(request: Mapping[str, object], limits: Limits) -> Any:
    with contextlib.closing(Instance(Limits().memory)) as instance:
        return instance.prepare({"limits": dataclasses.asdict(limits), **request})


def _read_chosen(offers: list[Offer], folder: Path | None, limits: Limits) -> dict[str, bytes]:
    listing = [(offer.name, offer.size) for offer in offers]
    try:
        chosen = _ask({"files": listing, "folder": folder is not None}, limits)["chosen"]
    except VocabularyError as error:
        raise VocabularyError(f"{folder}: {error}") if folder else error from None
    return {offers[place].name: offers[place].read(limits.file_size) for place in chosen}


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
    offers, folder = offers_of(source, vocab)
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
    names = _ask({}, options.get("limits") or Limits())["known_names"]
    return load(hub.download(repo, revision, names), **options)
