"""A BiLSTM over stacked embeddings. With attention over its states, it is HSA (Fu et al., 2021)."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, cast

import torch
from torch import Tensor, nn

from idtools.neural.network import FastDropout, Network
from idtools.neural.stacked import characters, language_models
from idtools.neural.stacked.embedder import Embedder, Given, Words
from idtools.neural.stacked.encoder import Encoder
from idtools.neural.stacked.layers import ATTENTION_WIDTH, BothWays, mask_of, masked

EMBEDDERS: dict[str, Callable[..., Embedder]] = {
    "vectors": Given,
    "words": Words,
    "char-cnn": characters.Convolutions,
    "char-lstm": characters.Ends,
    "char-global": characters.Attended,
    "char-local": characters.Gated,
    "charlm": language_models.CharacterModel,
    "bilm": language_models.BidirectionalModel,
    "transformer": Encoder,
}


def embedder_for(settings: Mapping[str, Any]) -> Embedder:
    return EMBEDDERS[settings["kind"]](**settings["shape"])


class _Scaling(nn.Module):
    """Brings a fixed embedder's numbers to one range. Unscaled, a few of them drown the rest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre, self.scale = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.centre) * self.scale


class _WordAttention(nn.Module):
    """Each word attends to its sentence in several hops, pooled by mean and by maximum."""

    def __init__(self, width: int, hops: int, poolings: Sequence[str]) -> None:
        super().__init__()
        self.asking, self.asked = (nn.Linear(width, ATTENTION_WIDTH, bias=False) for _ in range(2))
        self.hops = nn.Linear(ATTENTION_WIDTH, hops, bias=False)
        self.weights = nn.Parameter(torch.full((len(poolings),), 0.1))
        self._poolings = poolings

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        rows, mask = states.transpose(0, 1), mask_of(states, lengths).T
        pairs = (self.asking(rows)[:, :, None] + self.asked(rows)[:, None]).tanh()  # [B, T, T, A]
        attention = masked(self.hops(pairs).permute(0, 3, 1, 2), mask[:, None, None]).softmax(3)
        views = attention @ rows[:, None]  # [B, hops, T, D]
        pooled = [
            self.weights[place] * (views.mean(1) if pooling == "mean" else views.max(1).values)
            for place, pooling in enumerate(self._poolings)
        ]
        return torch.cat([rows, *pooled], 2).transpose(0, 1)


class StackedNetwork(Network):
    def __init__(
        self,
        legal: Tensor,
        embedders: Sequence[Mapping[str, Any]],
        hidden: int,
        layers: int,
        hops: int,
        poolings: Sequence[str],
        dropout: float = 0.0,
        word_dropout: float = 0.0,
        **_: object,
    ) -> None:
        super().__init__(legal)
        self._settings = {
            "embedders": embedders,
            "hidden": hidden,
            "layers": layers,
            "hops": hops,
            "poolings": poolings,
        }
        self.embedders = nn.ModuleList(map(embedder_for, embedders))
        self.scalings = nn.ModuleList(_Scaling(embedder.width) for embedder in self.stack())
        width = sum(embedder.width for embedder in self.stack())
        self.encoder = nn.ModuleList(
            BothWays(2 * hidden if depth else width, hidden) for depth in range(layers)
        )
        self.attention = _WordAttention(2 * hidden, hops, poolings) if poolings else None
        self.output = nn.Linear(2 * hidden * (1 + len(poolings)), len(legal) - 1)
        self.dropout, self._word_dropout = FastDropout(dropout), word_dropout
        # For training: embedders whose output is fed in their place, and whether the first layer's
        # states, which have each seen one side only, follow the scores.
        self.bypassed: set[int] = set()
        self.shows_states = False

    def stack(self) -> list[Embedder]:
        return cast(list[Embedder], list(self.embedders))

    def embed(self, ids: Tensor) -> Tensor:
        return ids

    def forward(self, lengths: Tensor, *feeds: Tensor) -> Tensor:
        """Sentence lengths [B], then each embedder's arrays, to scores [T, B, K]."""
        waiting = iter(feeds)
        vectors = [
            next(waiting) if place in self.bypassed else own(*islice(waiting, own.arity))
            for place, own in enumerate(self.stack())
        ]
        states = torch.cat(
            [scale(own) for scale, own in zip(self.scalings, vectors, strict=True)], 2
        )
        if self.training and self._word_dropout:
            draws = torch.rand((*states.shape[:2], 1), device=states.device)
            states = states * (draws >= self._word_dropout)
        outputs = []
        for layer in self.encoder:
            outputs.append(states := layer(self.dropout(states), lengths))
        if self.attention:
            states = self.attention(states, lengths)
        scores = self.output(self.dropout(states.contiguous()))
        return torch.cat([scores, outputs[0]], 2) if self.training and self.shows_states else scores

    def settings(self) -> dict[str, Any]:
        return self._settings
