"""Word alignments: which words of some sentences go with which words of their translations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from idtools.core.arrays import Array

Sentences = Sequence[list[str]]


@dataclass(frozen=True, eq=False)
class Links:
    """Link `k` joins word `sources[k]` of pair `pairs[k]` to word `targets[k]` of its translation.

    Words count from 0 in their own sentence. The links are in the order of their pairs.
    """

    pairs: Array
    sources: Array
    targets: Array

    @staticmethod
    def of(triples: Array | Sequence[tuple[int, int, int]]) -> "Links":
        """In order, and each one once."""
        return Links(*np.unique(np.array(triples, np.int64).reshape(-1, 3), axis=0).T)

    def triples(self) -> Array:
        return np.stack([self.pairs, self.sources, self.targets], 1)

    def turned(self) -> "Links":
        return Links(self.pairs, self.targets, self.sources)

    def between(self, first: int, stop: int) -> "Links":
        """Those of some pairs, which then count from 0."""
        own = slice(*self.pairs.searchsorted([first, stop]))
        return Links(self.pairs[own] - first, self.sources[own], self.targets[own])

    def by_pair(self, count: int) -> list[list[tuple[int, int]]]:
        links = list(zip(self.sources.tolist(), self.targets.tolist(), strict=True))
        cuts = self.pairs.searchsorted(np.arange(count + 1)).tolist()
        return [links[start:stop] for start, stop in pairwise(cuts)]


class Aligner(Protocol):
    def __call__(self, sources: Sentences, targets: Sentences) -> tuple[Links, Links]:
        """The links that the source's words choose, and those that the target's do.

        A sentence may be empty.
        """
