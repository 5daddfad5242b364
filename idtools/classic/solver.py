"""Fitting a feature tagger's weights with CRFsuite's L-BFGS."""

import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite

from idtools.classic.templates import Templates
from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import ModelError
from idtools.core.tags import Tags

_NEVER = -1e4  # into a label of the scheme that the corpus lacks


class Weights(NamedTuple):
    keys: Array  # of the features that have any weight, sorted
    table: Array  # [1 + features, K]; row 0 is for all others
    transitions: Array  # [K + 1, K + 1], as the decoder takes them
    losses: list[float]  # for a word, after each step


def _features(templates: Templates, block: Block) -> tuple[Array, Array]:
    """Their keys, and each word's features as places in those."""
    types = Tags.of(block.tokens)
    described = templates.describe(list(types.names))[types.ids]
    features = np.column_stack(list(templates.features(described, block.bounds)))
    keys, places = np.unique(features, return_inverse=True)
    return keys, places.reshape(features.shape)


def _fit(trainer: pycrfsuite.Trainer, workspace: Path) -> tuple[dict, dict]:  # type: ignore[type-arg]
    """The weights of features, and of transitions."""
    with tempfile.NamedTemporaryFile(dir=workspace, prefix=".") as file:
        trainer.train(file.name)
        try:
            with (tagger := pycrfsuite.Tagger()).open(file.name):
                found = tagger.info()
        except ValueError:  # CRFsuite does not check its writes
            raise ModelError("cannot be written: is the disk full?", workspace) from None
    return found.state_features, found.transitions


def solve(
    templates: Templates,
    block: Block,
    tags: Tags,
    is_local: bool,
    settings: dict[str, float],
    workspace: Path,
) -> Weights:
    """A CRF; or if it `is_local`, a classifier of each word that also sees the tag before it.

    That is what CRFsuite fits when every sequence is one word long.
    """
    keys, features = _features(templates, block)
    size = len(tags.names)
    if is_local and templates.has_bigram:
        history = np.roll(tags.ids, 1)
        history[block.bounds[:-1]] = size
        features = np.column_stack([features, len(keys) + history])
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params(settings | {"feature.possible_transitions": True})
    is_chain = templates.has_bigram and not is_local
    for start, stop in pairwise(block.bounds.tolist() if is_chain else range(block.size + 1)):
        items = [list(map(str, own)) for own in features[start:stop].tolist()]
        trainer.append(items, list(map(str, tags.ids[start:stop].tolist())))

    by_feature, by_pair = _fit(trainer, workspace)
    rows, labels = np.array(list(by_feature), int).reshape(-1, 2).T
    values = np.array(list(by_feature.values()), np.float32)
    is_own = rows < len(keys)
    used, places = np.unique(rows[is_own], return_inverse=True)
    table = np.zeros((1 + len(used), size), np.float32)
    table[1 + places, labels[is_own]] = values[is_own]
    transitions = np.zeros((size + 1, size + 1), np.float32)
    transitions[rows[~is_own] - len(keys), labels[~is_own]] = values[~is_own]
    for (before, after), value in by_pair.items() if is_chain else ():
        transitions[int(before), int(after)] = value
    transitions[:, np.setdiff1d(np.arange(size), tags.ids)] = _NEVER
    losses = [step["loss"] / block.size for step in trainer.logparser.iterations]
    return Weights(keys[used], table, transitions, losses)
