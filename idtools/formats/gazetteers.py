"""Lists of names: one a line, or a column of a sheet, which may give their types too."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from idtools.core.errors import DataError, listed, quoted
from idtools.core.printable import inert
from idtools.core.relabel import are_synonyms, is_familiar_type
from idtools.core.tags import BARE, OUTSIDE, split_tag
from idtools.formats.kinds import is_span_tag, share
from idtools.formats.name_sheets import SAMPLE_LINES, Sheet, find_delimiter, is_head
from idtools.formats.source import read_all_lines, side_file, source_name

MAX_NAME_CHARACTERS = 500
_HEADER = ("name", "type", "count")
_TYPE = re.compile(r"[^\W\d]\w*(?:[-.]\w+)*")
_BULLET = re.compile(r"^(?:\d+[.)]|[-*\u2022]) +")
_JSON = re.compile(r'\[\s*(?:["{]|$)|\{\s*(?:"|$)')

Cells = dict[int, str]  # by line


class NameList(NamedTuple):
    type: str
    names: list[str]


def is_type(name: str) -> bool:
    return bool(_TYPE.fullmatch(name)) and split_tag(name)[0] in (BARE, OUTSIDE)


def _of_lines(lines: Cells, sample: list[str], source: str) -> tuple[Cells, Cells]:
    """Its names, and their types if each line starts with one, as CoNLL-2003's lists do."""
    if sample and (is_head(head := sample[0].strip('"')) or is_familiar_type(head)):
        del lines[next(iter(lines))], sample[0]
    if share(lambda line: " " in line and is_span_tag(line.split()[-1]), sample) > 0.9:
        raise DataError("is a corpus: id-convert --to gazetteer lists its names", source)
    if share(_BULLET.match, sample) > 0.5:
        lines = {number: _BULLET.sub("", line) for number, line in lines.items()}
    firsts = [line.partition(" ")[0] for line in sample]
    if share(lambda first: first.isupper() and is_familiar_type(first), firsts) <= 0.5:
        return lines, {}
    parts = {number: line.partition(" ") for number, line in lines.items()}
    return {n: own[2] for n, own in parts.items()}, {n: own[0] for n, own in parts.items()}


def _names_and_types(path: str, encoding: str, name_column: str | None) -> tuple[Cells, Cells]:
    source = source_name(path)
    with side_file("gazetteer"):
        numbered = enumerate(read_all_lines(path, encoding), 1)
        lines = {n: own.strip(" ") for n, own in numbered if own.strip() and own[:2] != "# "}
    sample = list(lines.values())[:SAMPLE_LINES]
    if sample and _JSON.match(sample[0]):
        raise DataError("is JSON: write a name on each line, as jq -r can", source)
    if (delimiter := find_delimiter(sample)) is None:
        return _of_lines(lines, sample, source)
    if not (sheet := Sheet(lines, delimiter, source, name_column)).rows:
        return {}, {}
    place = sheet.name_column()
    others = [own for own in sheet.type_columns() if own != place]
    return sheet.column(place), sheet.column(others[0]) if others else {}


def _by_type(names: Cells, types: Cells, source: str) -> list[NameList]:
    lists: dict[str, list[str]] = {}
    for number, name in names.items():
        if name and number in types:
            if types[number] not in lists and not is_type(types[number]):
                raise DataError(f"expected a type, found {quoted(types[number])}", source, number)
            lists.setdefault(types[number], []).append(name)
    return [NameList(*item) for item in lists.items()]


def read_gazetteer(
    path: str,
    type_: str | None,
    encoding: str,
    name_column: str | None = None,
    warn: Callable[[str], None] = lambda message: None,
) -> list[NameList]:
    """Without `type_`, the file gives each name's. With both, it picks those rows."""
    source, (names, types) = source_name(path), _names_and_types(path, encoding, name_column)
    if not any(names.values()):
        raise DataError("has no names", source)
    if len(longest := max(names.values(), key=len)) > MAX_NAME_CHARACTERS:
        number = next(number for number, name in names.items() if name == longest)
        raise DataError(f"a name of over {MAX_NAME_CHARACTERS} characters", source, number)
    if type_ is None:
        if not types:
            raise DataError(f"has no column of types: write --gazetteer TYPE={path}", source)
        return _by_type(names, types, source)
    met = set(types.values()) - {""}
    are_types = all(own.isupper() or is_familiar_type(own) or own == type_ for own in met)
    if not (are_types and any(is_familiar_type(own) or own == type_ for own in met)):
        if len(met) > 1:
            warn(f"{source}: every row is taken for {type_}, though they say {listed(met, 5)}")
        return [NameList(type_, list(filter(None, names.values())))]
    lists = _by_type(names, {number: own or type_ for number, own in types.items()}, source)
    if not (chosen := [NameList(type_, own) for name, own in lists if are_synonyms(name, type_)]):
        raise DataError(f"has {listed(met)}, but no {type_}", source)
    return chosen


def render_gazetteer(mentions: Counter[tuple[str, str]]) -> str:
    """Each name, its type and its count, the commonest first."""
    sheet = io.StringIO()
    ordered = sorted(mentions.items(), key=lambda item: (-item[1], item[0]))
    rows = ((inert(name), type_, count) for (name, type_), count in ordered)
    csv.writer(sheet, delimiter="\t", lineterminator="\n").writerows([_HEADER, *rows])
    return sheet.getvalue()
