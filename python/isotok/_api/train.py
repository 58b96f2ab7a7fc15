"""Trains a vocabulary. The module counts and merges in short steps, so Ctrl-C waits for one."""

import contextlib
import dataclasses
import json
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from isotok._api.limits import Limits
from isotok._api.slices import check_iterable, tokens_bytes
from isotok._api.tokenizer import Tokenizer
from isotok._errors import LimitError
from isotok._files.shipped import MODULE_PATH
from isotok._runtime import messages, protocol
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Source
from isotok._runtime.protocol import SLICE_CHARACTERS, SLICE_ROWS
from isotok._runtime.values import json_bytes, option_value, text_bytes


def train(
    texts: Iterable[str],
    *,
    vocab_size: int,
    pattern: str = "gpt2",
    special_tokens: Iterable[str] = (),
    min_frequency: int = 0,
    limits: Limits | None = None,
) -> Tokenizer:
    """Train a byte-level BPE vocabulary on `texts`, which are read once.

    `vocab_size` includes the 256 bytes and the `special_tokens`. docs/training.md has the rest.
    """
    check_iterable(texts, "texts")
    with contextlib.closing(
        Trainer(
            vocab_size=vocab_size,
            pattern=pattern,
            special_tokens=special_tokens,
            min_frequency=min_frequency,
            limits=limits,
        )
    ) as trainer:
        trainer.count_all(texts)
        source, _ = trainer.merge()
    return Tokenizer(source)


class Trainer:
    """An instance of the module that counts pieces and then merges them."""

    def __init__(
        self, *, special_tokens: Iterable[str], limits: Limits | None, **options: object
    ) -> None:
        limits = limits or Limits()
        if not isinstance(limits, Limits):
            raise TypeError("limits must be an isotok.Limits")
        markers = tokens_bytes(special_tokens, "special_tokens")
        settings = json_bytes({name: option_value(value) for name, value in options.items()})
        self._limits = dataclasses.asdict(limits)
        self._instance = Instance(MODULE_PATH, limits.memory)
        try:
            self._instance.prepare({"limits": self._limits})
            self.untrained = self._source(self._ask(protocol.START_TRAINING, [settings, *markers]))
            """The tokenizer with no merges. It splits as the trained one will."""
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._instance.close()

    def count(self, texts: list[bytes]) -> None:
        """If one of them is refused, none is counted."""
        self._instance.request(protocol.COUNT_PIECES, texts)

    def count_all(self, texts: Iterable[str]) -> None:
        waiting: list[bytes] = []
        size = 0
        for row, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(messages.not_a_string(f"row {row}"))
            if len(text) > SLICE_CHARACTERS:
                self._count_long(text)
                continue
            waiting.append(text.encode("utf-8", "surrogatepass"))
            size += len(text)
            if size >= SLICE_CHARACTERS or len(waiting) == SLICE_ROWS:
                self.count(waiting)
                waiting, size = [], 0
        self.count(waiting)

    def is_full(self) -> bool:
        """After a `LimitError`: whether the memory was the cause, and not one of the texts."""
        with contextlib.suppress(LimitError):
            if self._instance.is_sound:
                self.count([])
                return False
        return True

    def export_counts(self) -> Iterator[bytes]:
        """Gives up the counts, for another trainer's `import_counts`."""
        while True:
            self._instance.request(protocol.EXPORT_COUNTS, [])
            if not (part := bytes(self._instance.part(0))):
                return
            yield part

    def import_counts(self, parts: Iterable[bytes]) -> None:
        for part in parts:
            self._instance.request(protocol.IMPORT_COUNTS, [part])

    def merge(self, progress: Callable[[int], object] = lambda _: None) -> tuple[Source, int]:
        """Also gives the number of distinct pieces. `progress` is told the vocabulary's size."""
        while "files" not in (reply := self._ask(protocol.MERGE, [])):
            progress(reply["size"])
        for message in reply["warnings"]:
            warnings.warn(message, stacklevel=3)
        return self._source(reply["files"]), reply["pieces"]

    def _count_long(self, text: str) -> None:
        for start in range(0, len(text), SLICE_CHARACTERS):
            part = text_bytes(text[start : start + SLICE_CHARACTERS])
            self._instance.request(protocol.COUNT_PIECES, [part], protocol.MORE)
        self.count([])

    def _ask(self, op: int, parts: list[bytes]) -> Any:
        self._instance.request(op, parts)
        return json.loads(bytes(self._instance.part(0)))

    def _source(self, files: dict[str, str]) -> Source:
        return Source({name: text.encode() for name, text in files.items()}, {}, self._limits)
