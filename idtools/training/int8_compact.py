"""The compact network in bytes from end to end, at scales fixed on a sample.

Its layers are so narrow that passes over floats between them would cost as much as they do.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from idtools.engine.batching import Batch
from idtools.neural.compact import CompactNetwork, side_by_side
from idtools.training.int8 import LEAST, SIGNED_ZERO, Exportable, constant, int8_weights, to_codes


class _Range(nn.Module):
    """How the bytes of one state stand for its values. Each channel has a factor of its own,
    which costs nothing: it is folded into the weights on either side."""

    def __init__(self, reach: Tensor, factors: Tensor, signed: bool) -> None:
        super().__init__()
        self.factors = factors
        self.scale = constant((reach / factors).max().clamp(min=LEAST) / (127 if signed else 255))
        self.zero = constant(SIGNED_ZERO * signed, torch.uint8)


class _Product(nn.Module):
    """A linear layer. Into an unsigned range it also does the ReLU; into none, it gives floats."""

    def __init__(self, layer: nn.Linear, source: _Range, target: _Range | None) -> None:
        super().__init__()
        self.source, self.target = source, target
        shrink = target.factors if target else torch.ones(layer.out_features)
        grow = source.factors.repeat(layer.in_features // len(source.factors))
        self.weights, self.scales = int8_weights(layer.weight * grow / shrink[:, None])
        bias = layer.bias / shrink / (self.scales * source.scale)
        self.bias = constant(bias.round().clamp(-(2**30), 2**30), torch.int32)
        self.zeros = constant(torch.zeros(layer.out_features), torch.int8)

    def forward(self, codes: Tensor) -> Tensor:
        arguments = [
            codes,
            self.source.scale,
            self.source.zero,
            self.weights,
            self.scales,
            self.zeros,
            self.bias,
        ]
        return symbolic(
            "com.microsoft::QGemm",
            [*arguments, self.target.scale, self.target.zero] if self.target else arguments,
            dtype=torch.uint8 if self.target else torch.float32,
            shape=(codes.shape[0], len(self.scales)),
            version=1,
        )


class _Int8Compact(nn.Module):
    def __init__(self, network: CompactNetwork, table_scale: Tensor, reaches: list[Tensor]) -> None:
        super().__init__()
        # A ReLU only ever adds to the state, so the last state's reach bounds all before it.
        first, last = (
            reach.clamp(min=float(reach.mean()) / 4 + LEAST) for reach in (reaches[0], reaches[-1])
        )
        ranges = [
            _Range(reaches[0], first, True),
            *(_Range(reach, last, False) for reach in reaches[1:]),
        ]
        self.table_scale, self.styles = (
            constant(table_scale / first),
            constant(network.styles.weight / first),
        )
        self.start, self.neighbours = ranges[0], network.neighbours
        self.layers = nn.ModuleList(map(_Product, network.layers, ranges, ranges[1:]))  # type: ignore[arg-type]
        self.output = _Product(network.output, ranges[-1], None)

    def forward(self, sums: Tensor, styles: Tensor, before: Tensor, after: Tensor) -> Tensor:
        vectors = sums.float() * self.table_scale + nn.functional.embedding(styles, self.styles)
        state = to_codes(vectors, self.start.scale, self.start.zero)
        for depth, (layer, neighbours) in enumerate(
            zip(self.layers, self.neighbours(before, after), strict=True)
        ):
            update = layer(side_by_side(state, neighbours))
            state = _add(state, update, layer) if depth else update
        return self.output(state)


def _add(state: Tensor, update: Tensor, layer: nn.Module) -> Tensor:
    assert isinstance(layer, _Product) and layer.target
    old, new = ((part.scale, part.zero) for part in (layer.source, layer.target))
    arguments = (state, *old, update, *new, *new)
    return symbolic(
        "com.microsoft::QLinearAdd", arguments, dtype=torch.uint8, shape=state.shape, version=1
    )


@torch.no_grad()
def int8_compact(network: CompactNetwork, sample: Sequence[Batch]) -> Exportable:
    """It takes the whole-number sums of table rows that the engine caches."""
    seen = []
    for batch in sample:
        rows, *others = map(torch.from_numpy, batch.inputs)
        seen.append([state.abs().amax(0) for state in network.states(network.embed(rows), *others)])
    reaches = [torch.stack(state).amax(0) for state in zip(*seen, strict=True)]
    table_scale = network.stored()["scale"]
    sums = torch.zeros((len(rows), len(table_scale)), dtype=torch.int16)
    return Exportable(_Int8Compact(network, table_scale, reaches), (sums, *others), [1, 1, 1, 1])
