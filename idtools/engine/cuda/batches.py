"""Subwords laid end to end, in batches of a few fixed sizes, for which graphs can be recorded."""

from collections.abc import Iterator

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.engine.batching import Batch
from idtools.engine.subwords import Framed, Subwords

# Past the largest, a product is no faster for each row. The step bounds what a block wastes.
SIZES = tuple(range(2048, 16384 + 1, 2048))
TILE = 32  # subwords that attend together: most sentences of news are one tile
# A window counts as this long at least, so a batch has a known greatest number of tiles.
_LEAST_PER_TILE = TILE // 2


def blank_inputs(size: int) -> tuple[Array, Array, Array]:
    """Ids, their places in their windows, and tiles: a first row, and its window's start and end.

    A row that is in no tile is filler, and so is a tile whose window is empty.
    """
    tiles = np.zeros((size // _LEAST_PER_TILE, 3), np.int32)
    return np.zeros(size, np.int32), np.zeros(size, np.int32), tiles


def _packed(framed: Framed, size: int) -> Batch:
    ids, places, tiles = inputs = blank_inputs(size)
    bounds = bounds_of(framed.lengths)
    ids[: bounds[-1]] = framed.ids
    places[: bounds[-1]] = ranges(0 * framed.lengths, framed.lengths)
    firsts = np.flatnonzero(places[: bounds[-1]] % TILE == 0)
    windows = bounds.searchsorted(firsts, "right") - 1
    tiles[: len(firsts)] = np.column_stack([firsts, bounds[windows], bounds[windows + 1]])
    return Batch(inputs, bounds[framed.owners] + framed.places, framed.words)


class PackedSubwords(Subwords):
    def batches(self, block: Block) -> Iterator[Batch]:
        cut = self._cut(block)
        filled = bounds_of(np.maximum(cut.lengths, _LEAST_PER_TILE))
        start = 0
        while start < len(cut.lengths):
            stop = int(filled.searchsorted(filled[start] + SIZES[-1], "right")) - 1
            size = next(size for size in SIZES if size >= filled[stop] - filled[start])
            yield _packed(self._framed(cut, slice(start, stop)), size)
            start = stop
