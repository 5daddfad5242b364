"""What a model's name stands for: a bundled model, a folder, or a Hugging Face model."""

import json
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idtools.core.errors import ModelError, listed, require_neural
from idtools.core.machine import cache_folder
from idtools.engine.loading import load_folder
from idtools.engine.placement import Placement
from idtools.engine.tagger import Tagger
from idtools.formats.model_folder import (
    FORMAT_VERSION,
    MANIFEST,
    ModelFolder,
    new_model,
    refuse_pickles,
)

if TYPE_CHECKING:
    from idtools.engine.translator import Translator

Name = str | os.PathLike[str]
BUNDLED = Path(__file__).parent.parent / "models"
ALL_PLACES = "ner-all-places"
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
    bundled = [folder.parent.name for folder in BUNDLED.glob(f"*/{MANIFEST}")]
    if name in bundled:
        if path.is_dir():
            cause = f"is both a bundled model and a folder here: write ./{name} or {BUNDLED / name}"
            raise ModelError(cause, name)
        return BUNDLED / name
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


def load_tagger(name: Name, placement: Placement) -> Tagger:
    return load_folder(find_model(name), placement)


@dataclass(frozen=True)
class Choice:
    """The models that are to tag: one, or an ensemble, perhaps behind a screen."""

    names: tuple[Name, ...]
    screen: Name | None = None
    confidence: float | None = None  # under which the screen passes a word on

    def fingerprint(self) -> str:
        """Differs between any two choices that could tag differently."""
        own = [ModelFolder(find_model(name)).fingerprint for name in self.names]
        if self.screen:
            own += ["after", Choice((self.screen,)).fingerprint(), str(self.confidence)]
        return " ".join(own)

    def for_workers(self) -> "Choice":
        """They have another working folder, but find any other model for themselves."""

        def whole(name: Name) -> Name:
            return os.path.abspath(name) if os.path.isdir(name) else name

        return replace(
            self, names=tuple(map(whole, self.names)), screen=self.screen and whole(self.screen)
        )

    def load(self, placement: Placement) -> Tagger:
        first, *others = members = [load_tagger(name, placement) for name in self.names]
        if not (others or self.screen):
            return first
        from idtools.engine.combined import USUAL_CONFIDENCE, Ensemble, Screened

        model = Ensemble(members) if others else first
        if not self.screen:
            return model
        confidence = USUAL_CONFIDENCE if self.confidence is None else self.confidence
        return Screened(model, load_tagger(self.screen, placement), confidence)
