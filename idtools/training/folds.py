"""Cross-validation that keeps no model: what each fold's makes of the words that it never saw."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from idtools.core.arrays import Array, ranges
from idtools.core.block import Block
from idtools.core.decoder import Decoder
from idtools.engine.architectures import ARCHITECTURES
from idtools.engine.loading import load_folder
from idtools.training.lessons import Lessons
from idtools.training.recipe import CLASSIC, Recipe
from idtools.training.train import Setting, manifest_of

# Trains on some lessons, and gives its scores for other words, with its decoder.
Judge = Callable[[Lessons, Block], tuple[Array, Decoder]]


def _linear_judge(recipe: Recipe, setting: Setting) -> Judge:
    from idtools.training.linear import fit_linear

    def judge(lessons: Lessons, block: Block) -> tuple[Array, Decoder]:
        with tempfile.TemporaryDirectory(prefix="idtools-") as name:
            fit_linear(recipe, lessons, manifest_of(recipe, lessons, setting), Path(name))(
                Path(name)
            )
            tagger = load_folder(Path(name), setting.placement)
            [(_, emissions)] = tagger.emissions([block])
        return emissions, tagger.decoder

    return judge


def _neural_judge(recipe: Recipe, setting: Setting, whole: Lessons) -> Judge:
    """One network is set back for each fold, so that frozen embeddings are worked out once."""
    from idtools.training.fitting import learner_for, prepare
    from idtools.training.learner import Start
    from idtools.training.loop import Trainer
    from idtools.training.objectives import Tagging

    device = prepare(setting.placement, ARCHITECTURES[recipe.architecture].is_heavy, recipe)
    with device.in_use():
        learner = learner_for(Start(recipe, whole, setting.earlier, device))
    weights = [weight for weight in learner.network.parameters() if weight.requires_grad]
    untrained = [weight.detach().clone() for weight in weights]

    def judge(lessons: Lessons, block: Block) -> tuple[Array, Decoder]:
        for weight, value in zip(weights, untrained, strict=True):
            weight.requires_grad_().data.copy_(value)
        with device.in_use():
            objective = Tagging(learner, lessons, recipe)
            trainer = Trainer(objective, lessons, recipe)
            trainer.run_through()
            emissions = trainer.by_word(objective.emissions, block)
        transitions = learner.network.crf.transitions.detach().cpu().numpy()
        return emissions, Decoder(
            whole.targets.labels, whole.targets.scheme, transitions, recipe.mask
        )

    return judge


def cross_validate(
    recipe: Recipe, setting: Setting, lessons: Lessons, folds: Array
) -> tuple[Array, Array]:
    """The log probability of each label of each word, and its label on the best path.

    `folds` has each sentence's, from 0.
    """
    examples = lessons.examples
    is_linear = recipe.architecture in CLASSIC
    judge = _linear_judge(recipe, setting) if is_linear else _neural_judge(recipe, setting, lessons)
    marginals = np.empty((examples.size, len(lessons.targets.labels)), np.float32)
    best = np.empty(examples.size, int)
    for fold in tqdm(range(folds.max() + 1), "auditing", unit="fold", disable=None, leave=False):
        own = np.flatnonzero(folds == fold)
        block, words = examples.take(own), ranges(examples.bounds[own], examples.bounds[own + 1])
        emissions, decoder = judge(replace(lessons, sentences=np.flatnonzero(folds != fold)), block)
        marginals[words] = decoder.log_marginals(emissions, block.bounds)
        best[words] = decoder.best_paths(emissions, block.bounds)
    return marginals, best
