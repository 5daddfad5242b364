"""A feature tagger in torch, so that it can run on a card."""

import torch
from torch import Tensor

from idtools.classic.scores import linear_scores
from idtools.neural.network import Network


class LinearNetwork(Network):
    def __init__(self, legal: Tensor, rows: int, is_local: bool, **_: object) -> None:
        super().__init__(legal)
        self.table = torch.nn.Buffer(torch.zeros(rows, len(legal) - 1))
        self._is_local = is_local

    def scores(self, rows: Tensor, *others: Tensor) -> Tensor:
        history = self.crf.transitions[:-1, :-1] if self._is_local else None
        with torch.autocast(rows.device.type, enabled=False):  # its sums would overflow fp16
            return linear_scores(torch, self.table, history, rows, *others)
