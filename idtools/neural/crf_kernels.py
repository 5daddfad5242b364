"""The linear-chain CRF in Triton. A program walks one sentence, its transitions in registers.

Shapes: B sentences, N words, K labels, padded to a power of two, WIDTH. Emissions are [N, K] in
float32, flat over the sentences; bounds are [B + 1]. Transitions are [K + 1, K + 1], from row to
column, and the last of each stands for the edge of the sentence. Nothing here waits for the card.

Loops are `while`: with NumPy 2.4, Triton 3.6's interpreter fails on a `range` of loaded values.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

# Finite, so that a label that nothing reaches gives no NaN.
_NEVER = tl.constexpr(-1e30)


@triton.jit
def _load_transitions(
    transitions: tl.tensor,
    row: tl.tensor,
    column: tl.tensor,
    K: tl.constexpr,
    WIDTH: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """From the edge, between labels, and to the edge. `row` and `column` are strides."""
    labels = tl.arange(0, WIDTH)
    real = labels < K
    pairs = labels[:, None] * row + labels[None, :] * column
    opening = tl.load(transitions + K * row + labels * column, real, _NEVER)
    inner = tl.load(transitions + pairs, real[:, None] & real[None, :], _NEVER)
    closing = tl.load(transitions + labels * row + K * column, real, _NEVER)
    return tl.maximum(opening, _NEVER), tl.maximum(inner, _NEVER), tl.maximum(closing, _NEVER)


@triton.jit
def _viterbi(
    emissions: tl.tensor,
    bounds: tl.tensor,
    transitions: tl.tensor,
    sources: tl.tensor,
    path: tl.tensor,
    K: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    first, end = tl.load(bounds + tl.program_id(0)), tl.load(bounds + tl.program_id(0) + 1)
    labels = tl.arange(0, WIDTH)
    opening, inner, closing = _load_transitions(transitions, K + 1, 1, K, WIDTH)
    scores = opening + tl.load(emissions + first * K + labels, labels < K, 0.0)
    word = first + 1
    while word < end:
        emission = tl.load(emissions + word * K + labels, labels < K, 0.0)
        reached, source = tl.max(scores[:, None] + inner, 0, return_indices=True)
        tl.store(sources + word * WIDTH + labels, source.to(tl.uint8))
        # Scores are kept near zero, or a long sentence would use up float32's digits.
        scores = emission + (reached - tl.max(reached, 0))
        word += 1
    tl.debug_barrier()  # other threads wrote the sources that this one follows
    label = tl.argmax(scores + closing, 0)
    word = end - 1
    while word > first:
        tl.store(path + word, label)
        label = tl.load(sources + word * WIDTH + label).to(tl.int32)
        word -= 1
    tl.store(path + first, label)


@triton.jit
def _log_sum(scores: tl.tensor) -> tl.tensor:
    """Over the first axis."""
    peak = tl.max(scores, 0)
    return peak + tl.log(tl.sum(tl.exp(scores - peak), 0))


@triton.jit
def _sweep(
    emissions: tl.tensor,
    bounds: tl.tensor,
    transitions: tl.tensor,
    arrivals: tl.tensor,
    K: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """The backward pass is the forward one, from the other end, over transposed transitions."""
    first, end = tl.load(bounds + tl.program_id(0)), tl.load(bounds + tl.program_id(0) + 1)
    backward = tl.program_id(1)
    labels = tl.arange(0, WIDTH)
    row, column = tl.where(backward == 1, 1, K + 1), tl.where(backward == 1, K + 1, 1)
    reached, inner, _ = _load_transitions(transitions, row, column, K, WIDTH)
    carried = tl.zeros([], tl.float64)  # what was taken out to keep `reached` near zero
    step = first
    while step < end:
        word = tl.where(backward == 1, first + end - 1 - step, step)
        scores = reached + tl.load(emissions + word * K + labels, labels < K, 0.0)
        place = arrivals + (2 * word + backward) * K + labels
        tl.store(place, reached.to(tl.float64) + carried, labels < K)
        peak = tl.max(scores, 0)
        carried += peak.to(tl.float64)
        reached = _log_sum((scores - peak)[:, None] + inner)
        step += 1


@triton.jit
def _loss(
    emissions: tl.tensor,
    bounds: tl.tensor,
    transitions: tl.tensor,
    arrivals: tl.tensor,
    gold: tl.tensor,
    losses: tl.tensor,
    emission_gradients: tl.tensor,
    transition_gradients: tl.tensor,
    K: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Each gradient is how often the model expects a thing, less how often the gold path has it."""
    sentence = tl.program_id(0).to(tl.int64)
    first, end = tl.load(bounds + sentence), tl.load(bounds + sentence + 1)
    labels = tl.arange(0, WIDTH)
    real = labels < K
    opening, inner, _ = _load_transitions(transitions, K + 1, 1, K, WIDTH)
    own = transition_gradients + sentence * (K + 1) * (K + 1)

    emission = tl.load(emissions + first * K + labels, real, 0.0)
    forward = opening.to(tl.float64) + emission
    through = forward + tl.load(arrivals + (2 * first + 1) * K + labels, real, _NEVER)
    total = _log_sum(through)
    label = tl.load(gold + first)
    gradient = tl.exp((through - total).to(tl.float32)) - (labels == label).to(tl.float32)
    tl.store(emission_gradients + first * K + labels, gradient, real)
    tl.store(own + K * (K + 1) + labels, gradient, real)
    score = tl.load(transitions + K * (K + 1) + label).to(tl.float64)
    score += tl.load(emissions + first * K + label)

    pairs = tl.zeros([WIDTH, WIDTH], tl.float32)
    word = first + 1
    while word < end:
        previous = label
        label = tl.load(gold + word)
        score += tl.load(transitions + previous * (K + 1) + label)
        score += tl.load(emissions + word * K + label)
        emission = tl.load(emissions + word * K + labels, real, 0.0)
        backward = tl.load(arrivals + (2 * word + 1) * K + labels, real, _NEVER)
        # Both sides are brought near zero, so that the K * K part can be in float32.
        peak = tl.max(forward, 0)
        left = (forward - peak).to(tl.float32)
        right = (backward + emission + (peak - total)).to(tl.float32)
        is_gold = (labels == previous)[:, None] & (labels == label)[None, :]
        pair = tl.exp(left[:, None] + inner + right[None, :]) - is_gold.to(tl.float32)
        pairs += pair
        gradient = tl.sum(pair, 0)
        tl.store(emission_gradients + word * K + labels, gradient, real)
        forward = tl.load(arrivals + 2 * word * K + labels, real, _NEVER) + emission
        word += 1
    tl.store(own + labels * (K + 1) + K, gradient, real)
    places = own + labels[:, None] * (K + 1) + labels[None, :]
    tl.store(places, pairs, real[:, None] & real[None, :])
    score += tl.load(transitions + label * (K + 1) + K)
    tl.store(losses + sentence, (total - score).to(tl.float32))


