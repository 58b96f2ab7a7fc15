"""Finds a model's files, and the class that transformers would read them with."""

import dataclasses
import inspect
import json
import os
from pathlib import Path
from typing import Any

from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES

import isotok
from isotok._files.hub import HubModel
from isotok._files.reading import read_whole
from isotok.compat.transformers import classes
from isotok.compat.transformers.backend import Backend
from isotok.compat.transformers.tokenizer import Tokenizer, refuse

_HUB_OPTIONS = ["revision", "subfolder", "cache_dir", "token", "local_files_only"]
# What every tokenizer of transformers takes, besides the special tokens.
_ATTRIBUTES = {
    "chat_template",
    "clean_up_tokenization_spaces",
    "max_len",
    "model_input_names",
    "model_max_length",
    "padding_side",
    "split_special_tokens",
    "truncation_side",
    "verbose",
}
# Scripts often give these, and they change no call in transformers either.
_WITHOUT_EFFECT = {"device_map", "dtype", "max_length", "padding", "torch_dtype", "truncation"}


class AutoTokenizer:
    @staticmethod
    def from_pretrained(
        pretrained_model_name_or_path: str | os.PathLike[str],
        *,
        use_fast: bool = True,
        config: Any = None,
        trust_remote_code: bool | None = None,
        **options: Any,
    ) -> Tokenizer:
        """The tokenizer of a model on the hub or in a folder. A model's own code is never run."""
        name = os.fspath(pretrained_model_name_or_path)
        hub_options = {key: options.pop(key, None) for key in _HUB_OPTIONS}
        options = {key: value for key, value in options.items() if key not in _WITHOUT_EFFECT}
        is_slow = options.pop("from_slow", False) or not use_fast
        # Libraries pass on their own defaults.
        if not options.get("force_download"):
            options.pop("force_download", None)
        settings = {key: value for key, value in options.items() if key not in _ATTRIBUTES}
        refuse([key for key in settings if not Backend.takes(key)], "from_pretrained")

        folder = _folder(name, hub_options, is_slow)
        settings = Tokenizer.convert_added_tokens(settings, save=True)

        def read() -> Any:
            backend = Backend.load(folder, settings, is_slow)
            cls = classes.named(_class_name(folder, config))
            # The base class reads the special tokens and the attributes, as its version does.
            return cls._from_folder(folder, _defaults(cls.original), backend, options)

        tokenizer: Tokenizer = read_whole(folder, read)
        tokenizer.name_or_path = name
        return tokenizer


def _folder(name: str, hub_options: dict[str, Any], is_slow: bool) -> Path:
    if Path(name).is_dir():
        return Path(name, hub_options["subfolder"] or "")
    limits = dataclasses.asdict(isotok.Limits())
    return HubModel(name, **hub_options).folder(limits, prefers_json=not is_slow)


def _class_name(folder: Path, config: Any) -> str:
    model = _json(folder / "config.json") if config is None else config.to_dict()
    name = _json(folder / "tokenizer_config.json").get("tokenizer_class")
    name = name or model.get("tokenizer_class")
    name = name or TOKENIZER_MAPPING_NAMES.get(model.get("model_type"))
    # Version 4 lists a slow class and a fast one.
    return str((name[1] or name[0]) if isinstance(name, tuple) else name or "")


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise isotok.VocabularyError(f"{path}: {error}") from error


def _defaults(original: type) -> dict[str, Any]:
    """What the class assumes where its files are silent."""
    parameters = inspect.signature(original).parameters.values()
    return {
        parameter.name: parameter.default
        for parameter in parameters
        if parameter.default not in (None, parameter.empty)
    }
