"""From unlabelled text and a recipe to a language model's folder."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.formats.model_folder import Manifest
from idtools.formats.model_writer import check_same_kind, new_model
from idtools.training.corpus import hold_out
from idtools.training.examples import Examples, Targets, joined
from idtools.training.fitting import Run, prepare
from idtools.training.learner import Start
from idtools.training.lessons import Lessons
from idtools.training.pretraining.language_model import LanguageModel
from idtools.training.recipe import Recipe
from idtools.training.train import Setting, record_of
from idtools.training.workspace import workspace_for

# By name, since transformers takes seconds to import.
_MODELS = {
    "charlm": "idtools.training.pretraining.characters:CharacterLM",
    "bilm": "idtools.training.pretraining.bidirectional:BidirectionalLM",
    "mlm": "idtools.training.pretraining.masked:MaskedLM",
    "translator": "idtools.training.pretraining.translator:Translation",
}
_NO_LABELS = Targets.of(["_"], None)
_MAX_DEV_SENTENCES = 500


def _lessons(blocks: Iterable[Block]) -> Lessons:
    # Interned, millions of words take the memory of their types.
    text = joined([Block(list(map(sys.intern, block.tokens)), block.bounds) for block in blocks])
    examples = Examples(text.tokens, text.bounds, np.zeros(text.size, np.int8))
    if len(examples := examples.shortened(_NO_LABELS)) < 2:
        raise DataError("too little text: a language model needs two sentences at least")
    examples, dev = hold_out(examples, _NO_LABELS, "the text", _MAX_DEV_SENTENCES)
    return Lessons(examples, _NO_LABELS, np.arange(len(examples)), dev)


def pretrain(output: Path, recipe: Recipe, setting: Setting) -> None:
    output = output.resolve()
    check_same_kind(output, recipe.architecture)
    device = prepare(setting.placement, True, recipe)
    with workspace_for(output) as workspace:
        lessons = _lessons(setting.unlabelled)
        record = record_of(recipe, lessons, setting)
        with device.in_use():
            start = Start(recipe, lessons, setting.earlier, device)
            model: LanguageModel = resolve_name(_MODELS[recipe.architecture])(start)
            facts, _ = Run(recipe, lessons, workspace, setting.verbose).fit(model, record)
        manifest = Manifest(recipe.architecture, _NO_LABELS.labels, None, {})
        with new_model(output, workspace) as folder:
            model.save(folder, replace(manifest, training=record | facts))
