"""Fetches a model's tokenizer files from the Hugging Face hub, through `huggingface_hub`.

Its `snapshot_download` is of no use here. That moves the revision's ref before it has the files.
Offline, it accepts a cache whatever it lacks, or in version 2 may refuse it for a needless file.
"""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import urlsplit

from isotok._errors import InputError, IsotokError, VocabularyError
from isotok._files.hub_cache import HubCache, names_under
from isotok._files.names import ask, prepared
from isotok._files.offers import is_hub_name
from isotok._files.ranges import Attempt, RemoteFile
from isotok._files.retries import with_retries
from isotok._files.starts import read_start
from isotok._runtime import messages
from isotok._runtime.protocol import HUB_COMMIT

T = TypeVar("T")

# The hub may cut short a longer list of a model's files.
_MOST_SIBLINGS = 50_000
# Without a cache to fall back on, huggingface_hub also waits so long for an answer.
_PATIENT_SECONDS = 60


def _client() -> Any:
    try:
        import huggingface_hub.constants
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

    def folder(self, limits: dict[str, int], prefers_json: bool) -> Path:
        """The folder in the hub's cache, with every file of the model that may change the ids."""
        self._check_names()
        cache = self._cache()
        commit = cache.commit_of(self._revision)
        cached = _cached_folder(self.repo, cache, commit, limits, prefers_json) if commit else None
        return self._newest(cached, functools.partial(self._download, cache))

    def file(self, name: str, limits: dict[str, int]) -> Mapping[str, Path | bytes]:
        """One file by its name, as `load` takes it. Of a GGUF file, it is just the start."""
        self._check_names()
        if not isinstance(name, str):
            raise TypeError(messages.not_a_string("file"))
        if not PurePosixPath(name).name or _leads_outside(name):
            raise InputError(messages.bad_file())
        cache = self._cache()
        download = functools.partial(self._download_start, cache, name, limits)
        return {
            PurePosixPath(name).name: self._newest(cache.start_of(self._revision, name), download)
        }

    def _newest(self, cached: Path | IsotokError | None, download: Callable[[bool], T]) -> Path | T:
        """What the hub gives, or else the cache. `download` is told whether to be patient."""
        hub, failure = _client(), None
        if not (self.local_files_only or hub.constants.HF_HUB_OFFLINE):
            try:
                return download(not isinstance(cached, Path))
            except (IsotokError, hub.utils.RevisionNotFoundError):
                raise
            # Each version's HTTP library has errors of its own.
            except Exception as error:
                # A full disk is no reason to use an older commit.
                if isinstance(error, OSError) and isinstance(error.errno, int):
                    raise
                failure = error
        if isinstance(cached, Path):
            return cached
        # "models/bert" could be either, so the hub is asked first.
        if not cached and Path(self.repo).exists():
            raise VocabularyError(messages.seems_local(self.repo)) from failure
        if failure and _is_refusal(failure):
            raise failure
        missing = messages.not_cached("the files", self.repo)
        missing = messages.unreadable(self.repo, failure) if failure else missing
        raise (cached or hub.utils.LocalEntryNotFoundError(missing)) from failure

    def _download(self, cache: HubCache, is_patient: bool) -> Path:
        """The revision's ref moves last, so a failure leaves the cache at the earlier commit."""
        hub = _client()

        def call(function: Callable[..., Any], *arguments: str, **options: object) -> Any:
            request = functools.partial(
                function, self.repo, *arguments, token=self.token, **options
            )
            return with_retries(request) if is_patient else request()

        api = hub.HfApi()
        timeout = max(hub.constants.HF_HUB_ETAG_TIMEOUT, _PATIENT_SECONDS if is_patient else 0)
        model = call(api.model_info, revision=self._revision, timeout=timeout)
        commit, paths = model.sha, [file.rfilename for file in model.siblings or []]
        if not re.match(HUB_COMMIT, str(commit)):
            raise OSError("the hub's answer names no commit")
        if not 0 < len(paths) <= _MOST_SIBLINGS:
            paths = call(api.list_repo_files, revision=commit)
        names = ask(known=names_under(cache.prefix, paths))
        if not names:
            raise VocabularyError(messages.no_files_on_hub(PurePosixPath(self.repo, cache.prefix)))
        fetch = functools.partial(
            call, hub.hf_hub_download, revision=commit, cache_dir=cache.root.parent
        )
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(fetch, [cache.prefix + name for name in names]))
        cache.remember(self._revision, commit, ask(absent=names))
        return cache.folder(commit)

    def _download_start(
        self, cache: HubCache, name: str, limits: dict[str, int], is_patient: bool
    ) -> Path | bytes:
        hub = _client()
        attempt: Attempt = with_retries if is_patient else lambda request: request()
        url = hub.hf_hub_url(self.repo, cache.prefix + name, revision=self._revision)
        timeout = max(hub.constants.HF_HUB_ETAG_TIMEOUT, _PATIENT_SECONDS if is_patient else 0)
        found = attempt(lambda: hub.get_hf_file_metadata(url, token=self.token, timeout=timeout))
        if not re.match(HUB_COMMIT, str(found.commit_hash)):
            raise OSError("the hub's answer names no commit")
        start: Path | bytes | None = cache.start_of(found.commit_hash, name)
        if start is None:
            # Large files lie on another host, which must not get the token.
            is_on_hub = urlsplit(found.location)[:2] == urlsplit(url)[:2]
            headers = hub.utils.build_hf_headers(token=self.token if is_on_hub else False)
            remote = RemoteFile(hub, found.location, headers, attempt)
            with (
                contextlib.closing(remote),
                prepared(limits=limits, question={"known": []}) as (instance, _),
            ):
                start = read_start(remote.first, name, found.size or 0, instance)
        cache.remember_start(self._revision, found.commit_hash, name, start)
        return start

    @property
    def _revision(self) -> str:
        return self.revision or "main"

    def _cache(self) -> HubCache:
        root = Path(self.cache_dir or _client().constants.HF_HUB_CACHE).expanduser()
        prefix = "".join(f"{part}/" for part in PurePosixPath(self.subfolder or "").parts)
        return HubCache(root / f"models--{self.repo.replace('/', '--')}", prefix)

    def _check_names(self) -> None:
        repo = self.repo
        if not isinstance(repo, (str, os.PathLike)):
            raise TypeError(messages.not_a_string("repo"))
        is_path = isinstance(repo, os.PathLike) or repo.startswith((".", "/", "~"))
        if is_path or (not is_hub_name(repo) and Path(repo).exists()):
            raise VocabularyError(messages.seems_local(repo))
        if _leads_outside(self.subfolder or ""):
            raise InputError(messages.bad_subfolder())
        if _leads_outside(self._revision):
            raise InputError(messages.bad_revision())
        _client().utils.validate_repo_id(repo)


def _leads_outside(path: str) -> bool:
    return bool(Path(path).anchor) or ".." in Path(path).parts


def _cached_folder(
    repo: str, cache: HubCache, commit: str, limits: dict[str, int], prefers_json: bool
) -> Path | IsotokError:
    """The folder if it is sure to give the model's ids, or else the error for an offline call."""
    folder, knowledge = cache.folder(commit), cache.knowledge(commit, limits["file_size"])
    try:
        lacking = ask(limits, lacking={**knowledge, "prefers_json": prefers_json})
    except IsotokError as error:
        return error
    if lacking:
        is_unsure = knowledge["listed"] is None and folder.is_dir()
        cure = messages.load_as_it_is(folder) if is_unsure else ""
        return VocabularyError(messages.not_cached(", ".join(lacking), repo) + cure)
    if not folder.is_dir():
        return VocabularyError(messages.no_files_on_hub(PurePosixPath(repo, cache.prefix)))
    return folder


def _is_refusal(error: Exception) -> bool:
    """Whether the cure lies with the model's name or the token, and not with the connection."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status in (401, 403, 404) or isinstance(error, _client().utils.LocalTokenNotFoundError)
