"""Draws the ratios of a run as an SVG chart."""

from collections.abc import Sequence
from html import escape
from math import log10

LABELS, SCALE, ROW, TOP = 290, 170, 26, 34
TICKS = (0.5, 1, 2, 5, 10, 20, 50, 100)
PASSES = {"first pass": "#0969da", "second pass": "#8ec0f5"}


def place(ratio: float) -> float:
    return round(LABELS + SCALE * log10(min(max(ratio, 0.4), 130) / 0.3), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: Sequence[tuple[str, Sequence[float]]]) -> str:
    """Each row is a label and its ratio for each pass."""
    width, bottom, level = place(130) + 50, TOP + ROW * len(rows), place(1)
    shapes = ['<rect width="100%" height="100%" fill="#fff"/>']
    shapes.append(text(10, 18, "The peer's time over isotok's. Right of 1x, isotok is faster."))
    for x, (name, colour) in zip((width - 220, width - 120), PASSES.items(), strict=True):
        shapes.append(f'<rect x="{x:g}" y="9" width="10" height="10" fill="{colour}"/>')
        shapes.append(text(x + 14, 18, name))
    for tick in TICKS:
        colour = "#555" if tick == 1 else "#e4e4e4"
        shapes.append(f'<path d="M{place(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        shapes.append(text(place(tick), bottom + 14, f"{tick:g}x", "middle"))
    for row, (label, ratios) in enumerate(rows):
        y = TOP + ROW * row
        shapes.append(text(LABELS, y + 17, label, "end"))
        for middle, ratio, colour in zip((y + 8, y + 18), ratios, PASSES.values(), strict=True):
            bar = f"M{level} {middle}H{place(ratio)}"
            shapes.append(f'<path d="{bar}" stroke="{colour}" stroke-width="9"/>')
    size = f'width="{width:g}" height="{bottom + 22}" font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><title>Speed beside the peers</title>'
    return "\n".join([head, *shapes, "</svg>\n"])
