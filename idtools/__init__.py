"""Named-entity recognition and POS tagging for Indonesian."""

from __future__ import annotations

from typing import TYPE_CHECKING

from idtools.core.presets import DEFAULT_MODEL
from idtools.core.version import VERSION

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from idtools.engine.tagger import Tagger

__version__ = VERSION


def load(
    name: str | PathLike[str] = DEFAULT_MODEL,
    *others: str | PathLike[str],
    types: str | Iterable[str] | None = None,
    screen: str | PathLike[str] | None = None,
    screen_confidence: float | None = None,
    device: str = "cpu",
    precision: str | None = None,
    threads: int | None = None,
) -> Tagger:
    """Load a bundled model, a model folder, or a Hugging Face token-classification model.

    Several make an ensemble. The keywords are `id-tag`'s options.
    """
    # Imported here so that `--help` never pays for numpy.
    from idtools.engine.placement import Placement
    from idtools.jobs.choice import Choice

    chosen = None if types is None else (types,) if isinstance(types, str) else tuple(types)
    choice = Choice((name, *others), screen, screen_confidence, chosen)
    return choice.load(Placement(device, precision, threads))
