"""A whole file's words and labels, in little memory, with the line of each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.block import Block
from idtools.core.errors import DataError, Report
from idtools.core.spans import Spans
from idtools.core.tags import UNKNOWN, Tags
from idtools.formats.table import Table
from idtools.formats.tag_columns import gold_column, tag_columns


@dataclass(frozen=True, eq=False)
class Annotation:
    source: str
    words: Tags
    bounds: Array
    lines: Array
    tags: Tags | None  # if it has a column of them
    marks_spans: bool
    documents: int

    @cached_property
    def block(self) -> Block:
        return Block(self.words.strings(), self.bounds)

    @cached_property
    def spans(self) -> Spans:
        """Of opaque tags, each word is one."""
        return (Spans.read if self.marks_spans else Spans.of_words)(self.labels(), self.bounds)

    def labels(self) -> Tags:
        if self.tags is None:
            cause = "no column seems to hold tags: name it with --tag-column"
            if not len(self.words):
                raise DataError("has no sentences", self.source)
            raise DataError(cause, self.source, int(self.lines[0]))
        return self.tags

    def place(self, word: int) -> str:
        return f"{self.source}:{self.lines[word]}"


def _joined(parts: Sequence[Array]) -> Array:
    return np.concatenate([np.empty(0, int), *parts])


class _Column:
    def __init__(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._parts: list[Array] = []

    def add(self, values: Tags) -> None:
        self._parts.append(values.spread(list(map(self._index.__getitem__, values.names)), int))

    def whole(self) -> Tags:
        return Tags(list(self._index), _joined(self._parts))


def read_annotation(
    tables: Iterable[Table],
    source: str,
    tag_column: str | None,
    report: Report | None = None,
) -> Annotation:
    """Given `report`, it goes past what is no tag, and leaves that word's label unknown."""
    words, tags = _Column(), _Column()
    lengths: list[Array] = []
    lines = []
    column, documents = None, 0
    for table in tables:
        documents += len(table.document_starts)
        if not table.size:
            continue
        if not lengths and (tag_column or tag_columns(table)):
            column = gold_column(table, tag_column)
        words.add(Tags.of(table.tokens))
        lengths.append(np.diff(table.bounds))
        lines.append(table.line_numbers)
        if column and report:
            own = table.tags(column.column)
            faults = dict(column.faults(table, own, allows_unknown=True))
            for fault in faults.values():
                report(fault)
            own.ids[list(faults)] = len(own.names)
            tags.add(Tags([*own.names, UNKNOWN], own.ids))
        elif column:
            tags.add(column.read(table, allows_unknown=True))
    return Annotation(
        source,
        words.whole(),
        bounds_of(_joined(lengths)),
        _joined(lines),
        tags.whole() if column else None,
        bool(column and column.marks_spans),
        documents,
    )
