"""CSV and TSV as records, as spreadsheets and scrapers save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from idtools.core.errors import DataError
from idtools.formats.records.record import BadRecord, Record, Records
from idtools.formats.records.sheet_header import Header, find_header, is_other_header, lines_of
from idtools.formats.source import (
    BOM,
    MAX_CHARACTERS,
    TOO_LONG,
    LongLine,
    find_fault,
    line_runs,
    refuse_failure,
)

_LONGEST_HEADER = 1000
_UNCLOSED = "a quoted field is never closed: the file is cut off, or a quotation mark is stray"
_UNDOUBLED = "a quotation mark inside a quoted field is not doubled, or the one before is stray"


class _Lines:
    """Feeds a CSV reader, and remembers the lines of the row at hand."""

    def __init__(self, pieces: Iterable[str], source: str) -> None:
        self._runs, self._source = line_runs(pieces), source
        self._waiting: deque[str] = deque()
        self._size = self._read_again_to = 0
        self.row: list[str] = []
        self.line = 1  # on which that row starts

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        while not self._waiting:
            self._add(next(self._runs))
        self.row.append(self._waiting.popleft())
        self._size += len(self.row[-1])
        if self._size > MAX_CHARACTERS:
            raise csv.Error(TOO_LONG)
        return self.row[-1]

    def _add(self, run: str | LongLine) -> None:
        if isinstance(run, LongLine):  # it may be inside quotes, so no next row can be found
            raise DataError(f"a record {TOO_LONG}", self._source, self.line)
        refuse_failure(run, self._source, self.line + len(self.row))
        self._waiting.extend(lines_of(run))

    def start_row(self) -> Iterator[None]:
        """Yields at each pause, until there is a line or the input ends."""
        self.line += len(self.row)
        self.row, self._size = [], 0
        while not self._waiting and (run := next(self._runs, None)) is not None:
            self._add(run)
            if not run:
                yield None

    def keep_first(self) -> bool:
        """Put the row's other lines back, unless they have been: reading must stay linear."""
        if self.line + 1 < self._read_again_to and len(self.row) > 1:
            return False
        self._read_again_to = max(self._read_again_to, self.line + len(self.row))
        self._waiting.extendleft(reversed(self.row[1:]))
        del self.row[1:]
        return True


def _distinct(names: Sequence[str]) -> list[str]:
    taken, result = set(names), dict[str, None]()
    numbers = count(2)
    for name in names:
        if name in result:
            name = next(new for number in numbers if (new := f"{name}_{number}") not in taken)
        result[name] = None
    return list(result)


def _misfit(cells: list[str], width: int, text: str) -> str | None:
    """Empty cells may be left off a row, but a row that starts in mid-sentence has been broken."""
    if len(cells) > width and any(map(str.strip, cells[width:])):
        return "a delimiter in its text may lack quotes"
    if len(cells) < width and not text.endswith(("\n", "\r")):
        return "the file is cut off"
    if len(cells) < width and " " in cells[0].strip():
        return "a line break in the text above may lack quotes"
    return None


def _cells(lines: _Lines, rows: Iterator[list[str]], header: Header) -> list[str] | str | None:
    """The next row, or what is wrong with it, or None at the end."""

    def is_plain(line: str) -> bool:
        """Many TSV files quote nothing, and a text may well start with a quotation mark."""
        return header.delimiter == "\t" and line.count("\t") == len(header.names) - 1

    try:
        cells = next(rows, None)
        if len(lines.row) < 2 or len(header.names) < 2 or not all(map(is_plain, lines.row)):
            return cells
        cause = _UNCLOSED
    except csv.Error as error:
        cause = _UNCLOSED if "end of data" in str(error) else _UNDOUBLED
        if TOO_LONG in str(error) or "limit" in str(error):
            cause = f"a record {TOO_LONG}, or a stray quotation mark"
    first = lines.row[0]
    return first.rstrip("\r\n").split("\t") if lines.keep_first() and is_plain(first) else cause


def _rows(lines: _Lines, header: Header, source: str, encoding: str) -> Records:
    names, rows = _distinct(header.names), header.rows(lines)
    while True:
        yield from lines.start_row()
        if (cells := _cells(lines, rows, header)) is None:
            return
        text = "".join(lines.row)
        if isinstance(cells, str):
            yield BadRecord(lines.line, cells, [text])
            continue
        if len(text) < _LONGEST_HEADER:  # files that were joined have a header each
            bare = [cell.strip(f' {BOM}"') for cell in cells]
            if bare == header.names or not text.strip():
                continue
            if is_other_header(bare):
                cause = "a second header, unlike the first: give the joined files one by one"
                raise DataError(cause, source, lines.line)
        if fault := find_fault(text, encoding):
            yield BadRecord(lines.line, fault[1], [text])
        elif reason := _misfit(cells, len(names), text):
            cause = f"expected {len(names)} fields, found {len(cells)}: {reason}"
            yield BadRecord(lines.line, cause, [text])
        else:
            values = dict.fromkeys(names)
            values.update(zip(names, cells, strict=False))
            yield Record(lines.line, values)


def parse_sheet(
    pieces: Iterable[str], opening: str, source: str, encoding: str, fields: Sequence[str]
) -> Records:
    if not opening.strip():
        return
    header = find_header(opening, fields)
    if not header:
        cause = "no header row names its fields: add one, or read its lines with --from text"
        raise DataError(cause, source, 1)
    lines = _Lines(pieces, source)
    for _ in range(header.line):
        if fault := find_fault(next(lines), encoding):
            raise DataError(fault[1], source, len(lines.row))
    yield from _rows(lines, header, source, encoding)
