"""Blocks whose tokens know their places in some texts."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.block import Block
from idtools.core.encoded import EncodedWords

Ranges: TypeAlias = list[tuple[int, int]]


class Aside(IntEnum):
    """The parts of an article that are not its story."""

    NONE = 0
    DATELINE = 1
    TEASER = 2
    DATELINE_IF_PLACE = 3  # `Surabaya - Dinas ...`, but not `Prabowo - Gibran ...`


CONTEXTS = (None, "dateline", "teaser", "dateline")  # what users see of each


class Located(Block):
    texts: Sequence[str]
    text_bounds: Array  # text `i` has the sentences from `text_bounds[i]` to `text_bounds[i + 1]`
    asides: Array  # each token's

    @property
    def encoded(self) -> EncodedWords:
        raise NotImplementedError

    @property
    def document_bounds(self) -> Array:
        return self.bounds[self.text_bounds]

    def locate(self, firsts: Array, stops: Array) -> tuple[Array, Array, Array]:
        """For some ranges of tokens: each one's text, and its start and end there."""
        raise NotImplementedError

    def split_at_markup(self, firsts: Array, stops: Array) -> dict[int, tuple[str, Ranges]]:
        """Each range with markup in it, by its index: how it reads, and its parts without any."""
        return {}


class Spaced(Located):
    """Given sentences, each as a text with a space between its tokens."""

    def __init__(self, words: EncodedWords, bounds: Array) -> None:
        super().__init__(words.strings(), bounds)
        self._words = words
        self.texts = list(map(" ".join, self.sentences()))
        self.text_bounds = np.arange(len(bounds))
        self.asides = np.zeros(self.size, np.int8)
        self._starts = bounds_of([len(token) + 1 for token in self.tokens])

    @property
    def encoded(self) -> EncodedWords:
        return self._words

    def locate(self, firsts: Array, stops: Array) -> tuple[Array, Array, Array]:
        owners = self.bounds.searchsorted(firsts, "right") - 1
        origins = self._starts[self.bounds[owners]]
        return owners, self._starts[firsts] - origins, self._starts[stops] - 1 - origins
