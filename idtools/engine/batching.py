"""Cutting sentences into windows that a network can take, and windows into batches."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block

BackEnd = Callable[[Sequence[Array]], Array]


class Batch(NamedTuple):
    inputs: tuple[Array, ...]  # in the order of the network's arguments
    picks: Array  # rows of the flattened output
    words: Array  # the words of the block that those rows score


class FrontEnd(Protocol):
    """Turns words into a network's inputs. Each word is scored by exactly one batch."""

    def batches(self, block: Block) -> Iterator[Batch]: ...


class Measure(Protocol):
    """For training, which makes its own batches."""

    def sizes(self, block: Block) -> Array:
        """Each sentence's length, in the units of a batch's size."""


class MeasuringFrontEnd(FrontEnd, Measure, Protocol): ...


class Windows(NamedTuple):
    """Ranges of words. A window reads from `starts` to `stops`, and answers for its kept part."""

    starts: Array
    stops: Array
    kept_starts: Array
    kept_stops: Array

    def take(self, chosen: Array | slice) -> "Windows":
        return Windows(*(field[chosen] for field in self))

    def kept(self) -> tuple[Array, Array]:
        """The kept words, and the window of each."""
        owners = np.repeat(np.arange(len(self.starts)), self.kept_stops - self.kept_starts)
        return ranges(self.kept_starts, self.kept_stops), owners


def cut_windows(bounds: Array, offsets: Array, limit: int, margin: int) -> Windows:
    """A window for each sentence, or overlapping ones for a sentence of over `limit` units.

    `offsets` has the first unit (subword or word) of each word, and the end of the last. A kept
    word has up to `margin` units of context on each side. No word may exceed `limit - 2 * margin`.
    """
    starts, stops = bounds[:-1], bounds[1:]
    fits = offsets[stops] - offsets[starts] <= limit
    pieces = []
    for first, end in zip(starts[~fits].tolist(), stops[~fits].tolist(), strict=True):
        kept_start = first
        while kept_start < end:
            start = max(first, int(offsets.searchsorted(offsets[kept_start] - margin)))
            stop = min(end, int(offsets.searchsorted(offsets[start] + limit, "right")) - 1)
            inner = int(offsets.searchsorted(offsets[stop] - margin, "right")) - 1
            kept_stop = end if stop == end else max(inner, kept_start + 1)
            pieces.append((start, stop, kept_start, kept_stop))
            kept_start = kept_stop
    whole = np.stack([starts, stops, starts, stops])[:, fits]
    return Windows(*np.concatenate([whole, np.array(pieces, np.int64).reshape(-1, 4).T], axis=1))


def within_budget(sizes: Array, budget: int) -> Iterator[slice]:
    """Consecutive items that together have about `budget` units, in as even parts as can be."""
    if len(sizes):
        offsets = bounds_of(sizes)
        parts = -(-offsets[-1] // budget)
        firsts = np.flatnonzero(np.diff(offsets[:-1] * parts // offsets[-1], prepend=-1)).tolist()
        yield from map(slice, firsts, [*firsts[1:], len(sizes)])


def padded_groups(lengths: Array, budget: int | None) -> Iterator[Array]:
    """Items of like length that fill at most `budget` units once padded; without one, all."""
    waiting = np.argsort(-lengths, kind="stable") if budget else np.arange(len(lengths))
    while len(waiting):
        count = max(budget // lengths[waiting[0]], 1) if budget else len(waiting)
        chosen, waiting = np.split(waiting, [count])
        yield chosen


def padded(values: Array, lengths: Array) -> Array:
    """Sequences that lie end to end, as the columns of a grid that zeros fill out."""
    mask = np.arange(lengths.max()) < lengths[:, None]
    grid = np.zeros(mask.shape, values.dtype)
    grid[mask] = values
    return np.ascontiguousarray(grid.T)
