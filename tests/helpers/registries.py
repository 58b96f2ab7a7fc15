"""Files from the hub, npm and PyPI. Each registry's own client fetches them, with the user's
settings for mirrors and certificates. A `source` is an entry of outside.json."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from helpers import hub
from helpers.runtimes import program


def from_hub(source, paths, folder):
    client = pytest.importorskip("huggingface_hub")
    # Not into the user's cache of the hub, where other tests would find a part of a model.
    options = {"revision": source["revision"], "cache_dir": folder}
    with hub.allowing(True):
        files = {path: client.hf_hub_download(source["repo"], path, **options) for path in paths}
    return {path: Path(file).read_bytes() for path, file in files.items()}


def from_npm(source, paths, folder):
    package = f"{source['package']}@{source['version']}"
    _run(program("npm"), "pack", "--ignore-scripts", package, cwd=folder)
    [archive] = folder.glob("*.tgz")
    return read_archive(archive, paths)


def from_pypi(source, paths, folder):
    # pip runs an sdist's build script to learn its metadata, but only after this checksum holds.
    requirement = f"{source['package']}=={source['version']} --hash=sha256:{source['sha256']}"
    (folder / "requirements.txt").write_text(requirement)
    options = ["--no-deps", "--ignore-requires-python", "--dest=out", "-r", "requirements.txt"]
    if source.get("sdist"):
        options.append(f"--no-binary={source['package']}")
    _run(sys.executable, "-m", "pip", "download", *options, cwd=folder)
    [archive] = (folder / "out").iterdir()
    return read_archive(archive, paths)


# Each is given an empty folder, and returns the bytes by path or raises OSError.
CLIENTS = {"hub": from_hub, "npm": from_npm, "pypi": from_pypi}


def _run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1800)
    if result.returncode:
        raise OSError(result.stderr.strip()[-500:])


def read_archive(archive, paths):
    """A wheel's or a tarball's files by path. The path "" stands for the archive itself."""
    if paths == {""}:
        return {"": archive.read_bytes()}
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            return {path: wheel.read(path) for path in paths}
    return dict(tarball_files(archive, paths.__contains__))


def tarball_files(archive, is_wanted):
    """The path and bytes of each wanted file. A path leaves out the folder that holds them all."""
    with tarfile.open(archive) as files:
        for member in files:
            path = member.name.partition("/")[2]
            if member.isfile() and is_wanted(path):
                yield path, files.extractfile(member).read()
