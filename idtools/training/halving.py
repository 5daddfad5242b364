"""A batch that does not fit on the card is done in halves, then in quarters, to the same result."""

from collections.abc import Callable

import numpy as np
import torch

from idtools.training.examples import Examples


class Halving:
    def __init__(self) -> None:
        self._parts = 1  # kept, since the next batch is as large

    def run(self, work: Callable[[list[Examples]], None], batch: Examples) -> None:
        """`work` is given the batch in parts, and must be able to start over."""
        while True:
            parts = np.array_split(np.arange(len(batch)), min(self._parts, len(batch)))
            try:
                return work([batch] if len(parts) == 1 else list(map(batch.take, parts)))
            except torch.OutOfMemoryError:
                if self._parts >= len(batch):
                    raise
            self._parts *= 2
