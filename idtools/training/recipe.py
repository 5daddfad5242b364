"""Everything that decides what a training run gives, other than its data."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from msgspec import Meta

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
STACKED, CLASSIC = ("bilstm-crf", "hsa"), ("crf", "maxent")
TAGGERS = ("transformer", "compact", *STACKED, *CLASSIC)

Count = Annotated[int, Meta(ge=0, le=2**32)]
Size = Annotated[int, Meta(ge=1, le=2**24)]
Width = Annotated[int, Meta(ge=1, le=4096)]
Amount = Annotated[float, Meta(ge=0, le=1e30)]
Rate = Annotated[float, Meta(gt=0, le=1e30)]
Share = Annotated[float, Meta(ge=0, le=1)]
Part = Annotated[float, Meta(ge=0, lt=1)]
Kind = Literal["vectors", "words", "char-cnn", "char-lstm", "charlm", "bilm", "transformer"]
READING = ("layers", "average_layers", "pooling")  # of a frozen transformer


@dataclass(frozen=True)
class Embedding:
    kind: Kind
    source: str | None = None  # a file, a folder or a hub name, for the kinds that are pretrained
    width: Width | None = None  # of those that are learnt; of the others, what to insist on
    tune: bool = False  # train a language model along with the tagger
    # A transformer's. Layer 0 is its embeddings, and -1 its last.
    layers: Annotated[tuple[int, ...], Meta(min_length=1)] = (-1,)
    average_layers: bool = False  # rather than set them side by side
    pooling: Literal["first", "mean"] = "mean"  # of a word's subwords


@dataclass(frozen=True)
class Recipe:
    architecture: str = "transformer"
    head: Literal["crf", "softmax"] = "crf"
    # By default the data's, if it marks the ends of spans, else BIO.
    scheme: Literal["bio", "bioes", "bilou"] | None = None
    mask: bool = True  # forbid the transitions that the scheme does
    seed: Count = 1
    fraction: Annotated[float, Meta(gt=0, le=1)] = 1.0  # of the gold sentences
    default_types: tuple[str, ...] = ()  # what id-tag shows without --types; empty means all
    bio_output: bool = False  # have id-tag write BIO, whichever scheme the model learns
    document_context: bool = False  # let a word's other mentions in its record settle doubts
    init: str | None = None  # a model to start from
    frozen: tuple[str, ...] = ()  # parts of the network, by the names of their weights

    epochs: Size = 7
    min_steps: Count = 0  # a small corpus gets more epochs, until it has had this many
    batch_size: Size = 512  # in subwords for a transformer, else in words
    optimiser: Literal["adamw", "sgd"] = "adamw"
    learning_rate: Rate = 7e-5
    head_learning_rate: Rate = 2e-3
    # On a plateau, the rate is halved after `patience` epochs with no better dev score; the
    # time after the last of its `halvings`, the run stops.
    schedule: Literal["linear", "plateau"] = "linear"
    patience: Size = 5
    halvings: Count = 3
    warmup_share: Part = 0.1
    weight_decay: Amount = 0.01
    max_gradient_norm: Rate = 1.0
    dropout: Part = 0.1

    # The chance that a sentence, or for swaps an entity, is varied each time it is seen.
    case_rate: Share = 0.15
    punctuation_rate: Share = 0.3
    swap_rate: Share = 0.2
    headline_rate: Share = 0.0

    # Distillation.
    temperature: Rate = 1.0
    vote: bool = False  # learn the teachers' majority, not their mean probabilities
    min_confidence: Share = 0.0  # in a sentence's least sure word, or the sentence is left out
    # A student does not overfit, so an early peak on dev is luck: these epochs are never kept.
    unsettled_share: Part = 0.0
    gold_share: Share = 0.05  # gold sentences are repeated until they are this much of an epoch

    # Transformer.
    encoder: str | None = DEFAULT_ENCODER
    # The lower layers settle first, so they stop learning one by one, which saves their backward
    # pass (FreezeOut; Brock et al., 2017).
    first_freeze: Share = 0.2  # how far through the run the lowest layer stops
    frozen_share: Share = 2 / 3  # of the layers, by the end

    # Compact.
    rows: Annotated[int, Meta(ge=100, le=2**20)] = 120_000
    dimension: Width = 64
    width: Width = 128
    dilations: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=64)], ...], Meta(min_length=1, max_length=16)
    ] = (1, 2, 4)
    forgetting: Rate = 1.0  # a feature seen n times is hidden with chance this / (this + n)
    # Train only the words that the `init` model gets wrong. By default, if the corpus is small.
    corrections: bool | None = None

    # BiLSTM-CRF and HSA.
    embeddings: tuple[Embedding, ...] = ()
    layers: Annotated[int, Meta(ge=1, le=16)] = 1
    hidden: Width = 256  # in each direction
    word_dropout: Part = 0.05
    lm_weight: Amount = 0.0  # of the loss on guessing each word's neighbours
    vocabulary: Size = 5000  # the words that a language model tells apart

    # HSA.
    hops: Annotated[int, Meta(ge=1, le=64)] = 4
    character_global: bool = True
    character_local: bool = True
    word_global: bool = True
    word_local: bool = True

    # CRF and maximum entropy. Their epochs are steps of L-BFGS.
    template: str = "rich"
    l1: Amount = 0.05
    l2: Amount = 0.01

    @property
    def augments(self) -> bool:
        return any(getattr(self, name) for name in NO_AUGMENTATION)


NO_AUGMENTATION: dict[str, Any] = dict.fromkeys(
    ("case_rate", "punctuation_rate", "swap_rate", "headline_rate"), 0.0
)
_PLAIN = Recipe(encoder=None, **NO_AUGMENTATION)
_COMPACT = Recipe(
    encoder=None,
    epochs=40,
    learning_rate=3e-3,
    head_learning_rate=1e-2,
    dropout=0.3,
    case_rate=0.3,
    punctuation_rate=0.5,
    swap_rate=0.3,
)
_STACKED = replace(
    _PLAIN, epochs=20, batch_size=384, learning_rate=5e-3, head_learning_rate=1e-2, dropout=0.35
)
_LANGUAGE_MODEL = replace(_PLAIN, epochs=1, learning_rate=5e-3, warmup_share=0.02, dropout=0.0)
_DEFAULTS = {
    "transformer": Recipe(),
    "compact": _COMPACT,
    "bilstm-crf": _STACKED,
    "hsa": _STACKED,
    "crf": replace(_PLAIN, epochs=100),
    "maxent": replace(_PLAIN, epochs=100),
    # What id-pretrain makes.
    "vectors": replace(_PLAIN, epochs=5, hidden=100, learning_rate=0.05),
    "charlm": replace(_LANGUAGE_MODEL, batch_size=4096, vocabulary=255),
    "bilm": replace(_LANGUAGE_MODEL, batch_size=1024, layers=2, hidden=192, learning_rate=3e-3),
    "mlm": replace(Recipe(**NO_AUGMENTATION), epochs=1, batch_size=2048, learning_rate=5e-5),
    "translator": replace(
        _PLAIN, epochs=8, batch_size=2400, layers=3, vocabulary=6000, learning_rate=1.5e-3
    ),
}
_COMPACT_STUDENT = replace(
    _COMPACT,
    epochs=20,
    batch_size=4096,
    dropout=0.1,
    swap_rate=0.1,
    headline_rate=0.1,
    unsettled_share=0.75,
)
_CORRECTIONS = replace(
    _COMPACT, head="softmax", epochs=60, learning_rate=0.03, weight_decay=0.3, case_rate=0.15
)


def recipe_for(architecture: str, distilled: bool = False, **choices: Any) -> Recipe:
    """An architecture's defaults, under those of the user's choices that are not None."""
    defaults = _DEFAULTS[architecture]
    if distilled:
        defaults = replace(
            _COMPACT_STUDENT if architecture == "compact" else defaults,
            head="crf" if choices.get("vote") else "softmax",
        )
    if choices.get("corrections"):
        defaults = _CORRECTIONS
    if choices.get("epochs") is None and architecture in TAGGERS:
        defaults = replace(defaults, min_steps=200)
    given = {name: value for name, value in choices.items() if value is not None}
    return replace(defaults, architecture=architecture, **given)
