"""Flair's character language models. They are pickles, in which only data may stand."""

import collections
import os
import pickle
import sys
import tarfile
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from idtools.core.arrays import Array
from idtools.core.errors import ModelError, first_line

# Flair's names, and where it publishes them.
_HOME = "https://flair.informatik.hu-berlin.de/resources/embeddings/flair"
_PUBLISHED = {f"id-{way}": f"lm-id-opus-large-{way}-v0.1.pt" for way in ("forward", "backward")}


class _Dictionary:
    """Takes the fields of Flair's."""

    idx2item: list[bytes]


class _OnlyData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "flair.data.Dictionary": _Dictionary,
            "collections.OrderedDict": collections.OrderedDict,
            "collections.defaultdict": collections.defaultdict,
            "builtins.int": int,
            "__builtin__.long": int,
            "_codecs.encode": str.encode,  # how old pickles spell bytes
            "torch._utils._rebuild_tensor_v2": torch._utils._rebuild_tensor_v2,
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"it would call {module}.{name}")
        return allowed[f"{module}.{name}"]


_PICKLE = SimpleNamespace(
    __name__=__name__,
    Unpickler=_OnlyData,
    load=lambda file, **options: _OnlyData(file, **options).load(),
)


def _fetched(name: str) -> Path:
    """In Flair's own cache, so that either program's download serves both."""
    root = Path(os.environ.get("FLAIR_CACHE_ROOT") or os.path.expanduser("~/.flair"))
    path = root / "embeddings" / _PUBLISHED[name]
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(
                f"{_HOME}/{path.name}", str(path), progress=sys.stderr.isatty()
            )
        except OSError as error:
            raise ModelError(f"cannot be downloaded to {path}: {first_line(error)}", name) from None
    return path


def _unpickled(path: Path) -> Any:
    """Torch's own safe loader cannot read the protocol that Flair writes."""
    # Given either of these, torch would go past the unpickler.
    is_script = zipfile.is_zipfile(path) and any(
        name.endswith("constants.pkl") for name in zipfile.ZipFile(path).namelist()
    )
    if is_script or tarfile.is_tarfile(path):
        raise pickle.UnpicklingError("it is TorchScript, or a tar archive")
    return torch.load(path, "cpu", _PICKLE, weights_only=False)


def _renamed(name: str, layers: int) -> str:
    module, _, weight = name.partition(".")
    if module == "rnn":
        weight, _, layer = weight.rpartition("_l")
        return f"states.{1 + int(layer)}.lstm.{weight}_l0"
    return f"states.{0 if module == 'encoder' else 1 + layers}.{weight}"


def read_flair(name: str) -> tuple[dict[str, Any], dict[str, Array], dict[str, Array]]:
    """The embedder's shape, its weights and its tables."""
    path = _fetched(name) if name in _PUBLISHED and not Path(name).exists() else Path(name)
    if not path.is_file():
        cause = "is no file of Flair's, no folder of id-pretrain's, nor id-forward or id-backward"
        raise ModelError(cause, name)
    try:
        state = _unpickled(path)
        if state.get("recurrent_type", "lstm").lower() != "lstm":
            raise ValueError(f"it is a {state['recurrent_type']}, not an LSTM")
        letters = [item.decode() for item in state["dictionary"].idx2item]
        shape = {
            "letters": len(letters),
            "letter_width": int(state["embedding_size"]),
            "hidden": int(state["hidden_size"]),
            "layers": int(state["nlayers"]),
            "projection": state["nout"] and int(state["nout"]),
            "is_backward": not state["is_forward_lm"],
            "opening": str(state.get("document_delimiter", "\n")),
        }
        weights = {
            _renamed(key, int(state["nlayers"])): own.float().numpy()
            for key, own in state["state_dict"].items()
            if not key.startswith("decoder.")
        }
    except Exception as error:  # a damaged pickle can raise anything
        raise ModelError(f"is no language model of Flair's: {first_line(error)}", path) from None
    # An item of several letters, such as <unk>, is never read. No text has the code point 0.
    alphabet = np.array([ord(letter) if len(letter) == 1 else 0 for letter in letters], np.uint32)
    return shape, weights, {"alphabet": alphabet}
