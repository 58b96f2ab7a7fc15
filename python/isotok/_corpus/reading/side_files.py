"""Tells a data set's data from what comes with it: its README, licence, metadata and scripts."""

# A corpus may have a million files, and `Path` objects for them cost too much.
# ruff: noqa: PTH119, PTH120, PTH118

import json
import os
import re
from collections import Counter
from typing import Any

from isotok._corpus.errors import BadFile
from isotok._corpus.reading.csv_layout import find_layout, lines_of
from isotok._corpus.reading.detection import detect_format
from isotok._corpus.reading.fields import matching
from isotok._corpus.reading.inputs import Search, format_by_name, is_bookkeeping, suffix_of
from isotok._corpus.reading.options import TABLES, ReadOptions
from isotok._corpus.reading.parquet import has_column
from isotok._corpus.reading.source import File, Source
from isotok._corpus.reading.streams import BLOCK, read_head

# Files with these names are left out wherever they lie, unless they have the field.
_NAMES = re.compile(
    r"""
    (read[-_]?me|licen[cs]es?|copying)([-_.].*)?
    | (.*[-_.])?(meta[-_]?data|checksums?|(md5|sha[0-9]*)sums?)(\.\w+){0,2}
    | (croissant|data[-_]?(card|package|sheet)|dataset[-_](card|dict|infos?))(\.\w+){0,2}
    | .*\.(crc|md5|sha[0-9]*) | desktop\.ini | thumbs\.db
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The next three may as well be the data, as the `index.html` of each page or a corpus of code is.
# So such texts are left out only if they are few, and lie beside the records or above them.
_WORDS = re.compile(
    r"""
    _?(
        acknowledge?ments|attribution|authors|change[-_]?log|changes|citations?|code_of_conduct
        | contributing|contributors|copyright|credits|notice|terms([-_]of[-_]use)?|version
        | config|features|index|info|manifest|meta|requirements|schema|state|statistics|stats
    )(\.\w+){0,2}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TOOL_SUFFIXES = {
    *(".py", ".sh", ".ipynb", ".yaml", ".yml", ".toml", ".cfg", ".ini", ".lock", ".log"),
    *(".bib", ".cff", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".svg"),
}
_NAME_IN_CAPITALS = re.compile(r"[A-Z][A-Z_-]+(\.md|\.rst)?")
_FEW = 10
_JSON_START = re.compile(r'\s*(\[\s*)?(?=\{\s*")')


def side_files(files: list[File], searches: list[Search], source: Source) -> set[int]:
    """The numbers of the files to leave out."""
    numbers = _bookkeeping(files)
    if source.options.format != "text":
        for search in searches:
            found = [files[number] for number in search.numbers if number not in numbers]
            numbers.update(file.number for file in _beside_data(found, source) if not file.is_named)
    return numbers


def _bookkeeping(files: list[File]) -> set[int]:
    """Also if a shell's `*` named them. Among plain texts, a `_metadata` is one more text."""
    has_records = any(file.format != "text" for file in files)
    numbers = {
        file.number
        for file in files
        if is_bookkeeping(file.path) and (has_records or not file.path.endswith("metadata"))
    }
    return numbers if len(numbers) < len(files) else set()


def _beside_data(files: list[File], source: Source) -> list[File]:
    """`files` are those of one search. Among plain texts alone, a README is one more text."""
    if all(file.format == "text" for file in files):
        return []
    sure = {file for file in files if _has_side_name(file) and not _has_field(file, source)}
    others = [file for file in files if file not in sure]
    likely = {file for file in _few_of_a_kind(others) if not _has_field(file, source)}
    sure.update(_lone_objects(others, source))
    data = [file for file in others if file not in sure and file not in likely]
    folders = {_folder(file) for file in data if file.format != "text"}
    above = [file for file in likely if any(each.startswith(_folder(file)) for each in folders)]
    return [*sure, *above] if data else []


def _has_side_name(file: File) -> bool:
    name = os.path.basename(file.path)
    return bool(
        _NAMES.fullmatch(name) or (_WORDS.fullmatch(name) and format_by_name(name) != "text")
    )


def _folder(file: File) -> str:
    """A folder of licences counts as the one that holds it."""
    folder = os.path.dirname(file.path)
    return os.path.join(os.path.dirname(folder) if _is_licence(file) else folder, "")


def _is_licence(file: File) -> bool:
    in_folder = os.path.basename(os.path.dirname(file.path)).lower() in ("licenses", "licences")
    return in_folder and format_by_name(file.path) == "text"


def _few_of_a_kind(files: list[File]) -> list[File]:
    kinds = {}
    for file in files:
        name = os.path.basename(file.path)
        if (suffix := suffix_of(name)) in _TOOL_SUFFIXES:
            kinds[file] = suffix
        elif _WORDS.fullmatch(name):
            kinds[file] = name
        elif _NAME_IN_CAPITALS.fullmatch(name) or _is_licence(file):
            kinds[file] = "document"
    counts = Counter(kinds.values())
    return [file for file, kind in kinds.items() if counts[kind] <= _FEW]


def _lone_objects(files: list[File], source: Source) -> list[File]:
    """The few `.json` files that are one object, unless the records come like that too."""
    small = [file for file in files if file.size <= BLOCK and file.path.lower().endswith(".json")]
    objects = []
    for file in small if len(small) <= _FEW else ():
        try:
            value = json.loads(read_head(source, file, BLOCK))
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            if _is_record(value, source.options):
                return []
            objects.append(file)
    return objects


def _has_field(file: File, source: Source) -> bool:
    """Whether it is data despite its name, as the `metadata.jsonl` with a folder's captions is."""
    options, format = source.options, format_by_name(file.path)
    if format == "text":
        format = detect_format(file, source, expects_records=False)
    if format == "parquet":
        return has_column(source, file)
    text = read_head(source, file, BLOCK).decode(errors="replace")
    if format in TABLES and not options.chat and text.strip():
        try:
            find_layout(lines_of(text), format, options)
        except BadFile:
            return False
        return True
    if format == "jsonl" and (start := _JSON_START.match(text)):
        try:
            return _is_record(json.JSONDecoder().raw_decode(text, start.end())[0], options)
        except (ValueError, RecursionError):
            # The first record is broken, or is longer than what was read.
            names = "|".join(map(re.escape, options.fields))
            opening = '["[]' if options.chat else '"'
            return bool(re.search(rf'"({names})"\s*:\s*{opening}', text, re.IGNORECASE))
    return False


def _is_record(record: dict[str, Any], options: ReadOptions) -> bool:
    names, values = [*record], [*record.values()]
    kinds = list | str | None if options.chat else str | None
    places = (at for field in options.fields for at in matching(field, names))
    return any(isinstance(values[at], kinds) for at in places)
