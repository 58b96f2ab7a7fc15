"""Finds the field or column with the text among a record's names."""

from isotok._corpus.errors import listed


def matching(field: str, names: list[str]) -> list[int]:
    """The places of that very name, or else of those that differ in case or outer spaces."""
    exact = [at for at, name in enumerate(names) if name == field]
    wanted = field.strip().casefold()
    return exact or [at for at, name in enumerate(names) if name.strip().casefold() == wanted]


def no_match_message(noun: str, field: str, names: list[str]) -> str:
    """For names of which none or several match."""
    if several := matching(field, names):
        return f"several {noun}s are named {field!r}: {listed([names[at] for at in several])}"
    return f"there is no {noun} {field!r}; --field can name one of {listed(names)}"
