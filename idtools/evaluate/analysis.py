"""Where a system goes wrong: its errors by kind, and its scores on each sort of span."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array
from idtools.core.spans import Span, Spans
from idtools.core.tags import OUTSIDE
from idtools.evaluate.scores import Counts
from idtools.formats.table import Table

KINDS = ("missed", "spurious", "type", "boundary")
_LENGTHS = ("1", "2", "3", "4+")
_CONTEXT_WORDS = 40


class Mistake(NamedTuple):
    """Some spans that overlap. They count from the start of `words`, the sentence around them."""

    kind: str
    source: str
    line: int
    words: list[str]
    gold: list[Span]
    predicted: list[Span]


def _extents(spans: Spans) -> Array:
    return spans.starts * (spans.bounds[-1] + 1) + spans.stops


def _counts(gold: Array, predicted: Array, is_right: Array, size: int) -> Array:
    """For each of some classes, given that of each span: gold, predicted and correct."""
    return np.column_stack(
        [np.bincount(own, minlength=size) for own in (gold, predicted, gold[is_right])]
    )


class Analysis:
    """It keeps the first `limit` mistakes. `seen` are the training set's entities."""

    def __init__(self, limit: float, seen: Collection[str] | None) -> None:
        self._limit, self._seen = limit, seen
        self._spellings: dict[str, str] = {}
        self._by_length = np.zeros((len(_LENGTHS), 3), int)
        self._by_familiarity = np.zeros((2, 3), int)
        self._by_sentence: list[Array] = []
        self.kinds = dict.fromkeys(KINDS, 0)
        self.confusion: Counter[tuple[str, str]] = Counter()  # gold, then predicted
        self.mistakes: list[Mistake] = []

    @property
    def by_length(self) -> dict[str, Counts]:
        return dict(zip(_LENGTHS, map(Counts._make, self._by_length.tolist()), strict=True))

    @property
    def by_familiarity(self) -> dict[str, Counts]:
        counts = map(Counts._make, self._by_familiarity.tolist())
        return {} if self._seen is None else dict(zip(("seen", "unseen"), counts, strict=True))

    @property
    def by_sentence(self) -> Array:
        """Each one's gold, predicted and correct spans."""
        return np.concatenate(self._by_sentence)

    def _types(self, spans: Spans, marks_spans: bool) -> Array:
        fold = str.casefold if marks_spans else str
        names = [self._spellings.setdefault(fold(name), name) for name in spans.types.names]
        return spans.types.spread(names, object)

    def add(self, table: Table, gold: Spans, predicted: Spans, marks_spans: bool) -> None:
        sides = gold, predicted
        types = [self._types(spans, marks_spans) for spans in sides]
        _, *matched = np.intersect1d(_extents(gold), _extents(predicted), True, True)
        guessed = np.full(len(gold.starts), OUTSIDE, object)
        guessed[matched[0]] = types[1][matched[1]]
        self.confusion.update(zip(types[0].tolist(), guessed.tolist(), strict=True))
        self.confusion.update((OUTSIDE, name) for name in np.delete(types[1], matched[1]).tolist())

        right = [own[types[0][matched[0]] == types[1][matched[1]]] for own in matched]
        lengths = [np.minimum(own.stops - own.starts, len(_LENGTHS)) - 1 for own in sides]
        self._by_length += _counts(lengths[0], lengths[1], right[0], len(_LENGTHS))
        owners = [table.bounds.searchsorted(own.starts, "right") - 1 for own in sides]
        counts = _counts(owners[0], owners[1], right[0], len(table.bounds) - 1)
        self._by_sentence.append(counts.astype(np.int32))
        if (seen := self._seen) is not None:
            new = [np.array([t not in seen for t in own.texts(table.tokens)], int) for own in sides]
            self._by_familiarity += _counts(new[0], new[1], right[0], 2)

        wrong = [
            np.delete(np.arange(len(own.starts)), kept)
            for own, kept in zip(sides, right, strict=True)
        ]
        starts, stops, names = (
            np.concatenate([own[0][wrong[0]], own[1][wrong[1]]])
            for own in ((gold.starts, predicted.starts), (gold.stops, predicted.stops), types)
        )
        order = starts.argsort(kind="stable")
        self._add_errors(table, starts[order], stops[order], names[order], order < len(wrong[0]))

    def _add_errors(
        self, table: Table, starts: Array, stops: Array, types: Array, is_gold: Array
    ) -> None:
        """Wrong spans that overlap, on either side, are one error."""
        if not len(starts):
            return
        reach = np.maximum.accumulate(stops)
        cuts = np.flatnonzero(np.concatenate([[True], starts[1:] >= reach[:-1], [True]]))
        firsts, lasts, sizes = cuts[:-1], cuts[1:] - 1, np.diff(cuts)
        is_retyped = (starts[firsts] == starts[lasts]) & (stops[firsts] == stops[lasts])
        kinds = np.select([(sizes == 1) & is_gold[firsts], sizes == 1, is_retyped], [0, 1, 2], 3)
        for kind, count in zip(KINDS, np.bincount(kinds).tolist(), strict=False):
            self.kinds[kind] += count

        def mistakes() -> Iterator[Mistake]:
            for kind, first, last in zip(kinds, firsts, lasts, strict=True):
                start, stop, bounds = int(starts[first]), int(reach[last]), table.bounds
                left = max(
                    int(bounds[bounds.searchsorted(start, "right") - 1]), start - _CONTEXT_WORDS
                )
                right = min(int(bounds[bounds.searchsorted(stop)]), stop + _CONTEXT_WORDS)
                sides: tuple[list[Span], list[Span]] = [], []
                for at in range(first, last + 1):
                    span = Span(int(starts[at]) - left, int(stops[at]) - left, types[at])
                    sides[not is_gold[at]].append(span)
                line = int(table.line_numbers[start])
                yield Mistake(KINDS[kind], table.source, line, table.tokens[left:right], *sides)

        self.mistakes += islice(mistakes(), int(min(self._limit - len(self.mistakes), len(kinds))))
