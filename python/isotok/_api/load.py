"""Hands a vocabulary's files to the module, which says what they are."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

from isotok._api.limits import Limits
from isotok._api.tokenizer import Tokenizer
from isotok._errors import InputError
from isotok._files.hub import HubModel
from isotok._files.names import prepared
from isotok._files.offers import File, folder_of, offers_of, vocab_beside
from isotok._files.reading import read_whole
from isotok._files.shipped import ENCODINGS, VOCABULARIES, by_model, encoding_of
from isotok._runtime import messages
from isotok._runtime.pool import Source
from isotok._runtime.protocol import ENCODINGS_OF_MODELS, ENCODINGS_OF_PREFIXES, LOAD_OPTIONS


def _checked_limits(limits: Limits | None) -> Limits:
    if limits is not None and not isinstance(limits, Limits):
        raise TypeError("limits must be an isotok.Limits")
    return limits or Limits()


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
    prefer: str | None = None,
    strip_accents: bool | None = None,
    tokenize_chinese_chars: bool | None = None,
    add_prefix_space: bool | None = None,
    add_bos_token: bool | None = None,
    add_eos_token: bool | None = None,
    language: str | None = None,
    task: str | None = None,
    predict_timestamps: bool | None = None,
    fix_mistral_regex: bool | None = None,
    limits: Limits | None = None,
) -> Tokenizer:
    """Load a shipped vocabulary, a file, a model's folder, a file's bytes, or files by name.

    `vocab` is the JSON that goes with a merges file. docs/formats.md has the other options.
    """
    arguments = {**locals(), "special_tokens": special_tokens and dict(special_tokens)}
    options = {name: arguments[name] for name in LOAD_OPTIONS if arguments[name] is not None}
    if vocab is not None:
        options["has_vocab"] = True
    elif vocab := vocab_beside(source):
        options["has_vocab_beside"] = True
    return Tokenizer(source_of(source, vocab, options, _checked_limits(limits)))


def source_of(
    source: File | Mapping[str, File], vocab: File | None, options: dict[str, Any], limits: Limits
) -> Source:
    """Reads the files that the module chooses."""
    caps = dataclasses.asdict(limits)

    def read() -> dict[str, bytes]:
        offers, folder = offers_of(source, vocab)
        sizes = [(offer.name, offer.size) for offer in offers]
        request = {"files": sizes, "folder": folder, "has_vocab": vocab is not None}
        with prepared(limits=caps, **request) as (instance, reply):
            return {
                name: offers[place].read_start(instance)
                if may_be_gguf
                else offers[place].read(limits.file_size)
                for place, name, may_be_gguf in reply["chosen"]
            }

    folder = folder_of(source)
    return Source(read_whole(folder, read) if folder else read(), options, caps)


def _shipped_for(repo: object) -> str | Mapping[str, File] | None:
    """The source for the name of an encoding or of one of OpenAI's models."""
    # "gpt2" is also a model on the hub, whose configuration the shipped vocabulary lacks.
    if not isinstance(repo, str) or "/" in repo or repo == "gpt2":
        return None
    by_name, by_prefix = by_model(ENCODINGS_OF_MODELS), by_model(ENCODINGS_OF_PREFIXES)
    name = repo if repo in ENCODINGS else encoding_of(repo, by_name, by_prefix)
    return {name: VOCABULARIES[name]} if name in ENCODINGS else name


def from_pretrained(
    repo: str,
    *,
    file: str | None = None,
    revision: str | None = None,
    subfolder: str | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    token: str | bool | None = None,
    local_files_only: bool = False,
    **options: Any,
) -> Tokenizer:
    """Load a model's tokenizer from the Hugging Face hub, or the encoding of an OpenAI model.

    `file` names one file of the model, such as a GGUF file. `options` are those of `load`.
    """
    limits = _checked_limits(options.get("limits"))
    if file is None and (shipped := _shipped_for(repo)):
        if revision is not None or subfolder:
            raise InputError(messages.not_on_hub(repo))
        return load(shipped, **options)
    model = HubModel(repo, revision, subfolder, cache_dir, token, local_files_only)
    if file is not None:
        return load(model.file(file, dataclasses.asdict(limits)), **options)
    prefers_json = options.get("prefer") == "tokenizer.json"
    return load(model.folder(dataclasses.asdict(limits), prefers_json), **options)
