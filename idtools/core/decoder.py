"""The linear-chain CRF on arrays: best paths and probabilities for a whole block at once.

Shapes: N words, K labels. Emissions are [N, K], flat over the block. Transitions are
[K + 1, K + 1], from row to column, and the last of each stands for the edge of the sentence.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.schemes import Scheme, legal_transitions
from idtools.core.spans import continuations, segment_starts
from idtools.core.tags import OUTSIDE

LEAST_SCORE = -46.0  # for a log probability that is to serve as an emission
_SURE_MARGIN = 8.0


def _steps(bounds: Array) -> Iterator[Array]:
    """The first word of every sentence, then the second of those that have one, and so on."""
    lengths = np.diff(bounds)
    starts = bounds[np.argsort(-lengths)]
    longer_than = len(lengths) - np.cumsum(np.bincount(lengths))
    for step, alive in enumerate(longer_than[:-1].tolist()):
        yield starts[:alive] + step


def _log_sum(scores: Array) -> Array:
    return np.logaddexp.reduce(scores, axis=-1)


def _arrivals(emissions: Array, bounds: Array, transitions: Array) -> Array:
    """The log weight of all ways to reach each label of each word, before its own emission."""
    arrivals = np.empty(emissions.shape)
    arrivals[bounds[:-1]] = transitions[-1, :-1]
    weights = np.exp(transitions[:-1, :-1].astype(np.float64))
    with np.errstate(divide="ignore"):
        for words in islice(_steps(bounds), 1, None):
            before = arrivals[words - 1] + emissions[words - 1]
            peak = before.max(1, keepdims=True)
            arrivals[words] = np.log(np.exp(before - peak) @ weights) + peak
    return arrivals


class Sweeps(NamedTuple):
    """The log weight of all that lies before each label of each word, and after it."""

    before: Array
    after: Array

    def totals(self, emissions: Array, bounds: Array) -> Array:
        """For each word, the log weight of its whole sentence."""
        firsts = bounds[:-1]
        totals = _log_sum(self.before[firsts] + emissions[firsts] + self.after[firsts])
        return np.repeat(totals, np.diff(bounds))


class Decoder:
    """A CRF whose scheme's illegal transitions have no weight at all."""

    def __init__(
        self, labels: Sequence[str], scheme: Scheme | None, transitions: Array, mask: bool = True
    ) -> None:
        self._legal = legal_transitions(labels, scheme if mask else None)
        self.transitions = np.where(self._legal, transitions, -np.inf).astype(np.float32)
        self._outside = labels.index(OUTSIDE) if OUTSIDE in labels else None
        self._mask_only = not transitions.any()
        self._continues = continuations(labels) & (scheme is not None)

    @staticmethod
    def of_scheme(labels: Sequence[str], scheme: Scheme | None) -> "Decoder":
        """With no learnt transitions."""
        return Decoder(labels, scheme, np.zeros((len(labels) + 1,) * 2))

    def best_paths(self, emissions: Array, bounds: Array) -> Array:
        """The label of each word on its sentence's best legal path."""
        if not len(emissions):
            return np.empty(0, np.int64)
        if not self._mask_only:
            return self._viterbi(emissions, bounds)
        # Without learned transitions, a greedy path that is legal is the best, and most are.
        path: Array = emissions.argmax(1)
        before = np.roll(path, 1)
        before[bounds[:-1]] = -1
        legal = self._legal[before, path]
        legal[bounds[1:] - 1] &= self._legal[path[bounds[1:] - 1], -1]
        if not legal.all():
            redone = np.flatnonzero(~np.logical_and.reduceat(legal, bounds[:-1]))
            words = ranges(bounds[redone], bounds[redone + 1])
            sentences = bounds_of(np.diff(bounds)[redone])
            path[words] = self._repair(emissions[words], sentences, path[words], legal[words])
        return path

    def _repair(self, emissions: Array, bounds: Array, greedy: Array, legal: Array) -> Array:
        """Run Viterbi only on the stretches with an illegal step, between words that are surely O.

        A path that retags such a word loses more than `_SURE_MARGIN` against the greedy one. So
        the result is the best path, in each sentence where it loses less than that.
        """
        if self._outside is None:
            return self._viterbi(emissions, bounds)
        lowest = emissions[:, self._outside, None] - _SURE_MARGIN
        is_sure = np.count_nonzero(emissions >= lowest, axis=1) == 1
        is_edge = is_sure | np.roll(is_sure, 1)
        is_edge[bounds[:-1]] = True
        edges = np.append(np.flatnonzero(is_edge), len(greedy))
        # A step into a sure word is the fault of the word before it.
        faults = np.flatnonzero(~legal)
        faulty = np.unique(edges.searchsorted(faults - is_sure[faults], "right") - 1)
        path = greedy.copy()

        def redo(starts: Array, stops: Array) -> None:
            words = ranges(starts, stops)
            path[words] = self._viterbi(emissions[words], bounds_of(stops - starts))

        redo(edges[faulty], edges[faulty + 1])
        words = np.arange(len(path))
        losses = np.add.reduceat(emissions[words, greedy] - emissions[words, path], bounds[:-1])
        if len(unproven := np.flatnonzero(~(losses < _SURE_MARGIN))):
            redo(bounds[unproven], bounds[unproven + 1])
        return path

    @cached_property
    def _ways_in(self) -> tuple[Array, Array]:
        """The distinct columns of the transitions between words, and each label's among them."""
        ways, way_of = np.unique(self.transitions[:-1, :-1], axis=1, return_inverse=True)
        return np.ascontiguousarray(ways), way_of.ravel()

    def _viterbi(self, emissions: Array, bounds: Array) -> Array:
        # Laid out step by step, longest sentence first, so that a step is a slice of long rows.
        steps = list(_steps(bounds))
        order = np.concatenate(steps)
        best = np.split(
            emissions.T[:, order].astype(np.float32, order="C"),
            bounds_of(list(map(len, steps)))[1:-1],
            1,
        )
        # Under a mask alone, most labels are reached in the same ways, which are searched once.
        ways, way_of = self._ways_in
        best[0] += self.transitions[-1, :-1, None]
        for before, scores in pairwise(best):
            reached = np.maximum.reduce(before[:, None, : scores.shape[1]] + ways[:, :, None])
            # Scores are kept near zero, or a long sentence would use up float32's digits.
            scores += (reached - np.maximum.reduce(reached))[way_of]
        following = np.full(len(bounds) - 1, -1)  # the edge, until a sentence's last word is met
        chosen = []
        for scores in reversed(best):
            alive = following[: scores.shape[1]]
            chosen.append((scores + self.transitions[:-1].take(alive, 1)).argmax(0))
            alive[:] = chosen[-1]
        path = np.empty(len(order), np.int64)
        path[order] = np.concatenate(chosen[::-1])
        return path

    def _sweeps(self, emissions: Array, bounds: Array) -> Sweeps:
        before = _arrivals(emissions, bounds, self.transitions)
        after = _arrivals(emissions[::-1], bounds[-1] - bounds[::-1], self.transitions.T)[::-1]
        return Sweeps(before, after)

    def log_marginals(self, emissions: Array, bounds: Array) -> Array:
        """The log probability of each label of each word, [N, K]."""
        sweeps = self._sweeps(emissions, bounds)
        return sweeps.before + emissions + sweeps.after - sweeps.totals(emissions, bounds)[:, None]

    def confidence(
        self,
        emissions: Array,
        bounds: Array,
        path: Array,
        sweeps: Sweeps | None = None,
        merged: Array | None = None,
    ) -> Array:
        """For each word, the probability of its whole span; outside spans, that of its tag.

        The labels that `merged` marks count as one tag.
        """
        if not len(path):
            return np.empty(0)
        before, after = sweeps = sweeps or self._sweeps(emissions, bounds)
        starts = segment_starts(path, bounds, self._continues)
        lasts = np.append(starts[1:], len(path)) - 1
        inner = self.transitions[:-1, :-1]
        links = inner[np.roll(path, 1), path].astype(np.float64)
        links[starts] = 0
        inside = np.add.reduceat(emissions[np.arange(len(path)), path] + links, starts)

        # A path on which a neighbour carries the span on has another span, so it does not count.
        breaks = np.where(self._continues, -np.inf, inner)
        enter, leave = before[starts, path[starts]], after[lasts, path[lasts]]
        is_edge = np.zeros(len(path) + 1, bool)
        is_edge[bounds] = True
        opens = self._continues.any(0).take(path[starts]) & ~is_edge[starts]
        closes = self._continues.any(1).take(path[lasts]) & ~is_edge[lasts + 1]
        left, right = starts[opens] - 1, lasts[closes] + 1
        enter[opens] = _log_sum(before[left] + emissions[left] + breaks.T[path[left + 1]])
        leave[closes] = _log_sum(after[right] + emissions[right] + breaks[path[right - 1]])
        totals = sweeps.totals(emissions, bounds)
        probability = np.repeat(np.exp(enter + inside + leave - totals[starts]), lasts - starts + 1)
        if merged is not None:
            marginals = np.exp(before + emissions + after - totals[:, None])
            probability = np.where(merged[path], marginals[:, merged].sum(1), probability)
        return probability.clip(max=1)
