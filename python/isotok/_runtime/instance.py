"""One instance of a module. It serves one call at a time."""

import contextlib
import ctypes
import json
import os
import sys
from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn, cast

import wasmtime

from isotok._errors import InputError, LimitError, SandboxError, VocabularyError, with_code
from isotok._runtime import fastcall, messages, protocol
from isotok._runtime.engine import compiled
from isotok._runtime.protocol import ADD_TOKENS, ENCODE, LOAD, PACK, PREPARE, RESERVE, SAVE
from isotok._runtime.values import json_bytes

ERROR_BY_STATUS: dict[int, type[Exception]] = {
    protocol.VOCABULARY_ERROR: VocabularyError,
    protocol.LIMIT_ERROR: LimitError,
    protocol.INPUT_ERROR: InputError,
    protocol.TYPE_ERROR: TypeError,
}

# Their cost follows the vocabulary, and not the request.
_ON_WHOLE_VOCABULARY = (LOAD, SAVE, PACK, ADD_TOKENS)
_PAGE = 1 << 16
_MADV_HUGEPAGE = 14
# Fuel stands behind the core's own meter. Both figures are per unit of the limit `work`.
_FUEL_PER_BYTE = 1000
_FUEL_PER_CALL = 20_000_000
# The core allows a long chat steps for each pair of its messages.
_CHAT_FUEL_FACTOR = 16
# Setting fuel is a call of its own, so one filling serves this many bytes of short requests.
_BYTES_PER_FILLING = protocol.SMALLEST_BUFFER // 2


class _Store(wasmtime.Store):
    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # By then wasmtime's own functions may be gone, and closing would print a traceback.
        if not is_finalizing():
            self.close()


def _instantiate(path: Path, memory: int) -> tuple[wasmtime.Store, wasmtime.Instance, bool]:
    """Also says whether the instance is compact, as it must be under `ulimit -v`."""
    for compact in (False, True):
        engine, module = compiled(path, compact)
        store = _Store(engine)
        # The core enforces the limit itself, and needs a few pages to say so.
        store.set_limits(memory_size=memory + 64 * _PAGE)
        # Copying the module's data in takes fuel.
        store.set_fuel(_FUEL_PER_CALL)
        with contextlib.suppress(wasmtime.WasmtimeError):
            return store, wasmtime.Instance(store, module, []), compact
    raise LimitError(messages.no_room())


def _ask_for_huge_pages(address: int, size: int) -> None:
    """Hash tables are read all over, and with small pages most reads would miss the TLB."""
    if sys.platform == "linux":
        ctypes.pythonapi.madvise(ctypes.c_void_p(address), ctypes.c_size_t(size), _MADV_HUGEPAGE)


