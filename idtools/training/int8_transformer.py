"""Any transformer with its linear layers in int8, at a scale for each row.

Each input channel is first divided by a factor that its weights are multiplied by (SmoothQuant;
Xiao et al., 2023), which tames the few huge channels that these models have.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from idtools.engine.batching import Batch
from idtools.engine.reference import run_network
from idtools.neural.network import Network
from idtools.training.int8 import LEAST, SIGNED_ZERO, Exportable, constant, int8_weights, to_codes


@dataclass(eq=False)
class _Input:
    """The reach of each channel of a tensor over the sample, and the layers that read it."""

    reach: Tensor
    readers: list[nn.Linear] = field(default_factory=list)


class _Quantizer(nn.Module):
    def __init__(self, source: _Input) -> None:
        super().__init__()
        reach = source.reach.clamp(min=float(source.reach.median()) / 4 + LEAST)
        weights = torch.cat([layer.weight for layer in source.readers])
        self.smoothing = constant((weights.abs().amax(0).clamp(min=LEAST) / reach).sqrt())
        self.scale, self.zero = constant(1 / 127), constant(SIGNED_ZERO, torch.uint8)

    def forward(self, values: Tensor) -> tuple[Tensor, Tensor]:
        values = values * self.smoothing
        row_scales = values.abs().amax(-1, keepdim=True).clamp(min=LEAST)
        return to_codes(values * (1 / row_scales), self.scale, self.zero), row_scales


class _Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, quantizer: _Quantizer) -> None:
        super().__init__()
        self.quantizer, self.bias = quantizer, layer.bias
        self.weights, self.scales = int8_weights(layer.weight / quantizer.smoothing)

    def forward(self, values: Tensor) -> Tensor:
        codes, row_scales = self.quantizer(values)
        product = row_scales * symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (codes, self.weights, self.quantizer.scale, self.scales, self.quantizer.zero),
            dtype=torch.float32,
            shape=(*codes.shape[:-1], len(self.scales)),
            version=1,
        )
        return product if self.bias is None else product + self.bias


def _observe(network: Network, sample: Sequence[Batch]) -> list[_Input]:
    """The input of each linear layer that the sample uses, in the order of first use."""
    inputs: dict[nn.Linear, _Input] = {}
    last: tuple[Tensor, _Input] | None = None

    def note(layer: nn.Linear, arguments: tuple[Tensor, ...]) -> None:
        nonlocal last
        values = arguments[0]
        reach = values.abs().flatten(0, -2).amax(0)
        if layer not in inputs:
            # Queries, keys and values read one tensor, which is then quantized once.
            inputs[layer] = last[1] if last and values is last[0] else _Input(reach)
            inputs[layer].readers.append(layer)
        inputs[layer].reach = inputs[layer].reach.maximum(reach)
        last = values, inputs[layer]

    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    for batch in sample:
        run_network(network, batch.inputs)
    for hook in hooks:
        hook.remove()
    return list(dict.fromkeys(inputs.values()))


@torch.no_grad()
def int8_transformer(network: Network, sample: Sequence[Batch]) -> Exportable:
    """Changes the network in place. The layer that gives the scores stays in floats."""
    replacements: dict[nn.Module, nn.Module] = {}
    for source in _observe(network, sample)[:-1]:
        quantizer = _Quantizer(source)
        replacements |= {layer: _Int8Linear(layer, quantizer) for layer in source.readers}
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if child in replacements:
                setattr(parent, name, replacements[child])
    # The engine batches windows of one length, so the graph takes no mask.
    return Exportable(
        network, (network.embed(torch.zeros((3, 7), dtype=torch.int64)),), free_axes=2
    )
