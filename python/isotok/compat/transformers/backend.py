"""Stands where transformers keeps a tokenizer of the `tokenizers` library. It never changes."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import isotok
from isotok._api.load import source_of
from isotok._api.save import saved_files
from isotok._files.writing import write_all
from isotok._runtime.forks import cached_property
from isotok._runtime.pool import Source
from isotok._runtime.protocol import TEMPLATE_FILE
from isotok.compat.transformers.settings import CONFIG, load_with

# For each, the core's name for the marker's id, and the marker's place in the template.
MARKER_SETTINGS = {"add_bos_token": ("bos_id", 0), "add_eos_token": ("eos_id", -1)}


class Part(NamedTuple):
    """A marker of the template, or the place of a text."""

    id: int
    type_id: int
    sequence: int


class _Model(NamedTuple):
    """The token-classification pipeline reads this to find words."""

    continuing_subword_prefix: str


class Backend:
    core: isotok.Tokenizer
    details: dict[str, Any]
    added_ids: dict[str, int]

    def __init__(self, core: isotok.Tokenizer) -> None:
        details = core._details()
        vars(self).update(
            core=core,
            details=details,
            added_ids={token["content"]: token["id"] for token in details["added_tokens"]},
            model=_Model(details["subword_prefix"]),
            decoder=_Decoder(details["byte_decoders"]),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self.core,)

    def __deepcopy__(self, memo: object) -> Backend:
        return self

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"isotok has no tokenizers.Tokenizer behind it, and so no {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"isotok has no tokenizers.Tokenizer behind it, so {name!r} is not set"
        )

    @classmethod
    def load(
        cls, files: Path | Mapping[str, Path | bytes], settings: Mapping[str, Any], is_slow: bool
    ) -> Backend:
        # Each call decides whether to clean up.
        options: dict[str, Any] = {"clean_up": False}
        if isinstance(files, Path) and (files / "tokenizer.json").is_file() and not is_slow:
            options["prefer"] = "tokenizer.json"
        source = source_of(files, None, options, isotok.Limits())
        # Any call may ask for token types.
        names = ["input_ids", "token_type_ids", "attention_mask"]
        return cls(load_with(source, {**settings, "model_input_names": names}))

    def with_settings(self, settings: Mapping[str, Any]) -> Backend:
        return Backend(load_with(self._source, settings))

    def with_tokens(self, tokens: Sequence[Mapping[str, Any]]) -> Backend:
        """`tokens` are spelled as in `tokenizer.json`."""
        return Backend(self.core._with_added(tokens))

    def to_str(self, pretty: bool = False) -> str:
        """The tokenizer.json, which libraries for constrained decoding read."""
        files = saved_files(self.core._pool, Path(os.devnull))
        if "tokenizer.json" not in files:
            raise isotok.InputError("this model has no tokenizer.json; use save_pretrained")
        document = json.loads(files["tokenizer.json"])
        return json.dumps(document, ensure_ascii=False, indent=2 if pretty else None)

    def save(self, path: str | os.PathLike[str], pretty: bool = True) -> None:
        write_all(Path(path).parent, {Path(path).name: self.to_str(pretty).encode()})

    def _with_options(self, **options: Any) -> Backend:
        source = self._source
        return Backend(isotok.Tokenizer(source._replace(options={**source.options, **options})))

    @property
    def _source(self) -> Source:
        return self.core._pool.source

    @property
    def family(self) -> str | None:
        """That of the slow class which the core follows, if it has read a `.model` file."""
        family: str | None = self.core._pool.description["family"]
        return family

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {**json.loads(self._source.files[CONFIG]), **self._source.options}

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

    def markers_around(self) -> tuple[list[int], list[int]]:
        """The ids before a lone text, and those after it."""
        ids = [part.id for part in self.templates[0]]
        text = [part.sequence for part in self.templates[0]].index(0)
        return ids[:text], ids[text + 1 :]

    def adds(self, setting: str) -> bool:
        """Whether the template has the marker of one of `MARKER_SETTINGS`."""
        role, place = MARKER_SETTINGS[setting]
        part = self.templates[0][place]
        return part.sequence < 0 and bool(part.id == getattr(self.core, role))

    def configuration(self) -> dict[str, Any]:
        """What a folder's `tokenizer_config.json` would say, for a file that comes without one."""
        described, markers = self.core._pool.description, self.core.special_tokens
        roles = {role: name for role, name in described["role_tokens"].items() if name in markers}
        templates = {
            "default" if file == TEMPLATE_FILE else Path(file).stem: text
            for file, text in described["chat_templates"]
        }
        types = ["token_type_ids"] if "cls_token" in roles else []
        return roles | {
            "chat_template": templates
            if set(templates) - {"default"}
            else templates.get("default"),
            "model_input_names": ["input_ids", *types, "attention_mask"],
            "model_max_length": self.core.max_length,
        }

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
