"""The linear-chain CRF in torch. One recurrence gives the partition, the marginals and Viterbi.

Shapes: B sentences, T words, K labels. Emissions are [B, T, K]; a mask is [B, T], true on words.
`loss` and `best_paths` take them flat, as [N, K], and use the Triton form where it can run.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from idtools.core.arrays import Array
from idtools.neural.device import Device

MAX_KERNEL_LABELS = 128  # the transitions of more would not fit in registers
# Finite, because the gradient of a log-sum over nothing but -inf is NaN.
_ILLEGAL = -1e9
_RULED_OUT = -1e4


def _log_sum(scores: Tensor) -> Tensor:
    return scores.logsumexp(1)


def _best(scores: Tensor) -> Tensor:
    return scores.max(1).values  # unlike amax, its gradient picks one winner in a tie


def uses_kernels(device: Device, labels: int) -> bool:
    return device.has_kernels and labels <= MAX_KERNEL_LABELS


def padding_for(bounds: Array, device: Device) -> tuple[Tensor, Tensor]:
    """The word at each place of a padded batch, [B, T], and whether there is one."""
    lengths = np.diff(bounds)
    places = np.arange(lengths.max())
    mask = places < lengths[:, None]
    return device.upload((bounds[:-1, None] + places) * mask), device.upload(mask)


class CRF(nn.Module):
    """`legal` is [K + 1, K + 1], from row to column; the last of each is the sentence's edge."""

    legal: Tensor

    def __init__(self, legal: Tensor) -> None:
        super().__init__()
        self.register_buffer("legal", legal, persistent=False)
        self.transitions = nn.Parameter(torch.zeros(legal.shape))

    def _masked(self) -> Tensor:
        return self.transitions.masked_fill(~self.legal, _ILLEGAL)

    def _over_paths(
        self, emissions: Tensor, mask: Tensor, combine: Callable[[Tensor], Tensor]
    ) -> Tensor:
        transitions = self._masked()
        inner = transitions[:-1, :-1]
        first, *later = emissions.unbind(1)
        scores = transitions[-1, :-1] + first  # [B, K]
        for emission, is_word in zip(later, mask.unbind(1)[1:], strict=True):
            scores = torch.where(
                is_word[:, None], combine(scores[:, :, None] + inner) + emission, scores
            )
        return combine(scores + transitions[:-1, -1])

    def log_likelihood(self, emissions: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
        """The log probability of each sentence's labels ([B, T]), as [B]."""
        transitions, edge = self._masked(), emissions.shape[2]
        previous = nn.functional.pad(labels[:, :-1], (1, 0), value=edge)
        steps = emissions.gather(2, labels[:, :, None])[:, :, 0] + transitions[previous, labels]
        last = labels.gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
        score = steps.masked_fill(~mask, 0).sum(1) + transitions[last, edge]
        return score - self._over_paths(emissions, mask, _log_sum)

    def _gradient(
        self, emissions: Tensor, mask: Tensor, combine: Callable[[Tensor], Tensor]
    ) -> Tensor:
        with torch.enable_grad():
            emissions = emissions.detach().requires_grad_()
            return torch.autograd.grad(self._over_paths(emissions, mask, combine).sum(), emissions)[
                0
            ]

    def marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The probability of each label of each word, [B, T, K]."""
        return self._gradient(emissions, mask, _log_sum)

    def viterbi(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The labels of each sentence's best legal path, [B, T]."""
        return self._gradient(emissions, mask, _best).argmax(2)

    def loss(self, emissions: Tensor, labels: Tensor, bounds: Array, device: Device) -> Tensor:
        """Minus the log probability of the labels ([N]), summed over the sentences."""
        if uses_kernels(device, emissions.shape[1]):
            from idtools.neural import crf_kernels

            return crf_kernels.loss(emissions, device.upload(bounds), self._masked(), labels)
        words, mask = padding_for(bounds, device)
        return -self.log_likelihood(emissions[words], labels[words], mask).sum()

    def partial_loss(
        self, emissions: Tensor, labels: Tensor, is_unknown: Tensor, bounds: Array, device: Device
    ) -> Tensor:
        """As `loss`, of all the paths that differ from `labels` only where `is_unknown` ([N])."""
        allowed = nn.functional.one_hot(labels, emissions.shape[1]).bool() | is_unknown[:, None]
        # P(those paths) is P(labels) over P(labels, given those paths).
        given = self.loss(emissions.masked_fill(~allowed, _RULED_OUT), labels, bounds, device)
        return self.loss(emissions, labels, bounds, device) - given

    def best_paths(self, emissions: Tensor, bounds: Array, device: Device) -> Tensor:
        """The label of each word on its sentence's best legal path, [N]."""
        if uses_kernels(device, emissions.shape[1]):
            from idtools.neural import crf_kernels

            return crf_kernels.best_paths(emissions, device.upload(bounds), self._masked())
        words, mask = padding_for(bounds, device)
        return self.viterbi(emissions[words], mask)[mask]
