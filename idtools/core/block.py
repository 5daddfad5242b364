"""The block: some whole sentences, as one flat list of tokens and its offsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeVar

from idtools.core.arrays import Array, bounds_of

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Block:
    """Sentence `i` is `tokens[bounds[i]:bounds[i + 1]]`, and none is empty."""

    tokens: list[str]
    bounds: Array

    @staticmethod
    def of(sentences: Iterable[Sequence[str]]) -> "Block":
        filled = [sentence for sentence in sentences if len(sentence)]
        return Block(list(chain.from_iterable(filled)), bounds_of(list(map(len, filled))))

    def split(self, values: list[Item]) -> list[list[Item]]:
        """Cut one value per token into sentences."""
        return [values[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    def sentences(self) -> list[list[str]]:
        return self.split(self.tokens)
