"""Where the table lies in a delimited text file: its separator, its header and its footer."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hcts.errors import HctsError
from hcts.readers.cells import MISSING_WORDS, decimal_mark_in
from hcts.readers.names import role_of, time_unit_in

SPACES = " "  # as a delimiter, any run of blanks
_DELIMITERS = ("\t", ";", "|", ",")  # the comma last, since it may be a decimal mark
_NUMERIC = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[-+\d.,:/ eETZ]*(?:[AP]M)?")
_COMMENT = re.compile(r"(#|%|//)(\s|$)|#[^\d]|%%")
_FOOTER_WORDS = re.compile(
    r"(?i)[-=*_\W]*((grand )?totals?|sum|mean|average|median|count|end( of .*)?|eof|generated|exported|printed|"
    r"created|source|notes?|page|\d+ (rows?|records?))(?![\w-])|[^\w\s]{3,}|_{3,}|\x1a"
)
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|-|%|bpm|.*/min|mmhg|mv|\N{DEGREE SIGN}c|k?g|[cm]m|[shd]|ms|min|(sec|second|hour|day|week|year|unit)s?"
    r"|(hh|yyyy|dd|mm)[-:/.].*"
)


@dataclass(frozen=True)
class Layout:
    """The shape of a delimited file, found from its first lines.

    Attributes:
        columns: Unique names; a column without one is called by its position, from `1`.
        lines_above: The lines before the first row of data.
        decimal: The decimal mark, if the first rows or the delimiter settle it.
        first_row: The first value of each column, to guess its type.
        has_wordy_keys: Whether the first column holds phrases, which then do not mark a footer.
    """

    delimiter: str
    columns: tuple[str, ...]
    has_header: bool
    lines_above: int
    decimal: str | None
    first_row: tuple[str, ...]
    has_wordy_keys: bool

    def is_footer(self, line: str) -> bool:
        """Whether a line at the end of the file is a remark or a total instead of a row."""
        cells = [cell for cell in split_line(line, self.delimiter) if cell]
        if not cells or _COMMENT.match(cells[0]):
            return True
        is_remark = len(cells) == 1 or (self.delimiter == SPACES and not any(map(is_numeric, cells)))
        numeric_keys = is_numeric(self.first_row[0])
        if _FOOTER_WORDS.fullmatch(cells[0].rstrip(": ")) and cells[0].lower() not in self.statistics_as_keys:
            return True
        if self.has_wordy_keys or is_numeric(cells[0]):
            return is_remark and not is_numeric(cells[0]) and bool(_FOOTER_WORDS.match(cells[0]))
        is_phrase = _is_phrase(cells[0])
        if is_phrase and _FOOTER_WORDS.match(cells[0]):
            return True
        return is_remark and (is_phrase or (numeric_keys and not re.search(r"\d", cells[0])))

    @property
    def statistics_as_keys(self) -> tuple[str, ...]:
        """Words that are a row's name, not a footer, in a table of features or models."""
        keyed_by_patient = role_of(self.columns[0]) is not None or is_numeric(self.first_row[0])
        return () if keyed_by_patient else ("mean", "median", "sum", "count", "average")


def is_numeric(cell: str) -> bool:
    """Whether a cell is a number, a date or a time."""
    return bool(_NUMERIC.fullmatch(cell))


def _is_phrase(cell: str) -> bool:
    return " " in cell and not is_numeric(cell)


def split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        line = " ".join(line.split())
    cells = (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        if '"' in line
        else line.split(delimiter)
    )
    return [cell.strip() for cell in cells]


