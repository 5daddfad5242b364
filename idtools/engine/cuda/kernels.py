"""What an encoder layer does between its matrix products, in Triton, on packed rows."""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor

from idtools.engine.cuda.batches import TILE

_NORM_VALUES = 4096  # for each program
_LEAST_FOR_DOT = 16


@triton.jit
def _attend(
    projections: tl.tensor,
    tiles: tl.tensor,
    contexts: tl.tensor,
    HEADS: tl.constexpr,
    HEAD: tl.constexpr,
    SCALE: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """One head of one tile. Tiles count from their window's start, so no neighbour affects one."""
    tile = tiles + 3 * (tl.program_id(0) // HEADS)
    first, start, end = tl.load(tile), tl.load(tile + 1), tl.load(tile + 2)
    if start < end:
        hidden = HEADS * HEAD
        real = (tl.arange(0, WIDTH) < HEAD)[None, :]
        columns = (tl.program_id(0) % HEADS * HEAD + tl.arange(0, WIDTH))[None, :]
        rows = (first + tl.arange(0, TILE))[:, None]
        queries = tl.load(projections + rows * 3 * hidden + columns, (rows < end) & real, 0.0)
        peak = tl.full([TILE], float("-inf"), tl.float32)
        total = tl.zeros([TILE], tl.float32)
        context = tl.zeros([TILE, WIDTH], tl.float32)
        while start < end:
            others = start + tl.arange(0, TILE)
            place = projections + others[:, None] * 3 * hidden + columns
            keys = tl.load(place + hidden, (others[:, None] < end) & real, 0.0)
            values = tl.load(place + 2 * hidden, (others[:, None] < end) & real, 0.0)
            scores = tl.dot(queries, tl.trans(keys)) * SCALE
            scores = tl.where(others[None, :] < end, scores, float("-inf"))
            new_peak = tl.maximum(peak, tl.max(scores, 1))
            shrink = tl.exp2(peak - new_peak)
            weights = tl.exp2(scores - new_peak[:, None])
            total = total * shrink + tl.sum(weights, 1)
            context = tl.dot(weights.to(values.dtype), values, context * shrink[:, None])
            peak = new_peak
            start += TILE
        tl.store(contexts + rows * hidden + columns, context / total[:, None], (rows < end) & real)


def attend(projections: Tensor, tiles: Tensor, contexts: Tensor, heads: int) -> None:
    """Each row's query, key and value ([N, 3 * H]) to its row of `contexts` ([N, H])."""
    head = contexts.shape[1] // heads
    _attend[(len(tiles) * heads,)](
        projections,
        tiles,
        contexts,
        HEADS=heads,
        HEAD=head,
        SCALE=math.log2(math.e) / math.sqrt(head),
        WIDTH=max(triton.next_power_of_2(head), _LEAST_FOR_DOT),
        TILE=TILE,
        num_warps=2,
        enable_fp_fusion=True,
    )


@triton.jit(do_not_specialize=["size"])
def _add_and_normalise(
    states: tl.tensor,
    updates: tl.tensor,
    scales: tl.tensor,
    shifts: tl.tensor,
    normalised: tl.tensor,
    size: tl.tensor,
    HIDDEN: tl.constexpr,
    EPSILON: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    rows = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None]
    columns = tl.arange(0, WIDTH)[None, :]
    places, real = rows * HIDDEN + columns, (rows < size) & (columns < HIDDEN)
    summed = tl.load(states + places, real, 0.0).to(tl.float32)
    summed += tl.load(updates + places, real, 0.0).to(tl.float32)
    centred = tl.where(real, summed - tl.sum(summed, 1)[:, None] / HIDDEN, 0.0)
    centred *= tl.rsqrt(tl.sum(centred * centred, 1) / HIDDEN + EPSILON)[:, None]
    scale = tl.load(scales + columns, columns < HIDDEN).to(tl.float32)
    shift = tl.load(shifts + columns, columns < HIDDEN).to(tl.float32)
    tl.store(normalised + places, centred * scale + shift, real)


def add_and_normalise(
    states: Tensor, updates: Tensor, scales: Tensor, shifts: Tensor, epsilon: float
) -> Tensor:
    """The layer norm of their sum, in one pass over memory."""
    size, hidden = states.shape
    width = triton.next_power_of_2(hidden)
    rows = max(_NORM_VALUES // width, 1)
    normalised = torch.empty_like(states)
    _add_and_normalise[(triton.cdiv(size, rows),)](
        states,
        updates,
        scales,
        shifts,
        normalised,
        size,
        hidden,
        epsilon,
        width,
        rows,
        enable_fp_fusion=True,
    )
    return normalised
