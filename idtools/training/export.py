"""A trained network to the files of a model folder, its int8 graph among them."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor, nn

from idtools.core.block import Block
from idtools.core.errors import ModelError, first_line
from idtools.engine.reference import run_network
from idtools.formats.model_folder import GRAPH, WEIGHTS, Manifest, write_manifest
from idtools.training.learners import Learner
from idtools.training.quantize import quantize

_OPSET = 20


class _Scaled(nn.Module):
    """Takes the whole-number sums that the engine caches for the compact model."""

    def __init__(self, network: nn.Module, scale: Tensor) -> None:
        super().__init__()
        self.network, self.scale = network, nn.Parameter(scale)

    def forward(self, sums: Tensor, styles: Tensor, before: Tensor, after: Tensor) -> Tensor:
        return self.network(sums.float() * self.scale, styles, before, after)


def _trace(module: nn.Module, example: tuple[Tensor, ...], free_axes: int, path: Path) -> None:
    import onnx

    free = dict.fromkeys(range(free_axes), torch.export.Dim.DYNAMIC)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module.eval(),
                example,
                dynamic_shapes=[free] * len(example),
                opset_version=_OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = first_line(error.__cause__ or error)
        raise ModelError(f"this network cannot be made into a graph: {cause}") from None
    finally:
        logging.disable(logging.NOTSET)
    assert program
    model = program.model_proto
    # These hold stack traces, with the paths of the machine that trained it.
    graph = model.graph
    for part in (
        model,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    onnx.save(model, path)


def export(learner: Learner, manifest: Manifest, sample: Sequence[Block], folder: Path) -> None:
    """Fill a model folder. `sample` sets the int8 ranges. The network is used up."""
    network = learner.network.eval()
    stored = network.stored()
    try:
        save_file(stored, folder / WEIGHTS)
    except SafetensorError as error:
        raise ModelError(f"cannot be written: {error}", folder / WEIGHTS) from None
    for name, text in learner.files.items():
        (folder / name).write_text(text, "utf-8")
    settings = network.settings() | learner.settings
    network.restore(stored)
    batches = [batch for block in sample for batch in learner.front_end.batches(block)]

    def run_sample() -> None:
        for batch in batches:
            run_network(network, batch.inputs)

    quantize(
        network,
        len(manifest.labels),
        run_sample,
        per_row=learner.pads,
    )
    if learner.pads:  # the engine batches windows of one length, so its graph needs no mask
        _trace(
            network,
            (network.embed(torch.zeros((3, 7), dtype=torch.int64)).detach(),),
            2,
            folder / GRAPH,
        )
    else:
        rows, *others = next(learner.front_end.batches(Block.of([["a"] * 6]))).inputs
        sums = np.zeros((len(rows), len(stored["scale"])), np.int16)
        _trace(
            _Scaled(network, stored["scale"]),
            tuple(map(torch.from_numpy, (sums, *others))),
            1,
            folder / GRAPH,
        )
    write_manifest(folder, replace(manifest, network=settings))
