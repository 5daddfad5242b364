"""Embedders that read a word's spelling. Each works once on each word type of a batch."""

import torch
from torch import Tensor, nn

from idtools.neural.stacked.embedder import Embedder
from idtools.neural.stacked.layers import ATTENTION_WIDTH, BothWays, mask_of, masked, picked

SYMBOLS = 259  # padding, the bytes of UTF-8, and the marks at a word's ends
_LETTER_WIDTH = 52


class Spelling(Embedder):
    arity = 3

    def __init__(self, width: int, letter_width: int = _LETTER_WIDTH) -> None:
        super().__init__(width)
        self.letters = nn.Embedding(SYMBOLS, letter_width)
        nn.init.uniform_(self.letters.weight, -0.5, 0.5)

    def of_types(self, letters: Tensor, lengths: Tensor) -> Tensor:
        """[L, U, D], zero where padded, to [U, width]."""
        raise NotImplementedError

    def forward(self, spellings: Tensor, lengths: Tensor, types: Tensor) -> Tensor:
        letters = self.letters(spellings) * (spellings > 0)[:, :, None]
        return picked(self.of_types(letters, lengths), types)


def _convolved(convolution: nn.Module, letters: Tensor) -> Tensor:
    return convolution(letters.permute(1, 2, 0)).permute(2, 0, 1)


def _strongest(states: Tensor, lengths: Tensor) -> Tensor:
    return masked(states, mask_of(states, lengths)[:, :, None]).max(0).values


class Convolutions(Spelling):
    """The strongest answer of each filter (Ma and Hovy, 2016). `spans` share out the width."""

    def __init__(
        self, width: int, spans: tuple[int, ...] = (3,), letter_width: int = _LETTER_WIDTH
    ) -> None:
        super().__init__(width, letter_width)
        self.filters = nn.ModuleList(
            nn.Conv1d(letter_width, width // len(spans), span, padding=span // 2) for span in spans
        )

    def of_types(self, letters: Tensor, lengths: Tensor) -> Tensor:
        answers = torch.cat([_convolved(own, letters) for own in self.filters], 2)
        return _strongest(answers, lengths).relu()


class Ends(Spelling):
    """A BiLSTM's last state in each direction (Lample et al., 2016)."""

    def __init__(self, width: int) -> None:
        super().__init__(width + width % 2)
        self.reader = BothWays(_LETTER_WIDTH, self.width // 2)

    def of_types(self, letters: Tensor, lengths: Tensor) -> Tensor:
        onward, backward = self.reader(letters, lengths).split(self.width // 2, 2)
        types = torch.arange(letters.shape[1], device=letters.device)
        return torch.cat([picked(onward, (lengths - 1) * letters.shape[1] + types), backward[0]], 1)


class Attended(Spelling):
    """HSA's global feature: a BiLSTM's states, under the mean of several hops of attention."""

    def __init__(self, width: int, hops: int) -> None:
        super().__init__(width)
        self.reader = BothWays(_LETTER_WIDTH, width // 2)
        self.attention = nn.Sequential(
            nn.Linear(width, ATTENTION_WIDTH, bias=False),
            nn.Tanh(),
            nn.Linear(ATTENTION_WIDTH, hops, bias=False),
        )
        self.weight = nn.Parameter(torch.ones(()))

    def of_types(self, letters: Tensor, lengths: Tensor) -> Tensor:
        states = self.reader(letters, lengths)
        hops = masked(self.attention(states), mask_of(states, lengths)[:, :, None]).softmax(0)
        return self.weight * (hops.mean(2, keepdim=True) * states).sum(0)


class Gated(Spelling):
    """HSA's local feature: a gated convolution with a projected residual, and its maxima."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.filters = nn.Conv1d(_LETTER_WIDTH, 2 * width, 3, padding=1)
        self.residual = nn.Linear(_LETTER_WIDTH, width)
        self.weight = nn.Parameter(torch.ones(()))

    def of_types(self, letters: Tensor, lengths: Tensor) -> Tensor:
        values, gates = _convolved(self.filters, letters).split(self.width, 2)
        return self.weight * _strongest(values * gates.sigmoid() + self.residual(letters), lengths)
