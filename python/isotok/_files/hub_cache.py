"""One model's folder in the cache of `huggingface_hub`. js/src/files/hub-cache.js is its twin."""

import contextlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from isotok._files.offers import listing
from isotok._runtime.protocol import CLASS_FILES, HUB_COMMIT, HUB_STARTS_FOLDER, TEMPLATE_FOLDER


def names_under(prefix: str, paths: Iterable[str]) -> list[str]:
    """The names that a listing of the model's folder `prefix` would have."""
    names = (path.removeprefix(prefix) for path in paths if path.startswith(prefix))
    return [name for name in names if "/" not in name.removeprefix(f"{TEMPLATE_FOLDER}/")]


@dataclass(frozen=True)
class HubCache:
    root: Path
    prefix: str
    """The subfolder with a final slash, or nothing."""

    def commit_of(self, revision: str) -> str | None:
        """The commit that a revision last stood for, if the cache has files of it."""
        ref = self.root / "refs" / revision
        commit = ref.read_text(errors="replace").strip() if ref.is_file() else revision
        is_cached = re.match(HUB_COMMIT, commit) and (self.root / "snapshots" / commit).is_dir()
        return commit if is_cached else None

    def folder(self, commit: str) -> Path:
        return self.root / "snapshots" / commit / self.prefix

    def knowledge(self, commit: str, most: int) -> dict[str, object]:
        """As the core's `Cached` has it. Of a file, it reads `most` bytes and one more."""
        present, absent = (
            listing(folder) if folder.is_dir() else {}
            for folder in (self.folder(commit), self._absences(commit))
        )
        configs = []
        for name in filter(present.__contains__, CLASS_FILES):
            with present[name].open("rb") as file:
                configs.append((name, file.read(most + 1).decode(errors="replace")))
        return {
            "present": list(present),
            "absent": list(absent),
            "listed": self._listed(commit),
            "configs": configs,
        }

    def remember(self, revision: str, commit: str, absent: Iterable[str]) -> None:
        """Notes what a later offline call needs to know. The cache may be read-only."""
        # Importing urllib would slow every other program's start.
        from isotok._files.download import keep

        with contextlib.suppress(OSError):
            for note in map(self._absences(commit).joinpath, absent):
                if not note.exists():
                    note.parent.mkdir(parents=True, exist_ok=True)
                    note.touch()
        with contextlib.suppress(OSError):
            if commit != self.commit_of(revision):
                keep(commit.encode(), self.root / "refs" / revision)

    def start_of(self, revision: str, name: str) -> Path | None:
        """What was read of one file when the revision was last asked for, or the whole file."""
        note = self._starts("refs", revision, name)
        noted = note.read_text(errors="replace") if note.is_file() else None
        for commit in (noted, revision, self.commit_of(revision)):
            if commit and re.match(HUB_COMMIT, commit):
                for path in (self._starts("starts", commit, name), self.folder(commit) / name):
                    if path.is_file():
                        return path
        return None

    def remember_start(self, revision: str, commit: str, name: str, start: Path | bytes) -> None:
        """The revision's own ref stays, since the other files may be of an earlier commit."""
        from isotok._files.download import keep

        with contextlib.suppress(OSError):
            if isinstance(start, bytes):
                keep(start, self._starts("starts", commit, name))
            keep(commit.encode(), self._starts("refs", revision, name))

    def _starts(self, kind: str, revision: str, name: str) -> Path:
        return self.root / HUB_STARTS_FOLDER / kind / revision / self.prefix / name

    def _absences(self, commit: str) -> Path:
        return self.root / ".no_exist" / commit / self.prefix

    def _listed(self, commit: str) -> list[str] | None:
        """`snapshot_download` of version 2 keeps a list of the model's files."""
        try:
            tree = json.loads((self.root / "trees" / f"{commit}.json").read_bytes())
            return names_under(self.prefix, tree["files"]) if tree["format_version"] == 1 else None
        except (OSError, ValueError, KeyError, TypeError):
            return None
