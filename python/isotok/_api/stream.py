"""Decoding one id at a time."""

from typing import SupportsIndex

from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import DECODE, LONG_HELD, MORE, PROBE
from isotok._runtime.values import one_id_bytes


class DecodeStream:
    """Made by `Tokenizer.decode_stream`. Its pieces and its `flush` add up to `decode`."""

    def __init__(self, pool: Pool, flags: int, errors: bytes) -> None:
        self._pool, self._flags, self._errors = pool, flags, errors
        self._held = self._probed = b""
        # The ids that only a probe has seen.
        self._waiting = bytearray()
        # Refuses a bad option now, not at the first id.
        self.flush()

    def step(self, id: SupportsIndex) -> str:
        """The text that `id` settles, which may be none yet."""
        ids = one_id_bytes(id)
        # Sending a long run with each id would take quadratic time.
        if len(self._held) > LONG_HELD:
            text, probed = self._decode(ids, self._probed, MORE | PROBE)
            if not text:
                self._probed = probed
                self._waiting += ids
                return ""
        text, held = self._decode(bytes(self._waiting) + ids, self._held, MORE)
        self._keep(held)
        return text

    def flush(self) -> str:
        """The text that was held back. The stream then starts anew."""
        try:
            return self._decode(bytes(self._waiting), self._held, 0)[0]
        finally:
            self._keep(b"")

    def _keep(self, held: bytes) -> None:
        self._held = self._probed = held
        self._waiting = bytearray()

    def _decode(self, ids: bytes, held: bytes, flags: int) -> tuple[str, bytes]:
        def job(instance: Instance) -> tuple[str, bytes]:
            instance.request(DECODE, [ids, self._errors, held], self._flags | flags)
            return str(instance.part(0), "utf-8"), bytes(instance.part(1))

        return self._pool.run(job)
