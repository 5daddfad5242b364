"""A name that is plain in one sentence of a record settles its doubtful mentions in the others."""

from collections.abc import Iterable, Iterator

import numpy as np

from idtools.core.arrays import MIXER, Array
from idtools.core.block import Block
from idtools.core.encoded import EncodedWords
from idtools.core.tags import Tags, split_tag
from idtools.engine.tagger import AnyBlock, Tagger, WrappingTagger

# These were chosen on news-10's dev split.
_TYPE_WEIGHT, _BOUNDS_WEIGHT = 2.5, 2.0  # the most that each kind of vote adds to a score
_DAMPING = 0.5  # so that one other mention counts for less than many
_DOUBT = 3.5  # a word is doubtful if a second label scores within this of the best
_SLOT_BITS = 18


def _doubtful_words(emissions: Array) -> Array:
    best = np.take_along_axis(emissions, emissions.argmax(1)[:, None], 1)
    contenders = np.flatnonzero(emissions > best - _DOUBT) // emissions.shape[1]
    repeated = contenders[1:][contenders[1:] == contenders[:-1]]
    return repeated[np.diff(repeated, prepend=-1) > 0]


def _softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def _mentions_of(keys: Array, words: Array) -> tuple[Array, Array]:
    """Return every word that has the key of one of `words`, and the number of that key."""
    wanted = np.unique(keys[words])
    # Few words are like a doubtful one, and a table of bits rules out the rest cheaply.
    slots = (keys >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
    is_wanted = np.zeros(1 << _SLOT_BITS, bool)
    is_wanted[slots[words]] = True
    candidates = np.flatnonzero(is_wanted[slots])
    groups = wanted.searchsorted(keys[candidates]).clip(max=len(wanted) - 1)
    is_same = wanted[groups] == keys[candidates]
    return candidates[is_same], groups[is_same]


def _mean_of_others(groups: Array, values: Array, rows: Array) -> Array:
    """Return, for each of some rows, the damped mean of the other rows in its group."""
    width = values.shape[1]
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(cells, values.ravel()).reshape(-1, width)
    others = np.bincount(groups)[groups[rows], None] - 1
    return (sums[groups[rows]] - values[rows]) / (others + _DAMPING)


class WithDocumentContext(WrappingTagger):
    """Adds to a doubtful word's scores what the model makes of that word elsewhere in its record.

    Every other mention votes for a type. Those that follow the same word vote for the bounds too.
    """

    def __init__(self, tagger: Tagger) -> None:
        super().__init__(tagger)
        self._type_ids = Tags.of([split_tag(label)[1] for label in self.labels]).ids
        self._labels_of_type = np.eye(self._type_ids.max() + 1, dtype=np.float32)[self._type_ids].T

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        for block, emissions in self._inner.emissions(blocks):
            self._add_votes(block, emissions)
            yield block, emissions

    def _add_votes(self, block: Block, emissions: Array) -> None:
        words = block.encoded or EncodedWords.of(block.tokens)
        doubtful = _doubtful_words(emissions)
        doubtful = doubtful[words.data[words.starts[doubtful]] >= ord("A")]  # no marks or numbers
        if not len(doubtful):
            return
        sizes = np.diff(block.document_bounds)
        documents = np.arange(len(sizes), dtype=np.uint64).repeat(sizes)
        keys = (words.caseless_keys() + documents) * MIXER
        voters, same_word = _mentions_of(keys, doubtful)
        is_repeated = np.bincount(same_word)[same_word] > 1
        voters, same_word = voters[is_repeated], same_word[is_repeated]
        if not len(voters):
            return
        asking = np.flatnonzero(np.isin(voters, doubtful, kind="table"))
        opens_sentence = np.isin(voters, block.bounds, kind="table")
        pairs = keys[voters] * MIXER + np.where(opens_sentence, 0, keys[voters - 1])
        same_pair = np.unique(pairs, return_inverse=True)[1]

        labels = _softmax(emissions[voters])
        # Unlike a matrix product, this sums in one order however many words there are.
        types = np.einsum("wl,tl->wt", labels, self._labels_of_type)
        votes = _TYPE_WEIGHT * _mean_of_others(same_word, types, asking)[:, self._type_ids]
        votes += _BOUNDS_WEIGHT * _mean_of_others(same_pair, labels, asking)
        emissions[voters[asking]] += votes
