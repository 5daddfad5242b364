"""All that id-eval has found of one system, as tables and as facts."""

from dataclasses import dataclass
from typing import Any

from idtools.core.tags import OUTSIDE
from idtools.evaluate.analysis import Analysis
from idtools.evaluate.grids import Cell, Grid, matrix, nested
from idtools.evaluate.resampling import LEVEL, Difference, Interval
from idtools.evaluate.scores import Counts, Scores


def counts_grid(title: str, heading: str, classes: dict[str, Counts]) -> Grid:
    rows: list[list[Cell]] = [
        [name, own.precision, own.recall, own.f1, *own] for name, own in classes.items()
    ]
    return Grid(title, [[heading, "precision", "recall", "F1", *Counts._fields], *rows])


@dataclass
class Findings:
    source: str
    scores: Scores
    document_markers: int
    analysis: Analysis | None = None
    interval: Interval | None = None
    baseline: str | None = None  # what `difference` is from
    difference: Difference | None = None

    def remarks(self) -> list[str]:
        """On how sure the score is."""
        measure = "F1" if self.scores.marks_spans else "accuracy"
        lines = []
        if self.interval:
            lines.append(
                f"{measure}, {LEVEL}% interval: {self.interval.low:.2f} to {self.interval.high:.2f}"
            )
        if self.difference:
            value, (low, high), p = self.difference
            lines.append(
                f"against {self.baseline}: {value:+.2f} ({low:+.2f} to {high:+.2f}), p = {p:.4f}"
            )
        return lines

    def error_grids(self) -> list[Grid]:
        assert self.analysis
        analysis, corner = self.analysis, "gold \\ predicted"
        if self.scores.marks_spans:
            total = max(sum(analysis.kinds.values()), 1)
            kinds: list[list[Cell]] = [
                [kind, count, 100 * count / total] for kind, count in analysis.kinds.items()
            ]
            title = f"Confusion of types ({OUTSIDE}: no span with the same ends)"
            grids = [
                Grid("Errors", [["kind", "errors", "%"], *kinds]),
                matrix(title, corner, analysis.confusion, OUTSIDE),
                counts_grid("By length", "words", analysis.by_length),
            ]
        else:
            grids = [matrix("Confusion of tags", corner, analysis.confusion, "")]
        if analysis.by_familiarity:
            grids.append(counts_grid("By the training set", "entities", analysis.by_familiarity))
        return grids

    def facts(self, with_errors: bool) -> dict[str, Any]:
        """Those beyond the scores."""
        facts: dict[str, Any] = {"interval": self.interval} if self.interval else {}
        if self.difference:
            facts["difference"] = {"from": self.baseline, **self.difference._asdict()}
        if with_errors and (analysis := self.analysis):
            facts["confusion"] = nested(analysis.confusion)
            if self.scores.marks_spans:
                facts["errors"] = analysis.kinds
                facts["lengths"] = {name: own.facts() for name, own in analysis.by_length.items()}
            facts |= {name: own.facts() for name, own in analysis.by_familiarity.items()}
        return facts
