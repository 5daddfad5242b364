"""A model folder to a tagger on a card: packed and fused if it can be, else the torch module."""

from collections.abc import Callable

import torch
from torch import Tensor

from idtools.engine.architectures import architecture_of, subwords_of
from idtools.engine.batching import FrontEnd
from idtools.engine.cuda.batches import SIZES, PackedSubwords, blank_inputs
from idtools.engine.cuda.encoder import PackedEncoder, is_bert_like
from idtools.engine.cuda.graphs import Graphs
from idtools.engine.cuda.tagger import CudaTagger
from idtools.engine.reference import load_network
from idtools.formats.model_folder import ModelFolder
from idtools.neural.device import Device

_Parts = tuple[FrontEnd, Callable[..., Tensor]]


def _packed(folder: ModelFolder, device: Device) -> _Parts:
    network: Callable[..., Tensor] = PackedEncoder(folder, device)
    if device.is_card:
        network = Graphs(network, [list(map(device.upload, blank_inputs(n))) for n in SIZES])
    return PackedSubwords(*subwords_of(folder)), network


def _plain(folder: ModelFolder, device: Device, precision: str) -> _Parts:
    network = load_network(folder).to(device.place)

    def run(*inputs: Tensor) -> Tensor:
        with torch.autocast(device.place.type, torch.float16, enabled=precision == "fp16"):
            return network.scores(*inputs)

    return architecture_of(folder).for_torch(folder, SIZES[-1]), run


def load_on_card(folder: ModelFolder, device: Device, precision: str) -> CudaTagger:
    is_packed = (
        precision == "fp16"
        and device.has_kernels
        and folder.manifest.architecture == "transformer"
        and is_bert_like(folder.manifest.network["config"])
    )
    with device.in_use(), torch.no_grad():
        parts = _packed(folder, device) if is_packed else _plain(folder, device, precision)
        return CudaTagger(folder, precision, *parts, device)
