"""Embedders that were trained to guess what comes next."""

import torch
from torch import Tensor, nn

from idtools.neural.stacked.characters import Convolutions
from idtools.neural.stacked.embedder import Embedder
from idtools.neural.stacked.layers import Recurrence, picked, reversal

_HIGHWAYS = 2
_FILTERS, _SPANS, _LETTER_WIDTH = 256, (1, 3, 5, 7), 16


class CharacterModel(Embedder):
    """One direction of Flair's embeddings (Akbik et al., 2018): the state just past each word."""

    arity = 2

    def __init__(
        self,
        letters: int,
        letter_width: int,
        hidden: int,
        layers: int,
        projection: int | None = None,
        **_: object,
    ) -> None:
        super().__init__(projection or hidden)
        self.states = nn.Sequential(
            nn.Embedding(letters, letter_width),
            *(Recurrence(hidden if depth else letter_width, hidden) for depth in range(layers)),
            *([nn.Linear(hidden, projection)] if projection else []),
        )

    def forward(self, letters: Tensor, places: Tensor) -> Tensor:
        return picked(self.states(letters), places)


class _Highways(Convolutions):
    def __init__(self, width: int) -> None:
        super().__init__(_FILTERS, _SPANS, _LETTER_WIDTH)
        self.highways = nn.ModuleList(nn.Linear(_FILTERS, 2 * _FILTERS) for _ in range(_HIGHWAYS))
        self.projection = nn.Sequential(nn.Linear(_FILTERS, width), nn.LayerNorm(width))

    def of_types(self, letters: Tensor, lengths: Tensor) -> Tensor:
        states = super().of_types(letters, lengths)
        for highway in self.highways:
            changed, gates = highway(states).split(_FILTERS, 1)
            gates = (gates - 1).sigmoid()  # at first, it mostly carries
            states = gates * changed.relu() + (1 - gates) * states
        return self.projection(states)


class BidirectionalModel(Embedder):
    """ELMo's kind (Peters et al., 2018), read at its last layer. Its directions never meet."""

    arity = 4

    def __init__(self, hidden: int, layers: int) -> None:
        super().__init__(2 * hidden)
        self.words = _Highways(hidden)
        self.onward, self.backward = (
            nn.ModuleList(Recurrence(hidden, hidden) for _ in range(layers)) for _ in range(2)
        )

    def forward(self, spellings: Tensor, sizes: Tensor, types: Tensor, lengths: Tensor) -> Tensor:
        def through(layers: nn.ModuleList, states: Tensor) -> Tensor:
            for depth, layer in enumerate(layers):
                states = layer(states) + states if depth else layer(states)
            return states

        words = self.words(spellings, sizes, types)
        turn = reversal(words, lengths)
        backward = picked(through(self.backward, picked(words, turn)), turn)
        return torch.cat([through(self.onward, words), backward], 2)
