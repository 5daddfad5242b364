"""Counting matches. Counts add up over blocks, so a file of any size is scored in flat memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from idtools.core.arrays import Array
from idtools.core.schemes import Scheme, Shape, count_legal, detect_scheme
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.evaluate.familiarity import Share

# With fewer predicted spans than this, illegal ones are mistakes, not a sign of another scheme.
_SPANS_TO_SHOW_A_SCHEME = 10
Name = TypeVar("Name")


class Counts(NamedTuple):
    gold: int = 0
    predicted: int = 0
    correct: int = 0

    @property
    def precision(self) -> float:
        return 100 * self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if self.correct else 0.0

    def facts(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


@dataclass(frozen=True)
class Scores:
    """All in percent. `classes` are span types, or opaque tags."""

    marks_spans: bool
    classes: dict[str, Counts]
    tokens: int
    equal_tags: int
    strict_schemes: Sequence[Scheme] = ()  # those that the gold and the predictions were held to
    familiarity: dict[str, Share] = field(default_factory=dict)  # if the training set is known

    @property
    def strict_scheme(self) -> str | None:
        return self.strict_schemes[0].name if self.strict_schemes else None

    @property
    def overall(self) -> Counts:
        return Counts(*map(sum, zip(*self.classes.values(), strict=True)))

    @property
    def accuracy(self) -> float:
        return 100 * self.equal_tags / self.tokens if self.tokens else 0.0

    @property
    def macro_f1(self) -> float:
        return sum(counts.f1 for counts in self.classes.values()) / max(len(self.classes), 1)


def count_pairs(
    firsts: Sequence[Name], first_ids: Array, seconds: Sequence[Name], second_ids: Array
) -> Counter[tuple[Name, Name]]:
    """Of two columns, each given as its distinct values and the place of each item in them."""
    found: Counter[tuple[Name, Name]] = Counter()
    pairs, totals = np.unique(first_ids * len(seconds) + second_ids, return_counts=True)
    for pair, total in zip(pairs.tolist(), totals.tolist(), strict=True):
        found[firsts[pair // len(seconds)], seconds[pair % len(seconds)]] += total
    return found


class Tally:
    """Pairs of a gold and a predicted tag, for opaque tags and for token accuracy."""

    def __init__(self) -> None:
        self.tag_pairs: Counter[tuple[str, str]] = Counter()

    def add_tags(self, gold: Tags, predicted: Tags) -> None:
        self.tag_pairs.update(count_pairs(gold.names, gold.ids, predicted.names, predicted.ids))

    def _with_accuracy(
        self, marks_spans: bool, classes: dict[str, Counts], schemes: Sequence[Scheme] = ()
    ) -> Scores:
        equal = sum(
            total for (gold, predicted), total in self.tag_pairs.items() if gold == predicted
        )
        return Scores(
            marks_spans, dict(sorted(classes.items())), self.tag_pairs.total(), equal, schemes
        )

    def tag_scores(self) -> Scores:
        gold: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for (gold_tag, predicted_tag), total in self.tag_pairs.items():
            gold[gold_tag] += total
            predicted[predicted_tag] += total
        classes = {
            tag: Counts(gold[tag], predicted[tag], self.tag_pairs[tag, tag])
            for tag in gold | predicted
        }
        return self._with_accuracy(False, classes)


Kind = tuple[str, Shape]  # a span's type, in lower case, and its spelling


class SpanTally(Tally):
    """Spans are counted by spelling, so that strictness can wait until the scheme is known."""

    def __init__(self, retype: Callable[[Spans], Spans] = lambda spans: spans) -> None:
        super().__init__()
        self._retype = retype
        self._spellings: dict[str, str] = {}
        self._gold: Counter[Kind] = Counter()
        self._predicted: Counter[Kind] = Counter()
        self.same_extent: Counter[tuple[Kind, Kind]] = Counter()

    def _read(
        self, tags: Tags, bounds: Array, totals: Counter[Kind]
    ) -> tuple[Array, list[Kind], Array]:
        """Counts the spans, and gives their extents, their kinds, and each one's place in those."""
        spans = self._retype(Spans.read(tags, bounds))
        types = [name.casefold() for name in spans.types.names]
        for type_, name in zip(types, spans.types.names, strict=True):
            self._spellings.setdefault(type_, name)
        possible, shapes = spans.shapes(tags)
        codes, places = np.unique(spans.types.ids * len(possible) + shapes, return_inverse=True)
        kinds = [(types[code // len(possible)], possible[code % len(possible)]) for code in codes]
        totals.update(dict(zip(kinds, np.bincount(places).tolist(), strict=True)))
        return spans.starts * (len(tags) + 1) + spans.stops, kinds, places

    def add_spans(
        self, gold: Tags, gold_bounds: Array, predicted: Tags, predicted_bounds: Array
    ) -> None:
        extents, kinds, places = self._read(gold, gold_bounds, self._gold)
        guessed, guessed_kinds, guesses = self._read(predicted, predicted_bounds, self._predicted)
        _, in_gold, in_predicted = np.intersect1d(extents, guessed, True, True)
        self.same_extent.update(
            count_pairs(kinds, places[in_gold], guessed_kinds, guesses[in_predicted])
        )

    def _schemes(self, named: Scheme | None) -> tuple[Scheme, Scheme]:
        """Predictions are held to the gold scheme, unless they are plainly written in another."""
        if named:
            return named, named
        gold, predicted = _shapes(self._gold), _shapes(self._predicted)
        scheme = detect_scheme(gold or predicted)
        prefixes = {prefix for shape in predicted for prefix in (shape.first, shape.last)}
        mostly_illegal = count_legal(scheme, predicted) < predicted.total() / 10
        is_other = (
            mostly_illegal and predicted.total() >= _SPANS_TO_SHOW_A_SCHEME
        ) or not prefixes <= set(scheme.prefixes)
        return scheme, detect_scheme(predicted) if is_other else scheme

    def span_scores(self, strict: bool = False, scheme: Scheme | None = None) -> Scores:
        """Strictly, an ill-formed span is no span; otherwise it is read as conlleval reads it."""
        gold_scheme, predicted_scheme = self._schemes(scheme)

        def by_type(kinds: Counter[Kind], judge: Scheme) -> Counter[str]:
            totals: Counter[str] = Counter()
            for (type_, shape), total in kinds.items():
                if not strict or judge.accepts(shape):
                    totals[type_] += total
            return totals

        matches: Counter[Kind] = Counter()
        for (kind, (type_, shape)), total in self.same_extent.items():
            if kind[0] == type_ and (not strict or predicted_scheme.accepts(shape)):
                matches[kind] += total
        gold, correct = by_type(self._gold, gold_scheme), by_type(matches, gold_scheme)
        predicted = by_type(self._predicted, predicted_scheme)
        classes = {
            self._spellings[type_]: Counts(gold[type_], predicted[type_], correct[type_])
            for type_ in gold | predicted
        }
        return self._with_accuracy(True, classes, [gold_scheme, predicted_scheme] * strict)


def _shapes(kinds: Counter[Kind]) -> Counter[Shape]:
    shapes: Counter[Shape] = Counter()
    for (_, shape), total in kinds.items():
        shapes[shape] += total
    return shapes


def headline_score(gold: Tags, predicted: Tags, bounds: Array, marks_spans: bool) -> float:
    """Exact-span F1, or for opaque tags accuracy. A word whose gold is unknown cannot be wrong."""
    tally = SpanTally()
    if marks_spans:
        tally.add_spans(gold, bounds, predicted.with_unknown(gold.unknown()), bounds)
        return tally.span_scores().overall.f1
    tally.add_tags(gold, predicted)
    return tally.tag_scores().accuracy
