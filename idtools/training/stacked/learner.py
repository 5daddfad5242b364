"""A recipe's stack of embeddings under a BiLSTM."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from idtools.core.arrays import Array
from idtools.core.errors import ModelError
from idtools.engine.stacked.feeders import FEEDERS, Feeder
from idtools.engine.stacked.front_end import Stack
from idtools.neural.stacked.embedder import Embedder, Words
from idtools.neural.stacked.network import EMBEDDERS, StackedNetwork, embedder_for
from idtools.training.examples import Examples
from idtools.training.learner import Learner, Start, freeze
from idtools.training.recipe import Recipe
from idtools.training.stacked.graph import stacked_graph
from idtools.training.stacked.memory import Memory
from idtools.training.stacked.parts import Part, parts_of, tables_of

_HSA_CHARACTER_WIDTH = 64
_SCALING_SENTENCES, _SPREAD = 1000, 0.5


def _width(part: Part) -> int:
    with torch.device("meta"):
        return embedder_for({"kind": part.kind, "shape": part.shape}).width


def _parts(start: Start) -> list[Part]:
    """In the order of their kinds, so that the order of options changes nothing."""
    recipe, parts = start.recipe, []
    for embedding in recipe.embeddings:
        for part in parts_of(embedding, start):
            if embedding.source and embedding.width not in (None, width := _width(part)):
                cause = f"its vectors are {width} wide, and the recipe says {embedding.width}"
                raise ModelError(cause, embedding.source)
            parts.append(part)
    if recipe.architecture == "hsa":
        shape = {"width": _HSA_CHARACTER_WIDTH}
        parts += [Part("char-global", shape | {"hops": recipe.hops})] * recipe.character_global
        parts += [Part("char-local", shape)] * recipe.character_local
    return sorted(parts, key=lambda part: list(EMBEDDERS).index(part.kind))


def _poolings(recipe: Recipe) -> list[str]:
    poolings = ["mean"] * recipe.word_global + ["max"] * recipe.word_local
    return poolings if recipe.architecture == "hsa" else []


def load_part(embedder: Embedder, part: Part) -> None:
    try:
        weights = {name: torch.tensor(own) for name, own in part.weights.items()}
        embedder.load_state_dict(weights, strict=bool(weights))
    except RuntimeError:
        raise ModelError(f"the weights of a {part.kind} embedding do not fit its shape") from None
    embedder.requires_grad_(not part.is_frozen)


def _scaling(feeder: Feeder, examples: Examples) -> dict[str, Array]:
    sample = examples.take(np.random.default_rng(0).permutation(len(examples))[:_SCALING_SENTENCES])
    parts = (part for _, part in Stack([]).parts(sample))
    vectors = np.concatenate(
        [feeder(own, np.arange(own.size))[0] for own in parts], dtype=np.float32
    )
    spreads = vectors.std(0)
    # What hardly varies is mostly rounding, and is not blown up.
    scale = _SPREAD / (spreads + spreads.mean() / 8 + 1e-3)
    return {"centre": vectors.mean(0), "scale": scale}


def _inherit(network: StackedNetwork, parts: Sequence[Part], start: Start) -> None:
    """An embedder that came with weights keeps them."""
    assert start.earlier
    earlier = start.earlier.manifest.network["embedders"]
    stacks = [Part(own["kind"], own["shape"]) for own in earlier], parts
    theirs, ours = (", ".join(f"{p.kind} of {_width(p)}" for p in stack) for stack in stacks)
    if theirs != ours:
        raise ModelError(f"its embeddings are {theirs}, but these are {ours}", start.recipe.init)
    loaded = tuple(f"embedders.{place}." for place, part in enumerate(parts) if part.weights)
    weights = start.inherited().items()
    start.copy_into(network, {name: own for name, own in weights if not name.startswith(loaded)})


def stacked_learner(start: Start) -> Learner:
    recipe, parts = start.recipe, _parts(start)
    network = StackedNetwork(
        start.legal,
        [part.settings() for part in parts],
        recipe.hidden,
        recipe.layers,
        recipe.hops,
        _poolings(recipe),
        recipe.dropout,
        recipe.word_dropout,
    )
    network.shows_states = bool(recipe.lm_weight)
    for embedder, part in zip(network.stack(), parts, strict=True):
        load_part(embedder, part)
        if isinstance(embedder, Words):
            embedder.forgetting.copy_(torch.as_tensor(part.forgetting))
    if start.earlier:
        _inherit(network, parts, start)

    feeders = [FEEDERS[part.kind](part.shape, part.tables) for part in parts]
    remembering, total_width = list(feeders), sum(own.width for own in network.stack())
    freeze(network, recipe.frozen)  # a misspelt name is known before the long wait
    for place, (embedder, part) in enumerate(zip(network.stack(), parts, strict=True)):
        if part.is_frozen and part.weights:
            remembering[place] = memory = Memory(embedder, feeders[place], start.device)
            memory.fill([start.lessons.dev.block, start.lessons.examples], total_width)
            network.bypassed.add(place)
        if part.scaling or part.is_frozen:
            scaling = part.scaling or _scaling(remembering[place], start.lessons.examples)
            network.scalings[place].load_state_dict(
                {k: torch.tensor(v) for k, v in scaling.items()}
            )
    return Learner(
        network=network,
        front_end=Stack(remembering),
        head=[network.crf.transitions],
        to_int8=partial(stacked_graph, network, Stack(feeders)),
        tables=tables_of(parts),
    )
