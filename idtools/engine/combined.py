"""Several taggers as one: an ensemble, and a quick model that screens for a slow one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Generic

import numpy as np

from idtools.core.arrays import Array, ranges
from idtools.core.block import Block
from idtools.core.decoder import LEAST_SCORE, Decoder
from idtools.core.errors import ModelError, listed
from idtools.engine.tagger import AnyBlock, Tagger, WrappingTagger

# Around a doubtful word: how many on each side the slow model reads, and how many it may retag.
_READ, _RETAGGED = 5, 2


def check_alike(taggers: Sequence[Tagger]) -> None:
    first = taggers[0]
    for tagger in taggers:
        if set(tagger.labels) != set(first.labels) or tagger.scheme != first.scheme:
            cause = f"its tags ({listed(tagger.labels)}) differ from those of {first.folder.path}"
            raise ModelError(f"{cause} ({listed(first.labels)})", tagger.folder.path)


class _Combined(WrappingTagger):
    """It has the first one's folder, precision and order of labels."""

    def __init__(self, members: Sequence[Tagger]) -> None:
        check_alike(members)
        super().__init__(members[0])

    def _order(self, member: Tagger) -> list[int]:
        return [member.labels.index(label) for label in self.labels]

    def _decode_as(self, members: Sequence[Tagger]) -> None:
        """With their mean transitions."""
        orders = [[*self._order(own), -1] for own in members]
        learnt = [
            np.nan_to_num(own.decoder.transitions[np.ix_(order, order)], neginf=0)
            for own, order in zip(members, orders, strict=True)
        ]
        self.decoder = Decoder(self.labels, self.scheme, np.mean(learnt, 0))


class Ensemble(_Combined):
    """A path's score is the mean of the members' scores for it, so it is one CRF again."""

    def __init__(self, members: Sequence[Tagger]) -> None:
        super().__init__(members)
        self._members = members
        self._decode_as(members)

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        members = self._members
        streams = [
            own.emissions(copy)
            for own, copy in zip(members, tee(blocks, len(members)), strict=True)
        ]
        for found in zip(*streams, strict=True):
            scores = [
                emissions[:, self._order(own)]
                for own, (_, emissions) in zip(members, found, strict=True)
            ]
            yield found[0][0], np.mean(scores, 0)


def _around(marked: Array, bounds: Array, reach: int) -> Array:
    """Whether each word is that near a marked one of its sentence."""
    words, is_near = np.flatnonzero(marked), np.zeros(len(marked), bool)
    sentences = bounds.searchsorted(words, "right")
    starts = np.maximum(words - reach, bounds[sentences - 1])
    is_near[ranges(starts, np.minimum(words + reach + 1, bounds[sentences]))] = True
    return is_near


class _Doubts(Block, Generic[AnyBlock]):
    """The stretches of a block around its doubtful words, each as a sentence."""

    def __init__(self, whole: AnyBlock, emissions: Array, is_doubtful: Array) -> None:
        self.whole, self.emissions = whole, emissions
        self.words = words = np.flatnonzero(_around(is_doubtful, whole.bounds, _READ))
        self.is_retagged = _around(is_doubtful, whole.bounds, _RETAGGED)[words]
        opens = (np.diff(words, prepend=-2) > 1) | np.isin(words, whole.bounds)
        tokens = list(map(whole.tokens.__getitem__, words.tolist()))
        super().__init__(tokens, np.append(np.flatnonzero(opens), len(words)))


class Screened(_Combined):
    """Where the screen is less sure than `confidence`, the model's opinion joins its own."""

    def __init__(self, model: Tagger, screen: Tagger, confidence: float) -> None:
        super().__init__([model, screen])
        self._decode_as([screen])
        self._model, self._screen, self._confidence = model, screen, confidence

    def _doubts(self, blocks: Iterable[AnyBlock]) -> Iterator[_Doubts[AnyBlock]]:
        decoder, order = self._screen.decoder, self._order(self._screen)
        for block, emissions in self._screen.emissions(blocks):
            path = decoder.best_paths(emissions, block.bounds)
            is_doubtful = decoder.confidence(emissions, block.bounds, path) < self._confidence
            yield _Doubts(block, emissions[:, order], is_doubtful)

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        for doubts, emissions in self._model.emissions(self._doubts(blocks)):
            merged, words = doubts.emissions, doubts.words[doubts.is_retagged]
            if len(words):
                # Marginals, as the model's own transitions have no place in the screen's CRF.
                second = self._model.decoder.log_marginals(emissions, doubts.bounds)
                second = second[doubts.is_retagged].clip(min=LEAST_SCORE)
                merged[words] = (merged[words] + second) / 2
            yield doubts.whole, merged
