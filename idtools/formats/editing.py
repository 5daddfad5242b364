"""Tables with a column rewritten, or with sentences left out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.tags import OUTSIDE
from idtools.formats.conll import parse_table
from idtools.formats.kinds import is_span_tag
from idtools.formats.lines import NEWLINE, Lines
from idtools.formats.table import ABSENT, NER, Column, Table


def _with_attribute(misc: str, name: str, value: str) -> str:
    """A word that lacks the attribute gets it, unless its value is what the lack stands for."""
    parts, new = misc.split("|"), f"{name}={value}"
    for place, part in enumerate(parts):
        if part.startswith(name + "=") or (name == NER and is_span_tag(part)):
            parts[place] = new
            return "|".join(parts)
    if value in (OUTSIDE, ABSENT):
        return misc
    return new if misc == ABSENT else f"{misc}|{new}"


def with_column(table: Table, column: Column, values: list[str]) -> Table:
    """The table with other values in one column."""
    layout = table.layout
    if layout.separator == " " and (spaced := [value for value in set(values) if " " in value]):
        raise table.error(f"the tag {spaced[0]!r} has a space, which separates this file's columns")
    if isinstance(column, str):
        name, column = column, layout.width - 1
        pairs = zip(table.column(column), values, strict=True)
        values = [_with_attribute(misc, name, value) for misc, value in pairs]
    return replace(table, text=table.fields.with_column(table.rows, column, values))


def as_one(file: Iterable[Table]) -> Table | None:
    """Unless it has no sentence."""
    tables = list(file)
    if not any(table.size for table in tables):
        return None
    text, first = "".join(table.text for table in tables), tables[0]
    offsets = bounds_of([table.line_count for table in tables]).tolist()

    def lines(part: Callable[[Table], Array | Sequence[int]]) -> Array:
        pairs = zip(tables, offsets, strict=False)
        return np.concatenate([np.array(part(table), int) + offset for table, offset in pairs])

    rows = lines(lambda table: table.rows)
    return replace(
        first,
        words=Lines(text, first.layout.separator).column(rows, first.layout.token_column),
        bounds=bounds_of(np.concatenate([np.diff(table.bounds) for table in tables])),
        text=text,
        line_count=offsets[-1],
        rows=rows,
        line_numbers=np.concatenate([table.line_numbers for table in tables]),
        document_markers=lines(lambda table: table.document_markers).tolist(),
        headers=lines(lambda table: table.headers).tolist(),
    )


def without_sentences(table: Table, dropped: Array, drops_documents: bool = False) -> Table:
    """The table less some sentences and their comments. What starts a file stays.

    So does what starts a document, unless it `drops_documents` with their first sentences.
    """
    if not dropped.any():
        return table
    size = table.line_count
    blank = table.fields.initials == NEWLINE
    stops = np.union1d(np.flatnonzero(blank), [*table.document_markers, size]).astype(int)
    ends = stops[np.searchsorted(stops, table.rows[table.bounds[1:] - 1])]
    ends[:-1] = np.minimum(ends[:-1], table.rows[table.bounds[1:-1]] - 1)
    kept = ~np.append(dropped, False)[np.searchsorted(ends, np.arange(size))]
    starts = table.document_starts
    firsts = table.rows[table.bounds[:-1]].searchsorted(starts)
    kept[starts] = ~np.append(dropped, True)[firsts] | (not drops_documents)
    for place in table.document_markers:
        if place + 1 < size and blank[place + 1]:
            kept[place + 1] = kept[place]
    kept[list(table.headers)] = True
    first_line = table.first_line
    kept[: table.layout.preamble(first_line)] = True
    text = table.fields.only(kept)
    numbers = table.line_numbers[np.repeat(~dropped, np.diff(table.bounds))]
    return replace(parse_table(text, table.layout, table.source, first_line), line_numbers=numbers)
