"""Everything that decides what a training run gives, other than its data."""

from dataclasses import dataclass, replace
from typing import Any

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class Recipe:
    architecture: str = "transformer"
    head: str = "crf"
    scheme: str | None = None  # by default the data's, if it marks the ends of spans, else BIO
    seed: int = 1

    epochs: int = 7
    min_steps: int = 0  # a small corpus gets more epochs, until it has had this many
    batch_size: int = 512  # in subwords for a transformer, else in words
    learning_rate: float = 7e-5
    head_learning_rate: float = 2e-3
    warmup_share: float = 0.1
    weight_decay: float = 0.01
    dropout: float = 0.1

    # The chance that a sentence, or for swaps an entity, is varied each time it is seen.
    case_rate: float = 0.15
    punctuation_rate: float = 0.3
    swap_rate: float = 0.2
    headline_rate: float = 0.0

    # Distillation.
    temperature: float = 1.0
    # A student does not overfit, so an early peak on dev is luck: these epochs are never kept.
    unsettled_share: float = 0.0
    gold_share: float = 0.05  # gold sentences are repeated until they are this much of an epoch

    # Transformer.
    encoder: str | None = DEFAULT_ENCODER
    # The lower layers settle first, so they stop learning one by one, which saves their backward
    # pass (FreezeOut; Brock et al., 2017).
    first_freeze: float = 0.2  # how far through the run the lowest layer stops
    frozen_share: float = 2 / 3  # of the layers, by the end

    # Compact.
    rows: int = 120_000
    dimension: int = 64
    width: int = 128
    dilations: tuple[int, ...] = (1, 2, 4)
    forgetting: float = 1.0  # a feature seen n times is hidden with chance this / (this + n)


_COMPACT = Recipe(
    architecture="compact",
    encoder=None,
    epochs=40,
    batch_size=512,
    learning_rate=3e-3,
    head_learning_rate=1e-2,
    dropout=0.3,
    case_rate=0.3,
    punctuation_rate=0.5,
    swap_rate=0.3,
)
_DISTILLED = replace(
    _COMPACT,
    head="softmax",
    epochs=20,
    batch_size=4096,
    dropout=0.1,
    swap_rate=0.1,
    headline_rate=0.1,
    unsettled_share=0.75,
)


def recipe_for(architecture: str, distilled: bool = False, **choices: Any) -> Recipe:
    """An architecture's defaults, under those of the user's choices that are not None."""
    if architecture == "compact":
        defaults = _DISTILLED if distilled else _COMPACT
    else:
        defaults = Recipe(head="softmax" if distilled else "crf")
    if choices.get("epochs") is None:
        defaults = replace(defaults, min_steps=200)
    return replace(
        defaults, **{name: value for name, value in choices.items() if value is not None}
    )
