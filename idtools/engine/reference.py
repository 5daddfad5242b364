"""The fp32 back end: the torch network itself. The int8 graph is tested against it."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor

from idtools.core.arrays import Array
from idtools.core.schemes import legal_transitions
from idtools.engine.batching import BackEnd
from idtools.formats.model_folder import WEIGHTS, ModelFolder
from idtools.neural.device import CPU, Device
from idtools.neural.network import Network


def run_network(network: Network, inputs: Sequence[Array], device: Device = CPU) -> Tensor:
    return network.scores(*map(device.upload, inputs))


def load_network(folder: ModelFolder) -> Network:
    manifest = folder.manifest
    legal = torch.from_numpy(legal_transitions(manifest.labels, folder.scheme))
    network: Network
    if manifest.architecture == "compact":
        from idtools.neural.compact import CompactNetwork

        network = CompactNetwork(legal, **manifest.network)
    else:
        from idtools.neural.transformer import TransformerNetwork

        network = TransformerNetwork.from_settings(legal, **manifest.network)
    network.restore(load_file(folder.path / WEIGHTS))
    return network.eval()


def reference_back_end(folder: ModelFolder) -> BackEnd:
    network = load_network(folder)

    def run(inputs: Sequence[Array]) -> Array:
        torch.set_num_threads(1)  # the tagger already runs a batch on each core
        with torch.no_grad():
            return run_network(network, inputs).numpy()

    return run
