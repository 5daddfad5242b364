"""Lists of names: one a line, or a column of a sheet, which may give their types too."""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from idtools.core.errors import DataError, listed, quoted
from idtools.core.relabel import are_synonyms, is_familiar_type
from idtools.formats.kinds import share
from idtools.formats.layout import Layout
from idtools.formats.source import read_all_lines, side_file, source_name, split_name

MAX_NAME_CHARACTERS = 500
_HEADER = ("name", "type", "count")
_SAMPLE_LINES = 1000
_TITLE_LINES = 5
_NAME_HEAD = re.compile(r"(?:\w+[ _])?names?|nama(?:[ _]\w+)?|entity|entitas|text|teks", re.I)
_TYPE_HEAD = re.compile(r"(?:entity[ _])?(?:type|label|tag|class)|tipe|jenis|kelas", re.I)
_ID_HEAD = re.compile(r"(?:\w+[ _])?(?:id|code|no)|(?:id|kode)(?:[ _]\w+)?", re.I)
_TYPE = re.compile(r"[^\W\d]\w*(?:[-.]\w+)*")
_CODE = re.compile(r"[A-Z]{0,3}[-+]?[\d.,:/ -]*")


class NameList(NamedTuple):
    type: str
    names: list[str]


def is_type(name: str) -> bool:
    return bool(_TYPE.fullmatch(name))


