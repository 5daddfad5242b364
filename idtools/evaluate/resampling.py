"""How far a score could move on another sample of sentences, and whether two systems differ.

A system is an array with a row for each sentence: its gold, predicted and correct spans.
Sentences with equal rows are drawn together, so the time hardly grows with their number.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array

LEVEL = 95
_DRAWS_AT_ONCE = 1 << 22
_ROUNDING = 1e-9


class Interval(NamedTuple):
    low: float
    high: float


class Difference(NamedTuple):
    """In F1, of a system less another."""

    value: float
    interval: Interval
    p: float


def _f1(totals: Array) -> Array:
    return 200 * totals[..., 2] / np.maximum(totals[..., 0] + totals[..., 1], 1)


def _interval(scores: Array) -> Interval:
    return Interval(*np.percentile(scores, [50 - LEVEL / 2, 50 + LEVEL / 2]).tolist())


class Resampler(NamedTuple):
    resamples: int
    seed: int

    def _portions(self, width: int) -> Iterator[int]:
        step = max(_DRAWS_AT_ONCE // width, 1)
        return (min(step, self.resamples - done) for done in range(0, self.resamples, step))

    def _totals(self, rows: Array, counts: Array) -> Array:
        """Of each bootstrap sample."""
        draw = np.random.default_rng(self.seed).multinomial
        shares, sizes = counts / counts.sum(), self._portions(len(rows))
        return np.concatenate([draw(counts.sum(), shares, size) @ rows for size in sizes])

    def interval(self, system: Array) -> Interval:
        return _interval(_f1(self._totals(*np.unique(system, axis=0, return_counts=True))))

    def difference(self, system: Array, other: Array) -> Difference:
        """A paired bootstrap, and a two-sided test that swaps their sentences at random."""
        rows, counts = np.unique(np.hstack([system, other]), axis=0, return_counts=True)

        def gap(totals: Array) -> Array:
            return _f1(totals[..., :3]) - _f1(totals[..., 3:])

        whole, change = counts @ rows, np.roll(rows, 3, 1) - rows
        draw = np.random.default_rng(self.seed).binomial
        swaps = (draw(counts, 0.5, (size, len(rows))) for size in self._portions(len(rows)))
        by_chance = np.concatenate([gap(whole + own @ change) for own in swaps])
        as_large = np.sum(np.abs(by_chance) >= abs(gap(whole)) - _ROUNDING)
        p = (1 + int(as_large)) / (1 + self.resamples)
        return Difference(float(gap(whole)), _interval(gap(self._totals(rows, counts))), p)
