"""Finding a CSV file's header row and delimiter, under any title."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from idtools.formats.records.names import BODY, LABELS, SHORT_TEXT, folded
from idtools.formats.source import MAX_CHARACTERS

_DELIMITERS = "\t,;|"
_TITLE_LINES = 30
_SAMPLE_ROWS = 50
_LONGEST_NAME = 80
_WORDS_IN_A_NAME = 6
_FAMILIAR = BODY | SHORT_TEXT | frozenset(chain(*LABELS.values()))


class Header(NamedTuple):
    line: int  # from 1
    names: list[str]
    delimiter: str
    spaced: bool  # a space follows each delimiter
    names_text: bool  # one of the names is that of a text field
    familiar: int  # how many are those of texts, ids, dates and the like

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            skipinitialspace=self.spaced,
            strict=True,
        )

    def first_rows(self, text: str) -> list[list[str]]:
        """The whole rows under it, in the opening of a file."""
        rows: list[list[str]] = []
        with suppress(csv.Error):
            for row in islice(self.rows(islice(lines_of(text), self.line, None)), _SAMPLE_ROWS):
                rows += [row] * any(row)
        return rows


def lines_of(text: str) -> io.StringIO:
    """Cut at CR and LF alone, which it keeps."""
    return io.StringIO(text, newline="")


def _is_name(cell: str) -> bool:
    return (
        len(cell) <= _LONGEST_NAME
        and len(cell.split()) <= _WORDS_IN_A_NAME
        and "://" not in cell
        and not (" " in cell and cell.endswith((".", "!")))
    )


def _candidates(text: str, wanted: set[str]) -> Iterator[Header]:
    full_rows: set[tuple[str, int]] = set()
    for number, line in enumerate(islice(lines_of(text), _TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            if delimiter not in line and delimiter != "\t":
                continue
            spaced = line.count(delimiter + " ") == line.count(delimiter) > 0
            cells = csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=spaced)
            names = [name.strip() for name in next(cells, [])]
            known = {folded(name) for name in names if name}
            texts = known & (wanted | BODY | SHORT_TEXT)
            familiar = len(texts | known & _FAMILIAR)
            # Beside a number, or under a row as wide, `berita` is a category and no column's name.
            is_data = (delimiter, len(names)) in full_rows or any(
                map(str.isdecimal, known - wanted)
            )
            if len(names) > 1 and all(names[1:]):
                full_rows.add((delimiter, len(names)))
            if known and all(map(_is_name, names)) and (familiar > 1 or not is_data):
                yield Header(number, names, delimiter, spaced, bool(texts), familiar)
        if full_rows and line.count('"') % 2:
            return  # the lines below are inside a field


def find_header(text: str, fields: Sequence[str]) -> Header | None:
    """Of the first lines, the one that is most like a header. A title has one cell, or prose."""

    def likeness(header: Header) -> tuple[int, ...]:
        is_wide = any(header.names[1:])
        if is_wide and not header.familiar:
            widths = [len(row) for row in header.first_rows(text)[:1]]
            is_wide = not header.spaced and widths == [len(header.names)]
        return is_wide, header.familiar, -header.line, len(header.names)

    return max(_candidates(text, set(map(folded, fields))), key=likeness, default=None)


def is_other_header(cells: Sequence[str]) -> bool:
    names = {folded(cell) for cell in cells if len(cell) < 20}
    return not names.isdisjoint(BODY) and len(names & _FAMILIAR) > 1 and all(map(_is_name, cells))
