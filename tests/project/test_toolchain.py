"""The Rust tests pass, and every generated file is what its source gives."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers.marks import needs_unicode_14
from helpers.outside import shared
from helpers.paths import ROOT
from identical.table import TABLE, outside_files

PINNED_RUST = Path.home() / ".cache/isotok/rust-1.96/bin"
RUST_PATH = os.pathsep.join([str(PINNED_RUST), os.environ.get("PATH", "")])


def run(*command, cwd=ROOT, env=None):
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def ask_rustc(*arguments):
    rustc = shutil.which("rustc", path=RUST_PATH)
    if rustc is None:
        return ""
    return subprocess.run([rustc, *arguments], capture_output=True, text=True).stdout.strip()


def rust_version():
    words = ask_rustc("--version").split()
    return tuple(map(int, words[1].split(".")[:2])) if words else ()


@pytest.mark.slow
def test_rust_tests_pass():
    if rust_version() < (1, 95):
        pytest.skip("needs Rust 1.95 or later")
    cargo = shutil.which("cargo", path=RUST_PATH)
    env = {**os.environ, "PATH": RUST_PATH}
    run(cargo, "test", "--locked", cwd=ROOT / "wasm-core", env=env)


@pytest.mark.slow
def test_committed_module_is_what_the_source_builds():
    library = ask_rustc("--print", "target-libdir", "--target", "wasm32-unknown-unknown")
    if not os.environ.get("CI") and not (rust_version() == (1, 96) and Path(library).is_dir()):
        pytest.skip("needs Rust 1.96 with wasm32, which scripts/build_module.py installs")
    run(sys.executable, "scripts/build_module.py", "--check")


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the tables come from Python 3.11")
def test_tables_are_what_their_sources_give():
    run(sys.executable, "scripts/generate_tables.py", "--check")


def test_the_module_stays_under_700_kb_gzipped():
    assert len(gzip.compress((ROOT / "python/isotok/isotok.wasm").read_bytes())) < 700_000


def test_the_hosts_protocol_is_the_cores():
    run(sys.executable, "scripts/generate_protocol.py", "--check")


@pytest.mark.slow
@needs_unicode_14
def test_the_cases_expect_what_the_references_give():
    for name in outside_files(TABLE.read_bytes()):
        shared(name)
    pytest.importorskip("open_clip")
    run(sys.executable, "scripts/generate_cases.py", "--check")


@pytest.mark.download
def test_vocabularies_are_what_their_sources_give():
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download("openai-community/gpt2", "merges.txt")
    except OSError as error:
        pytest.skip(f"needs huggingface.co: {error}")
    run(sys.executable, "scripts/derive_vocabularies.py", "--check")
