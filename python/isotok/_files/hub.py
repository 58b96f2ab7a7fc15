"""Fetches a model's tokenizer files from the Hugging Face hub, through `huggingface_hub`."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from isotok._errors import InputError, VocabularyError
from isotok._runtime import messages
from isotok._runtime.protocol import HUB_NAME


def is_hub_name(name: str) -> bool:
    return bool(re.match(HUB_NAME, name))


def _client() -> Any:
    try:
        import huggingface_hub.utils
    except ImportError as error:
        raise ImportError("from_pretrained needs huggingface_hub, the extra [hub]") from error
    return huggingface_hub


@dataclass(frozen=True)
class HubModel:
    repo: str
    revision: str | None
    subfolder: str | None
    cache_dir: str | os.PathLike[str] | None
    token: str | bool | None = field(repr=False)
    local_files_only: bool

    def download(self, names: list[str]) -> Path:
        """The folder in the hub's cache that holds the model's files with these names."""
        self._check_names()
        inside = PurePosixPath(glob.escape(self.subfolder or ""))
        try:
            snapshot = _client().snapshot_download(
                **self._place(),
                **self._access(),
                allow_patterns=[str(inside / name) for name in names],
                # The hub's stars match slashes too.
                ignore_patterns=[
                    str(inside / "*" / name) for name in names if name.startswith("*")
                ],
            )
        except OSError as error:
            # "models/bert" could be either, so the hub is asked first.
            if Path(self.repo).exists():
                raise VocabularyError(messages.seems_local(self.repo)) from error
            raise
        folder = Path(snapshot, self.subfolder or "")
        if not folder.is_dir():
            raise VocabularyError(messages.no_files_on_hub(PurePosixPath(self.repo, inside)))
        return folder

    def check_absent(self, names: list[str]) -> None:
        """Offline, the cache gives whatever it has. So the model itself must lack these files."""
        if unsure := [name for name in names if not self._is_absent(name)]:
            raise VocabularyError(messages.not_cached(", ".join(unsure), self.repo))

    def _check_names(self) -> None:
        repo = self.repo
        if not isinstance(repo, (str, os.PathLike)):
            raise TypeError(messages.not_a_string("repo"))
        is_path = isinstance(repo, os.PathLike) or repo.startswith((".", "/", "~"))
        if is_path or (not is_hub_name(repo) and Path(repo).exists()):
            raise VocabularyError(messages.seems_local(repo))
        subfolder = PurePosixPath(self.subfolder or "")
        if subfolder.is_absolute() or ".." in subfolder.parts:
            raise InputError(messages.bad_subfolder())

    def _is_absent(self, name: str) -> bool:
        hub, path = _client(), str(PurePosixPath(self.subfolder or "", name))
        # The cache remembers a file that the hub did not have, and then gives a marker.
        if hub.try_to_load_from_cache(filename=path, **self._place()) is not None:
            return True
        try:
            hub.hf_hub_download(filename=path, **self._place(), **self._access())
        except hub.utils.LocalEntryNotFoundError:
            return False
        except hub.utils.EntryNotFoundError:
            pass
        return True

    def _place(self) -> dict[str, object]:
        return {"repo_id": self.repo, "revision": self.revision, "cache_dir": self.cache_dir}

    def _access(self) -> dict[str, object]:
        return {"token": self.token, "local_files_only": self.local_files_only}
