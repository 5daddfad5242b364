"""Nearest words between two spaces of vectors, by CSLS (Conneau et al., 2018).

A pair scores twice its cosine, less the target word's mean cosine to its ten nearest source
words. That keeps a hub, which is near to everything, from translating everything.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from idtools.core.arrays import Array

VOCABULARY = 200_000  # the commonest words, which files have first
_NEIGHBOURS = 10
_BLOCK_CELLS = 1 << 25  # similarities held at once, over all threads
_SAMPLE = 4096


def unit(vectors: Array) -> Array:
    """As float32."""
    found = vectors.astype(np.float32)
    found /= np.sqrt(np.einsum("ij,ij->i", found, found)).clip(min=1e-12)[:, None]
    return found


def _mean_of_nearest(cosines: Array) -> Array:
    count = min(_NEIGHBOURS, cosines.shape[1])
    cosines.partition(-count, axis=1)
    return cosines[:, -count:].mean(1)


class Csls:
    """Exact, but a target word's crowding is worked out only if the word might win."""

    def __init__(self, sources: Array, targets: Array, threads: int) -> None:
        """Both are of unit length."""
        self._sources, self._targets, self._threads = sources, targets, threads
        # Among fewer source words, the nearest are no nearer: this is a lower bound.
        self._crowding = self._in_blocks(_mean_of_nearest, targets, sources[:_SAMPLE])
        self._is_exact = np.full(len(targets), len(sources) <= _SAMPLE)

    def _in_blocks(self, reduce: Callable[[Array], Array], rows: Array, columns: Array) -> Array:
        size = max(_BLOCK_CELLS // (self._threads * len(columns)), 1)
        with ThreadPoolExecutor(self._threads) as pool:
            starts = range(0, max(len(rows), 1), size)
            blocks = pool.map(lambda at: reduce(rows[at : at + size] @ columns.T), starts)
            return np.concatenate(list(blocks))

    def _settle(self, words: Array) -> None:
        words = np.unique(words[~self._is_exact[words]])
        self._crowding[words] = self._in_blocks(
            _mean_of_nearest, self._targets[words], self._sources
        )
        self._is_exact[words] = True

    def nearest(self, queries: Array) -> Array:
        """The best target word for each of some source vectors."""
        size = max(_BLOCK_CELLS // len(self._targets), 1)
        found = [self._nearest(queries[at : at + size]) for at in range(0, len(queries), size)]
        return np.concatenate([np.empty(0, int), *found])

    def _nearest(self, queries: Array) -> Array:
        scores = self._in_blocks(np.asarray, queries, self._targets)
        scores -= (known := self._crowding / 2)
        leaders = scores.argmax(1)
        self._settle(leaders)
        floors = scores[np.arange(len(scores)), leaders] - (self._crowding / 2 - known)[leaders]
        rivals = np.flatnonzero((scores >= floors[:, None]).any(0))
        self._settle(rivals)
        return rivals[(scores[:, rivals] - (self._crowding / 2 - known)[rivals]).argmax(1)]
