"""The model folder, where training and tagging meet. Nothing in it is ever executed."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from idtools.core.arrays import Array
from idtools.core.errors import ModelError, first_line
from idtools.core.schemes import SCHEMES, Scheme
from idtools.core.tags import split_tag

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
GRAPH = "int8.onnx"
TOKENIZER = "tokenizer.json"
TABLES = "tables."  # before the names of arrays that a front end reads, and no network holds
# The folders that are no taggers, and what takes each.
LANGUAGE_MODELS = {
    "charlm": "id-train --embed charlm=DIR",
    "bilm": "id-train --embed bilm=DIR",
    "mlm": "id-train --encoder DIR",
    "translator": "id-translate --model DIR",
}
_DTYPES = {"F32": "f4", "F16": "f2", "I8": "i1", "U8": "u1", "U32": "u4", "U64": "u8"}
_PICKLE_SUFFIXES = (".bin", ".pt", ".pth", ".pkl", ".pickle", ".ckpt")


@dataclass(frozen=True)
class Manifest:
    architecture: str
    labels: list[str]
    scheme: str | None  # None for opaque tags
    network: dict[str, Any]  # what it takes to build the network again
    training: dict[str, Any] = field(default_factory=dict)  # recipe, seed, data hashes, dev score
    files: dict[str, dict[str, Any]] = field(default_factory=dict)  # each one's size and SHA-256
    format_version: int = FORMAT_VERSION

    @property
    def types(self) -> list[str]:
        """Its entity types, or its POS tags."""
        if not self.scheme:
            return sorted(self.labels)
        return sorted({split_tag(label)[1] for label in self.labels} - {""})

    @property
    def default_types(self) -> list[str]:
        """The types that it shows unless the user chooses."""
        return sorted(self.network.get("default_types", self.types))

    @property
    def writes_bio(self) -> bool:
        return self.network.get("bio_output", False)

    @property
    def uses_document(self) -> bool:
        return self.network.get("document_context", False)


def refuse_pickles(path: Path) -> None:
    """Say so if a path that is no model holds a pickle, which could run any code as it loads."""
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.suffix in _PICKLE_SUFFIXES or _starts_as_pickle(file):
            raise ModelError("is a pickle, which is never loaded: models use safetensors", file)


def _starts_as_pickle(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(9)
    is_safetensors = start[8:] == b"{"
    return not is_safetensors and (
        start[:4] == b"PK\x03\x04" or b"\x80\x02" <= start[:2] <= b"\x80\x05"
    )


class ModelFolder:
    """A folder whose manifest has been read, and whose files are all there at their full size."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = read_manifest(path / MANIFEST)
        for name, facts in self.manifest.files.items():
            if not (path / name).is_file():
                raise ModelError("is missing from the model", path / name)
            if (size := (path / name).stat().st_size) != facts["bytes"]:
                refuse_pickles(path / name)
                cause = "is truncated" if size < facts["bytes"] else "has been changed"
                raise ModelError(f"{cause}: {size:,} bytes, not {facts['bytes']:,}", path / name)

    @property
    def scheme(self) -> Scheme | None:
        return SCHEMES[self.manifest.scheme] if self.manifest.scheme else None

    @property
    def mask(self) -> Scheme | None:
        """The scheme whose illegal transitions the decoder forbids."""
        return self.scheme if self.manifest.network.get("mask", True) else None

    @property
    def fingerprint(self) -> str:
        """Differs between any two models that could tag differently."""
        facts = asdict(replace(self.manifest, training={}))
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

    def tensors(self, prefix: str) -> dict[str, Array]:
        """Those whose names start so, by the rest of their names.

        They are mapped, not read: tagging touches few rows of an embedding table that is 768 MB.
        """
        path = self.path / WEIGHTS
        try:
            with safe_open(path, "np") as weights:  # checks the header
                names = [name for name in weights.keys() if name.startswith(prefix)]  # noqa: SIM118
        except SafetensorError as error:
            raise ModelError(f"is damaged: {first_line(error)}", path) from None
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            entries = json.loads(file.read(header_size))
        data = np.asarray(np.memmap(path, np.uint8, "r"))[8 + header_size :]
        return {
            name.removeprefix(prefix): data[slice(*entries[name]["data_offsets"])]
            .view(_DTYPES[entries[name]["dtype"]])
            .reshape(entries[name]["shape"])
            for name in names
        }

    def tensor(self, name: str) -> Array:
        if (found := self.tensors(name).get("")) is None:
            raise ModelError(f"is damaged: it lacks {name}", self.path / WEIGHTS)
        return found

    def tables(self, prefix: str = "") -> dict[str, Array]:
        return self.tensors(TABLES + prefix)


def read_manifest(path: Path) -> Manifest:
    try:
        facts = json.loads(path.read_bytes())
        if facts["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"is in format {facts['format_version']}, newer than this idtools reads "
                f"({FORMAT_VERSION}): upgrade idtools",
                path.parent,
            )
        manifest = Manifest(**facts)
        sized = all(isinstance(file["bytes"], int) for file in manifest.files.values())
        if not (sized and manifest.labels and manifest.scheme in (None, *SCHEMES)):
            raise ValueError("its files, labels or scheme make no sense")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"is truncated or no idtools manifest ({error!r})", path) from None
    return manifest
