"""What the summary of `isotok corpus` adds for chats."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from typing import Any

_PERCENTILES = {"min": 0, "p50": 50, "p90": 90, "p99": 99, "max": 100}


def chat_summary(manifest: dict[str, Any], lengths: Counter[int]) -> dict[str, Any]:
    """`lengths` says how many chats have each length."""
    return {
        "trained": manifest["trained"],
        "trained_share": manifest["trained"] / max(manifest["tokens"], 1),
        "lengths": _percentiles(lengths),
        "unprinted": manifest["unprinted"]["messages"] if manifest["unprinted"] else 0,
    }


def chat_lines(summary: dict[str, Any]) -> list[str]:
    if not summary["documents"]:
        return []
    lengths = ", ".join(f"{name} {length:,}" for name, length in summary["lengths"].items())
    return [
        f"trained: {summary['trained_share']:.1%} of the tokens ({summary['trained']:,})",
        f"lengths: {lengths}",
    ]


def _percentiles(counts: Counter[int]) -> dict[str, int | None]:
    """p90 is the smallest `max_length` in which at least 90% of the chats fit."""
    lengths = sorted(counts)
    fitting = list(accumulate(100 * counts[length] for length in lengths))
    return {
        name: lengths[bisect_left(fitting, percent * counts.total())] if lengths else None
        for name, percent in _PERCENTILES.items()
    }
