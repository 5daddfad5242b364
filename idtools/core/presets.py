"""The models, recipes, templates and tag maps that ship in the package."""

from pathlib import Path

from idtools.core.errors import DataError, listed

FOLDER = Path(__file__).parent.parent / "presets"
MODELS = FOLDER.with_name("models")


class Unnamed(str):
    """A bundled model that the user did not name, so that no folder can be meant."""


DEFAULT_MODEL = Unnamed("ner-full")


def bundled_models() -> list[str]:
    return sorted(manifest.parent.name for manifest in MODELS.glob("*/manifest.json"))


def find_preset(name: str, suffix: str) -> Path:
    """The preset of this name, or else the file."""
    presets = {path.stem: path for path in FOLDER.glob("*" + suffix)}
    if name in presets and Path(name).is_file():
        raise DataError(f"is both a preset and a file here: write ./{name} for the file", name)
    if name not in presets and not Path(name).exists():
        raise DataError(f"no such file or preset (the presets: {listed(presets)})", name)
    return presets.get(name, Path(name))
