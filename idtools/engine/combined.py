"""Several taggers as one: an ensemble, and a quick model that screens for a slow one.

Their emissions are mean probabilities, as logarithms, which are decoded under the scheme's mask.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Generic

import numpy as np

from idtools.core.arrays import Array, ranges
from idtools.core.block import Block
from idtools.core.decoder import Decoder
from idtools.core.errors import ModelError, listed
from idtools.engine.tagger import AnyBlock, Tagger

# Around a doubtful word: how many on each side the slow model reads, and how many it may retag.
_READ, _RETAGGED = 5, 2
_LEAST_PROBABILITY = 1e-20


def check_alike(taggers: Sequence[Tagger]) -> None:
    first = taggers[0]
    for tagger in taggers:
        if set(tagger.labels) != set(first.labels) or tagger.scheme != first.scheme:
            cause = f"its tags ({listed(tagger.labels)}) differ from those of {first.folder.path}"
            raise ModelError(f"{cause} ({listed(first.labels)})", tagger.folder.path)


class _Combined(Tagger):
    """It has the first one's folder, precision and order of labels."""

    def __init__(self, members: Sequence[Tagger]) -> None:
        check_alike(members)
        self._members = members
        super().__init__(members[0].folder, members[0].precision)
        self.decoder = Decoder.of_scheme(self.labels, self.scheme)

    def _probabilities(self, member: Tagger, block: Block, emissions: Array) -> Array:
        order = [member.labels.index(label) for label in self.labels]
        if not block.size:
            return np.empty((0, len(order)))
        return np.exp(member.decoder.log_marginals(emissions, block.bounds))[:, order]


def _as_emissions(probabilities: Array) -> Array:
    return np.log(probabilities.clip(min=_LEAST_PROBABILITY)).astype(np.float32)


class Ensemble(_Combined):
    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        members = self._members
        streams = [
            own.emissions(copy)
            for own, copy in zip(members, tee(blocks, len(members)), strict=True)
        ]
        for found in zip(*streams, strict=True):
            opinions = [
                self._probabilities(own, *scored)
                for own, scored in zip(members, found, strict=True)
            ]
            yield found[0][0], _as_emissions(np.mean(opinions, 0))


def _around(marked: Array, bounds: Array, reach: int) -> Array:
    """Whether each word is that near a marked one of its sentence."""
    words, is_near = np.flatnonzero(marked), np.zeros(len(marked), bool)
    sentences = bounds.searchsorted(words, "right")
    starts = np.maximum(words - reach, bounds[sentences - 1])
    is_near[ranges(starts, np.minimum(words + reach + 1, bounds[sentences]))] = True
    return is_near


class _Doubts(Block, Generic[AnyBlock]):
    """The stretches of a block around its doubtful words, each as a sentence."""

    def __init__(self, whole: AnyBlock, probabilities: Array, is_doubtful: Array) -> None:
        self.whole, self.probabilities = whole, probabilities
        self.words = words = np.flatnonzero(_around(is_doubtful, whole.bounds, _READ))
        self.is_retagged = _around(is_doubtful, whole.bounds, _RETAGGED)[words]
        opens = (np.diff(words, prepend=-2) > 1) | np.isin(words, whole.bounds)
        tokens = list(map(whole.tokens.__getitem__, words.tolist()))
        super().__init__(tokens, np.append(np.flatnonzero(opens), len(words)))


class Screened(_Combined):
    """Where the screen is less sure than `confidence`, the two models' mean decides."""

    def __init__(self, model: Tagger, screen: Tagger, confidence: float) -> None:
        super().__init__([model, screen])
        self._model, self._screen, self._confidence = model, screen, confidence

    def _doubts(self, blocks: Iterable[AnyBlock]) -> Iterator[_Doubts[AnyBlock]]:
        decoder = self._screen.decoder
        for block, emissions in self._screen.emissions(blocks):
            path = decoder.best_paths(emissions, block.bounds)
            is_doubtful = decoder.confidence(emissions, block.bounds, path) < self._confidence
            yield _Doubts(block, self._probabilities(self._screen, block, emissions), is_doubtful)

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        for doubts, emissions in self._model.emissions(self._doubts(blocks)):
            merged, words = doubts.probabilities, doubts.words[doubts.is_retagged]
            second = self._probabilities(self._model, doubts, emissions)[doubts.is_retagged]
            merged[words] = (merged[words] + second) / 2
            yield doubts.whole, _as_emissions(merged)
