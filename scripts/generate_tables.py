"""Write the core's character tables from the installed ftfy, regex and tokenizers, and Python 3.11.

With --check, write nothing and fail if the committed tables differ.
"""

import collections
import html.entities
import importlib
import itertools
import re
import string
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import regex
from ftfy import badness, chardata
from tokenizers import normalizers, pre_tokenizers

TABLES = Path(__file__).resolve().parents[1] / "wasm-core/isotok/src/base/tables"
HEADER = "// Written by scripts/generate_tables.py. NOTICE credits the sources.\n\n"
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]
# In the order of `unicode::Class`, after `Other`.
CLASSES = [r"\p{White_Space}", r"\p{N}", r"\p{Lu}\p{Lt}", r"\p{Ll}", r"\p{Lm}\p{Lo}", r"\p{M}"]


def having(properties: str) -> set[str]:
    return set(regex.findall(f"[{properties}]", "".join(CHARACTERS)))


def array(name: str, kind: str, items: Iterable[object], per_line: int = 8) -> str:
    cells = [f"{item}," for item in items]
    lines = (" ".join(cells[at : at + per_line]) for at in range(0, len(cells), per_line))
    body = "".join(f"    {line}\n" for line in lines)
    return f"pub static {name}: [{kind}; {len(cells)}] = [\n{body}];\n"


def runs(value: Callable[[str], int]) -> Iterator[str]:
    """Each run of code points with one value, as its first code point and that value."""
    for shared, run in itertools.groupby(CHARACTERS, value):
        yield f"({ord(next(run)):#x}, {shared:#x})"


def literal(text: str) -> str:
    return '"' + "".join(f"\\u{{{ord(char):x}}}" for char in text) + '"'


def unicode_table() -> str:
    classes = {char: n for n, members in enumerate(CLASSES, 1) for char in having(members)}
    # The rest of `Other`, which is neither punctuation nor a symbol, has the last number.
    classes = dict.fromkeys(having(r"\p{C}"), 7) | classes
    cased, ignorable = having(r"\p{Cased}"), having(r"\p{Case_Ignorable}")
    # Python shows these two properties only through the final sigma, and a few changed after 14.
    for char in CHARACTERS:
        if unicodedata.category(char) != "Cn":
            alone, after_letter = ((start + char + "Σ").lower()[-1] == "ς" for start in ("", "a"))
            (cased.add if alone else cased.discard)(char)
            (ignorable.add if after_letter and not alone else ignorable.discard)(char)
    flags = [
        having(r"\p{Changes_When_Lowercased}"),
        cased,
        ignorable,
        having(r"\p{Nd}"),
        having(r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}"),
    ]

    def properties(char: str) -> int:
        return classes.get(char, 0) | sum(8 << n for n, flag in enumerate(flags) if char in flag)

    kinds = array("PYTHON_KINDS", "(u32, u8)", runs(python_kind), 6)
    tables = [array("PROPERTIES", "(u32, u8)", runs(properties), 6), kinds]
    return "\n".join(tables + property_tables())


def property_tables() -> list[str]:
    """What `\\p{...}` may name: each value's names, and each character's value."""
    known = importlib.import_module("regex._regex").get_properties()
    tables = []
    for key, one, many in [("GC", "CATEGORY", "CATEGORIES"), ("SC", "SCRIPT", "SCRIPTS")]:
        aliases: dict[int, list[str]] = {}
        for alias, number in known[key][1].items():
            aliases.setdefault(number, []).append(alias)
        sets = [(names, having(rf"\p{{{key}={names[0]}}}")) for names in aliases.values()]
        # Groups such as L come last, and lend their names to the values inside them.
        values: dict[str, int] = {}
        spelled: list[tuple[str, list[str]]] = []
        for names, chars in sorted(filter(lambda pair: pair[1], sets), key=lambda p: len(p[1])):
            if min(chars) not in values:
                values.update(dict.fromkeys(chars, len(spelled)))
                spelled.append((min(chars), []))
            for example, all_names in spelled:
                all_names += [name for name in names if example in chars and name.isalpha()]
        lists = (f'"{" ".join(names).lower()}"' for _, names in spelled)
        tables.append(array(f"{one}_NAMES", "&str", lists, 2))
        tables.append(array(many, "(u32, u8)", runs(values.__getitem__), 6))
    return tables


def python_kind(char: str) -> int:
    is_punctuation = char in string.punctuation or unicodedata.category(char).startswith("P")
    return 1 if is_punctuation else 2 if char.isdigit() else 0


def tokenizers_table() -> str:
    """What `tokenizers` knows about characters. Its tables are older than Unicode 14."""
    known = [char for char in CHARACTERS if unicodedata.category(char) not in ("Cn", "Cs")]
    flags, scripts = tokenizers_flags(known), tokenizers_scripts(known)
    return "\n".join(
        array(name, "(u32, u8)", runs(collections.defaultdict(int, values).__getitem__), 6)
        for name, values in [("FLAGS", flags), ("SCRIPTS", scripts)]
    )


