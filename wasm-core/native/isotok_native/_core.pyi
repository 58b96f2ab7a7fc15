from collections.abc import Sequence

class Core:
    def call(
        self, op: int, parts: Sequence[bytes], flags: int, row: int
    ) -> tuple[int, str, list[tuple[int, int]]]: ...
