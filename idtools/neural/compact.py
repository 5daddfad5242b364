"""The compact tagger: summed word features under a few dilated convolutions.

Sentences lie end to end, without padding. Row 0 is no word: it stands in for every neighbour that
lies beyond the edge of a sentence, so a word's scores never depend on another sentence.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from idtools.neural.network import FastDropout, Network

CASE_STYLES = 4


def side_by_side(rows: Tensor, neighbours: Tensor) -> Tensor:
    """For each row, the three that `neighbours` ([N, 3]) names, as one."""
    return nn.functional.embedding(neighbours, rows).flatten(1)


class CompactNetwork(Network):
    keys: Tensor

    def __init__(
        self,
        legal: Tensor,
        rows: int,
        dimension: int,
        width: int,
        dilations: Sequence[int],
        dropout: float = 0.0,
        **_: object,
    ) -> None:
        super().__init__(legal)
        self.dilations = list(dilations)
        self.register_buffer("keys", torch.zeros(rows, dtype=torch.uint32))
        self.table = nn.Parameter(torch.randn(rows, dimension) * 0.02)
        self.styles = nn.Embedding(CASE_STYLES, dimension)
        nn.init.normal_(self.styles.weight, std=0.02)
        self.layers = nn.ModuleList(
            nn.Linear(3 * (width if depth else dimension), width) for depth in range(len(dilations))
        )
        self.output = nn.Linear(width, len(legal) - 1)
        self.dropout = FastDropout(dropout)

    def embed(self, ids: Tensor) -> Tensor:
        """Feature rows [N, F] to their sums [N, D]."""
        return nn.functional.embedding_bag(ids, self.table, mode="sum")

    def neighbours(self, before: Tensor, after: Tensor) -> list[Tensor]:
        """The rows that each layer reads, from how many each has on either side in its sentence."""
        place = torch.arange(before.shape[0], dtype=before.dtype, device=before.device)
        around = {
            step: torch.stack(
                [(place - step) * (before >= step), place, (place + step) * (after >= step)], 1
            )
            for step in set(self.dilations)
        }
        return [around[step] for step in self.dilations]

    def states(
        self, vectors: Tensor, styles: Tensor, before: Tensor, after: Tensor
    ) -> list[Tensor]:
        """The input, and the state after each layer."""
        states = [vectors + self.styles(styles)]
        for layer, neighbours in zip(self.layers, self.neighbours(before, after), strict=True):
            update = layer(side_by_side(self.dropout(states[-1]), neighbours)).relu()
            states.append(states[-1] + update if len(states) > 1 else update)
        return states

    def forward(self, vectors: Tensor, styles: Tensor, before: Tensor, after: Tensor) -> Tensor:
        """Word vectors [N, D] to scores [N, K]."""
        return self.output(self.states(vectors, styles, before, after)[-1])

    def settings(self) -> dict[str, Any]:
        rows, dimension = self.table.shape
        width = self.output.in_features
        return {"rows": rows, "dimension": dimension, "width": width, "dilations": self.dilations}

    def stored(self) -> dict[str, Tensor]:
        """The table is nearly all of the model, so it is kept in int8, with a scale per column."""
        tensors = super().stored()
        scale = tensors["table"].abs().amax(0).clamp(min=1e-8) / 127
        return tensors | {
            "table": (tensors["table"] / scale).round().to(torch.int8),
            "scale": scale,
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        weights = {name: tensor for name, tensor in tensors.items() if name != "scale"}
        super().restore(weights | {"table": tensors["table"] * tensors["scale"]})
