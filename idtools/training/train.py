"""From corpora and a recipe to a model folder."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np
import torch

from idtools.core.block import Block
from idtools.core.machine import keep_freed_memory, usable_cores
from idtools.core.schemes import legal_transitions
from idtools.core.version import VERSION
from idtools.engine.architectures import ARCHITECTURES
from idtools.engine.placement import USUAL, Placement
from idtools.engine.tagger import Tagger
from idtools.formats.model_folder import Manifest, check_replaceable, new_model
from idtools.neural.device import CPU
from idtools.training.augment import augment
from idtools.training.checkpoint import workspace_for
from idtools.training.corpus import Corpus
from idtools.training.export import export
from idtools.training.learners import LEARNERS, Learner
from idtools.training.lessons import Lessons, gold_lessons, with_soft_labels
from idtools.training.loop import Trainer, batches_of
from idtools.training.recipe import Recipe

_CALIBRATION_BATCHES = 8


def _calibration_sample(learner: Learner, lessons: Lessons, recipe: Recipe) -> list[Block]:
    chosen = np.random.default_rng(0).permutation(len(lessons.examples))[: recipe.batch_size]
    examples = augment(lessons.examples.take(chosen), lessons.targets, recipe, Random(0))
    batches = batches_of(learner, examples, recipe.batch_size, Random(0))
    return [examples.take(sentences) for sentences in batches[:_CALIBRATION_BATCHES]]


def train(
    output: Path,
    recipe: Recipe,
    gold: Corpus,
    dev: Corpus | None = None,
    teachers: Sequence[Tagger] = (),
    unlabelled: Iterable[Block] = (),
    placement: Placement = USUAL,
    verbose: bool = False,
) -> None:
    output = output.resolve()
    check_replaceable(output)
    torch.set_num_threads(placement.threads or usable_cores())
    keep_freed_memory()
    device = placement.card(ARCHITECTURES[recipe.architecture].is_heavy) or CPU
    with workspace_for(output) as workspace:
        lessons = gold_lessons(gold, dev, recipe, teachers)
        if teachers:
            lessons = with_soft_labels(lessons, recipe, teachers, unlabelled)
        labels, scheme = lessons.targets.labels, lessons.targets.scheme
        record = {
            "idtools": VERSION,
            "recipe": asdict(recipe),
            "seed": recipe.seed,
            "teachers": [teacher.folder.fingerprint for teacher in teachers],
            "data": lessons.digests(),
            "words": len(lessons.examples.tokens),
        }
        torch.manual_seed(recipe.seed)
        legal = torch.from_numpy(legal_transitions(labels, scheme))
        learner = LEARNERS[recipe.architecture](recipe, labels, legal, lessons.examples)
        run = hashlib.sha256(
            json.dumps([record, learner.network.settings()], sort_keys=True).encode()
        ).hexdigest()
        with device.in_use():
            trainer = Trainer(learner.on(device), lessons, recipe)
            progress = trainer.fit(workspace, run, verbose)
            learner.network.cpu()
        best_epoch = progress.best_epoch(trainer.unsettled)
        record |= {
            "device": device.place.type,
            "best_epoch": best_epoch,
            "dev_score": progress.dev_scores[best_epoch - 1],
            "dev_scores": progress.dev_scores,
        }
        manifest = Manifest(
            recipe.architecture, labels, scheme.name if scheme else None, {}, record
        )
        with new_model(output, workspace) as folder:
            export(learner, manifest, _calibration_sample(learner, lessons, recipe), folder)
