"""Users' text, made inert for a terminal."""


def visible(text: str) -> str:
    """Spell out whatever has no glyph of its own, as a Python string literal does."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
