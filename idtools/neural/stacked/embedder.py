"""What every embedder offers, and the two that look a word up."""

import torch
from torch import Tensor, nn


class Embedder(nn.Module):
    """`forward` takes the `arity` arrays of its feeder in the engine, and gives [T, B, width]."""

    arity = 1

    def __init__(self, width: int, **_: object) -> None:
        super().__init__()
        self.width = width


class Given(Embedder):
    """Vectors that the feeder has looked up itself. Their table may be gigabytes."""

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors.float()


class Words(Embedder):
    """A vector for each word of the training data. Row 0 is for all others."""

    def __init__(self, width: int, rows: int) -> None:
        super().__init__(width)
        self.table = nn.Embedding(rows, width)
        nn.init.normal_(self.table.weight, std=0.1)
        self.forgetting = nn.Buffer(torch.zeros(rows), persistent=False)  # each row's chance

    def forward(self, rows: Tensor) -> Tensor:
        if self.training:
            rows = rows * (torch.rand(rows.shape, device=rows.device) >= self.forgetting[rows])
        return self.table(rows)
