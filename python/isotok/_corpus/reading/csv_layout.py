"""Finds a table's delimiter, header and text column in its first lines.

The header is the row that names the field, so unlike `csv.Sniffer` this does not depend on which
punctuation the texts happen to hold.
"""

import contextlib
import csv
import re
from typing import NamedTuple

from isotok._corpus.errors import CODE_FENCE, BadFile, listed
from isotok._corpus.reading.fields import matching, no_match_message
from isotok._corpus.reading.options import ReadOptions

_DELIMITERS = ",\t;|"
_TIGHT_DELIMITER = re.compile(rf"[{_DELIMITERS}](?=\S)")
# The header must be among this many rows.
_SAMPLE_ROWS = 32


class Layout(NamedTuple):
    delimiter: str
    width: int
    column: int
    lines_above: int
    """The lines before the first document."""
    has_spaces: bool = False
    """Whether a space follows each delimiter."""


class _Row(NamedTuple):
    start: int
    stop: int
    cells: list[str]
    has_spaces: bool

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def find_layout(lines: list[str], format: str, options: ReadOptions) -> Layout:
    """`lines` are the file's first, and not all blank. Raises `BadFile` if they show none."""
    if lines[0].startswith("```"):
        raise BadFile(CODE_FENCE)
    # Excel reads the delimiter from such a line.
    declared = re.fullmatch('"?sep=([^"\r\n\0])"?\n', lines[0])
    if declared:
        lines = ["\n", *lines[1:]]
    given = options.delimiter or (declared and declared[1])
    delimiters = [given] if given else ["\t" if format == "tsv" else ",", *_DELIMITERS]
    # The suffix's own delimiter comes first, and wins a tie.
    samples = {each: _sample(lines, each, format, options) for each in dict.fromkeys(delimiters)}
    if options.column_number is not None:
        return _without_header(samples, options.column_number, 1 if declared else 0)
    headers = [
        (header, delimiter)
        for delimiter, rows in samples.items()
        if (header := _find_header(rows, options.field, delimiter == delimiters[0]))
    ]
    if not headers:
        raise BadFile(_no_header(samples, options.field))
    # A line that holds only "Text" may be a title, if a wider header follows.
    sure = [each for each in headers if each[0].filled > 1 or options.field in each[0].cells]
    header, delimiter = min(sure or headers, key=lambda each: each[0].start)
    columns, width = matching(options.field, header.cells), len(header.cells)
    if len(columns) > 1:
        raise BadFile(no_match_message("column", options.field, header.cells))
    return Layout(delimiter, width, columns[0], header.stop, header.has_spaces)


def is_tsv(delimiter: str, format: str, options: ReadOptions) -> bool:
    """Whether quotes may be plain text. `--format csv` with a tab for `--delimiter` says no."""
    return delimiter == "\t" and not (format == "csv" and options.delimiter)


def lines_of(text: str) -> list[str]:
    return [f"{line}\n" for line in text.split("\n" if "\n" in text else "\r")]


def has_header(head: str, options: ReadOptions, is_expected: bool) -> bool:
    """Whether a file of unknown format, which starts so, is surely a table with the field.

    Unless a table `is_expected`, it must not pass for prose, as "Text, again" above a line would.
    """
    if not _may_have_cell(head, options):
        return False
    lines = lines_of(head)
    try:
        layout = find_layout(lines, "csv", options)
    except BadFile:
        return False
    if layout.width == 1:
        return is_expected and lines[0].strip() == options.field
    rows = _sample(lines[layout.lines_above :], layout.delimiter, "csv", options)
    if not rows:
        # An empty part of a data set has the header alone.
        return layout.lines_above == 1 and all(
            map(str.isidentifier, lines[0].strip().split(layout.delimiter))
        )
    if layout.has_spaces and len(rows) < 2 and not is_expected:
        return False
    # The last row may be cut short.
    return {len(row.cells) for row in rows[:-1] or rows} == {layout.width}


def _may_have_cell(head: str, options: ReadOptions) -> bool:
    """Whether the field's name stands between two ends of a cell. It spares prose the parsing."""
    text, field = f"\n{head.casefold()}\n", options.field.strip().casefold()
    ends = f'"\r\n{_DELIMITERS}{options.delimiter or ""}'
    cells = re.finditer(f"{re.escape(field)} *[{re.escape(ends)}]", text)
    befores = (text[: cell.start()].rstrip(" ")[-1:] for cell in cells)
    return " " in ends or "sep=" in text[:6] or any(before in ends for before in befores)


def regular_delimiter(head: str, options: ReadOptions) -> str | None:
    """One that gives all rows the same width, and has no space after it as it has in prose."""
    first_line = head.lstrip("\r\n").partition("\n")[0]
    for delimiter in dict.fromkeys(_TIGHT_DELIMITER.findall(first_line)):
        lines = lines_of(head)
        # Most prose fails in its first rows, but a text may also start with a table.
        samples = (_sample(lines, delimiter, "csv", options, most) for most in (4, len(lines)))
        if all(map(_is_regular, samples)):
            return str(delimiter)
    return None


