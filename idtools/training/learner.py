"""What each architecture is given, and what it brings to the one training loop."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import IdtoolsError, ModelError, listed, quoted
from idtools.core.schemes import legal_transitions
from idtools.engine.batching import Batch, FrontEnd, Measure, MeasuringFrontEnd
from idtools.engine.reference import load_network
from idtools.formats.model_folder import ModelFolder
from idtools.neural.device import CPU, Device
from idtools.neural.network import Network
from idtools.training.int8 import Exportable
from idtools.training.lessons import Lessons
from idtools.training.recipe import Recipe

_HEADS = ("crf.", "output.", "model.classifier.")


@dataclass(frozen=True)
class Start:
    recipe: Recipe
    lessons: Lessons
    earlier: ModelFolder | None = None  # that of --init
    device: Device = CPU

    @property
    def legal(self) -> Tensor:
        targets = self.lessons.targets
        scheme = targets.scheme if self.recipe.mask else None
        return torch.from_numpy(legal_transitions(targets.labels, scheme))

    def inherited(self) -> dict[str, Tensor]:
        """The earlier model's weights, without its head unless its labels are these."""
        if not self.earlier:
            return {}
        keeps_head = self.earlier.manifest.labels == self.lessons.targets.labels
        # Transitions would stay as they came under a softmax head, which does not train them.
        dropped = ("crf.",) * (self.recipe.head != "crf") if keeps_head else _HEADS
        weights = load_network(self.earlier).named_parameters()
        return {name: own.detach() for name, own in weights if not name.startswith(dropped)}

    def copy_into(self, network: nn.Module, weights: Mapping[str, Tensor]) -> None:
        own = dict(network.named_parameters())
        for name, weight in weights.items():
            if name not in own or own[name].shape != weight.shape:
                raise ModelError(f"its {name} does not fit this recipe", self.recipe.init)
            own[name].data.copy_(weight)


@dataclass(frozen=True, kw_only=True)
class Trainee:
    """A tagger or a language model."""

    network: nn.Module
    front_end: Measure
    head: Sequence[nn.Parameter] = ()  # these take the head's learning rate
    pads: bool = True  # so sentences of a length should share a batch
    freezing: Mapping[nn.Module, float] = field(default_factory=dict)  # when each part stops
    device: Device = CPU  # where the network is

    def on(self, device: Device) -> Self:
        self.network.to(device.place)
        # A step on a card is bound by launches, of which fused attention has fewer.
        for model in self.network.modules():
            if getattr(model, "_supports_sdpa", False):
                model.set_attn_implementation("sdpa" if device.is_card else "eager")  # type: ignore[operator]
        return replace(self, device=device)


@dataclass(frozen=True, kw_only=True)
class Learner(Trainee):
    """A tagger."""

    network: Network
    front_end: MeasuringFrontEnd
    # What makes its graph from a sample, or an earlier graph that still holds.
    to_int8: Callable[[Sequence[Block]], Exportable] | Path
    settings: dict[str, Any] = field(default_factory=dict)  # for the manifest
    files: dict[str, str] = field(default_factory=dict)  # for the model folder
    tables: dict[str, Array] = field(default_factory=dict)  # for its front end
    blur: Callable[[Array], Array] = lambda ids: ids  # noise on the input ids, in training


def batches_in(blocks: Sequence[Block], front_end: FrontEnd) -> list[Batch]:
    return [batch for block in blocks for batch in front_end.batches(block)]


def freeze(network: nn.Module, parts: Sequence[str]) -> None:
    """A part is some of the dotted name of a weight, such as `embedders.0` or `layer.[0-3]`."""
    weights = dict(network.named_parameters())
    for part in parts:
        if not (names := [name for name in weights if fnmatchcase(f".{name}.", f"*.{part}.*")]):
            tops = {re.sub(r"(\.\d+)\..*|\.[^.]*$", r"\1", name) for name in weights}
            raise IdtoolsError(f"frozen: no part is called {quoted(part)}; see {listed(tops, 30)}")
        for name in names:
            weights[name].requires_grad_(False)
    if not any(weight.requires_grad for weight in weights.values()):
        raise IdtoolsError("frozen: no weight is left to train")
