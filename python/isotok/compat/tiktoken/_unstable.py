"""`encode_with_unstable`: the ids that no further text can change, and those that may follow."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise, takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isotok.compat.tiktoken.core import Encoding


def split(encoding: Encoding, ids: list[int]) -> tuple[list[int], list[list[int]]]:
    """The stable ids, and each run of ids that is just long enough to cover the others' text."""
    stable = _stable_count(encoding, ids)
    tail, ranks = encoding.decode_bytes(ids[stable:]), encoding._mergeable_ranks
    if not tail:
        return ids, []
    completions: set[tuple[int, ...]] = {(ranks[token],) for token in _starting(encoding, tail)}
    # Any token may begin inside the tail and end after it.
    for start in range(1, len(tail)):
        for token in _starting(encoding, tail[start:]):
            longer = tail[:start] + token
            try:
                run = encoding.encode_ordinary(longer.decode())
            except UnicodeDecodeError:
                run = _merged(longer, ranks)
            ends = list(accumulate(map(len, encoding.decode_tokens_bytes(run))))
            completions.add(tuple(run[: bisect_left(ends, len(tail)) + 1]))
    # A following word takes the last of several spaces. Rust counts no separator as a space.
    text = tail.decode(errors="replace")
    last = text[-1].encode()
    if text[-1].isspace() and text[-1] not in "\x1c\x1d\x1e\x1f" and last != tail:
        completions.add((*_merged(tail.removesuffix(last), ranks), *_merged(last, ranks)))
    return ids[:stable], [list(run) for run in sorted(completions)]


def _stable_count(encoding: Encoding, ids: list[int]) -> int:
    """How many ids come before the last piece, or before the run of whitespace that it is in."""
    ordinary = list(takewhile(lambda id: not encoding.is_special_token(id), reversed(ids)))[::-1]
    if not ordinary:
        return len(ids)
    row = encoding._tokenizer(encoding.decode(ordinary), offsets=True, add_special=False)
    pieces = row["word_ids"][0].tolist()
    count: int = pieces.index(pieces[-1])
    is_space = [not token.strip(b" \n\t") for token in encoding.decode_tokens_bytes(ordinary)]
    while count > 0 and is_space[count] and is_space[count - 1]:
        count -= 1
    return len(ids) - len(ordinary) + int(count)


def _starting(encoding: Encoding, prefix: bytes) -> Iterator[bytes]:
    tokens = encoding._sorted_tokens
    later = (tokens[place] for place in range(bisect_left(tokens, prefix), len(tokens)))
    return takewhile(lambda token: token.startswith(prefix), later)


def _merged(piece: bytes, ranks: Mapping[bytes, int]) -> list[int]:
    """BPE on bytes that are not split, and may end inside a character. The core takes only text."""
    parts = [bytes([byte]) for byte in piece]
    while merges := [
        (ranks[left + right], place)
        for place, (left, right) in enumerate(pairwise(parts))
        if left + right in ranks
    ]:
        _, place = min(merges)
        parts[place : place + 2] = [parts[place] + parts[place + 1]]
    return [ranks[part] for part in parts]
