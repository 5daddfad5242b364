"""The linear-chain CRF in torch. One recurrence gives the partition, the marginals and Viterbi.

Shapes: B sentences, T words, K labels. Emissions are [B, T, K]; a mask is [B, T], true on words.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

# Finite, because the gradient of a log-sum over nothing but -inf is NaN.
_ILLEGAL = -1e9


def _log_sum(scores: Tensor) -> Tensor:
    return scores.logsumexp(1)


def _best(scores: Tensor) -> Tensor:
    return scores.max(1).values  # unlike amax, its gradient picks one winner in a tie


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
