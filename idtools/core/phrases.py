"""Finding many phrases at once, as whole words of one sentence."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from idtools.core.arrays import Array, bounds_of
from idtools.core.tags import Tags


class Finder:
    def __init__(self, patterns: Iterable[str]) -> None:
        # Its default, a DFA, takes gigabytes for this many.
        self._automaton = AhoCorasick(
            patterns, store_patterns=False, implementation=Implementation.ContiguousNFA
        )

    def find(self, text: str) -> Array:
        """Three rows: each match's pattern, start and end. Matches may overlap."""
        hits = self._automaton.find_matches_as_indexes(text, overlapping=True)
        return np.fromiter(chain.from_iterable(hits), int).reshape(-1, 3).T


class PhraseFinder:
    """A phrase has a space between its words."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._finder = Finder(map(" {} ".format, phrases))

    def find(self, words: Tags, bounds: Array) -> Array:
        """As `Finder.find`, counted in words."""
        text = " ".join(["", *words.strings(), ""])
        phrases, firsts, ends = self._finder.find(text)
        following = np.full(len(text), -1)  # the word after each space that parts two
        spaces = bounds_of(words.spread([len(name) + 1 for name in words.names], int))
        following[spaces] = np.arange(len(spaces))
        starts, stops = following[firsts], following[ends - 1]
        is_whole = (starts >= 0) & (stops >= 0)
        is_whole &= stops <= bounds[bounds.searchsorted(starts, "right")]
        return np.array([phrases, starts, stops])[:, is_whole]
