"""Any transformer with its linear layers in int8, at a scale for each row.

Each input channel is first divided by a factor that its weights are multiplied by (SmoothQuant;
Xiao et al., 2023), which tames the few huge channels that these models have.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from idtools.engine.batching import Batch
from idtools.engine.reference import run_network
from idtools.neural.network import Network
from idtools.training.int8 import (
    LEAST,
    SIGNED_ZERO,
    Exportable,
    constant,
    int8_weights,
    replace_modules,
    to_codes,
)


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


def _observe(module: nn.Module, run: Callable[[], object]) -> list[_Input]:
    """The input of each linear layer that `run` uses, in the order of first use."""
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

    layers = [layer for layer in module.modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    run()
    for hook in hooks:
        hook.remove()
    return list(dict.fromkeys(inputs.values()))


@torch.no_grad()
def quantise(module: nn.Module, run: Callable[[], object], spared: int = 0) -> None:
    """Change its linear layers in place, bar the `spared` last. `run` puts a sample through it."""
    sources = _observe(module, run)
    replacements: dict[nn.Module, nn.Module] = {}
    for source in sources[: len(sources) - spared]:
        quantizer = _Quantizer(source)
        replacements |= {layer: _Int8Linear(layer, quantizer) for layer in source.readers}
    replace_modules(module, replacements)


@torch.no_grad()
def int8_transformer(network: Network, sample: Sequence[Batch]) -> Exportable:
    """Changes the network in place. The layer that gives the scores stays in floats."""
    quantise(network, lambda: [run_network(network, batch.inputs) for batch in sample], spared=1)
    # The engine batches windows of one length, so the graph takes no mask.
    return Exportable(network, (network.embed(torch.zeros((3, 7), dtype=torch.int64)),), [2])
