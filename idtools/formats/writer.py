"""Tables back to text: as they came, or with tags added, replaced or left out."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tags import OUTSIDE, Tags
from idtools.formats.conll import parse_table
from idtools.formats.layout import is_metadata
from idtools.formats.table import ABSENT, Column, Table
from idtools.formats.tag_columns import NER, PREDICTED, UPOS

_CONFIDENCE_STEPS = 10_000


def _finish(table: Table, text: str) -> str:
    """Put a spreadsheet's delimiter back."""
    if not table.layout.delimiter:
        return text
    sheet = io.StringIO()
    rows = csv.writer(sheet, delimiter=table.layout.delimiter, lineterminator="\n")
    for line in text.split("\n")[:-1]:
        if not line or is_metadata(line):
            sheet.write(line + "\n")
        else:
            rows.writerow(line.split("\t"))
    return sheet.getvalue()


def _text(lines: Sequence[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def render(table: Table) -> str:
    return _finish(table, table.text)


def render_sentences(table: Table) -> str:
    """A sentence a line, with spaces between the tokens."""
    return _text([" ".join(sentence) for sentence in table.sentences()])


@cache
def _probability_names() -> list[str]:
    return [f"{step / _CONFIDENCE_STEPS:.4f}" for step in range(_CONFIDENCE_STEPS + 1)]


def render_tagged(table: Table, tags: Tags, marks_spans: bool, confidence: Array | None) -> str:
    """The table as it came, plus its tags. Nothing in it is overwritten."""
    added = [tags]
    if confidence is not None:
        added.append(
            Tags(_probability_names(), np.rint(confidence * _CONFIDENCE_STEPS).astype(int))
        )
    if table.layout.is_conllu:
        return _render_tagged_conllu(table, added, marks_spans)
    separator = table.layout.separator
    endings = np.full(table.size, "\n", object)
    row_endings = added[-1].spread([f"{separator}{name}\n" for name in added[-1].names], object)
    if confidence is not None:
        row_endings = tags.spread([separator + name for name in tags.names], object) + row_endings
    endings[table.rows] = row_endings
    # conlleval wants every line as wide as the rest.
    for place in table.document_markers:
        endings[place] = separator.join(["", *(OUTSIDE, ABSENT)[: len(added)]]) + "\n"
    if table.header is not None:
        endings[table.header] = (
            separator.join(["", *("predicted", "confidence")[: len(added)]]) + "\n"
        )
    template = table.text.replace("%", "%%").replace("\n", "%s")
    return _finish(table, template % tuple(endings.tolist()))


def add_attribute(misc: str, name: str, value: str) -> str:
    return f"{name}={value}" if misc == ABSENT else f"{misc}|{name}={value}"


def _render_tagged_conllu(table: Table, added: list[Tags], marks_spans: bool) -> str:
    lines = list(table.lines)
    layer = NER if marks_spans else "UPOS"
    values = zip(*(column.strings() for column in added), strict=True)
    for place, taken, (tag, *confidence) in zip(
        table.rows.tolist(), table.misc, values, strict=True
    ):
        fields = lines[place].split("\t")
        if not marks_spans and fields[UPOS] == ABSENT:
            name, fields[UPOS] = layer, tag
        else:
            numbered = (f"{PREDICTED}{layer}{number}" for number in count(2))
            names = chain([NER] if marks_spans else [], [PREDICTED + layer], numbered)
            name = next(name for name in names if name not in taken)
            fields[-1] = add_attribute(fields[-1], name, tag)
        if confidence:
            fields[-1] = add_attribute(fields[-1], name + "Confidence", confidence[0])
        lines[place] = "\t".join(fields)
    return _text(lines)


def with_column(table: Table, column: Column, values: list[str]) -> Table:
    """The table with other values in one column."""
    layout, cells, lines = table.layout, list(table.cells), list(table.lines)
    if layout.separator == " " and (spaced := [value for value in set(values) if " " in value]):
        raise table.error(f"the tag {spaced[0]!r} has a space, which separates this file's columns")
    if isinstance(column, str):
        start, column = column + "=", layout.width - 1
        values = [
            "|".join(start + value if part.startswith(start) else part for part in misc.split("|"))
            for misc, value in zip(table.column(column), values, strict=True)
        ]
    cells[column :: layout.width] = values
    rows = zip(*[iter(cells)] * layout.width, strict=True)
    for place, line in zip(table.rows.tolist(), map(layout.separator.join, rows), strict=True):
        lines[place] = line
    return replace(table, text=_text(lines))


def without_sentences(table: Table, dropped: Array) -> Table:
    """The table less some sentences and their comments. What starts a document or file stays."""
    if not dropped.any():
        return table
    size = table.size
    blank = np.array([not line for line in table.lines])
    stops = np.union1d(np.flatnonzero(blank), [*table.document_markers, size]).astype(int)
    ends = stops[np.searchsorted(stops, table.rows[table.bounds[1:] - 1])]
    kept = ~np.append(dropped, False)[np.searchsorted(ends, np.arange(size))]
    kept[[place for place, line in enumerate(table.lines) if line.startswith("# newdoc")]] = True
    for place in table.document_markers:
        kept[place] = True
        kept[place + 1 : place + 2] |= blank[place + 1 : place + 2]
    if table.header is not None:
        kept[: table.header + 1] = True
    text = _text([line for line, keep in zip(table.lines, kept.tolist(), strict=True) if keep])
    first_line = int(table.line_numbers[0] - table.rows[0])
    numbers = table.line_numbers[np.repeat(~dropped, np.diff(table.bounds))]
    return replace(parse_table(text, table.layout, table.source, first_line), line_numbers=numbers)


class Joiner:
    """Writes several files as one, keeping the last sentence of each from running into the next."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self._in_sentence = False

    def add_file(self, texts: Iterable[str]) -> None:
        gap = "\n" if self._in_sentence else ""
        for text in filter(None, texts):
            self._write(gap + text)
            gap, self._in_sentence = "", not ("\n" + text[-2:]).endswith("\n\n")
