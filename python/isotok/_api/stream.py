"""Decoding ids as they arrive."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

from isotok._api.slices import as_list
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import (
    LONG_STATE,
    MORE,
    PROBE,
    PROMPT_TAIL,
    PROMPTED,
    START_STREAM,
    STREAM,
)
from isotok._runtime.values import Ids, id_bytes, one_id, one_id_bytes, text_bytes

Steps = dict[tuple[bytes, int], tuple[str, bytes]]
"""By a state and an id, the text and the next state. A tokenizer's streams share these, since a
call to the module takes many times as long as finding its answer here."""

# Together these bound the memory of `Steps`, in which most entries share a few states.
_MOST_STEPS = 1 << 15
_LONGEST_KEPT_STATE = 256


def _ask(pool: Pool, op: int, parts: list[bytes], flags: int) -> tuple[str, bytes]:
    """`Pool.run` is spelled out, since each step would feel it."""
    instance = pool.take()
    try:
        instance.request(op, parts, flags)
        reply = str(instance.part(0), "utf-8"), bytes(instance.part(1))
    except BaseException as error:
        pool.give_back(instance, error)
        raise
    pool.give_back(instance)
    return reply


def first_state(
    pool: Pool, prompt: Ids | None, stop: str | Iterable[str] | None, errors: str, flags: int
) -> bytes:
    """The module gets only as much of the prompt's end as it needs."""
    stops = [stop] if isinstance(stop, str) else [] if stop is None else as_list(stop, "stop")
    settings = [text_bytes(errors, "errors"), *(text_bytes(it, "a stop string") for it in stops)]
    ids: Any = [] if prompt is None else prompt
    if not isinstance(ids, (list, tuple)) and getattr(ids, "ndim", 0) != 1:
        ids = memoryview(id_bytes(ids)).cast("i")
    flags, size = flags | (0 if prompt is None else PROMPTED), PROMPT_TAIL
    while True:
        text, state = _ask(pool, START_STREAM, [id_bytes(ids[-size:]), *settings], flags)
        if text or size >= len(ids):
            return state
        size *= 8


class DecodeStream:
    """Made by `Tokenizer.decode_stream`. Its pieces and its `flush` add up to `decode`."""

    def __init__(self, pool: Pool, steps: Steps, state: bytes) -> None:
        self._pool, self._steps = pool, steps
        self._first = self._state = state
        # The ids that only a probe has seen, and the probe's state after them.
        self._waiting, self._probed = bytearray(), b""

    @property
    def stopped(self) -> bool:
        """Whether a stop string has come. From then on, the stream gives no text."""
        return not self._state

    def step(self, id: SupportsIndex | Ids) -> str:
        """The text that an id, or several, settle. That may be none yet."""
        if type(id) is not int:
            is_scalar = isinstance(id, str) or getattr(id, "ndim", None) == 0
            if isinstance(id, Iterable) and not is_scalar:
                return self._step(id_bytes(id))
            id = one_id(id)
        state = self._state
        if known := self._steps.get((state, id)):
            text, self._state = known
            return text
        text = self._step(one_id_bytes(id))
        # Most steps leave the state as it was. Then all their entries share one object for it.
        if self._state == state:
            self._state = state
        if max(len(state), len(self._state)) <= _LONGEST_KEPT_STATE:
            if len(self._steps) >= _MOST_STEPS:
                self._steps.clear()
            self._steps[state, id] = text, self._state
        return text

    def flush(self) -> str:
        """The text that was held back. Unless it has stopped, the stream then starts anew."""
        parts = [bytes(self._waiting), self._state]
        self._state, self._waiting = self._first, bytearray()
        text, state = _ask(self._pool, STREAM, parts, 0)
        self._state = state and self._first
        return text

    def copy(self) -> "DecodeStream":
        """A stream that goes on from here by itself, as for another beam."""
        twin = DecodeStream(self._pool, self._steps, self._first)
        twin._state, twin._waiting, twin._probed = self._state, self._waiting.copy(), self._probed
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "DecodeStream":
        return self.copy()

    def _step(self, ids: bytes) -> str:
        # Sending a long run with each id would take quadratic time.
        if len(self._state) > LONG_STATE:
            before = self._probed if self._waiting else self._state
            text, probed = _ask(self._pool, STREAM, [ids, before], MORE | PROBE)
            if not text:
                self._probed = probed
                self._waiting += ids
                return ""
            ids = bytes(self._waiting) + ids
        text, self._state = _ask(self._pool, STREAM, [ids, self._state], MORE)
        self._waiting.clear()
        return text
