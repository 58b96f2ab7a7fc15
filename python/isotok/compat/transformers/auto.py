"""Finds a model's files, and the class that transformers would read them with."""

import contextlib
import dataclasses
import json
import os
from pathlib import Path, PurePosixPath
from typing import Any

from transformers import AddedToken
from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES

import isotok
from isotok._files.hub import HubModel
from isotok._files.offers import listing
from isotok._files.reading import read_whole
from isotok.compat.transformers import classes, own
from isotok.compat.transformers.backend import Backend
from isotok.compat.transformers.calling import refuse
from isotok.compat.transformers.installed import IS_VERSION_4, is_written_in_python, parameters_of
from isotok.compat.transformers.settings import CONFIG, is_taken
from isotok.compat.transformers.tokenizer import Parts, Tokenizer

_HUB_OPTIONS = ["revision", "subfolder", "cache_dir", "token", "local_files_only"]
# What every tokenizer of transformers takes, besides the special tokens.
_ATTRIBUTES = {
    "chat_control_tokens",
    "chat_template",
    "clean_up_tokenization_spaces",
    "max_len",
    "model_input_names",
    "model_max_length",
    "padding_side",
    "sanitize_control_tokens",
    "split_special_tokens",
    "truncation_side",
    "verbose",
}
if not IS_VERSION_4:
    _ATTRIBUTES |= {
        "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output",
        "response_template",
    }
# Scripts often give these, and they change no call in transformers either.
_WITHOUT_EFFECT = {"device_map", "dtype", "max_length", "padding", "torch_dtype", "truncation"}
# These concern a model's own code, which never runs, and downloads, which resume anyway.
_WITHOUT_EFFECT |= {"code_revision", "resume_download"}
# Libraries pass on their own defaults, such as `proxies=None`. Any other value is refused.
_ONLY_EMPTY = {"force_download", "never_split", "proxies", "sp_model_kwargs", "use_auth_token"}


class AutoTokenizer:
    @staticmethod
    def from_pretrained(
        pretrained_model_name_or_path: str | os.PathLike[str],
        *,
        use_fast: bool = True,
        config: Any = None,
        trust_remote_code: bool | None = None,
        gguf_file: str | None = None,
        **options: Any,
    ) -> Tokenizer:
        """The tokenizer of a model on the hub or in a folder. A model's own code is never run."""
        name = os.fspath(pretrained_model_name_or_path)
        hub_options = {key: options.pop(key, None) for key in _HUB_OPTIONS}
        options = {
            key: value
            for key, value in options.items()
            if key not in _WITHOUT_EFFECT and (key not in _ONLY_EMPTY or value)
        }
        from_slow = options.pop("from_slow", False)
        # With `from_slow`, transformers copies the tokens first, and a copy's flags are settled.
        if not from_slow:
            _mark_special(list(options.values()))
        is_slow = from_slow or not use_fast
        if gguf_file is None:
            folder = _folder(name, hub_options, is_slow)
            tokenizer: Tokenizer = read_whole(
                folder,
                lambda: _read(name, folder, hub_options, config, is_slow, use_fast, dict(options)),
            )
        else:
            tokenizer = _read_gguf(name, gguf_file, hub_options, options)
        tokenizer.name_or_path = name
        return tokenizer


