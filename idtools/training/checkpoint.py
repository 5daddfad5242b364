"""What a run needs to go on after a kill."""

import json
import math
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from idtools.core.errors import ModelError
from idtools.formats.sink import whole_file
from idtools.training.workspace import CHECKPOINT

_TIME_SHARE = 0.03


@dataclass
class Progress:
    epoch: int = 0  # those finished
    shard: int = 0  # those finished in the current epoch
    dev_scores: list[float] = field(default_factory=list)
    losses: list[list[float]] = field(default_factory=list)  # each epoch's sum, and its words

    def add_loss(self, loss: float, words: int) -> None:
        self.losses += [[0, 0] for _ in range(len(self.losses), self.epoch + 1)]
        self.losses[-1] = [self.losses[-1][0] + loss, self.losses[-1][1] + words]

    def best_epoch(self, unsettled: int) -> int:
        """From 1, and past the `unsettled` first ones. Of equals, the one that trained longest."""
        scores = self.dev_scores[unsettled:]
        return len(self.dev_scores) - scores[::-1].index(max(scores)) if scores else 0

    def plateaus(self, patience: int) -> int:
        """How often `patience` epochs in a row have brought no better score."""
        best, waited, count = -math.inf, 0, 0
        for score in self.dev_scores:
            best, waited = max(best, score), 0 if score > best else waited + 1
            count += waited > 0 and waited % patience == 0
        return count


class Checkpoint:
    """The trained weights, their best values so far, and the optimiser's state.

    `run` names the recipe and the data: a checkpoint of any other run is ignored.
    """

    def __init__(
        self, workspace: Path, run: str, weights: list[Tensor], optimiser: torch.optim.Optimizer
    ) -> None:
        self._path, self._run = workspace / CHECKPOINT, run
        self._weights, self._optimiser = weights, optimiser
        self._best = [weight.detach().to("cpu", copy=True) for weight in weights]
        self._due = 0.0

    @torch.no_grad()
    def keep_as_best(self) -> None:
        torch._foreach_copy_(self._best, self._weights)

    @torch.no_grad()
    def return_to_best(self) -> None:
        torch._foreach_copy_(self._weights, self._best)

    def save_if_due(self, progress: Progress) -> None:
        """As often as it can be done in a small share of the time."""
        began = time.monotonic()
        if began >= self._due:
            self._save(progress)
            self._due = began + (time.monotonic() - began) / _TIME_SHARE

    def _save(self, progress: Progress) -> None:
        tensors: dict[str, Tensor] = {}
        for place, weight in enumerate(self._weights):
            parts = {
                "weight": weight.detach(),
                "best": self._best[place],
                **self._optimiser.state[weight],
            }
            tensors |= {f"{place}.{name}": part for name, part in parts.items()}
        with whole_file(self._path) as partial:
            try:
                save_file(
                    tensors, partial, {"run": self._run, "progress": json.dumps(asdict(progress))}
                )
            except SafetensorError as error:
                raise ModelError(f"cannot be written: {error}", self._path) from None

    @torch.no_grad()
    def resume(self) -> Progress:
        with suppress(FileNotFoundError, SafetensorError), safe_open(self._path, "pt") as saved:
            if saved.metadata()["run"] == self._run:
                for key in saved.keys():  # noqa: SIM118
                    place, name = key.split(".")
                    weight, tensor = self._weights[int(place)], saved.get_tensor(key)
                    if name in ("weight", "best"):
                        (weight if name == "weight" else self._best[int(place)]).copy_(tensor)
                    else:
                        self._optimiser.state[weight][name] = tensor.to(weight.device, copy=True)
                return Progress(**json.loads(saved.metadata()["progress"]))
        return Progress()
