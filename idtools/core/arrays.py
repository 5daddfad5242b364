"""Ragged data as flat arrays with offsets."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
MIXER = np.uint64(0x9E3779B97F4A7C15)  # spreads the bits of a key; part of the model format


def bounds_of(lengths: Array | Sequence[int]) -> Array:
    """Where each piece starts, and where the last one stops."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def ranges(starts: Array, stops: Array) -> Array:
    """Every `range(start, stop)`, one after the other."""
    lengths = stops - starts
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
