"""The npm package as a user gets it from a fresh clone, and what a page downloads of it."""

import gzip
import shutil
import subprocess

import pytest

import isotok
from helpers.paths import ROOT
from helpers.runtimes import program

JS = ROOT / "js"


def tool(script):
    path = ROOT / "node_modules" / script
    if not path.exists():
        pytest.skip("needs the development tools: npm ci")
    return path


def npm(*arguments, cwd):
    command = [program("npm"), "--no-audit", "--no-fund", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


def copy_clone(clone):
    """What npm needs of the working tree, without the files that prepack.js makes."""
    made = shutil.ignore_patterns(
        "assets", "builds", "licenses", ".partial-*", "__pycache__", "*.tgz"
    )
    for folder in ("js", "python", "docs", "licenses"):
        shutil.copytree(ROOT / folder, clone / folder, ignore=made)
    for name in ("LICENSE", "NOTICE", "package.json", "package-lock.json", ".gitignore", ".npmrc"):
        shutil.copy(ROOT / name, clone)
    return clone


def install_tarball(clone, app):
    npm("pack", "--offline", cwd=copy_clone(clone) / "js")
    (app / "package.json").write_text('{"type": "module"}')
    npm("install", "--offline", clone / f"js/isotok-{isotok.__version__}.tgz", cwd=app)


class Downloads:
    """What a browser's context has fetched."""

    def __init__(self, context, app):
        self._responses = []
        context.on("response", lambda response: self._responses.append(response))
        self._assets = sorted((app / "node_modules/isotok/assets").iterdir())

    def _bodies(self):
        return {it.url: it.body() for it in self._responses if it.status == 200}.values()

    def assets(self):
        """Bundlers rename files, so each asset is known by a stretch of its content."""
        fetched = b"".join(self._bodies())
        return {path.stem for path in self._assets if path.read_bytes()[200:1200] in fetched}

    def gzipped_size(self):
        """At the level that servers compress with by default."""
        return sum(len(gzip.compress(body, 6)) for body in self._bodies())
