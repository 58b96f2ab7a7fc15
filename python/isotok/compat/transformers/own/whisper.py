"""Whisper. Its timestamps, prompts and normalizers are transformers' code, on top of this."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import isotok
from isotok.compat.transformers.saving import json_file, written
from isotok.compat.transformers.tokenizer import Parts, Tokenizer

_SPELLINGS = "normalizer.json"
_PREFIX_SETTINGS = ["language", "task", "predict_timestamps"]


class Whisper(Tokenizer):
    other_files = (_SPELLINGS,)
    timestamp_pat = re.compile(r"<\|\d+\.\d+\|>")
    english_spelling_normalizer: dict[str, str] | None = None

    def __init__(self, _parts: Parts, **settings: Any) -> None:
        super().__init__(_parts, **settings)
        path = Path(_parts.folder, _SPELLINGS)
        try:
            if path.is_file():
                self.english_spelling_normalizer = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError, RecursionError) as error:
            raise isotok.VocabularyError(f"{path}: {error}") from error

    def _own_attributes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {name: settings[name] for name in _PREFIX_SETTINGS}

    def set_prefix_tokens(
        self,
        language: str | None = None,
        task: str | None = None,
        predict_timestamps: bool | None = None,
    ) -> None:
        for name, value in zip(_PREFIX_SETTINGS, (language, task, predict_timestamps), strict=True):
            if value is not None:
                setattr(self, name, value)
        settings = {name: getattr(self, name) for name in _PREFIX_SETTINGS}
        wanted = self.prefix_tokens
        if self._tokenizer.markers_around()[0] != wanted:
            self._change(settings)
        if self._tokenizer.markers_around()[0] != wanted:
            raise isotok.InputError(
                "this tokenizer.json was saved with other first tokens; give language or task"
            )
        self.init_kwargs.update(settings)

    def save_vocabulary(
        self, save_directory: str | os.PathLike[str], filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        paths = super().save_vocabulary(save_directory, filename_prefix)
        if self.english_spelling_normalizer is not None:
            spellings = json_file(self.english_spelling_normalizer)
            paths += written({_SPELLINGS: spellings}, save_directory, filename_prefix)
        return tuple(dict.fromkeys(paths))
