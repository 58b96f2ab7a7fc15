"""Stands where transformers keeps a tokenizer of the `tokenizers` library. It never changes."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import isotok
from isotok._api.load import source_of
from isotok._runtime.forks import cached_property
from isotok._runtime.pool import Source
from isotok._runtime.protocol import CLASS_OPTIONS, LOAD_OPTIONS

_CONFIG, _ROLES = "tokenizer_config.json", "special_tokens_map.json"


class Part(NamedTuple):
    """A marker of the template, or the place of a text."""

    id: int
    type_id: int
    sequence: int


class Backend:
    def __init__(self, core: isotok.Tokenizer) -> None:
        self.core = core
        self.details = core._details()
        self.added_ids: dict[str, int] = {
            token["content"]: token["id"] for token in self.details["added_tokens"]
        }
        # The token-classification pipeline reads this to find words.
        self.model = SimpleNamespace(continuing_subword_prefix=self.details["subword_prefix"])
        self.decoder = _Decoder(self.details["byte_decoders"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self.core,)

    def __deepcopy__(self, memo: object) -> Backend:
        return self

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"isotok has no tokenizers.Tokenizer behind it, and so no {name!r}")

    @staticmethod
    def takes(setting: str) -> bool:
        """Whether the core reads this key of a tokenizer's configuration."""
        names_tokens = setting.endswith(("_token", "_special_tokens"))
        return setting in CLASS_OPTIONS or (names_tokens and setting != "use_auth_token")

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], is_slow: bool) -> Backend:
        # Each call decides whether to clean up.
        options: dict[str, Any] = {"clean_up": False}
        if (folder / "tokenizer.json").is_file() and not is_slow:
            options["prefer"] = "tokenizer.json"
        source = source_of(folder, None, options, isotok.Limits())
        # Any call may ask for token types.
        names = ["input_ids", "token_type_ids", "attention_mask"]
        return cls(isotok.Tokenizer(_configured(source, {**settings, "model_input_names": names})))

    def with_settings(self, settings: Mapping[str, Any]) -> Backend:
        return Backend(isotok.Tokenizer(_configured(self._source, settings)))

    def with_tokens(self, tokens: Sequence[Mapping[str, Any]]) -> Backend:
        """`tokens` are spelled as in `tokenizer.json`."""
        return Backend(self.core._with_added(tokens))

    def _with_options(self, **options: Any) -> Backend:
        source = self._source
        return Backend(isotok.Tokenizer(source._replace(options={**source.options, **options})))

    @property
    def _source(self) -> Source:
        return self.core._pool.source

    @cached_property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self._source.files[_CONFIG]))

    @cached_property
    def target(self) -> Backend:
        """A translation model's other side."""
        return self._with_options(side="target")

    @cached_property
    def templates(self) -> list[list[Part]]:
        """For one text and for a pair."""
        return [[Part(**part) for part in layout] for layout in self.details["templates"]]

    @cached_property
    def has_typed_markers(self) -> bool:
        """Whether a lone text's row has a token type other than 0, as XLNet's does."""
        return any(part.type_id for part in self.templates[0])

    def left_sides(self) -> dict[str, str]:
        """transformers takes the default sides from the last call that a tokenizer.json recalls."""
        sides = {"padding_side": "pads_left", "truncation_side": "truncates_left"}
        return {side: "left" for side, key in sides.items() if self.details[key]}


class _Decoder:
    """Version 5's `stop_strings` looks in a decoder's state for how tokens spell bytes."""

    def __init__(self, kinds: list[str]) -> None:
        self._kinds = kinds

    def __getstate__(self) -> str:
        return json.dumps([{"type": kind} for kind in self._kinds])


def _configured(source: Source, settings: Mapping[str, Any]) -> Source:
    """Arguments override the configuration in transformers, so the core finds them there."""
    files, replaced = dict(source.files), set(settings)
    # transformers does not read what `save` adds for isotok.
    files.pop("isotok.json", None)
    if replaced.intersection(LOAD_OPTIONS):
        # Version 5 writes this key, and the core then takes the saved stages as final.
        replaced.add("backend")
    for name in {_CONFIG, _ROLES} & {_CONFIG, *files}:
        try:
            old = dict(json.loads(files.get(name, b"{}")))
        except (ValueError, TypeError, RecursionError) as error:
            raise isotok.VocabularyError(f"{name}: {error}") from error
        kept = {key: value for key, value in old.items() if key not in replaced}
        files[name] = json.dumps({**kept, **settings} if name == _CONFIG else kept).encode()
    return source._replace(files=files)