def find_layout(lines: Sequence[str], named: Collection[str] = ()) -> Layout:
    """The layout of a file that starts with `lines`. `named` are columns that the user expects."""
    if any("\0" in line for line in lines):
        raise HctsError("it is not UTF-8 text; save it as CSV UTF-8, or give --encoding (such as utf-16).")
    used = {number: line for number, line in enumerate(lines) if line.strip(' \t\r\n,;|"')}
    if not used:
        raise HctsError("it is empty.")
    delimiter, width = _find_delimiter([line for line in used.values() if not _COMMENT.match(line)])
    rows = {number: split_line(line, delimiter) for number, line in used.items()}
    if delimiter == SPACES:  # a sentence splits into words too, but only a header has one for each column
        rows = {
            number: row
            for number, row in rows.items()
            if len(row) == width + bool(_COMMENT.fullmatch(row[0]))
        }
    header = _find_header(rows, width, {name.casefold() for name in named})

    below = [n for n, row in rows.items() if (header is None or n > header) and not _COMMENT.match(row[0])]
    if header is None:
        below = [number for number in below if any(map(is_numeric, rows[number]))] or below
        names = [""] * width
    else:
        names = [
            rows[header][0].lstrip("#% ") if _COMMENT.match(rows[header][0]) else rows[header][0],
            *rows[header][1:],
        ]
        names = names[-width:] if delimiter == SPACES else names
        while below and (_is_rule(rows[below[0]]) or _is_units(rows[below[0]])):
            names = _with_time_unit(names, rows[below.pop(0)])
    body = [rows[number] for number in below]
    if body and width == len(names) + 1 and any(row[-1] for row in body if len(row) == width):
        if not all(row[0] == str(n) for n, row in enumerate(body, 1) if len(row) == width):
            raise HctsError(f"its rows have {width} cells but its header has {len(names)} names.")
        names = ["", *names]  # R writes no name above its row numbers
    names += [""] * (width - len(names))

    cells = [cell for row in body for cell in row if "," in cell or "." in cell]
    return Layout(
        delimiter,
        unique_names(names),
        has_header=header is not None,
        lines_above=below[0] if below else len(lines),
        decimal="." if delimiter == "," else decimal_mark_in(cells[:200]),
        first_row=tuple(
            next((row[i] for row in body if i < len(row) and row[i] not in MISSING_WORDS), "")
            for i in range(len(names))
        ),
        has_wordy_keys=any(_is_phrase(row[0]) and len(row) == len(names) for row in body[:-1][:5]),
    )


def unique_names(names: Sequence[str]) -> tuple[str, ...]:
    """Column names, with positions for the blank ones and a count after repeated ones."""
    seen: Counter[str] = Counter()
    unique = []
    for position, name in enumerate(names, 1):
        name = name.strip() or str(position)
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(unique)


def _find_delimiter(lines: list[str]) -> tuple[str, int]:
    """The delimiter that splits most lines alike, and into how many cells."""
    unquoted = [re.sub(r'"[^"]*"', "x", line) if '"' in line else line for line in lines[-30:]]
    shares = {}
    for delimiter in _DELIMITERS:
        counts = Counter(count for line in unquoted if (count := line.count(delimiter)))
        if counts:
            usual = max(counts, key=lambda count: (counts[count], count))
            shares[delimiter, usual + 1] = counts.total() / len(unquoted)
    if shares:
        (delimiter, width), share = max(shares.items(), key=lambda item: min(item[1], 0.75))
        if share > 0.25 or any(role_of(line.split(delimiter)[0]) for line in unquoted if delimiter in line):
            return delimiter, width
    numeric = [words for line in unquoted if any(map(is_numeric, words := line.split()))]
    if len(numeric) > len(unquoted) / 2 and (width := Counter(map(len, numeric)).most_common(1)[0][0]) > 1:
        return SPACES, width
    return ",", 1


def _find_header(rows: dict[int, list[str]], width: int, named: set[str]) -> int | None:
    """The line with the most known names, or else the fullest line of words above the data."""
    best, header, data_rows = (0, 0), None, 0
    for number, row in rows.items():
        filled = [cell for cell in row if cell not in MISSING_WORDS]
        if not filled or 2 * sum(map(is_numeric, filled[:20])) >= len(filled[:20]):
            data_rows += len(row) >= width and 2 * len(filled) > width
            if data_rows > 20:
                break
            continue
        known = sum(cell.casefold() in named or role_of(cell) is not None for cell in filled[:200])
        is_title = (data_rows or _COMMENT.match(row[0]) or 2 * len(filled) <= width) and not known
        is_row = header is not None and any(map(is_numeric, filled))
        if not is_title and not is_row and len(row) >= min(width, 2) and (known, len(filled)) > best:
            best, header = (known, len(filled)), number
    if header is None and len(row := next(iter(rows.values()))) == width and role_of(row[0]):
        return next(iter(rows))  # known names beside numbered columns
    return header


def _is_rule(row: list[str]) -> bool:
    return all(re.fullmatch(r"-{3,}[-+]*|=+|", cell) for cell in row)


def _is_units(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return not any(map(is_numeric, filled)) and 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in filled) > len(
        filled
    )


def _with_time_unit(names: list[str], units: list[str]) -> list[str]:
    """The names, with the time's unit moved up from the row below them."""
    unit_of = dict(zip(names, units))
    return [
        f"{name} [{unit}]"
        if role_of(name) == "time" and (unit := time_unit_in(unit_of.get(name, "")))
        else name
        for name in names
    ]
