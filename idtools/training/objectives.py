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

_BF16_FEATURES = ("avx512_bf16", "amx_bf16")


def _has_bf16() -> bool:
    """Elsewhere bf16 is emulated, and slower than fp32."""
    if hasattr(torch.cpu, "get_capabilities"):
        return any(map(torch.cpu.get_capabilities().get, _BF16_FEATURES))
    return bool(torch.cpu._is_avx512_bf16_supported())  # older torch


def emissions_of(learner: Learner, block: Block) -> Tensor:
    """Each word's scores, [N, K]."""
    blur: Callable[[Array], Array] = learner.blur if learner.network.training else np.asarray
    scores, words = [], []
    for batch in learner.front_end.batches(block):
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_bf16()):
            output = run_network(learner.network, (blur(batch.inputs[0]), *batch.inputs[1:]))
        scores.append(output.flatten(0, -2).index_select(0, torch.from_numpy(batch.picks)))
        words.append(batch.words)
    order = torch.from_numpy(np.argsort(np.concatenate(words), kind="stable"))
    return torch.cat(scores).index_select(0, order).float()


def padding_for(bounds: Array) -> tuple[Tensor, Tensor]:
    """The word at each place of a padded batch, [B, T], and whether there is one."""
    lengths = np.diff(bounds)
    mask = np.arange(lengths.max()) < lengths[:, None]
    return torch.from_numpy(
        (bounds[:-1, None] + np.arange(lengths.max())) * mask
    ), torch.from_numpy(mask)


def loss_of(learner: Learner, examples: Examples, targets: Targets, recipe: Recipe) -> Tensor:
    """The loss summed over words."""
    emissions = emissions_of(learner, examples)
    if recipe.head == "crf":
        words, mask = padding_for(examples.bounds)
        labels = torch.from_numpy(targets.likeliest[examples.rows])
        return -learner.network.crf.log_likelihood(emissions[words], labels[words], mask).sum()
    wanted = torch.from_numpy(targets.log_probabilities[examples.rows]).float()
    heat = recipe.temperature
    return torch.nn.functional.cross_entropy(
        emissions / heat, (wanted / heat).softmax(1), reduction="sum"
    )
