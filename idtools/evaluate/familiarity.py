"""Accuracy on the words that training had, and on the others, apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from idtools.core.tags import Tags


@dataclass
class Share:
    tokens: int = 0
    correct: int = 0

    @property
    def accuracy(self) -> float | None:
        return 100 * self.correct / self.tokens if self.tokens else None


class Familiarity:
    """A word is known only as it was spelt, capitals and all."""

    def __init__(self, training_words: Iterable[str]) -> None:
        self._known = set(training_words)
        self.shares = {"known": Share(), "unknown": Share()}

    def add(self, words: Sequence[str], gold: Tags, predicted: Tags) -> None:
        is_known = np.fromiter(map(self._known.__contains__, words), bool, len(words))
        is_right = gold.spread(gold.names, object) == predicted.spread(predicted.names, object)
        for share, chosen in zip(self.shares.values(), (is_known, ~is_known), strict=True):
            share.tokens += int(chosen.sum())
            share.correct += int(is_right[chosen].sum())