def tokenizers_flags(chars: list[str]) -> dict[str, int]:
    """In the order of `old_unicode::Flag`."""
    forms = [normalizers.NFC(), normalizers.NFD(), normalizers.NFKC(), normalizers.NFKD()]
    nfc, nfd, nfkc, nfkd = (form.normalize_str for form in forms)
    # The marks of the highest and the lowest class: any other is reordered with one.
    combining = {
        char
        for char in filter(unicodedata.combining, chars)
        if any(nfd(probe) != probe for probe in (f"\u0345{char}", f"{char}\u0334"))
    }
    composing = {part for char in chars if nfc(nfd(char)) == char for part in nfd(char)[1:]}
    strip_accents = normalizers.StripAccents().normalize_str
    strip_nonspacing = normalizers.BertNormalizer(False, False, True, False).normalize_str
    clean = normalizers.BertNormalizer(True, False, False, False).normalize_str
    split = pre_tokenizers.Punctuation("removed").pre_tokenize_str

    def flags(char: str) -> Iterator[bool]:
        for normalize, composes in [(nfc, True), (nfd, False), (nfkc, True), (nfkd, False)]:
            yield char in combining or normalize(char) != char or (composes and char in composing)
        yield from (not probe(char) for probe in (strip_accents, strip_nonspacing, clean, split))

    return {char: sum(flag << n for n, flag in enumerate(flags(char))) for char in chars}


def tokenizers_scripts(chars: list[str]) -> dict[str, int]:
    """A number for each script that `UnicodeScripts` tells apart, from 1 on."""
    split = pre_tokenizers.UnicodeScripts().pre_tokenize_str
    examples: list[str] = []
    scripts, last = {}, 1
    for char in filter(split, chars):
        examples.append(char)
        numbers = itertools.chain([last], range(1, len(examples) + 1))
        scripts[char] = last = next(n for n in numbers if len(split(examples[n - 1] + char)) == 1)
        if last < len(examples):
            examples.pop()
    return scripts


def members(item: Any) -> set[str]:
    """The characters that one parsed item of a regular expression matches."""
    parser, compiler = (importlib.import_module(f"re.{name}") for name in ("_parser", "_compiler"))
    pattern = compiler.compile(parser.SubPattern(parser.State(), [item]), re.UNICODE)
    return set(pattern.findall("".join(CHARACTERS)))


def badness_rules() -> Iterator[tuple[bool, list[Any]]]:
    """Each sign of mojibake, as whether it must start the text and one item per character."""
    parser = importlib.import_module("re._parser")
    [(_, (_, branches))] = parser.parse(badness.BADNESS_RE.pattern, re.VERBOSE)
    for branch in branches:
        anchored = branch[0][0] == parser.AT
        choices = [
            [[], list(value[2])] if kind == parser.MAX_REPEAT else [[(kind, value)]]
            for kind, value in branch[anchored:]
        ]
        for choice in itertools.product(*choices):
            yield anchored, [item for items in choice for item in items]


def badness_table() -> str:
    ends = {"FIRST": 0, "FIRST_AT_START": 0, "LAST": 0, "WORD": 0}
    masks = dict.fromkeys(CHARACTERS, 0)
    bit = 1
    for anchored, items in badness_rules():
        ends["FIRST_AT_START" if anchored else "FIRST"] |= bit
        for item in items:
            if "CATEGORY_WORD" in repr(item):
                ends["WORD"] |= bit
            else:
                for char in members(item):
                    masks[char] |= bit
            bit <<= 1
        ends["LAST"] |= bit >> 1
    constants = "".join(f"pub const {name}: u128 = {bits:#x};\n" for name, bits in ends.items())
    return constants + array("POSITIONS", "(u32, u128)", runs(masks.__getitem__), 2)


def ftfy_table() -> str:
    codecs = []
    for name in chardata.CHARMAP_ENCODINGS:
        pairs = sorted((ord(bytes([byte]).decode(name)), byte) for byte in range(128, 256))
        codecs.append("[" + ", ".join(f"({code:#x}, {byte:#x})" for code, byte in pairs) + "]")
    clues = [set(re.findall(f"[{c}]", "".join(CHARACTERS))) for c in chardata.UTF8_CLUES.values()]
    plain = {**chardata.LIGATURES, **chardata.WIDTH_MAP}
    windows = bytes(range(0x80, 0xA0)).decode("sloppy-windows-1252")

    def roles(char: str) -> int:
        return sum(1 << n for n, clue in enumerate(clues) if char in clue)

    return "\n".join(
        [
            array("CODECS", "[(u16, u8); 128]", codecs, 1),
            array("UTF8_ROLES", "(u32, u8)", runs(roles), 6),
            array("WINDOWS_C1", "u32", (hex(ord(char)) for char in windows)),
            array(
                "PLAIN_FORMS",
                "(u32, &str)",
                (f"({code:#x}, {literal(text)})" for code, text in sorted(plain.items())),
                4,
            ),
        ]
    )


def entity_list(entities: dict[str, str]) -> str:
    return "".join(
        " ".join([name, *(f"{ord(char):x}" for char in text)]) + "\n"
        for name, text in sorted(entities.items())
    )


def main() -> None:
    if unicodedata.unidata_version != "14.0.0" or regex.__version__ != "2.5.148":
        sys.exit("needs Python 3.11 (Unicode 14) and regex 2024.11.6 (Unicode 16)")
    html5 = html.entities.html5
    shouted = {k[1:]: v for k, v in chardata.HTML_ENTITIES.items() if k[1:] not in html5}
    tables = {
        "unicode.rs": HEADER + unicode_table(),
        "tokenizers.rs": HEADER + tokenizers_table(),
        "badness.rs": HEADER + badness_table(),
        "ftfy.rs": HEADER + ftfy_table(),
        "entities.txt": entity_list(html5),
        "entities_upper.txt": entity_list(shouted),
    }
    for name, text in tables.items():
        if "--check" not in sys.argv:
            (TABLES / name).write_text(text, encoding="ascii")
        elif (TABLES / name).read_text(encoding="ascii") != text:
            sys.exit(f"{name} is not what this script writes")


if __name__ == "__main__":
    main()
