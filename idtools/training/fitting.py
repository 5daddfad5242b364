"""Training any network in the one loop, and a tagger from there to its folder."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import Any

import numpy as np
import torch

from idtools.core.block import Block
from idtools.core.machine import keep_freed_memory, usable_cores
from idtools.engine.placement import Placement
from idtools.formats.model_folder import Manifest, ModelFolder
from idtools.neural.device import CPU, Device
from idtools.training.augment import augment
from idtools.training.corrections import correcting_learner
from idtools.training.curve import Curve, write_curve
from idtools.training.export import export
from idtools.training.learner import Learner, Start
from idtools.training.lessons import Lessons
from idtools.training.loop import Trainer, batches_of
from idtools.training.objectives import Objective, Tagging
from idtools.training.recipe import STACKED, Recipe

_CALIBRATION_BATCHES = 8
# By name, since transformers takes seconds to import.
_LEARNERS = {
    "transformer": "idtools.training.transformer_learner:fine_tuner",
    "compact": "idtools.training.compact_learner:compact_learner",
    **dict.fromkeys(STACKED, "idtools.training.stacked.learner:stacked_learner"),
}


def prepare(placement: Placement, is_heavy: bool, recipe: Recipe) -> Device:
    torch.set_num_threads(placement.threads or usable_cores())
    keep_freed_memory()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would make a plan for every new length
    torch.manual_seed(recipe.seed)
    return placement.card(is_heavy) or CPU


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    lessons: Lessons
    workspace: Path
    verbose: bool

    def fit(self, objective: Objective, identity: object) -> tuple[dict[str, Any], Curve]:
        """Gives its facts for the manifest, and its curve.

        A checkpoint serves only the same `identity`.
        """
        name = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        trainer = Trainer(objective, self.lessons, self.recipe)
        progress = trainer.fit(self.workspace, name, self.verbose)
        objective.trainee.on(CPU)
        best_epoch = progress.best_epoch(min(trainer.unsettled, progress.epoch - 1))
        facts = {
            "device": objective.trainee.device.place.type,
            "best_epoch": best_epoch,
            "dev_score": progress.dev_scores[best_epoch - 1],
            "dev_scores": progress.dev_scores,
        }
        losses = [total / max(words, 1) for total, words in progress.losses]
        return facts, Curve(losses, progress.dev_scores, objective.measure, best_epoch)


def learner_for(start: Start) -> Learner:
    recipe = start.recipe
    build = (
        correcting_learner if recipe.corrections else resolve_name(_LEARNERS[recipe.architecture])
    )
    return build(start).on(start.device)


def _calibration_sample(learner: Learner, lessons: Lessons, recipe: Recipe) -> list[Block]:
    chosen = np.random.default_rng(0).permutation(len(lessons.examples))[: recipe.batch_size]
    examples = augment(lessons.examples.take(chosen), lessons.targets, recipe, Random(0))
    batches = batches_of(learner, examples, recipe.batch_size, Random(0))
    return [examples.take(sentences) for sentences in batches[:_CALIBRATION_BATCHES]]


def fit_tagger(
    run: Run, manifest: Manifest, earlier: ModelFolder | None, device: Device
) -> Callable[[Path], None]:
    """Gives what fills its folder."""
    recipe, lessons = run.recipe, run.lessons
    with device.in_use():
        learner = learner_for(Start(recipe, lessons, earlier, device))
        identity = [manifest.training, learner.network.settings()]
        facts, curve = run.fit(Tagging(learner, lessons, recipe), identity)
    manifest = replace(manifest, training=manifest.training | facts)
    sample = _calibration_sample(learner, lessons, recipe)

    def fill(folder: Path) -> None:
        export(learner, manifest, sample, folder)
        write_curve(folder, curve)

    return fill
