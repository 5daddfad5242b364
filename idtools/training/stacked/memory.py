"""What a frozen embedder gives for each sentence, worked out once before training."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import torch
from tqdm import tqdm

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.engine.stacked.feeders import Feeder
from idtools.engine.stacked.front_end import BATCH_WORDS, Stack, grid_of
from idtools.neural.device import Device
from idtools.neural.stacked.embedder import Embedder

_MAX_BYTES = 1 << 32  # for all the embedders of a model
_BATCHER = Stack([], BATCH_WORDS)


class Memory:
    """A feeder of the embedder's own output. It learns nothing later, so that a run can resume."""

    def __init__(self, embedder: Embedder, feeder: Feeder, device: Device) -> None:
        self._embedder, self._feeder = embedder.to(device.place), feeder
        self._device = device
        self._known: dict[tuple[str, ...], Array] = {}

    @torch.no_grad()
    def _embedded(self, block: Block) -> dict[tuple[str, ...], Array]:
        inputs = map(self._device.upload, self._feeder(block, grid_of(block)))
        with self._device.in_bf16():
            vectors = self._embedder.eval()(*inputs).half().cpu().numpy()
        return {
            tuple(block.tokens[start:stop]): vectors[: stop - start, column].copy()
            for column, (start, stop) in enumerate(pairwise(block.bounds.tolist()))
        }

    def fill(self, blocks: Iterable[Block], total_width: int) -> None:
        """Past its limit, sentences are embedded each time they are seen."""
        room = _MAX_BYTES // (2 * total_width)
        for block in blocks:
            parts = _BATCHER.parts(block)
            for _, part in tqdm(parts, "embedding", unit=" batches", disable=None, leave=False):
                if (room := room - part.size) < 0:
                    return
                self._known |= self._embedded(part)

    def __call__(self, block: Block, grid: Array) -> tuple[Array, ...]:
        sentences = list(map(tuple, block.sentences()))
        missing = Block.of(own for own in sentences if own not in self._known)
        new: dict[tuple[str, ...], Array] = {}
        for _, part in _BATCHER.parts(missing):
            new |= self._embedded(part)
        return (np.concatenate([self._known.get(own, new.get(own)) for own in sentences])[grid],)
