"""What each architecture brings to the engine: its front ends, and a back end without torch."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from idtools.core.errors import ModelError, first_line, quoted
from idtools.engine.batching import BackEnd, FrontEnd
from idtools.formats.model_folder import GRAPH, LANGUAGE_MODELS, TOKENIZER, ModelFolder

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# Each function imports what it needs, so that no model starts later for the sake of another.


class Architecture(NamedTuple):
    without_torch: Callable[[ModelFolder], tuple[FrontEnd, BackEnd]]
    # A card's batches have a size, which is given. Without one, they suit a core.
    for_torch: Callable[[ModelFolder, int | None], FrontEnd]
    is_heavy: bool  # so that its network, not reading and writing, sets its pace


def _compact_in_int8(folder: ModelFolder) -> tuple[FrontEnd, BackEnd]:
    from idtools.engine.features import Vocabulary
    from idtools.engine.packing import Packing, summed_rows
    from idtools.engine.runtime import Graph

    describe = summed_rows(Vocabulary(folder.tensor("keys")), folder.tensor("table"))
    return Packing(describe, folder.manifest.network["dilations"]), Graph(folder.path / GRAPH)


def _compact_for_torch(folder: ModelFolder, size: int | None) -> FrontEnd:
    from idtools.engine.features import Vocabulary
    from idtools.engine.packing import BATCH_WORDS, Packing

    describe = Vocabulary(folder.tensor("keys")).rows
    return Packing(describe, folder.manifest.network["dilations"], size or BATCH_WORDS)


def subwords_of(folder: ModelFolder) -> tuple["Tokenizer", int]:
    """Its tokenizer and its window."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
    except Exception as error:  # tokenizers raises nothing narrower
        raise ModelError(f"is damaged: {first_line(error)}", folder.path / TOKENIZER) from None
    return tokenizer, folder.manifest.network["window"]


def _transformer_for_torch(folder: ModelFolder, size: int | None) -> FrontEnd:
    from idtools.engine.subwords import PaddedSubwords, Subwords

    return PaddedSubwords(*subwords_of(folder), size) if size else Subwords(*subwords_of(folder))


def _transformer_in_int8(folder: ModelFolder) -> tuple[FrontEnd, BackEnd]:
    from idtools.engine.runtime import Graph

    front_end = _transformer_for_torch(folder, None)
    return front_end, Graph(folder.path / GRAPH, folder.tensor(folder.manifest.network["table"]))


def _stack_for_torch(folder: ModelFolder, size: int | None) -> FrontEnd:
    from idtools.engine.stacked.front_end import BATCH_WORDS, Stack

    # Half, since words become several times as many characters and subwords.
    return Stack.of(folder, size // 2 if size else BATCH_WORDS)


def _stack_in_int8(folder: ModelFolder) -> tuple[FrontEnd, BackEnd]:
    from idtools.engine.runtime import Graph

    return _stack_for_torch(folder, None), Graph(folder.path / GRAPH)


def _linear_for_torch(folder: ModelFolder, size: int | None) -> FrontEnd:
    from idtools.classic.templates import Templates
    from idtools.engine.templated import BATCH_WORDS, Templated

    templates = Templates.parse(folder.manifest.network["templates"], folder.path)
    return Templated(templates, folder.tables()["keys"], size or BATCH_WORDS)


def _linear_in_arrays(folder: ModelFolder) -> tuple[FrontEnd, BackEnd]:
    from idtools.classic.scores import linear_scores

    table, is_local = folder.tensor("table"), folder.manifest.network["is_local"]
    history = folder.tensor("crf.transitions")[:-1, :-1] if is_local else None
    return _linear_for_torch(folder, None), lambda given: linear_scores(np, table, history, *given)


_STACKED = Architecture(_stack_in_int8, _stack_for_torch, is_heavy=True)
_LINEAR = Architecture(_linear_in_arrays, _linear_for_torch, is_heavy=False)
ARCHITECTURES = {
    "bilstm-crf": _STACKED,
    "hsa": _STACKED,
    "crf": _LINEAR,
    "maxent": _LINEAR,
    "compact": Architecture(_compact_in_int8, _compact_for_torch, is_heavy=False),
    "transformer": Architecture(_transformer_in_int8, _transformer_for_torch, is_heavy=True),
}


def architecture_of(folder: ModelFolder) -> Architecture:
    name = str(folder.manifest.architecture)
    if name in LANGUAGE_MODELS:
        raise ModelError(f"is no tagger: it is for {LANGUAGE_MODELS[name]}", folder.path)
    if name not in ARCHITECTURES:
        cause = f"has the unknown architecture {quoted(name)}: upgrade idtools"
        raise ModelError(cause, folder.path)
    return ARCHITECTURES[name]
