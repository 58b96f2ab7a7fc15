"""Processes with little address space, or with no home to write to."""

import pytest

from helpers.processes import run_python

pytestmark = pytest.mark.slow

HELLO = """
import isotok
print(isotok.load("gpt2").encode("Hello world"))
"""
UNDER_2_GIB = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
import isotok
"""
# Permissions do not bind root, so the child turns into a user without an account.
AS_ANOTHER_USER = """
import os, pathlib, tempfile, isotok
wasm = isotok._files.shipped.MODULE_PATH.read_bytes()
pathlib.Path.read_bytes = lambda path: wasm
os.environ.pop("XDG_CACHE_HOME", None)
if not os.environ["HOME"]:
    del os.environ["HOME"]
if os.getuid() == 0:
    os.setuid(54321)
print(isotok.load(b"a a").encode("aa"))
"""


def test_tokenizers_and_threads_under_ulimit_v():
    script = """
from concurrent.futures import ThreadPoolExecutor
tokenizers = [isotok.load(name) for name in ["gpt2", "clip"] * 4]
with ThreadPoolExecutor(4) as pool:
    counts = list(pool.map(lambda tok: tok.count(" the" * 10**6), tokenizers * 2))
assert counts == [10**6] * 16
batch = tokenizers[0].encode_batch([" the" * 1000] * 3000, threads=4)
assert list(batch[2999]) == [262] * 1000
"""
    run_python(UNDER_2_GIB + script)


def test_running_out_of_addresses_is_an_error():
    script = """
tok, held = isotok.load("gpt2"), []
for action in [lambda: tok.count("a" * 200_000_000), lambda: held.append(isotok.load(b"a a"))]:
    try:
        for _ in range(1000):
            action()
    except isotok.LimitError:
        held.clear()
        print(tok.encode("Hello world"))
"""
    assert run_python(UNDER_2_GIB + script) == "[15496, 995]\n" * 2


@pytest.mark.parametrize("home", ["read-only", "unknown"])
def test_a_home_that_cannot_hold_the_cache(home):
    # Only root may write to the file system's root.
    assert run_python(AS_ANOTHER_USER, HOME="/" if home == "read-only" else "") == "[256]\n"


def test_a_home_that_is_no_folder():
    assert run_python(HELLO, HOME="/dev/null", XDG_CACHE_HOME="") == "[15496, 995]\n"


def test_a_limit_on_the_size_of_files(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    # Python would leave half-written bytecode for other tests to import.
    environment = {"XDG_CACHE_HOME": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    assert run_python(limit + HELLO, **environment) == "[15496, 995]\n"
