"""The compact model, ready to train: its features are the commonest of the corpus."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import torch

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.engine.features import FEATURES, RESERVED_ROWS, Vocabulary, feature_keys
from idtools.engine.packing import Packing
from idtools.neural.compact import CompactNetwork
from idtools.training.int8_compact import int8_compact
from idtools.training.learner import Learner, Start, batches_in

_ONE_BATCH = 1 << 16
# In a larger corpus, a feature seen once is better learnt as an unknown one.
_WORDS_TO_DROP_SINGLETONS = 300_000
_NAME_FAVOUR = 5


def _count_features(text: Block, limit: int) -> tuple[Array, Array]:
    """The keys of the commonest features, behind the reserved rows, and how often each was seen."""
    frequencies = Counter(text.tokens)
    words, weights = list(frequencies), np.array(list(frequencies.values()))

    def keys_of(change: Callable[[str], str]) -> Array:
        starts = range(0, len(words), _ONE_BATCH)
        return np.vstack(
            [feature_keys(list(map(change, words[at : at + _ONE_BATCH]))) for at in starts]
        )

    # Augmentation changes case and glues brackets on, which makes shapes that need rows too.
    variants = (str.lower, str.upper, str.capitalize, "({})".format, "({}".format, "{})".format)
    features = np.hstack([keys_of(str), *(keys_of(change)[:, -1:] for change in variants)])
    shares = np.array([1.0] * FEATURES + [0.1] * 3 + [0.01] * 3)
    keys, inverse = np.unique(features, return_inverse=True)
    counts = np.bincount(inverse.ravel(), np.outer(weights, shares).ravel())
    least = 2 if len(text.tokens) > _WORDS_TO_DROP_SINGLETONS else 1
    # A rare name can be learnt only through its own row, whereas a rare affix has shorter ones.
    is_name = np.isin(keys, features[[word[:1].isupper() for word in words], 0])
    worth = np.where(is_name, _NAME_FAVOUR * counts, counts)
    order = np.argsort(-worth, kind="stable")
    order = order[worth[order] >= least]
    order = order[keys[order] != 0][: limit - RESERVED_ROWS]
    return (
        np.concatenate([np.zeros(RESERVED_ROWS, np.uint32), keys[order]]),
        np.concatenate([np.full(RESERVED_ROWS, np.inf), counts[order]]),
    )


def compact_learner(start: Start) -> Learner:
    recipe = start.recipe
    keys, counts = _count_features(start.lessons.examples, recipe.rows)
    if start.earlier:  # its features keep their rows, and are known too well to hide
        known = start.earlier.tensor("keys")
        is_new = ~np.isin(keys, known)
        keys, counts = np.append(known, keys[is_new]), np.append(known + np.inf, counts[is_new])
    network = CompactNetwork(
        start.legal, len(keys), recipe.dimension, recipe.width, recipe.dilations, recipe.dropout
    )
    network.keys = torch.from_numpy(keys)
    if inherited := start.inherited():
        table = inherited.pop("table")
        network.table.data[: len(table)] = table
        start.copy_into(network, inherited)
    chances = (recipe.forgetting / (recipe.forgetting + counts)).astype(np.float32)

    def forget(rows: Array) -> Array:
        """Make some words look new: one draw a word, so its rare features vanish together."""
        draws = torch.rand(len(rows), 1).numpy()
        return np.where(draws < chances[rows], np.arange(rows.shape[1], dtype=rows.dtype), rows)

    front_end = Packing(Vocabulary(keys).rows, recipe.dilations, _ONE_BATCH)
    return Learner(
        network=network,
        front_end=front_end,
        head=[network.table, network.crf.transitions],
        to_int8=lambda sample: int8_compact(network, batches_in(sample, front_end)),
        pads=False,
        blur=forget,
    )
