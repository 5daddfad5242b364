"""The fp32 back end: the torch network itself. The int8 graph is tested against it."""

from collections.abc import Sequence
from pkgutil import resolve_name

import torch
from safetensors import safe_open
from torch import Tensor

from idtools.core.arrays import Array
from idtools.core.schemes import legal_transitions
from idtools.engine.batching import BackEnd
from idtools.formats.model_folder import TABLES, WEIGHTS, ModelFolder
from idtools.neural.device import CPU, Device
from idtools.neural.network import Network

# By name, since transformers takes seconds to import.
_BUILDERS = {
    "compact": "idtools.neural.compact:CompactNetwork",
    "transformer": "idtools.neural.transformer:TransformerNetwork.from_settings",
    **dict.fromkeys(("bilstm-crf", "hsa"), "idtools.neural.stacked.network:StackedNetwork"),
    **dict.fromkeys(("crf", "maxent"), "idtools.neural.linear:LinearNetwork"),
}


def run_network(network: Network, inputs: Sequence[Array], device: Device = CPU) -> Tensor:
    return network.scores(*map(device.upload, inputs))


def load_network(folder: ModelFolder) -> Network:
    manifest = folder.manifest
    legal = torch.from_numpy(legal_transitions(manifest.labels, folder.mask))
    network: Network = resolve_name(_BUILDERS[manifest.architecture])(legal, **manifest.network)
    with safe_open(folder.path / WEIGHTS, "pt") as stored:
        names = [name for name in stored.keys() if not name.startswith(TABLES)]  # noqa: SIM118
        network.restore({name: stored.get_tensor(name) for name in names})
    return network.eval()


def reference_back_end(folder: ModelFolder) -> BackEnd:
    network = load_network(folder)

    def run(inputs: Sequence[Array]) -> Array:
        torch.set_num_threads(1)  # the tagger already runs a batch on each core
        with torch.no_grad():
            return run_network(network, inputs).numpy()

    return run