def _is_regular(rows: list[_Row]) -> bool:
    # The last row may be cut short.
    whole = rows[:-1] if len(rows) > 3 else rows
    is_even = len(whole) >= 3 and len({len(row.cells) for row in whole}) == 1
    is_full = 2 * sum(row.filled > 1 for row in whole) > len(whole)
    return is_even and is_full and 2 * sum(row.has_spaces for row in whole) < len(whole)


def _sample(
    lines: list[str], delimiter: str, format: str, options: ReadOptions, most: int = _SAMPLE_ROWS
) -> list[_Row]:
    """The first rows that hold anything, read leniently."""
    is_raw = options.raw and is_tsv(delimiter, format, options)
    reader = csv.reader(
        (line.replace("\r", " ") for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != " ",
    )
    rows: list[_Row] = []
    start = 0
    # The strict reader will report the row that fails here.
    with contextlib.suppress(csv.Error):
        for cells in reader:
            has_spaces = 0 < len(cells) - 1 == lines[start].count(f"{delimiter} ")
            row = _Row(start, reader.line_num, [cell.strip() for cell in cells], has_spaces)
            start = row.stop
            if row.filled:
                rows.append(row)
            if len(rows) == most:
                break
    return rows


def _find_header(rows: list[_Row], field: str, is_default_delimiter: bool) -> _Row | None:
    """A title may be the field's name too, so the fullest row that can be the header wins."""
    headers = [
        row
        for at, row in enumerate(rows)
        if matching(field, row.cells)
        and (is_default_delimiter or len(row.cells) > 1)
        and (at == 0 or _is_header_below_title(rows, at))
    ]
    return max(headers, key=lambda row: row.filled, default=None)


def _is_header_below_title(rows: list[_Row], at: int) -> bool:
    """Otherwise a cell of the data equals the field's name, and the rows above would be lost."""
    header, above, below = rows[at], rows[:at], rows[at + 1 :]
    if header.cells[0].isdigit() or (below and len(below[0].cells) != len(header.cells)):
        return False
    has_gap = above[-1].stop < header.start and not (below and header.stop < below[0].start)
    if header.filled > 1:
        return (has_gap and at == 1) or all(_is_title(row, header) for row in above)
    # In a single column, only a gap or a phrase tells a title from another header.
    titles = [row for row in above if not row.cells[0].startswith("#")]
    is_apart = has_gap or (len(titles) == 1 and " " in titles[0].cells[0])
    return (
        (not titles or (is_apart and len(titles) <= 3))
        and all(row.filled == 1 for row in titles)
        and all(row.cells != header.cells for row in below)
    )


def _is_title(row: _Row, header: _Row) -> bool:
    first = row.cells[0]
    is_phrase = row.has_spaces and not header.has_spaces
    if is_phrase or first.startswith("#") or first.endswith(":"):
        return True
    if row.filled == header.filled:
        return False
    # pandas leaves the first name of a header empty, and R leaves it out.
    if header.filled - row.filled == 1:
        return row.filled == 1 and bool(first)
    return 2 * row.filled <= header.filled or len(row.cells) != len(header.cells)


def _no_header(samples: dict[str, list[_Row]], field: str) -> str:
    likely = []
    for rows in filter(None, samples.values()):
        fullest = max(rows[:5], key=lambda row: row.filled)
        likely.append(next((row for row in rows if not _is_title(row, fullest)), fullest))
    header = max(likely, key=lambda row: (len(row.cells) > 1, -row.start, row.filled), default=None)
    names = header.cells if header else []
    named = [row for rows in samples.values() for row in rows if matching(field, row.cells)]
    if named:
        return (
            f"line {named[0].start + 1} has a cell {field!r}, but the rows around it do not show "
            "that it is the header; if it is, remove the lines above it, and if not, --field can "
            f"name one of {listed(names)}"
        )
    return (
        f"{no_match_message('column', field, names)}. If those are not the columns, add "
        "--delimiter; without a header, give the column's number"
    )


def _without_header(samples: dict[str, list[_Row]], number: int, lines_above: int) -> Layout:
    delimiter, rows = next(iter(samples.items()))
    width = len(rows[0].cells) if rows else max(number, 1)
    for other, other_rows in samples.items():
        is_regular = len({len(row.cells) for row in other_rows}) == 1 and len(other_rows) > 1
        if width == 1 and is_regular and other_rows[0].filled > 1:
            raise BadFile(
                f"each row has as many {other!r}, and no header shows whether that is the "
                f"delimiter; add --delimiter {other!r} or --delimiter {delimiter!r}"
            )
    if not 1 <= number <= width:
        raise BadFile(
            f"there is no column {number}: they count from 1, and with {delimiter!r} between "
            f"cells the first row has {width}; check --field, or add --delimiter"
        )
    return Layout(delimiter, width, number - 1, lines_above)
