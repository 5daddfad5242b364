"""A stacked network as a graph: its transformers in int8, and its LSTMs as ONNX's own."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from idtools.core.block import Block
from idtools.engine.batching import FrontEnd
from idtools.engine.reference import run_network
from idtools.neural.stacked.encoder import Encoder
from idtools.neural.stacked.layers import Recurrence
from idtools.neural.stacked.network import StackedNetwork
from idtools.training.int8 import Exportable, constant, replace_modules
from idtools.training.int8_transformer import quantise
from idtools.training.learner import batches_in

# No two of its sizes are equal, and none is 1, or the trace would take that for a rule.
_EXAMPLE = Block.of(["Sari tiba di Bogor kemarin".split(), ["Ya", "."], ["Pertanggungjawabannya"]])


class _OnnxRecurrence(nn.Module):
    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()

        def reordered(name: str) -> Tensor:
            entering, forgetting, cell, leaving = lstm.get_parameter(f"{name}_l0").chunk(4)
            return torch.cat([entering, leaving, forgetting, cell])[None]

        self._hidden = lstm.hidden_size
        self.inward, self.onward = (
            constant(reordered("weight_ih")),
            constant(reordered("weight_hh")),
        )
        self.biases = constant(torch.cat([reordered("bias_ih"), reordered("bias_hh")], 1))

    def forward(self, states: Tensor) -> Tensor:
        return symbolic(
            "LSTM",
            (states, self.inward, self.onward, self.biases),
            {"hidden_size": self._hidden},
            dtype=torch.float32,
            shape=(states.shape[0], 1, states.shape[1], self._hidden),
        ).squeeze(1)


@torch.no_grad()
def stacked_graph(
    network: StackedNetwork, front_end: FrontEnd, sample: Sequence[Block]
) -> Exportable:
    """Changes the network in place."""
    network.bypassed.clear()
    batches = batches_in(sample, front_end)
    if encoders := nn.ModuleList(own for own in network.stack() if isinstance(own, Encoder)):
        quantise(encoders, lambda: [run_network(network, batch.inputs) for batch in batches])
    recurrences = [own for own in network.modules() if isinstance(own, Recurrence)]
    replace_modules(network, {own: _OnnxRecurrence(own.lstm) for own in recurrences})
    example = tuple(map(torch.from_numpy, next(front_end.batches(_EXAMPLE)).inputs))
    return Exportable(network, example, [own.dim() - own.is_floating_point() for own in example])
