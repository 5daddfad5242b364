"""A block's emissions, and what they cost against gold or soft labels."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.engine.reference import run_network
from idtools.training.examples import Examples, Targets
from idtools.training.learners import Learner
from idtools.training.recipe import Recipe


def emissions_of(learner: Learner, block: Block) -> Tensor:
    """Each word's scores, [N, K]."""
    blur: Callable[[Array], Array] = learner.blur if learner.network.training else np.asarray
    device = learner.device
    scores, words = [], []
    for batch in learner.front_end.batches(block):
        inputs = blur(batch.inputs[0]), *batch.inputs[1:]
        with torch.autocast(device.place.type, torch.bfloat16, enabled=device.has_bf16):
            output = run_network(learner.network, inputs, device)
        scores.append(output.flatten(0, -2).index_select(0, device.upload(batch.picks)))
        words.append(batch.words)
    order = device.upload(np.argsort(np.concatenate(words), kind="stable"))
    return torch.cat(scores).index_select(0, order).float()


def loss_of(learner: Learner, examples: Examples, targets: Targets, recipe: Recipe) -> Tensor:
    """The loss summed over words."""
    emissions, device = emissions_of(learner, examples), learner.device
    if recipe.head == "crf":
        labels = device.upload(targets.likeliest[examples.rows])
        return learner.network.crf.loss(emissions, labels, examples.bounds, device)
    wanted = device.upload(targets.log_probabilities[examples.rows]).float()
    heat = recipe.temperature
    return torch.nn.functional.cross_entropy(
        emissions / heat, (wanted / heat).softmax(1), reduction="sum"
    )
