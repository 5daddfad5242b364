"""Layers that several embedders and taggers are made of."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

_NEVER = -1e4  # finite in fp16
ATTENTION_WIDTH = 64


def picked(states: Tensor, places: Tensor) -> Tensor:
    """The rows of `states` ([..., D]), flattened, at `places`."""
    return embedding(places, states.flatten(0, -2))


def mask_of(states: Tensor, lengths: Tensor) -> Tensor:
    """Where padded states ([T, B, D]) are real, [T, B]."""
    return torch.arange(states.shape[0], device=states.device)[:, None] < lengths


def reversal(states: Tensor, lengths: Tensor) -> Tensor:
    """The places that turn each sequence round, and leave its padding at the end."""
    steps, columns = (torch.arange(size, device=states.device) for size in states.shape[:2])
    turned = lengths - 1 - steps[:, None]
    return torch.where(turned >= 0, turned, steps[:, None]) * states.shape[1] + columns


def masked(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, _NEVER)


class Recurrence(nn.Module):
    """One LSTM layer, left to right. Padding comes last, so it needs no lengths."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, hidden)
        # Starting with the forget gate open, it learns long spans sooner.
        self.lstm.get_parameter("bias_hh_l0").data[hidden : 2 * hidden] += 1

    def forward(self, states: Tensor) -> Tensor:
        if states.is_cpu and torch.get_autocast_dtype("cpu") == torch.float16:  # few CPUs can
            with torch.autocast("cpu", enabled=False):
                return self.lstm(states.float())[0]
        return self.lstm(states)[0]


class BothWays(nn.Module):
    """A BiLSTM layer, as two plain ones: on a CPU they are much faster than packed sequences."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.onward, self.backward = Recurrence(width, hidden), Recurrence(width, hidden)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        turn = reversal(states, lengths)
        return torch.cat(
            [self.onward(states), picked(self.backward(picked(states, turn)), turn)], 2
        )


def guessing_layer(width: int, counts: Tensor) -> nn.Linear:
    """A language model's output, which starts at how often each symbol was seen.

    Left to learn that, the model saturates its states to do so, and they never recover.
    """
    layer = nn.Linear(width, len(counts))
    layer.bias.data = (counts + 1).log() - counts.sum().log()
    return layer


class NeighbourLoss(nn.Module):
    """Guesses the next word from a forward state, and the last from a backward one."""

    def __init__(self, width: int, narrow: int, counts: Tensor) -> None:
        super().__init__()
        self.narrowing = nn.ModuleList(nn.Linear(width, narrow) for _ in range(2))
        self.output = guessing_layer(narrow, counts)

    def forward(self, states: Tensor, neighbours: Tensor) -> Tensor:
        """States [N, 2 * width] and word ids [2, N] to the loss: summed, and averaged both ways."""
        sides = zip(self.narrowing, states.chunk(2, 1), strict=True)
        scores = self.output(torch.cat([layer(side).tanh() for layer, side in sides]))
        return nn.functional.cross_entropy(scores, neighbours.flatten(), reduction="sum") / 2
