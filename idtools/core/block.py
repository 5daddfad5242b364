"""The block: some whole sentences, as one flat list of tokens and its offsets."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.encoded import EncodedWords

Item = TypeVar("Item")


class Block:
    """Sentence `i` is `tokens[bounds[i]:bounds[i + 1]]`, and none is empty."""

    def __init__(self, tokens: list[str], bounds: Array) -> None:
        self.tokens, self.bounds = tokens, bounds

    @property
    def size(self) -> int:
        """How many tokens."""
        return int(self.bounds[-1])

    @property
    def encoded(self) -> EncodedWords | None:
        """The tokens as bytes, where they came that way."""
        return None

    @property
    def document_bounds(self) -> Array:
        """The first token of each document, and the end. In columns, each sentence stands alone."""
        return self.bounds

    @staticmethod
    def of(sentences: Iterable[Sequence[str]]) -> "Block":
        filled = [sentence for sentence in sentences if len(sentence)]
        return Block(list(chain.from_iterable(filled)), bounds_of(list(map(len, filled))))

    def split(self, values: list[Item]) -> list[list[Item]]:
        """Cut one value per token into sentences."""
        return [values[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    def word_numbers(self) -> list[int]:
        """Each token's place in its sentence, from 1."""
        firsts = np.repeat(self.bounds[:-1], np.diff(self.bounds))
        return (np.arange(self.size) - firsts + 1).tolist()

    def sentences(self) -> list[list[str]]:
        return self.split(self.tokens)
