"""Sentences of like length, padded, through each feeder."""

from collections.abc import Iterator, Sequence

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.engine.batching import Batch, Windows, cut_windows, padded, padded_groups
from idtools.engine.stacked.feeders import FEEDERS, Feeder
from idtools.formats.model_folder import ModelFolder

BATCH_WORDS = 1024
_WINDOW, _MARGIN = 256, 32


def grid_of(block: Block) -> Array:
    return padded(np.arange(block.size), np.diff(block.bounds))


class Stack:
    """A block is one batch; or with a `size`, batches that are no larger once padded."""

    def __init__(self, feeders: Sequence[Feeder], size: int | None = None) -> None:
        self._feeders, self._size = feeders, size

    @staticmethod
    def of(folder: ModelFolder, size: int) -> "Stack":
        feeders = [
            FEEDERS[own["kind"]](own["shape"], folder.tables(f"{place}."))
            for place, own in enumerate(folder.manifest.network["embedders"])
        ]
        return Stack(feeders, size)

    def sizes(self, block: Block) -> Array:
        return np.diff(block.bounds)

    def parts(self, block: Block) -> Iterator[tuple[Windows, Block]]:
        """Each batch's windows, and those as sentences."""
        windows = cut_windows(block.bounds, np.arange(block.size + 1), _WINDOW, _MARGIN)
        for chosen in padded_groups(windows.stops - windows.starts, self._size):
            own = windows.take(chosen)
            tokens = list(map(block.tokens.__getitem__, ranges(own.starts, own.stops).tolist()))
            yield own, Block(tokens, bounds_of(own.stops - own.starts))

    def batches(self, block: Block) -> Iterator[Batch]:
        for windows, part in self.parts(block):
            lengths, grid = np.diff(part.bounds), grid_of(part)
            feeds = (array for feeder in self._feeders for array in feeder(part, grid))
            words, owners = windows.kept()
            picks = (words - windows.starts[owners]) * len(lengths) + owners
            yield Batch((lengths, *feeds), picks, words)
