"""isotok's Python host on a native build of its core. Give it only files that you trust."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

from isotok import Tokenizer
from isotok._runtime.instance import ERROR_BY_STATUS, Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import ENCODE
from isotok_native._core import Core


class _NativeInstance(Instance):
    def __init__(self, module: Path, memory: int) -> None:
        self._core, self.size, self.is_sound = Core(), 0, True

    def close(self) -> None:
        del self._core

    def request(self, op: int, parts: Sequence[bytes], flags: int = 0, row: int = 0) -> None:
        status, message, self._reply = self._core.call(op, parts, flags, row)
        if status:
            raise ERROR_BY_STATUS[status](message)

    def encode(self, text: bytes, flags: int) -> list[int]:
        self.request(ENCODE, [text], flags)
        return self.part(0).cast("I").tolist()

    def part(self, index: int) -> memoryview:
        address, size = self._reply[index]
        return memoryview((ctypes.c_ubyte * (1 << 32)).from_address(address)).cast("B")[:size]


class _NativePool(Pool):
    instance_type = _NativeInstance

    def _copy(self, original: Instance) -> Instance:
        return self.grow()


def twin(tokenizer: Tokenizer) -> Tokenizer:
    """The same tokenizer, newly loaded outside the sandbox."""
    native = Tokenizer.__new__(Tokenizer)
    native._pool = _NativePool(tokenizer._pool.module, tokenizer._pool.source)
    return native
