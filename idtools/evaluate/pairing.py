"""Bringing gold and predicted tags side by side, from one file or from two."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError, quoted
from idtools.core.tags import Tags
from idtools.formats.table import Table
from idtools.formats.tag_columns import (
    TagColumn,
    gold_beside,
    gold_column,
    predicted_column,
    tag_columns,
)

_PROBABILITY = re.compile(r"[01]\.\d+")


class Pair(NamedTuple):
    gold: Tags
    gold_bounds: Array
    predicted: Tags
    predicted_bounds: Array
    marks_spans: bool
    block: Table  # the words


@dataclass
class Pairing:
    gold_wanted: str | None = None
    predicted_wanted: str | None = None
    document_markers: int = 0  # passed so far; conlleval counts them as tokens

    def _filled(self, tables: Iterable[Table]) -> Iterator[Table]:
        for table in tables:
            self.document_markers += len(table.document_markers)
            if table.size:
                yield table

    def within(self, tables: Iterable[Table]) -> Iterator[Pair]:
        """A tagged file, which has both columns."""
        columns = None
        for table in self._filled(tables):
            if columns is None:
                predicted = predicted_column(table, self.predicted_wanted)
                columns = _alike(table, gold_beside(table, self.gold_wanted, predicted), predicted)
            gold, predicted = columns
            yield Pair(
                gold.read(table),
                table.bounds,
                predicted.read(table, allows_unknown=True),
                table.bounds,
                gold.marks_spans,
                table,
            )

    def across(
        self, gold_tables: Iterable[Table], predicted_tables: Iterable[Table], source: str
    ) -> Iterator[Pair]:
        """Two files with the same tokens. `source` names the second."""
        predictions = Predictions(
            predicted_tables, self.predicted_wanted, source, allows_unknown=True
        )
        gold = None
        for table in self._filled(gold_tables):
            tags, bounds = predictions.matching(table)
            assert predictions.column
            is_first = gold is None
            if gold is None:
                gold = gold_column(
                    table, self.gold_wanted, "--gold-column", like=predictions.column
                )
                _alike(table, gold, predictions.column)
            gold_tags = gold.read(table)
            if is_first and not self.predicted_wanted and tags.strings() == gold_tags.strings():
                predictions.refuse_copy_of(table)
            yield Pair(gold_tags, table.bounds, tags, bounds, gold.marks_spans, table)
        predictions.finish()


def _alike(table: Table, gold: TagColumn, predicted: TagColumn) -> tuple[TagColumn, TagColumn]:
    if gold.marks_spans != predicted.marks_spans:
        raise table.error(
            f"of gold column {gold} and predicted column {predicted}, only one holds span tags"
        )
    return gold, predicted


class Predictions:
    """A file of tags, handed out in the portions of another with the same tokens."""

    def __init__(
        self,
        tables: Iterable[Table],
        wanted: str | None,
        source: str,
        leader: str = "the gold file",
        allows_unknown: bool = False,
        find: Callable[[Table, str | None], TagColumn] = predicted_column,
    ) -> None:
        self._allows_unknown, self._find = allows_unknown, find
        self._tables = (table for table in tables if table.size)
        self._wanted, self.source, self._leader = wanted, source, leader
        self.column: TagColumn | None = None
        self._first: Table | None = None
        # What has been read, and not yet handed out.
        self._words, self._tags = b"", Tags.of([])
        self._lines = self._starts = np.empty(0, int)

    def _fill(self, size: int) -> None:
        while len(self._lines) < size and (table := next(self._tables, None)):
            self.column = self.column or self._find(table, self._wanted)
            self._first = self._first or table
            self._starts = np.append(self._starts, table.bounds[:-1] + len(self._lines))
            self._lines = np.append(self._lines, table.line_numbers)
            self._words += table.words.lines()
            self._tags = Tags.joined([self._tags, self.column.read(table, self._allows_unknown)])

    def _tokens(self) -> list[str]:
        return self._words.decode().split("\n")[:-1]

    def _difference(self, gold: Table) -> DataError:
        for place, (ours, theirs) in enumerate(zip(self._tokens(), gold.tokens, strict=False)):
            if ours != theirs:
                where = f"{gold.source}:{gold.line_numbers[place]}"
                cause = f"the token is {quoted(ours)}, but {quoted(theirs)} at {where}"
                return DataError(cause, self.source, int(self._lines[place]))
        place = len(self._lines)
        return gold.error(
            f"{self.source} ends before this token, {quoted(gold.tokens[place])}", place
        )

    def matching(self, gold: Table) -> tuple[Tags, Array]:
        """The tags for this table's tokens, and the sentence bounds that came with them."""
        size, words = gold.size, gold.words.lines()
        self._fill(size)
        if not self._words.startswith(words):
            raise self._difference(gold)
        tags, self._tags = (Tags(self._tags.names, own) for own in np.split(self._tags.ids, [size]))
        bounds = np.union1d(self._starts[self._starts < size], [0, size])
        self._words, self._lines = self._words[len(words) :], self._lines[size:]
        self._starts = self._starts[self._starts >= size] - size
        return tags.pruned(), bounds

    def of_kind(self, leading: Table, like: TagColumn) -> tuple[Tags, Array]:
        """As `matching`, if they are of the kind of that table's column."""
        found = self.matching(leading)
        assert self.column
        if self.column.marks_spans != like.marks_spans:
            cause = f"one has span tags and the other not: this and {leading.source}"
            raise DataError(cause, self.source)
        return found

    def refuse_copy_of(self, gold: Table) -> None:
        """Tags equal to the gold's, with more added after them, are the gold's passed through."""
        assert self._first and self.column
        table, column = self._first, self.column.column
        if table.layout.is_conllu:
            added = (
                len(tag_columns(table)) > len(tag_columns(gold))
                and self.column != tag_columns(table)[-1]
            )
        else:
            later = range(max(int(column) + 1, gold.layout.width), table.layout.width)
            added = any(
                not all(map(_PROBABILITY.fullmatch, table.column(place))) for place in later
            )
        if added:
            raise table.error(
                f"column {self.column} repeats the gold tags, and what follows it does not look "
                "like tags of their kind: choose with --tag-column"
            )

    def finish(self) -> None:
        self._fill(1)
        if self._words:
            cause = f"{self._leader} ends before this token, {quoted(self._tokens()[0])}"
            raise DataError(cause, self.source, int(self._lines[0]))