class Instance:
    permit: object = None
    """By this its pool counts it."""

    def __init__(self, module: Path, memory: int) -> None:
        self._store, instance, compact = _instantiate(module, memory)
        exports = instance.exports(self._store)
        self._memory = cast(wasmtime.Memory, exports["memory"])
        self._reply_at: int = cast(wasmtime.Global, exports["REPLY"]).value(self._store) // 4
        self._call = fastcall.bind(self._store, cast(wasmtime.Func, exports["call"]))
        self._buffer_at = self._capacity = self._fuelled_bytes = 0
        self._work, self._file_size = protocol.DEFAULT_WORK, protocol.DEFAULT_FILE_SIZE
        self.is_sound = True
        self._map_memory()
        if not compact:
            _ask_for_huge_pages(self._address, 1 << 32)

    def close(self) -> None:
        # A view that outlived the store would point at nothing.
        self._bytes.release()
        self._words.release()
        self._store.close()

    def copy_from(self, other: "Instance") -> None:
        """Between calls, a module has all its state in its memory."""
        try:
            self._memory.grow(self._store, other._pages - self._pages)
        except wasmtime.WasmtimeError:
            raise LimitError(messages.no_room()) from None
        self._map_memory()
        # The buffer for requests may be as large as the files, and its content is not needed again.
        for start, end in [(0, other._buffer_at), (other._buffer_at + other._capacity, other.size)]:
            ctypes.memmove(self._address + start, other._address + start, end - start)
        self._work, self._file_size = other._work, other._file_size

    def prepare(self, request: Mapping[str, object]) -> Any:
        """Set the limits and the hash keys."""
        seed = int.from_bytes(os.urandom(8), "little")
        self.request(PREPARE, [json_bytes({**request, "seed": seed})])
        reply = json.loads(bytes(self.part(0)))
        self._work, self._file_size = reply["limits"]["work"], reply["limits"]["file_size"]
        self._fuelled_bytes = 0
        return reply

    def request(self, op: int, parts: Sequence[bytes], flags: int = 0, row: int = 0) -> None:
        lengths = list(map(len, parts))
        size = sum(lengths) + 4 * max(len(parts) - 1, 0)
        at = self._reserve(size)
        # Joining costs a copy, and writing one by one costs a step of Python each.
        for part in parts if size > 4096 * len(parts) else [b"".join(parts)]:
            self._bytes[at : at + len(part)] = part
            at += len(part)
        if len(parts) > 1:
            lengths.pop()
            self._bytes[at : at + 4 * len(lengths)] = array("I", lengths).tobytes()
        self._refuel(op, len(parts), size)
        self._run(op, flags, row, len(parts), size)

    def encode(self, text: bytes, flags: int) -> list[int]:
        """`request` and `part` in one, since short texts feel every step of Python."""
        size, at = len(text), self._buffer_at
        self._fuelled_bytes = fuelled = self._fuelled_bytes - size - 64
        # The smallest buffer holds all that one filling of fuel serves.
        if fuelled < 0:
            self.request(ENCODE, [text], flags)
        else:
            self._bytes[at : at + size] = text
            self._run(ENCODE, flags, 0, 1, size)
        words, reply = self._words, self._reply_at
        first = words[reply + 1] >> 2
        return words[first : first + (words[reply + 2] >> 2)].tolist()

    def part(self, index: int) -> memoryview:
        """A part of the reply. Copy it before the next call, which may move the memory."""
        place = self._reply_at + 1 + 2 * index
        at, size = self._words[place], self._words[place + 1]
        if at + size > self.size:
            self.is_sound = False
            raise SandboxError(messages.reply_outside())
        return self._bytes[at : at + size]

    def items(self) -> list[bytes]:
        """The items of a reply that has them end to end, and then where each ends."""
        data, ends = bytes(self.part(0)), self.part(1).cast("I")
        return [data[start:end] for start, end in pairwise([0, *ends])]

    def _map_memory(self) -> None:
        size = self._memory.data_len(self._store)
        self._address = address = ctypes.addressof(self._memory.data_ptr(self._store).contents)
        # ctypes keeps every array type that it makes, so one of the largest size serves all.
        self._bytes = memoryview((ctypes.c_ubyte * (1 << 32)).from_address(address)).cast("B")[
            :size
        ]
        self._words = self._bytes.cast("I")
        self.size, self._pages = size, size // _PAGE

    def _reserve(self, size: int) -> int:
        if size > self._capacity:
            self._capacity = 0
            self._refuel(RESERVE, 0, size)
            self._run(RESERVE, 0, 0, 0, min(size, 2**32 - 1))
            self._buffer_at, self._capacity = self._words[self._reply_at + 1], len(self.part(0))
        return self._buffer_at

    def _refuel(self, op: int, parts: int, size: int) -> None:
        # A small file may unpack to the largest, and parsing reads each byte just a few times.
        earned = self._file_size if op in _ON_WHOLE_VOCABULARY else self._work * size
        if op in (protocol.RENDER_CHAT, protocol.RENDER_CHATS):
            earned *= _CHAT_FUEL_FACTOR
        bytes_ahead = earned + self._work * (64 * parts + _BYTES_PER_FILLING)
        self._store.set_fuel(self._work * _FUEL_PER_CALL + _FUEL_PER_BYTE * bytes_ahead)
        # Only encoding costs in proportion to its request.
        is_short = op == ENCODE and 0 < size < 4096
        self._fuelled_bytes = _BYTES_PER_FILLING if is_short else 0

    def _run(self, op: int, flags: int, row: int, parts: int, size: int) -> None:
        try:
            if self._call(op, flags, row, parts, size) != self._pages:
                self._map_memory()
        except (wasmtime.Trap, wasmtime.WasmtimeError) as trap:
            self._fail(trap)
        if self._words[self._reply_at]:
            self._fail(None)

    def _fail(self, trap: Exception | None) -> NoReturn:
        if trap:
            self.is_sound = False
            self._map_memory()
        if kind := ERROR_BY_STATUS.get(self._words[self._reply_at]):
            message, code = (str(self.part(index), "utf-8", "replace") for index in (0, 1))
            raise with_code(kind(message), code) from None
        if self._store.get_fuel() == 0:
            error = LimitError("this ran out of fuel; raise the limit work")
            raise with_code(error, "raise_limit") from None
        raise SandboxError(messages.trapped()) from trap