def _rows(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    """A stray quotation mark must not swallow the lines after it, so each is read alone."""
    rows = [
        next(
            csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
        )
        if '"' in line
        else line.split(delimiter)
        for line in lines
    ]
    return [[cell.strip() for cell in row] for row in rows]


def _is_header(row: Sequence[str]) -> bool:
    heads = (_NAME_HEAD, _TYPE_HEAD, _ID_HEAD)
    return any(head.fullmatch(cell) for head in heads for cell in row)


def _delimiter(sample: list[str], source: str) -> str | None:
    """`Kudu, Genuk, Semarang` is one name, and `33,Kudu` is none."""
    for delimiter in "\t;|,":
        rows = _rows(sample, delimiter)
        wide = [row for row in rows if len(row) > 1]
        if not wide or len(wide) < min(0.8 * len(rows), max(len(rows) - _TITLE_LINES, 2)):
            continue
        has_marks = any(
            share(lambda cell: _CODE.fullmatch(cell) or is_familiar_type(cell), cells) >= 0.5
            for cells in ([row[0] for row in wide], [row[-1] for row in wide])
        )
        is_tight = split_name(source)[1] == "csv" and not any(", " in line for line in sample)
        if delimiter != "," or has_marks or is_tight or _is_header(wide[0]):
            return delimiter
    return None


class _Sheet:
    def __init__(self, lines: dict[int, str], delimiter: str, source: str) -> None:
        self.source = source
        rows = dict(zip(lines, _rows(lines.values(), delimiter), strict=True))
        rows = {number: row for number, row in rows.items() if any(row)}
        self.header: list[str] = []
        for number in list(rows)[:_TITLE_LINES]:
            if sum(map(bool, rows[number])) > 1 and not _is_header(rows[number]):
                break
            if _is_header(rows[number]):
                self.header = rows[number]
                rows = {n: row for n, row in rows.items() if n > number and row != self.header}
                break
        self.rows = rows
        sample = list(rows.values())[:_SAMPLE_LINES]
        self.width = len(self.header) or statistics.mode(map(len, sample or [[""]]))
        self._columns = [
            [row[place] for row in sample if len(row) > place and row[place]]
            for place in range(self.width)
        ]

    def _headed(self, head: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(self.header) if head.fullmatch(name)]

    def type_column(self) -> int | None:
        familiar = [
            place
            for place, cells in enumerate(self._columns)
            if share(is_familiar_type, cells) > 0.5
        ]
        if self._headed(_TYPE_HEAD) or familiar:
            return (self._headed(_TYPE_HEAD) or familiar)[0]
        return None

    def name_column(self, wanted: str | None) -> int:
        if wanted:
            names = tuple(map(str.lower, self.header))
            layout = Layout(kinds=Layout().kinds * self.width, names=names)
            return layout.find_column(wanted, self.source)
        wordy = [
            place
            for place, cells in enumerate(self._columns)
            if share(_CODE.fullmatch, cells) < 0.5 and cells and place != self.type_column()
        ]
        headed = self._headed(_NAME_HEAD)
        plain = [place for place in headed if self.header[place].lower() in ("name", "nama")]
        if len(found := plain or headed or wordy) != 1:
            places = listed(str(place + 1) for place in found)
            cause = f"columns {places} could hold" if found else "no column seems to hold"
            raise DataError(f"{cause} the names: choose with --name-column", self.source)
        return found[0]

    def column(self, place: int) -> dict[int, str]:
        """By line. A lone cell before the first whole row is a title."""
        cells: dict[int, str] = {}
        for number, row in self.rows.items():
            if len(row) > place and not any(row[self.width :]):
                cells[number] = row[place]
            elif cells or len(row) > 1:
                cause = f"expected {self.width} columns, found {len(row)}"
                raise DataError(cause, self.source, number)
        return cells


def _by_type(names: dict[int, str], types: dict[int, str], source: str) -> list[NameList]:
    lists: dict[str, list[str]] = {}
    for number, name in names.items():
        if name and number in types:
            if not is_type(types[number]):
                raise DataError(f"expected a type, found {quoted(types[number])}", source, number)
            lists.setdefault(types[number], []).append(name)
    return [NameList(*item) for item in lists.items()]


def read_gazetteer(
    path: str, type_: str | None, encoding: str, name_column: str | None = None
) -> list[NameList]:
    """Without `type_`, the file gives each name's. With both, it picks those rows."""
    source = source_name(path)
    with side_file("gazetteer"):
        numbered = enumerate(read_all_lines(path, encoding), 1)
        lines = {n: line for n, line in numbered if line.strip() and not line.startswith("# ")}
    sample = list(lines.values())[:_SAMPLE_LINES]
    types = None
    if (delimiter := _delimiter(sample, source)) is None:
        names = {number: line.strip() for number, line in lines.items()}
        if sample and (_is_header([head := sample[0].strip(' "')]) or is_familiar_type(head)):
            del names[next(iter(names))]
    elif (sheet := _Sheet(lines, delimiter, source)).rows:
        names = sheet.column(sheet.name_column(name_column))
        if (place := sheet.type_column()) is not None:
            types = sheet.column(place)
    else:
        names = {}
    if not any(names.values()):
        raise DataError("has no names", source)
    if len(longest := max(names.values(), key=len)) > MAX_NAME_CHARACTERS:
        number = next(number for number, name in names.items() if name == longest)
        raise DataError(f"a name of over {MAX_NAME_CHARACTERS} characters", source, number)
    if type_ is None:
        if types is None:
            raise DataError(f"has no column of types: write --gazetteer TYPE={path}", source)
        return _by_type(names, types, source)
    if types and any(map(is_familiar_type, set(types.values()))) | (type_ in types.values()):
        lists = _by_type(names, types, source)
        chosen = [NameList(type_, own) for name, own in lists if are_synonyms(name, type_)]
        if not chosen:
            raise DataError(f"has {listed(own.type for own in lists)}, but no {type_}", source)
        return chosen
    return [NameList(type_, list(filter(None, names.values())))]


def render_gazetteer(mentions: Counter[tuple[str, str]]) -> str:
    """Each name, its type and its count, the commonest first."""
    sheet = io.StringIO()
    ordered = sorted(mentions.items(), key=lambda item: (-item[1], item[0]))
    rows = ((name, type_, count) for (name, type_), count in ordered)
    csv.writer(sheet, delimiter="\t", lineterminator="\n").writerows([_HEADER, *rows])
    return sheet.getvalue()
