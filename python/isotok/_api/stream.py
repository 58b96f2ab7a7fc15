"""Decoding one id at a time."""

from typing import SupportsIndex

from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import DECODE, MORE
from isotok._runtime.values import one_id_bytes


class DecodeStream:
    """Made by `Tokenizer.decode_stream`. Its pieces and its `flush` add up to `decode`."""

    def __init__(self, pool: Pool, flags: int, errors: bytes) -> None:
        self._pool, self._flags, self._errors = pool, flags, errors
        self._held = b""
        # Refuses a bad option now, not at the first id.
        self.flush()

    def step(self, id: SupportsIndex) -> str:
        """The text that `id` settles, which may be none yet."""
        return self._decode(one_id_bytes(id), MORE)

    def flush(self) -> str:
        """The text that was held back. The stream then starts anew."""
        try:
            return self._decode(b"", 0)
        finally:
            self._held = b""

    def _decode(self, ids: bytes, more: int) -> str:
        def job(instance: Instance) -> str:
            instance.request(DECODE, [ids, self._errors, self._held], self._flags | more)
            self._held = bytes(instance.part(1))
            return str(instance.part(0), "utf-8")

        return self._pool.run(job)
