"""The files that the tests read and that the repository does not hold.

outside.json lists them by source, each with its SHA-256. The maintainers keep them in ../shared,
whose layout gives them their names. For anyone else, a file is fetched into a cache on its first
use, if its source allows. A file that cannot be had skips the test, with the reason.
"""

import contextlib
import hashlib
import json
import lzma
import tarfile
import tempfile
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import pytest
from filelock import FileLock

from helpers.made_files import RECIPES
from helpers.paths import CACHE, ROOT
from helpers.registries import CLIENTS
from isotok._files.download import keep

SOURCES = json.loads(Path(__file__).with_name("outside.json").read_bytes())


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def describe(source):
    keys = ("repo", "revision", "package", "version", "about")
    return f"{source['kind']}: {' '.join(source[key] for key in keys if key in source)}"


class OutsideFiles:
    def __init__(self, sources, beside, cache_folder):
        self.beside, self.cache_folder = beside, cache_folder
        self.source_of = {name: source for source in sources for name in source["files"]}
        # conftest.py sets this for --all.
        self.may_download = False
        self._intact = set()
        # Why a source failed, so that a machine without a network waits only once for each.
        self._failures = {}

    def names_in(self, name):
        """The listed file of that name, or all those in that folder."""
        return [it for it in self.source_of if it == name or it.startswith(f"{name}/")]

    def path(self, name):
        names = self.names_in(name)
        assert names, f"list {name} in outside.json, with its source and checksum"
        if found := self.find_beside(name):
            return found
        for it in names:
            if self.source_of[it]["kind"] not in (*CLIENTS, "made"):
                origin = describe(self.source_of[it])
                pytest.skip(f"needs ../shared/{name}, which no registry has ({origin})")
        for it in names:
            if not self._is_cached(it):
                self._fetch(it)
        return self.cache_folder / "outside" / name

    def find_beside(self, name):
        """Its path in ../shared, or None. A model's folder is an archive there, and is unpacked."""
        path, archive = self.beside / name, self.beside / f"{name}.tar.xz"
        if (packed := self.beside / f"{name}.xz").exists():
            return self._unpacked(packed, self.cache_folder / "zoo" / name)
        if not archive.exists():
            return path if path.exists() else None
        root = self.cache_folder / "zoo" / str(archive.stat().st_size)
        if not (root / path.name).exists():
            root.mkdir(parents=True, exist_ok=True)
            # Another process of the tests may be doing the same.
            with tempfile.TemporaryDirectory(dir=root) as partial, tarfile.open(archive) as files:
                files.extractall(partial, filter="data")
                with contextlib.suppress(OSError):
                    Path(partial, path.name).rename(root / path.name)
        return root / path.name

    def _unpacked(self, packed, path):
        if not path.exists():
            keep(lzma.decompress(packed.read_bytes()), path)
        return path

    def _is_cached(self, name):
        path, entry = self.cache_folder / "outside" / name, self.source_of[name]["files"][name]
        if name in self._intact or (path.exists() and sha256(path.read_bytes()) == entry["sha256"]):
            self._intact.add(name)
        return name in self._intact

    def _fetch(self, name):
        source = self.source_of[name]
        origin = describe(source)
        if source["kind"] == "made":
            self._store(name, RECIPES[name]())
            return
        if not self.may_download:
            pytest.skip(f"needs files that --all downloads ({origin})")
        locks = self.cache_folder / "locks"
        locks.mkdir(parents=True, exist_ok=True)
        # A second worker waits here for the first one's download, and then finds the file.
        with FileLock(locks / sha256(origin.encode())):
            if origin not in self._failures and not self._is_cached(name):
                self._download(source)
        if origin in self._failures:
            pytest.skip(f"cannot download from {origin}: {self._failures[origin]}")

    def _download(self, source):
        """Keeps all of the source's files, since one package may hold dozens."""
        paths = {entry["path"] for entry in source["files"].values()}
        with tempfile.TemporaryDirectory() as folder:
            try:
                contents = CLIENTS[source["kind"]](source, paths, Path(folder))
            except OSError as error:
                self._failures[describe(source)] = str(error)
                return
        for name, entry in source["files"].items():
            content = contents[entry["path"]]
            # A chat template may be a string inside a JSON file, at these keys.
            if "keys" in entry:
                content = reduce(getitem, entry["keys"], json.loads(content)).encode()
            self._store(name, content)

    def _store(self, name, content):
        source, path = self.source_of[name], self.cache_folder / "outside" / name
        if sha256(content) != source["files"][name]["sha256"]:
            pytest.fail(f"{name} ({describe(source)}) does not have the checksum in outside.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        # The file appears whole or not at all, and a model's folder never holds a stray one.
        with tempfile.TemporaryDirectory(dir=self.cache_folder) as partial:
            Path(partial, "file").write_bytes(content)
            Path(partial, "file").replace(path)


FILES = OutsideFiles(SOURCES, ROOT.parent / "shared", CACHE)


def shared(name):
    """The path of a listed file, or of a folder of them."""
    return FILES.path(name)


def is_available(name):
    try:
        shared(name)
    except pytest.skip.Exception:
        return False
    return True


@cache
def shared_rows(name):
    opener = lzma.open if name.endswith(".xz") else open
    with opener(shared(name), "rb") as lines:
        return [json.loads(line) for line in lines]
