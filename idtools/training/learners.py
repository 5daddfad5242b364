"""What each architecture brings to the one training loop."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import ModelError
from idtools.engine.batching import Batch
from idtools.engine.features import FEATURES, RESERVED_ROWS, Vocabulary, feature_keys, slots_of
from idtools.engine.packing import Packing
from idtools.engine.subwords import MAX_WINDOW, PaddedSubwords
from idtools.formats.model_folder import TOKENIZER
from idtools.neural.compact import CompactNetwork
from idtools.neural.device import CPU, Device
from idtools.neural.network import Network
from idtools.training.int8 import Exportable
from idtools.training.int8_compact import int8_compact
from idtools.training.int8_transformer import int8_transformer
from idtools.training.recipe import Recipe

_ONE_BATCH = 1 << 16
# In a larger corpus, a feature seen once is better learnt as an unknown one.
_WORDS_TO_DROP_SINGLETONS = 300_000


@dataclass(frozen=True)
class Learner:
    network: Network
    front_end: PaddedSubwords | Packing
    head: list[torch.nn.Parameter]  # these take the head's learning rate
    to_int8: Callable[[Sequence[Batch]], Exportable]  # given a sample
    pads: bool  # so sentences of a length should share a batch
    settings: dict[str, Any] = field(default_factory=dict)  # for the manifest
    files: dict[str, str] = field(default_factory=dict)  # for the model folder
    freezing: dict[torch.nn.Module, float] = field(default_factory=dict)  # when each part stops
    blur: Callable[[Array], Array] = lambda ids: ids  # noise on the input ids, in training
    device: Device = CPU  # where the network is

    def on(self, device: Device) -> "Learner":
        self.network.to(device.place)
        return replace(self, device=device)


def transformer_learner(name: str, model: Any, legal: Tensor) -> Learner:
    from idtools.neural.pretrained import load_tokenizer
    from idtools.neural.transformer import TransformerNetwork

    tokenizer = load_tokenizer(name)
    network = TransformerNetwork(legal, model)
    if (size := tokenizer.get_vocab_size()) > len(model.get_input_embeddings().weight):
        raise ModelError(f"its tokenizer has {size:,} subwords, more than it has embeddings", name)
    # RoBERTa counts its positions from 2.
    window = min(MAX_WINDOW, getattr(model.config, "max_position_embeddings", 512) - 2)
    return Learner(
        network,
        PaddedSubwords(tokenizer, window),
        network.head_parameters(),
        partial(int8_transformer, network),
        pads=True,
        settings={"window": window},
        files={TOKENIZER: tokenizer.to_str()},
    )


def _transformer(recipe: Recipe, labels: list[str], legal: Tensor, text: Block) -> Learner:
    from idtools.neural.pretrained import load_encoder
    from idtools.neural.transformer import TransformerNetwork

    assert recipe.encoder
    learner = transformer_learner(recipe.encoder, load_encoder(recipe.encoder, labels), legal)
    assert isinstance(learner.network, TransformerNetwork)
    learner.network.prepare_to_train(recipe.dropout)
    layers = learner.network.layers()
    frozen = int(recipe.frozen_share * len(layers))
    stops = np.linspace(recipe.first_freeze, 1, frozen, endpoint=False).tolist()
    return replace(learner, freezing=dict(zip(layers, stops, strict=False)))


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
    counts[keys == 0] = np.inf  # no feature at all: it has the blank row, and keeps its slot
    order = np.argsort(-counts, kind="stable")
    order = order[counts[order] >= least]
    # Of features that share a slot, the commonest keeps it.
    order = order[np.sort(np.unique(slots_of(keys[order]), return_index=True)[1])]
    order = order[keys[order] != 0][: limit - RESERVED_ROWS]
    return (
        np.concatenate([np.zeros(RESERVED_ROWS, np.uint32), keys[order]]),
        np.concatenate([np.full(RESERVED_ROWS, np.inf), counts[order]]),
    )


def _compact(recipe: Recipe, labels: list[str], legal: Tensor, text: Block) -> Learner:
    keys, counts = _count_features(text, recipe.rows)
    network = CompactNetwork(
        legal, len(keys), recipe.dimension, recipe.width, recipe.dilations, recipe.dropout
    )
    network.keys = torch.from_numpy(keys)
    chances = (recipe.forgetting / (recipe.forgetting + counts)).astype(np.float32)

    def forget(rows: Array) -> Array:
        """Make some words look new: one draw a word, so its rare features vanish together."""
        draws = torch.rand(len(rows), 1).numpy()
        return np.where(draws < chances[rows], np.arange(rows.shape[1], dtype=rows.dtype), rows)

    front_end = Packing(Vocabulary(keys).rows, recipe.dilations, _ONE_BATCH)
    return Learner(
        network,
        front_end,
        [network.table, network.crf.transitions],
        partial(int8_compact, network),
        pads=False,
        blur=forget,
    )


LEARNERS = {"transformer": _transformer, "compact": _compact}
