"""Encodes a task's chats into its shard and its mask."""

import numpy as np

from isotok._api.training_chats import ChatEncoder, Encoded
from isotok._corpus.shards.job import Job
from isotok._corpus.shards.writer import BaseWriter, TaskFiles
from isotok._runtime.protocol import TRAINED


class ChatWriter(BaseWriter):
    """The `ChatSink` of a corpus."""

    def __init__(self, job: Job, files: TaskFiles, encoder: ChatEncoder) -> None:
        super().__init__(job, files)
        self._mask, self._encoder = files.mask, encoder
        self.trained = 0

    def write(self, rows: list[bytes]) -> list[Encoded]:
        chats = self._encoder.encode(rows)
        kept = [chat.ids for chat in chats if not chat.cause]
        marked = np.frombuffer(b"".join(kept), "<u4")
        mask = marked >= TRAINED
        self._ends.write(np.cumsum([len(ids) // 4 for ids in kept], dtype="<i8") + self.tokens)
        self._ids.write((marked & (TRAINED - 1)).astype(self._dtype))
        self._mask.write(mask)
        self.documents += len(kept)
        self.trained += int(np.count_nonzero(mask))
        return chats
