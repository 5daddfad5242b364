"""What the int8 forms of the networks share. They exist only to be exported: outside a graph,
their operators give zeros. No scale in them depends on the batch, so neither does a tag.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

LEAST = 1e-6  # keeps a dead channel from dividing by zero
SIGNED_ZERO = 128


class Exportable(NamedTuple):
    module: nn.Module
    example: tuple[Tensor, ...]
    free_axes: Sequence[int]  # how many leading axes of each input may have any size


def constant(value: Tensor | float, dtype: torch.dtype = torch.float32) -> nn.Buffer:
    return nn.Buffer(torch.as_tensor(value).detach().to(dtype).contiguous())


def int8_weights(weights: Tensor) -> tuple[nn.Buffer, nn.Buffer]:
    """[out, in] to int8 [in, out], and the scale of each output."""
    scales = weights.abs().amax(1).clamp(min=LEAST) / 127
    return constant((weights / scales[:, None]).round().T, torch.int8), constant(scales)


def replace_modules(root: nn.Module, replacements: Mapping[nn.Module, nn.Module]) -> None:
    for parent in list(root.modules()):
        for name, child in list(parent.named_children()):
            if child in replacements:
                setattr(parent, name, replacements[child])


def to_codes(values: Tensor, scale: Tensor, zero: Tensor) -> Tensor:
    return symbolic("QuantizeLinear", (values, scale, zero), dtype=torch.uint8, shape=values.shape)
