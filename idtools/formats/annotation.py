"""A whole file's words and labels, in little memory, with the line of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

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


def read_annotation(
    tables: Iterable[Table],
    source: str,
    tag_column: str | None,
    report: Report | None = None,
) -> Annotation:
    """Given `report`, it goes past what is no tag, and leaves that word's label unknown."""
    words: list[Tags] = []
    tags: list[Tags] = []
    lengths: list[Array] = []
    lines = []
    column, documents = None, 0
    for table in tables:
        documents += len(table.document_starts)
        if not table.size:
            continue
        if not lengths and (tag_column or tag_columns(table)):
            column = gold_column(table, tag_column)
        words.append(Tags.of(table.tokens))
        lengths.append(np.diff(table.bounds))
        lines.append(table.line_numbers)
        if column and report:
            own = table.tags(column.column)
            faults = dict(column.faults(table, own, allows_unknown=True))
            for fault in faults.values():
                report(fault)
            own.ids[list(faults)] = len(own.names)
            tags.append(Tags([*own.names, UNKNOWN], own.ids))
        elif column:
            tags.append(column.read(table, allows_unknown=True))
    return Annotation(
        source,
        Tags.joined(words),
        bounds_of(_joined(lengths)),
        _joined(lines),
        Tags.joined(tags) if column else None,
        bool(column and column.marks_spans),
        documents,
    )