def _read(
    name: str,
    folder: Path,
    hub_options: dict[str, Any],
    model_config: Any,
    is_slow: bool,
    use_fast: bool,
    options: dict[str, Any],
) -> Any:
    saved = _json(folder / CONFIG)
    class_name = saved.get("tokenizer_class") or _class_of_model(folder, model_config)
    cls = classes.named(str(class_name or ""))
    settings = _for_core(options, cls)
    # Version 5 saves a translation model's template for the side that it last encoded.
    language = saved.get("src_lang") or parameters_of(cls.original).get("src_lang")
    if "backend" in saved and "src_lang" in parameters_of(cls.original):
        settings.setdefault("src_lang", language)
    # Version 4's general class would add token types, which such a model does not take.
    if IS_VERSION_4 and class_name == "TokenizersBackend" and "model_input_names" not in saved:
        options.setdefault("model_input_names", ["input_ids", "attention_mask"])

    if not use_fast and own.hides_model_file(cls.original, folder):
        backend = _from_model_file(folder, saved, settings)
    else:
        backend = Backend.load(folder, settings, is_slow or is_written_in_python(cls.original))
    own.check(cls.original, backend)
    if not Path(name).is_dir():
        for file in cls.other_files:
            _fetch(name, folder, file, hub_options)
    # The base class reads the special tokens and the attributes, as its version does.
    return cls._from_folder(folder, backend, options)


def _from_model_file(folder: Path, saved: dict[str, Any], settings: dict[str, Any]) -> Backend:
    """Reads a folder as its slow class does, which takes only added tokens from tokenizer.json."""
    if "added_tokens_decoder" not in saved:
        added = Backend.load(folder, {}, is_slow=False).details["added_tokens"]
        settings = {**settings, "added_tokens_decoder": {str(it["id"]): it for it in added}}
    files = {name: path for name, path in listing(folder).items() if name != "tokenizer.json"}
    return Backend.load(files, settings, is_slow=True)


def _read_gguf(
    name: str, file: str, hub_options: dict[str, Any], options: dict[str, Any]
) -> Tokenizer:
    """Such a file names no class, and stands in for the configuration too."""
    cls = classes.named("")
    if Path(name).is_dir():
        source: Any = Path(name, hub_options["subfolder"] or "", file)
    else:
        source = HubModel(name, **hub_options).file(file, dataclasses.asdict(isotok.Limits()))
    backend = Backend.load(source, _for_core(options, cls), is_slow=False)
    return cls(Parts(backend, Path(os.devnull)), **backend.configuration() | options)


def _mark_special(value: Any) -> None:
    """A special `AddedToken` is not `normalized`, unless its maker said so."""
    if isinstance(value, AddedToken):
        value.special = True
    elif isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            _mark_special(item)


def _for_core(options: dict[str, Any], cls: type[Tokenizer]) -> dict[str, Any]:
    settings = {key: value for key, value in options.items() if key not in _ATTRIBUTES}
    refuse([key for key in settings if not is_taken(key, cls.original)], "from_pretrained")
    return dict(Tokenizer.convert_added_tokens(settings, save=True))


def _folder(name: str, hub_options: dict[str, Any], is_slow: bool) -> Path:
    if Path(name).is_dir():
        return Path(name, hub_options["subfolder"] or "")
    limits = dataclasses.asdict(isotok.Limits())
    return HubModel(name, **hub_options).folder(limits, prefers_json=not is_slow)


def _fetch(repo: str, folder: Path, file: str, hub_options: dict[str, Any]) -> None:
    """Adds a file to a model's folder in the hub's cache, if that commit of the model has it."""
    import huggingface_hub.errors

    subfolder = PurePosixPath(hub_options["subfolder"] or "")
    commit = folder.parts[-1 - len(subfolder.parts)]
    options = {key: hub_options[key] for key in ("cache_dir", "token", "local_files_only")}
    # Offline, the error is of the same kind.
    with contextlib.suppress(huggingface_hub.errors.EntryNotFoundError):
        huggingface_hub.hf_hub_download(repo, str(subfolder / file), revision=commit, **options)


def _class_of_model(folder: Path, config: Any) -> Any:
    model = _json(folder / "config.json") if config is None else config.to_dict()
    name = model.get("tokenizer_class") or TOKENIZER_MAPPING_NAMES.get(model.get("model_type"))
    # Version 4 lists a slow class and a fast one.
    return (name[1] or name[0]) if isinstance(name, tuple) else name


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError, RecursionError) as error:
        raise isotok.VocabularyError(f"{path}: {error}") from error
