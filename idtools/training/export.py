"""A trained network to the files of a model folder, its int8 graph among them."""

import logging
import shutil
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import onnx
import torch

from idtools.core.block import Block
from idtools.core.errors import ModelError, first_line
from idtools.formats.model_folder import GRAPH, Manifest
from idtools.formats.model_writer import write_manifest, write_weights
from idtools.training.int8 import Exportable
from idtools.training.learner import Learner

_OPSET = 20


def _unshare_int8(graph: onnx.GraphProto) -> None:
    """Give each use of an int8 constant its own copy.

    Without VNNI, ONNX Runtime converts them to uint8 as it loads, and fails on one that is shared,
    as equal zero points and ALBERT's weights are.
    """
    constants = {c.name: c for c in graph.initializer if c.data_type == onnx.TensorProto.INT8}
    uses: Counter[str] = Counter()
    for node in graph.node:
        for place, name in enumerate(node.input):
            uses[name] += 1
            if name in constants and uses[name] > 1:
                copy = graph.initializer.add()
                copy.CopyFrom(constants[name])
                copy.name = node.input[place] = f"{name}.{uses[name]}"


def _trace(network: Exportable, path: Path) -> None:
    module, example, free_axes = network
    shapes = torch.export.ShapesCollection()
    for own, axes in zip(example, free_axes, strict=True):
        shapes[own] = dict.fromkeys(range(axes), torch.export.Dim.DYNAMIC)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module.eval(),
                example,
                dynamic_shapes=shapes.dynamic_shapes(module, example),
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
    values = [*graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in (model, graph, *graph.node, *values):
        del part.metadata_props[:]
    _unshare_int8(graph)
    onnx.save(model, path)


def export(learner: Learner, manifest: Manifest, sample: Sequence[Block], folder: Path) -> None:
    """Fill a model folder. `sample` sets the int8 ranges. The network is used up."""
    network = learner.network.eval()
    stored = network.stored()
    write_weights(folder, {name: own.numpy() for name, own in stored.items()}, learner.tables)
    for name, text in learner.files.items():
        (folder / name).write_text(text, "utf-8")
    settings = manifest.network | network.settings() | learner.settings
    if isinstance(learner.to_int8, Path):
        shutil.copyfile(learner.to_int8, folder / GRAPH)
    else:
        network.restore(stored)
        _trace(learner.to_int8(sample), folder / GRAPH)
    write_manifest(folder, replace(manifest, network=settings))
