"""Writing a model folder, and putting it in an earlier one's place only once it is whole."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

from idtools.core.arrays import Array
from idtools.core.errors import ModelError
from idtools.formats.model_folder import (
    LANGUAGE_MODELS,
    MANIFEST,
    TABLES,
    WEIGHTS,
    Manifest,
    read_manifest,
)
from idtools.formats.sink import sync


def write_weights(folder: Path, weights: Mapping[str, Array], tables: Mapping[str, Array]) -> None:
    arrays = {**weights, **{TABLES + name: table for name, table in tables.items()}}
    try:
        save_file(
            {name: np.asarray(own, order="C") for name, own in arrays.items()}, folder / WEIGHTS
        )
    except SafetensorError as error:
        raise ModelError(f"cannot be written: {error}", folder / WEIGHTS) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """The last step in making a model: list the files that are there."""
    files = {}
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        files[path.name] = {"bytes": path.stat().st_size, "sha256": digest}
    facts = asdict(replace(manifest, files=files))
    (folder / MANIFEST).write_text(json.dumps(facts, indent=1, sort_keys=True) + "\n", "utf-8")


def check_same_kind(path: Path, architecture: str) -> None:
    """One tagger may replace another, but a language model only its like."""
    if check_replaceable(path):
        earlier = read_manifest(path / MANIFEST).architecture
        if earlier != architecture and {earlier, architecture} & LANGUAGE_MODELS.keys():
            raise ModelError(f"is a {earlier} model, so it is left alone", path)


def check_replaceable(path: Path) -> set[str]:
    """The files that a new model here would replace. Anything but an earlier model is refused."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return set()
    try:
        return {MANIFEST, *read_manifest(path / MANIFEST).files}
    except (OSError, ModelError):
        raise ModelError(
            "exists and is no model of this idtools, so it is left alone", path
        ) from None


@contextmanager
def new_model(path: Path, workspace: Path) -> Iterator[Path]:
    """An empty folder in `workspace`, which takes the place of `path` once it is whole."""
    fresh, retired = workspace / "new", workspace / "old"
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir()
    yield fresh
    for file in fresh.iterdir():
        file.chmod(fresh.stat().st_mode & 0o666)  # safetensors makes files that only we can read
        sync(file)
    replaced = check_replaceable(path)
    if path.exists():
        for own in path.iterdir():  # the user's notes and the like stay
            if own.name not in replaced and not os.path.lexists(fresh / own.name):
                _copy(own, fresh / own.name)
        shutil.copymode(path, fresh)
        shutil.rmtree(retired, ignore_errors=True)
        path.rename(retired)
    try:
        fresh.rename(path)
    finally:
        if retired.exists() and not path.exists():
            retired.rename(path)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
