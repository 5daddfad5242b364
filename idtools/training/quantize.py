"""Turning a trained network's linear layers to int8, for export.

No scale depends on the batch, so neither does a tag. Each input channel is first divided by a
factor that its weights are multiplied by (SmoothQuant; Xiao et al., 2023), which tames the few
huge channels that transformers have.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from idtools.neural.compact import side_by_side

_SMOOTHING = 0.5
_LEAST = 1e-6


class _Input:
    """The range of each channel of a tensor, over the sample, and the layers that read it."""

    def __init__(self, width: int) -> None:
        self.low, self.high = torch.zeros(width), torch.zeros(width)
        self.readers: list[nn.Linear] = []

    def see(self, values: Tensor) -> None:
        low, high = values.flatten(0, -2).aminmax(dim=0)
        self.low, self.high = self.low.minimum(low), self.high.maximum(high)


class _Quantizer(nn.Module):
    """To uint8: by one scale fixed in advance, or by one for each row."""

    factors: Tensor
    scale: Tensor
    zero: Tensor

    def __init__(self, source: _Input, per_row: bool) -> None:
        super().__init__()
        self.per_row = per_row
        reach = source.high.maximum(-source.low)
        reach = reach.clamp(min=float(reach.median()) / 4 + _LEAST)
        weights = torch.cat([layer.weight.reshape(-1, len(reach)) for layer in source.readers])
        factors = reach**_SMOOTHING / weights.abs().amax(0).clamp(min=_LEAST) ** (1 - _SMOOTHING)
        low, high = (source.low / factors).min(), (source.high / factors).max()
        scale = ((high - low) / 255).clamp(min=_LEAST)
        self.register_buffer("factors", 1 / factors)
        self.register_buffer("scale", torch.tensor(1 / 127) if per_row else scale)
        zero = torch.tensor(128) if per_row else (-low / scale).round()
        self.register_buffer("zero", zero.to(torch.uint8))

    def forward(self, values: Tensor) -> tuple[Tensor, Tensor | None]:
        values = values * self.factors
        row_scales = None
        if self.per_row:
            row_scales = values.abs().amax(-1, keepdim=True).clamp(min=_LEAST)
            values = values * (1 / row_scales)
        arguments = (values, self.scale, self.zero)
        return symbolic(
            "QuantizeLinear", arguments, dtype=torch.uint8, shape=values.shape
        ), row_scales


class _Int8Linear(nn.Module):
    """Only for export: outside a graph its operators give zeros."""

    weights: Tensor
    scales: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, quantizer: _Quantizer) -> None:
        super().__init__()
        self.quantizer = quantizer
        weights = layer.weight / quantizer.factors.repeat(
            layer.in_features // len(quantizer.factors)
        )
        scales = weights.abs().amax(1).clamp(min=_LEAST) / 127
        self.register_buffer(
            "weights", (weights / scales[:, None]).round().to(torch.int8).T.contiguous()
        )
        self.register_buffer("scales", scales)
        self.register_buffer(
            "bias", torch.zeros(len(scales)) if layer.bias is None else layer.bias.data
        )

    def forward(self, values: Tensor, neighbours: Tensor | None = None) -> Tensor:
        codes, row_scales = self.quantizer(values)
        if neighbours is not None:  # gathered as bytes, a quarter of the traffic
            codes = side_by_side(codes, neighbours)
        arguments: list[Tensor | None] = [
            codes,
            self.weights,
            self.quantizer.scale,
            self.scales,
            self.quantizer.zero,
        ]
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            arguments if row_scales is not None else [*arguments, None, self.bias],
            dtype=torch.float32,
            shape=(*codes.shape[:-1], len(self.scales)),
            version=1,
        )
        return product if row_scales is None else product * row_scales + self.bias


def _observe(layers: list[nn.Linear], run_sample: Callable[[], None]) -> list[_Input]:
    inputs: dict[nn.Module, _Input] = {}
    last: list[Any] = [None, None]

    def note(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        values = arguments[0]
        if layer not in inputs:
            # Queries, keys and values read one tensor, which is then quantized once.
            inputs[layer] = last[1] if values is last[0] else _Input(values.shape[-1])
            assert isinstance(layer, nn.Linear)
            inputs[layer].readers.append(layer)
        inputs[layer].see(values)
        last[:] = values, inputs[layer]

    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    run_sample()
    for hook in hooks:
        hook.remove()
    return list(dict.fromkeys(inputs.values()))


@torch.no_grad()
def quantize(
    network: nn.Module, labels: int, run_sample: Callable[[], None], per_row: bool
) -> None:
    """Replace each linear layer that `run_sample` uses, bar the one that gives the scores."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    layers = layers[:-1] if layers[-1].out_features == labels else layers
    replacements: dict[nn.Module, nn.Module] = {}
    for source in _observe(layers, run_sample):
        quantizer = _Quantizer(source, per_row)
        replacements |= {layer: _Int8Linear(layer, quantizer) for layer in source.readers}
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if child in replacements:
                setattr(parent, name, replacements[child])
