"""Compiles a module once per process, and keeps the machine code in the user's cache folder."""

import contextlib
import functools
import os
import sys
import time
from importlib.util import source_hash
from pathlib import Path

import wasmtime

from isotok._files.shipped import CHAT_MODULE_PATH
from isotok._runtime.forks import guard_forks

# Several environments may share the cache, each with its own release, so the others' code stays
# for a while.
_MOST_CACHED = 16
_LONGEST_UNUSED_SECONDS = 30 * 24 * 3600

guard_forks()


def _new_engine(path: Path, compact: bool) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.consume_fuel = True
    # A forked child hangs on its parent's compiler threads.
    config.parallel_compilation = False
    # Small enough to trap before a thread's own stack overflows. Only templates recurse, and the
    # deepest that the module allows takes about half of their share.
    config.max_wasm_stack = (512 if path == CHAT_MODULE_PATH else 128) << 10
    # Sharing the module's data takes a file in memory, which `ulimit -f` may forbid.
    config.memory_init_cow = False
    if sys.platform == "darwin":
        config.macos_use_mach_ports = False
    if compact:
        config.memory_reservation = 0
        config.memory_guard_size = 64 << 10
        config.memory_reservation_for_growth = 64 << 20
    return wasmtime.Engine(config)


def _cache_path(wasm: bytes, compact: bool) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "isotok")
    # wasmtime refuses code from another release, engine set-up or processor, and we compile anew.
    variant = f"{Path(wasmtime.__file__).stat().st_mtime_ns} {compact}"
    # Python names its own compiled files' sources by this hash. SHA-256 can take 40 ms per start.
    return folder / f"{source_hash(wasm).hex()}{source_hash(variant.encode()).hex()}.cwasm"


def _is_own(status: os.stat_result) -> bool:
    return sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)


def _read_cached(path: Path) -> bytes | None:
    """wasmtime runs whatever it is given, so the code must be the user's own, and whole."""
    with path.open("rb") as file:
        checksum, code = file.read(8), file.read()
        trusted = _is_own(os.fstat(file.fileno())) and source_hash(code) == checksum
    return code if trusted else None


def _write_cached(path: Path, code: bytes) -> None:
    import tempfile

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(source_hash(code) + code)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _remove_unused(folder: Path) -> None:
    last_used = {path: path.stat().st_mtime for path in folder.glob(f"{'[0-9a-f]' * 32}.cwasm")}
    for place, path in enumerate(sorted(last_used, key=last_used.__getitem__, reverse=True)):
        if place >= _MOST_CACHED or time.time() - last_used[path] > _LONGEST_UNUSED_SECONDS:
            path.unlink(missing_ok=True)


@functools.cache
def compiled(path: Path, compact: bool) -> tuple[wasmtime.Engine, wasmtime.Module]:
    """`compact` checks bounds in code, instead of reserving 4 GiB of addresses per instance."""
    engine, wasm = _new_engine(path, compact), path.read_bytes()
    # A user without a home is a RuntimeError.
    with contextlib.suppress(OSError, RuntimeError, wasmtime.WasmtimeError):
        if code := _read_cached(cached := _cache_path(wasm, compact)):
            # Marks it as in use, where the cache can be written.
            with contextlib.suppress(OSError):
                os.utime(cached)
            return engine, wasmtime.Module.deserialize(engine, code)
    module = wasmtime.Module(engine, wasm)
    with contextlib.suppress(OSError, RuntimeError):
        _write_cached(cached := _cache_path(wasm, compact), bytes(module.serialize()))
        _remove_unused(cached.parent)
    return engine, module