def _shape(emissions: Tensor) -> dict[str, int]:
    width = max(triton.next_power_of_2(emissions.shape[1]), 2)
    return {
        "K": emissions.shape[1],
        "WIDTH": width,
        "num_warps": max(width * width // 1024, 1),  # as few as hold 32 pairs in each thread
        "enable_fp_fusion": True,  # Triton 3.9 warns unless it is told
    }


def best_paths(emissions: Tensor, bounds: Tensor, transitions: Tensor) -> Tensor:
    """The label of each word on its sentence's best path, [N]."""
    shape = _shape(emissions)
    sources = emissions.new_empty((len(emissions), shape["WIDTH"]), dtype=torch.uint8)
    path = emissions.new_empty(len(emissions), dtype=torch.int64)
    _viterbi[(len(bounds) - 1,)](emissions, bounds, transitions, sources, path, **shape)
    return path


def sweeps(emissions: Tensor, bounds: Tensor, transitions: Tensor) -> Tensor:
    """The log weight of all that lies before each label of each word, and after it: [N, 2, K]."""
    arrivals = emissions.new_empty((len(emissions), 2, emissions.shape[1]), dtype=torch.float64)
    _sweep[(len(bounds) - 1, 2)](emissions, bounds, transitions, arrivals, **_shape(emissions))
    return arrivals


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, emissions: Tensor, bounds: Tensor, transitions: Tensor, gold: Tensor
    ) -> Tensor:
        sentences = len(bounds) - 1
        losses = emissions.new_empty(sentences)
        by_word = torch.empty_like(emissions)
        by_sentence = emissions.new_zeros((sentences, *transitions.shape))
        given = emissions, bounds, transitions
        _loss[(sentences,)](
            *given, sweeps(*given), gold, losses, by_word, by_sentence, **_shape(emissions)
        )
        ctx.save_for_backward(by_word, by_sentence.sum(0))
        return losses.sum()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, None, Tensor, None]:
        by_word, by_transition = ctx.saved_tensors
        return scale * by_word, None, scale * by_transition, None


def loss(emissions: Tensor, bounds: Tensor, transitions: Tensor, gold: Tensor) -> Tensor:
    """Minus the log probability of the gold labels ([N]), summed over the sentences."""
    return _Loss.apply(emissions, bounds, transitions, gold)
