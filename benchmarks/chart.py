"""Draws the ratios of a run as an SVG chart."""

from collections.abc import Sequence
from html import escape
from math import log10

LABELS, SCALE, ROW, TOP = 260, 220, 18, 34
TICKS = (0.5, 1, 2, 5, 10, 20)
FASTER, SLOWER = "#0969da", "#cf222e"


def place(ratio: float) -> float:
    return round(LABELS + SCALE * log10(min(max(ratio, 0.25), 30) / 0.22), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: Sequence[tuple[str, float]]) -> str:
    """Each row is a label and its ratio."""
    width, bottom, level = place(30) + 50, TOP + ROW * len(rows), place(1)
    shapes = ['<rect width="100%" height="100%" fill="#fff"/>']
    shapes.append(
        text(10, 18, "The fastest peer's time over isotok's. Right of 1x, isotok is faster.")
    )
    for tick in TICKS:
        colour = "#555" if tick == 1 else "#e4e4e4"
        shapes.append(f'<path d="M{place(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        shapes.append(text(place(tick), bottom + 14, f"{tick:g}x", "middle"))
    for row, (label, ratio) in enumerate(rows):
        y, colour = TOP + ROW * row + 9, FASTER if ratio >= 1 else SLOWER
        shapes.append(text(LABELS, y + 4, label, "end"))
        shapes.append(
            f'<path d="M{level} {y}H{place(ratio)}" stroke="{colour}" stroke-width="11"/>'
        )
        shapes.append(text(max(level, place(ratio)) + 5, y + 4, f"{ratio:.2f}"))
    size = f'width="{width:g}" height="{bottom + 22}" font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><title>Speed beside the peers</title>'
    return "\n".join([head, *shapes, "</svg>\n"])
