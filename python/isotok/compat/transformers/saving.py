"""`save_pretrained`: transformers writes the configuration, and the core the vocabulary."""

import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from transformers import PreTrainedTokenizerBase

import isotok
from isotok._api.save import saved_files
from isotok._files.writing import write_all
from isotok.compat.transformers.backend import MARKER_SETTINGS
from isotok.compat.transformers.installed import IS_VERSION_4, is_written_in_python

_JSON = "tokenizer.json"


class Saving(PreTrainedTokenizerBase):  # type: ignore[misc]
    # With this, transformers would save the slow class's name, whose files may be gone by now.
    can_save_slow_tokenizer = False

    def _slow_file_names(self) -> list[str]:
        names = self.original.vocab_files_names.values()
        return [name for name in names if name not in (_JSON, "tokenizer_config.json")]

    def save_vocabulary(
        self, save_directory: str | os.PathLike[str], filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        """Copies the files of the slow class, such as vocab.txt, if they are still there."""
        sources = [self._folder / name for name in self._slow_file_names()]
        files = {path.name: path.read_bytes() for path in sources if path.is_file()}
        return written(files, save_directory, filename_prefix)

    def save_pretrained(
        self,
        save_directory: str | os.PathLike[str],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
        push_to_hub: bool = False,
        **options: Any,
    ) -> tuple[str, ...]:
        """The base class overwrites files one by one, so it gets a folder of its own."""
        options.update(legacy_format=legacy_format, filename_prefix=filename_prefix)
        with tempfile.TemporaryDirectory() as temporary:
            # `push_to_hub` names the repository after the folder.
            folder = Path(temporary, Path(os.path.abspath(save_directory)).name)  # noqa: PTH100
            saved = super().save_pretrained(str(folder), **options)
            paths = sorted(path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
            write_all(Path(save_directory), files)
            # Last, so that a failed upload leaves the saved files. Only changed files are sent.
            if push_to_hub:
                shutil.rmtree(folder)
                super().save_pretrained(str(folder), push_to_hub=True, **options)
        return tuple(str(Path(save_directory, Path(path).relative_to(folder))) for path in saved)

    def _save_pretrained(
        self,
        save_directory: str | os.PathLike[str],
        file_names: tuple[str, ...],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
    ) -> tuple[str, ...]:
        """The base class has written the configuration and the chat templates."""
        path = Path(file_names[0])
        config = json.loads(path.read_bytes()) | self._left_out_of_config()
        path.write_bytes(json_file(config))

        # The rest of these is configuration.
        made = saved_files(self._tokenizer.core._pool, Path(save_directory))
        is_slow = is_written_in_python(self.original)
        paths: tuple[str, ...] = ()
        if is_slow or legacy_format is not False:
            paths += self._save_slow_files(made, save_directory, filename_prefix)
        if not is_slow and not legacy_format and _JSON in made:
            paths += written({_JSON: made[_JSON]}, save_directory, filename_prefix)
        if not is_slow and not paths:
            raise isotok.InputError(f"this tokenizer has no files for {legacy_format=}; give None")
        return (*file_names, *paths)

    def _save_slow_files(
        self, made: Mapping[str, bytes], folder: str | os.PathLike[str], prefix: str | None
    ) -> tuple[str, ...]:
        paths = self.save_vocabulary(folder, prefix)
        files = {name: made[name] for name in self._slow_file_names() if name in made}
        # Converters to other formats read this file, which version 5 no longer writes.
        size = self.vocab_size
        added = {token: id for token, id in self.added_tokens_encoder.items() if id >= size}
        if IS_VERSION_4 and added and (paths or files):
            files["added_tokens.json"] = json_file(added)
        return tuple(dict.fromkeys(paths + written(files, folder, prefix)))

    def _left_out_of_config(self) -> dict[str, Any]:
        # Version 5 leaves these out, and version 4 would then assume its class's defaults.
        markers = [name for name in MARKER_SETTINGS if name in self._tokenizer.settings]
        # transformers keeps the sides in tokenizer.json, as its last call left them.
        names = [*markers, "padding_side", "truncation_side"]
        # Version 5 keeps these there too, but a `.model` file is saved without a tokenizer.json.
        added = {id: token.__getstate__() for id, token in self.added_tokens_decoder.items()}
        return {name: getattr(self, name) for name in names} | {
            "added_tokens_decoder": {str(id): flags for id, flags in added.items()}
        }


def json_file(value: object) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"


def written(
    files: Mapping[str, bytes], folder: str | os.PathLike[str], prefix: str | None
) -> tuple[str, ...]:
    files = {f"{prefix}-{name}" if prefix else name: content for name, content in files.items()}
    write_all(Path(folder), files)
    return tuple(str(Path(folder, name)) for name in files)
