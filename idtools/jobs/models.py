"""What a model's name stands for: a bundled model, a folder, or a Hugging Face model."""

import json
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idtools.core.errors import ModelError, listed, require_neural
from idtools.core.machine import cache_folder
from idtools.core.presets import MODELS, Unnamed, bundled_models
from idtools.engine.placement import Placement
from idtools.formats.model_folder import FORMAT_VERSION, MANIFEST, ModelFolder, refuse_pickles
from idtools.formats.model_writer import new_model

if TYPE_CHECKING:
    from idtools.engine.translator import Translator

Name = str | os.PathLike[str]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def use_writable_hub_cache() -> None:
    """Downloads go under the home folder, which cron jobs and containers may lack."""
    if not {"HF_HOME", "HF_HUB_CACHE"} & os.environ.keys():
        usual = Path(
            os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "huggingface"
        )
        nearest = next(path for path in (usual, *usual.parents) if path.exists())
        if not usual.is_absolute() or not (usual.exists() or os.access(nearest, os.W_OK)):
            os.environ["HF_HOME"] = str(cache_folder() / "huggingface")


def _converted(name: str, identity: object) -> Path:
    """A Hugging Face model as a model folder, made on first use. Then it needs no torch."""
    import hashlib

    key = hashlib.sha256(json.dumps([FORMAT_VERSION, identity]).encode()).hexdigest()[:16]
    folder = cache_folder() / "models" / f"{Path(name).name}-{key}"
    if not (folder / MANIFEST).exists():
        require_neural(f"{name}: converting a Hugging Face model")
        use_writable_hub_cache()
        from idtools.training.foreign import convert_classifier

        folder.parent.mkdir(exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as workspace,
            suppress(_MadeMeanwhile),
            new_model(folder, Path(workspace)) as fresh,
        ):
            convert_classifier(name, fresh)
            if folder.exists():
                raise _MadeMeanwhile
    return folder


class _MadeMeanwhile(Exception):
    """Another process got there first, and may be reading its copy."""


def find_model(name: Name) -> Path:
    path = Path(name)
    bundled = bundled_models()
    if name in bundled:
        if path.is_dir() and not isinstance(name, Unnamed):
            cause = f"is both a bundled model and a folder here: write ./{name} or {MODELS / name}"
            raise ModelError(cause, name)
        return MODELS / name
    if (path / MANIFEST).exists():
        return path
    if (path / "config.json").exists():
        if not any(path.glob("*.safetensors")):
            refuse_pickles(path)
        files = [
            (file.name, file.stat().st_size, file.stat().st_mtime_ns)
            for file in sorted(path.iterdir())
        ]
        return _converted(str(path.resolve()), [str(path.resolve()), files])
    if path.exists():
        refuse_pickles(path)
        raise ModelError(f"is no model folder: it has no {MANIFEST}", name)
    # `models/typo` is a mistake to report, not a stranger's model to download.
    if isinstance(name, str) and _HUB_NAME.fullmatch(name) and not path.parent.is_dir():
        return _converted(name, name)
    raise ModelError(f"no such model folder (the bundled models: {listed(bundled)})", name)


def load_translator(name: str, placement: Placement, *settings: Any) -> "Translator":
    """A folder or a hub name, in Hugging Face's format."""
    path = Path(name)
    if (path / MANIFEST).exists() and ModelFolder(path).manifest.architecture != "translator":
        raise ModelError("is no translation model", name)
    if not path.is_dir() and (path.exists() or (len(path.parts) > 1 and path.parent.is_dir())):
        raise ModelError("no such model folder", name)
    use_writable_hub_cache()
    from idtools.engine.translator import Translator

    return Translator(name, placement, *settings)
