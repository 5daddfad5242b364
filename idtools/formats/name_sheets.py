"""A gazetteer that has columns: finding its header, its names and its types."""

import csv
import re
import statistics
from collections.abc import Iterable, Sequence

from idtools.core.errors import DataError, listed
from idtools.core.relabel import is_familiar_type
from idtools.formats.kinds import is_span_tag, share
from idtools.formats.layout import Layout

SAMPLE_LINES = 1000
_TITLE_LINES = 5
_PLAIN_HEAD = re.compile(r"names?|nama", re.I)
_NAME_HEAD = re.compile(r"(?:\w+[ _])?names?|nama(?:[ _]\w+)?|entity|entitas|text|teks", re.I)
_TYPE_HEAD = re.compile(r"(?:entity[ _])?(?:type|label|tag|class)|tipe|jenis|kelas", re.I)
_ID_HEAD = re.compile(r"(?:\w+[ _])?(?:id|code|no)|(?:id|kode)(?:[ _]\w+)?", re.I)
_CODE = re.compile(r"[A-Z]{0,3}[-+]?\d[\d.,:/ -]*|https?://\S+")
_QUOTED = re.compile(r'"[^"]*"')


def _rows(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    """A stray quotation mark must not swallow the lines after it, so each is read alone."""
    limit = csv.field_size_limit()
    rows = (
        next(csv.reader([line[:limit]], delimiter=delimiter, skipinitialspace=True))
        if '"' in line
        else line.split(delimiter)
        for line in lines
    )
    return [[cell.strip() for cell in row] for row in rows]


def is_head(cell: str) -> bool:
    return any(head.fullmatch(cell) for head in (_NAME_HEAD, _TYPE_HEAD, _ID_HEAD))


def find_delimiter(sample: Sequence[str]) -> str | None:
    """`Kudu, Genuk, Semarang` is one name; `Kudu,Genuk` and `33, Kudu` are two cells."""
    for delimiter in "\t;|,":
        rows = _rows(sample, delimiter)
        wide = [row for row in rows if len(row) > 1]
        if not wide or len(wide) < min(0.8 * len(rows), max(len(rows) - _TITLE_LINES, 2)):
            continue
        has_marks = any(
            share(lambda cell: _CODE.fullmatch(cell) or is_familiar_type(cell), cells) >= 0.5
            for cells in ([row[0] for row in wide], [row[-1] for row in wide])
        )
        is_tight = sum(", " in _QUOTED.sub("", line) for line in sample) < len(wide) / 2
        if delimiter != "," or has_marks or is_tight or any(map(is_head, wide[0])):
            return delimiter
    return None


def _is_header(row: list[str], below: list[list[str]], wanted: str | None) -> bool:
    for place, cell in enumerate(row):
        column = [own[place] for own in below if len(own) > place]
        is_named = is_head(cell) or cell.lower() == (wanted or "").lower() != ""
        heads_codes = share(_CODE.fullmatch, column) > 0.9 and cell and not _CODE.fullmatch(cell)
        if (is_named and cell not in column) or (heads_codes and sum(map(bool, row)) > 1):
            return True
    return False


class Sheet:
    """`lines` are by their numbers, and `wanted` names the column of names."""

    def __init__(
        self, lines: dict[int, str], delimiter: str, source: str, wanted: str | None
    ) -> None:
        self._source, self._wanted = source, wanted
        rows = dict(zip(lines, _rows(lines.values(), delimiter), strict=True))
        rows = {number: row for number, row in rows.items() if any(row)}
        self._header: list[str] = []
        opening = list(rows.items())[:SAMPLE_LINES]
        for place, (number, row) in enumerate(opening[:_TITLE_LINES]):
            if _is_header(row, [own for _, own in opening[place + 1 : place + 20]], wanted):
                self._header = row
                rows = {n: own for n, own in rows.items() if n > number and own != row}
            if self._header or sum(map(bool, row)) > 1:
                break
        self.rows = rows
        sample = list(rows.values())[:SAMPLE_LINES]
        self._width = len(self._header) or statistics.mode(map(len, sample or [[""]]))
        self._columns = [
            [row[place] for row in sample if len(row) > place and row[place]]
            for place in range(self._width)
        ]

    def _headed(self, head: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(self._header) if head.fullmatch(name)]

    def type_columns(self) -> list[int]:
        places = range(self._width)
        familiar = [
            place for place in places if share(is_familiar_type, self._columns[place]) > 0.5
        ]
        return self._headed(_TYPE_HEAD) or familiar

    def name_column(self) -> int:
        if any(share(is_span_tag, cells) == 1 for cells in self._columns):
            raise DataError("is a corpus: id-convert --to gazetteer lists its names", self._source)
        if self._wanted:
            names = tuple(map(str.lower, self._header))
            layout = Layout(kinds=Layout().kinds * self._width, names=names)
            return layout.find_column(self._wanted, self._source)
        others = {*self.type_columns(), *self._headed(_ID_HEAD)}
        wordy = [
            place
            for place, cells in enumerate(self._columns)
            if cells and share(_CODE.fullmatch, cells) < 0.5 and place not in others
        ]
        if len(found := self._headed(_PLAIN_HEAD) or wordy) != 1:
            places = listed(str(place + 1) for place in found)
            cause = f"columns {places} could hold" if found else "no column seems to hold"
            raise DataError(f"{cause} the names: choose with --name-column", self._source)
        return found[0]

    def column(self, place: int) -> dict[int, str]:
        """By line. A lone cell before the first whole row is a title."""
        cells: dict[int, str] = {}
        for number, row in self.rows.items():
            if len(row) > place and not any(row[self._width :]):
                cells[number] = row[place]
            elif cells or len(row) > 1:
                cause = f"expected {self._width} columns, found {len(row)}"
                raise DataError(cause, self._source, number)
        return cells
