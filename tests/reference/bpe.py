"""What GPT-2 and CLIP share: a printable spelling of bytes, and the merge loop."""

from itertools import pairwise

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = [byte for byte in range(256) if byte not in _PRINTABLE]

# In the order of their ids.
LETTER_OF = {byte: chr(byte) for byte in _PRINTABLE}
LETTER_OF |= {byte: chr(256 + place) for place, byte in enumerate(_HIDDEN)}
BYTE_OF = {letter: byte for byte, letter in LETTER_OF.items()}


def spell(piece):
    return [LETTER_OF[byte] for byte in piece.encode()]


def unspell(token):
    return bytes(BYTE_OF[letter] for letter in token)


def merge(parts, ranks):
    """Join every occurrence of the best pair, left to right, until no pair has a rank."""
    while pairs := ranks.keys() & pairwise(parts):
        left, right = min(pairs, key=ranks.get)
        joined = []
        for part in parts:
            if part == right and joined and joined[-1] == left:
                joined[-1] += part
            else:
                joined.append(part)
        parts = joined
    return parts
