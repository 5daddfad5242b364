"""A frozen transformer as an embedder."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from idtools.neural.stacked.embedder import Embedder
from idtools.neural.stacked.layers import picked


class Encoder(Embedder):
    """Its feeder holds the table of subwords, so `config` has a vocabulary of next to nothing."""

    arity = 4

    def __init__(
        self,
        config: dict[str, Any],
        layers: Sequence[int],
        average_layers: bool,
        pooling: str,
        **_: object,
    ) -> None:
        from idtools.neural.transformer import built_from

        model = built_from(config).base_model
        super().__init__(model.config.hidden_size * (1 if average_layers else len(layers)))
        self.model, self._layers = model, layers
        self._averages, self._pools = average_layers, pooling == "mean"

    def forward(self, vectors: Tensor, mask: Tensor, firsts: Tensor, counts: Tensor) -> Tensor:
        """`firsts` and `counts` ([T, B]) say which of the flattened subwords each word has."""
        found = self.model(
            inputs_embeds=vectors.float(), attention_mask=mask, output_hidden_states=True
        )
        chosen = [found.hidden_states[layer].float() for layer in self._layers]
        states = torch.stack(chosen).mean(0) if self._averages else torch.cat(chosen, 2)
        if not self._pools:
            return picked(states, firsts)
        totals = states.cumsum(1)
        later = picked(totals, firsts + counts - 1) - picked(totals, firsts)
        return (picked(states, firsts) + later) / counts[:, :, None]
