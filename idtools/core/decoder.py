"""The linear-chain CRF on arrays: best paths and probabilities for a whole block at once.

Shapes: N words, K labels. Emissions are [N, K], flat over the block. Transitions are
[K + 1, K + 1], from row to column, and the last of each stands for the edge of the sentence.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.schemes import Scheme, legal_transitions
from idtools.core.spans import continuations, segment_starts


def _steps(bounds: Array) -> Iterator[Array]:
    """The second word of every sentence that has one, then the third, and so on."""
    lengths = np.diff(bounds)
    starts = bounds[np.argsort(-lengths)]
    longer_than = len(lengths) - np.cumsum(np.bincount(lengths))
    for step, alive in enumerate(longer_than[1:-1].tolist(), 1):
        yield starts[:alive] + step


def _log_sum(scores: Array) -> Array:
    return np.logaddexp.reduce(scores, axis=-1)


def _arrivals(emissions: Array, bounds: Array, transitions: Array) -> Array:
    """The log weight of all ways to reach each label of each word, before its own emission."""
    arrivals = np.empty(emissions.shape)
    arrivals[bounds[:-1]] = transitions[-1, :-1]
    weights = np.exp(transitions[:-1, :-1].astype(np.float64))
    with np.errstate(divide="ignore"):
        for words in _steps(bounds):
            before = arrivals[words - 1] + emissions[words - 1]
            peak = before.max(1, keepdims=True)
            arrivals[words] = np.log(np.exp(before - peak) @ weights) + peak
    return arrivals


class Decoder:
    """A CRF whose scheme's illegal transitions have no weight at all."""

    def __init__(self, labels: Sequence[str], scheme: Scheme | None, transitions: Array) -> None:
        self._legal = legal_transitions(labels, scheme)
        self._transitions = np.where(self._legal, transitions, -np.inf).astype(np.float32)
        self._mask_only = not transitions.any()
        self._continues = continuations(labels) & (scheme is not None)

    def best_paths(self, emissions: Array, bounds: Array) -> Array:
        """The label of each word on its sentence's best legal path."""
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
            path[words] = self._viterbi(emissions[words], bounds_of(np.diff(bounds)[redone]))
        return path

    def _viterbi(self, emissions: Array, bounds: Array) -> Array:
        inner, firsts, lasts = self._transitions[:-1, :-1], bounds[:-1], bounds[1:] - 1
        best = emissions.astype(np.float32)
        best[firsts] += self._transitions[-1, :-1]
        steps = list(_steps(bounds))
        for words in steps:
            before = np.ascontiguousarray(best[words - 1].T)  # [K, sentences]: long inner loops
            reached = (before[:, None, :] + inner[:, :, None]).max(0)
            # Scores are kept near zero, or a long sentence would use up float32's digits.
            best[words] += (reached - reached.max(0)).T
        path = np.empty(len(best), np.int64)
        path[lasts] = (best[lasts] + self._transitions[:-1, -1]).argmax(1)
        for words in reversed(steps):
            path[words - 1] = (best[words - 1] + inner.T[path[words]]).argmax(1)
        return path

    def _sweeps(self, emissions: Array, bounds: Array) -> tuple[Array, Array, Array]:
        """The log weight before and after each label of each word, and of its whole sentence."""
        before = _arrivals(emissions, bounds, self._transitions)
        after = _arrivals(emissions[::-1], bounds[-1] - bounds[::-1], self._transitions.T)[::-1]
        firsts = bounds[:-1]
        totals = _log_sum(before[firsts] + emissions[firsts] + after[firsts])
        return before, after, np.repeat(totals, np.diff(bounds))

    def log_marginals(self, emissions: Array, bounds: Array) -> Array:
        """The log probability of each label of each word, [N, K]."""
        before, after, totals = self._sweeps(emissions, bounds)
        return before + emissions + after - totals[:, None]

    def confidence(self, emissions: Array, bounds: Array, path: Array) -> Array:
        """For each word, the probability of its whole span; outside spans, that of its tag."""
        if not len(path):
            return np.empty(0)
        before, after, totals = self._sweeps(emissions, bounds)
        starts = segment_starts(path, bounds, self._continues)
        lasts = np.append(starts[1:], len(path)) - 1
        inner = self._transitions[:-1, :-1]
        links = inner[np.roll(path, 1), path].astype(np.float64)
        links[starts] = 0
        inside = np.add.reduceat(emissions[np.arange(len(path)), path] + links, starts)

        # A path on which a neighbour carries the span on has another span, so it does not count.
        breaks = np.where(self._continues, -np.inf, inner)
        enter, leave = before[starts, path[starts]], after[lasts, path[lasts]]
        inland = ~np.isin(starts, bounds)
        left, right = starts[inland] - 1, starts[inland]
        enter[inland] = _log_sum(before[left] + emissions[left] + breaks.T[path[right]])
        leave[np.roll(inland, -1)] = _log_sum(after[right] + emissions[right] + breaks[path[left]])
        probability = np.exp(enter + inside + leave - totals[starts]).clip(max=1)
        return np.repeat(probability, lasts - starts + 1)
