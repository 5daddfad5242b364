"""How far several annotations of the same words agree."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from idtools.core.arrays import Array
from idtools.core.relabel import Relabeller
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import OUTSIDE, Tags, split_tag
from idtools.evaluate.grids import Cell, Grid, Ratio, matrix, nested
from idtools.evaluate.scores import SpanTally

Confusion = Counter[tuple[str, str]]


def _kappa(observed: float, expected: float) -> Ratio | None:
    """There is none where everyone gives every word one and the same tag."""
    return Ratio((observed - expected) / (1 - expected)) if expected < 1 else None


def _agreed(pairs: Confusion) -> float:
    return sum(count for (first, second), count in pairs.items() if first == second) / pairs.total()


def _margins(pairs: Confusion) -> tuple[Counter[str], Counter[str]]:
    rows: Counter[str] = Counter()
    columns: Counter[str] = Counter()
    for (row, column), count in pairs.items():
        rows[row] += count
        columns[column] += count
    return rows, columns


def cohen_kappa(pairs: Confusion) -> Ratio | None:
    rows, columns = _margins(pairs)
    return _kappa(
        _agreed(pairs), sum(rows[tag] * columns[tag] for tag in rows) / pairs.total() ** 2
    )


def fleiss_kappa(every_pair: Sequence[Confusion]) -> Ratio | None:
    """Its agreement is the mean of the pairs', and its chance that of their pooled tags."""
    pooled: Confusion = sum(every_pair, Counter())
    rows, columns = _margins(pooled)
    squares = sum(count**2 for count in (rows + columns).values())
    return _kappa(_agreed(pooled), squares / (2 * pooled.total()) ** 2)


def _by_type(pairs: Confusion) -> Confusion:
    merged: Confusion = Counter()
    for (first, second), count in pairs.items():
        merged[split_tag(first)[1] or OUTSIDE, split_tag(second)[1] or OUTSIDE] += count
    return merged


class Agreement:
    """Span tags are compared as BIO, whatever scheme each annotator wrote."""

    def __init__(self, names: Sequence[str], marks_spans: bool, relabeller: Relabeller) -> None:
        self.names, self._marks_spans, self._relabeller = names, marks_spans, relabeller
        self.tallies = {pair: SpanTally() for pair in combinations(range(len(names)), 2)}

    def _comparable(self, tags: Tags, bounds: Array) -> Tags:
        if not self._marks_spans:
            return self._relabeller.opaque_tags(tags)
        written = self._relabeller.retype(Spans.read(tags, bounds)).write(SCHEMES["bio"])
        return Tags(list(map(str.upper, written.names)), written.ids)

    def add(self, columns: Sequence[tuple[Tags, Array]]) -> None:
        """Each annotator's tags for the same words, and their sentence bounds."""
        tags = [self._comparable(*column) for column in columns]
        for (first, second), tally in self.tallies.items():
            tally.add_tags(tags[first], tags[second])
            if self._marks_spans:
                tally.add_spans(tags[first], columns[first][1], tags[second], columns[second][1])

    def _views(self) -> dict[str, Callable[[Confusion], Confusion]]:
        return {"tags": Counter, "types": _by_type} if self._marks_spans else {"tags": Counter}

    def facts(self) -> dict[str, Any]:
        views, every = self._views(), [tally.tag_pairs for tally in self.tallies.values()]
        pairs = []
        for places, tally in self.tallies.items():
            pair: dict[str, Any] = {
                "annotators": [self.names[place] for place in places],
                "agreement": 100 * _agreed(tally.tag_pairs),
                "cohen_kappa": {
                    name: cohen_kappa(view(tally.tag_pairs)) for name, view in views.items()
                },
                "confusion": nested(views.get("types", Counter)(tally.tag_pairs)),
            }
            pairs.append(
                pair | ({"span_f1": tally.span_scores().overall.f1} if self._marks_spans else {})
            )
        fleiss = {name: fleiss_kappa(list(map(view, every))) for name, view in views.items()}
        return {"tokens": every[0].total(), "fleiss_kappa": fleiss, "pairs": pairs}

    def grids(self) -> list[Grid]:
        facts, measures = self.facts(), ["span F1"] * self._marks_spans
        over = [f"over {view}" for view in self._views()]
        rows: list[Sequence[Cell]] = [["first", "second", "same tag", *over, *measures]]
        matrices = []
        for pair in facts["pairs"]:
            f1 = [pair["span_f1"]] if self._marks_spans else []
            rows.append(
                [*pair["annotators"], pair["agreement"], *pair["cohen_kappa"].values(), *f1]
            )
            counts = {(a, b): n for a, row in pair["confusion"].items() for b, n in row.items()}
            title = "Tokens: {} in rows, {} in columns".format(*pair["annotators"])
            matrices.append(matrix(title, "", counts, OUTSIDE))
        overall = [len(self.names), facts["tokens"], *facts["fleiss_kappa"].values()]
        fleiss = Grid("Fleiss' kappa", [["annotators", "tokens", *over], overall])
        return [fleiss, Grid("Cohen's kappa", rows), *matrices]
