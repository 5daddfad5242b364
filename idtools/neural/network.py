"""What every architecture's network offers to training, to export and to the fp32 reference."""

from typing import Any

import torch
from torch import Tensor, nn

from idtools.neural.crf import CRF


class Network(nn.Module):
    """`embed` looks ids up, and `forward` turns those vectors into emissions.

    The two are apart because the CPU engine does the first with arrays, and the second with a
    graph derived from this module. A softmax head is a CRF whose transitions stay zero.
    """

    def __init__(self, legal: Tensor) -> None:
        super().__init__()
        self.crf = CRF(legal)

    def embed(self, ids: Tensor) -> Tensor:
        raise NotImplementedError

    def scores(self, ids: Tensor, *others: Tensor) -> Tensor:
        return self(self.embed(ids), *others)

    def settings(self) -> dict[str, Any]:
        """What the manifest must hold to build this network again."""
        raise NotImplementedError

    def stored(self) -> dict[str, Tensor]:
        """The tensors of the weights file."""
        return {name: tensor.detach().contiguous() for name, tensor in self.state_dict().items()}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.load_state_dict(tensors)


class FastDropout(nn.Module):
    """Dropout that cuts its mask from one long random strip, at a random place.

    On a CPU, drawing a number for every activation costs as much as a small matrix product.
    """

    _STRIP = 1 << 21
    strip: Tensor

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        kept = torch.rand(self._STRIP, generator=torch.Generator().manual_seed(0)) >= rate
        self.register_buffer("strip", kept.float() / (1 - rate), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        if values.is_cuda or values.numel() > self._STRIP // 2:
            return nn.functional.dropout(values, self.rate)
        start = int(torch.randint(self._STRIP // 2, ()))
        return values * self.strip[start : start + values.numel()].view(values.shape).to(
            values.dtype
        )
