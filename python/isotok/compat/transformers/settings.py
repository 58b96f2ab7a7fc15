"""Hands transformers' arguments to the core, where each works, holds already, or is refused."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import isotok
from isotok._runtime.pool import Source
from isotok._runtime.protocol import CLASS_OPTIONS
from isotok.compat.transformers.installed import parameters_of

CONFIG = "tokenizer_config.json"
_ROLES = "special_tokens_map.json"
# These go into the configuration, and only for a class that names them. `load` has no such option,
# or would refuse it although the class acts on it later, as on `tgt_lang` with a `text_target`.
_OF_SOME_CLASSES = {"extra_ids", "legacy_behaviour", "replace_word_delimiter_char", "tgt_lang"}


def is_taken(name: str, original: type) -> bool:
    """Whether the core reads this argument of `from_pretrained`, for a class of transformers."""
    if name in _OF_SOME_CLASSES:
        return name in parameters_of(original)
    names_tokens = name.endswith(("_token", "_special_tokens"))
    return name in CLASS_OPTIONS or (names_tokens and name != "use_auth_token")


def _is_same(core: isotok.Tokenizer, one: str, other: str) -> bool:
    return core.encode(one) == core.encode(other)


def _prefix_holds(core: isotok.Tokenizer, is_on: bool) -> bool:
    return _is_same(core, "a", " a") if is_on else not "".join(core.tokenize("a")).startswith("▁")


def _marks(core: isotok.Tokenizer, marker: int | None, place: int) -> bool:
    return core.encode("a", add_special=True)[place] == marker


# Scripts give one set of options to any model. The core refuses an option that it has no stage for,
# such as `add_prefix_space` for BERT. These tell whether the tokenizer is as asked anyway.
_HOLDS: dict[str, Callable[[isotok.Tokenizer, bool], bool]] = {
    # Each chooses between two forms of a stage, and means nothing without that stage.
    "legacy": lambda core, is_on: True,
    "fix_mistral_regex": lambda core, is_on: True,
    "add_prefix_space": _prefix_holds,
    "add_bos_token": lambda core, is_on: _marks(core, core.bos_id, 0) == is_on,
    "add_eos_token": lambda core, is_on: _marks(core, core.eos_id, -1) == is_on,
    "do_lower_case": lambda core, is_on: _is_same(core, "A", "a") == is_on,
    "strip_accents": lambda core, is_on: _is_same(core, "é", "e") == is_on,
    "keep_accents": lambda core, is_on: _is_same(core, "é", "e") != is_on,
    "remove_space": lambda core, is_on: _is_same(core, "a  a", "a a") == is_on,
}


def load_with(source: Source, settings: Mapping[str, Any]) -> isotok.Tokenizer:
    """The tokenizer of `source`, with `settings` in place of its own."""
    # None is no value for an option. In a configuration, some classes give it a meaning.
    options = {
        name: value
        for name, value in settings.items()
        if name in CLASS_OPTIONS and name not in _OF_SOME_CLASSES and value is not None
    }
    files = _configured(source.files, {k: v for k, v in settings.items() if k not in options})
    earlier = {name: value for name, value in source.options.items() if name not in settings}

    def load(options: Mapping[str, Any]) -> isotok.Tokenizer:
        return isotok.Tokenizer(source._replace(files=files, options={**earlier, **options}))

    doubtful = [name for name in _HOLDS if isinstance(options.get(name), bool)]
    try:
        return load(options)
    except isotok.InputError:
        if not doubtful:
            raise
    # The error does not say which option it is about, so they are added one by one.
    working = {name: value for name, value in options.items() if name not in doubtful}
    core = load(working)
    for name in doubtful:
        try:
            core = load({**working, name: options[name]})
            working[name] = options[name]
        except isotok.InputError:
            if not _HOLDS[name](core, options[name]):
                raise
    return core


def _configured(files: Mapping[str, bytes], settings: Mapping[str, Any]) -> dict[str, bytes]:
    """Arguments override the configuration in transformers, so the core finds them there."""
    files = dict(files)
    # transformers does not read what `save` adds for isotok.
    files.pop("isotok.json", None)
    for name in {CONFIG, _ROLES} & {CONFIG, *files}:
        try:
            old = dict(json.loads(files.get(name, b"{}")))
        except (ValueError, TypeError, RecursionError) as error:
            raise isotok.VocabularyError(f"{name}: {error}") from error
        kept = {key: value for key, value in old.items() if key not in settings}
        files[name] = json.dumps({**kept, **settings} if name == CONFIG else kept).encode()
    return files
