"""From corpora and a recipe to a model folder."""

import hashlib
import json
import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np
import torch

from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.core.machine import keep_freed_memory, usable_cores
from idtools.core.overlap import sentence_key
from idtools.core.schemes import legal_transitions
from idtools.core.version import VERSION
from idtools.engine.tagger import Tagger
from idtools.formats.model_folder import Manifest, check_replaceable, new_model
from idtools.training.augment import augment
from idtools.training.checkpoint import workspace_for
from idtools.training.corpus import Corpus, check_dev, choose_labels, gold_examples, hold_out
from idtools.training.examples import Examples, Targets, digest, joined
from idtools.training.export import export
from idtools.training.learners import LEARNERS, Learner
from idtools.training.loop import Lessons, Trainer, batches_of
from idtools.training.recipe import Recipe
from idtools.training.teachers import check_alike, soft_labels

_CALIBRATION_BATCHES = 8


def _lessons(
    gold: Corpus,
    dev: Corpus | None,
    recipe: Recipe,
    teachers: Sequence[Tagger],
    unlabelled: Iterable[Block],
) -> Lessons:
    if teachers:
        check_alike(teachers)
        targets = Targets.of(teachers[0].labels, teachers[0].scheme)
    else:
        targets = Targets.of(*choose_labels(gold, recipe.scheme))
    examples = gold_examples(gold, targets).shortened(targets)
    if dev:
        check_dev(dev, targets)
    else:
        examples, dev = hold_out(examples, targets, gold.source)
    if not teachers:
        return Lessons(examples, targets, np.arange(len(examples)), dev)

    blocks = [
        Block(list(map(sys.intern, block.tokens)), block.bounds)
        for block in unlabelled
        if block.tokens
    ]
    if not blocks:
        raise DataError("the --unlabelled files have no sentences")
    targets = Targets.of(
        targets.labels, targets.scheme, soft_labels(teachers, blocks, targets.labels)
    )
    everything = joined([examples, *blocks])
    rows = np.concatenate([examples.rows, np.arange(len(targets.labels), len(targets.likeliest))])
    pooled = Examples(everything.tokens, everything.bounds, rows)
    dev_keys = set(map(sentence_key, dev.block.sentences()))
    unseen = np.array([sentence_key(sentence) not in dev_keys for sentence in pooled.sentences()])
    unseen[: len(examples)] = True
    pooled = pooled.take(np.flatnonzero(unseen)).shortened(targets)
    gold_sentences = np.flatnonzero(pooled.rows[pooled.bounds[:-1]] < len(targets.labels))
    repeats = math.ceil(recipe.gold_share * len(pooled.tokens) / len(examples.tokens))
    sentences = np.concatenate(
        [np.arange(len(pooled)), np.tile(gold_sentences, max(repeats - 1, 0))]
    )
    return Lessons(pooled, targets, sentences, dev)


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
    threads: int | None = None,
    verbose: bool = False,
) -> None:
    output = output.resolve()
    check_replaceable(output)
    torch.set_num_threads(threads or usable_cores())
    keep_freed_memory()
    with workspace_for(output) as workspace:
        lessons = _lessons(gold, dev, recipe, teachers, unlabelled)
        labels, scheme = lessons.targets.labels, lessons.targets.scheme
        record = {
            "idtools": VERSION,
            "recipe": asdict(recipe),
            "seed": recipe.seed,
            "teachers": [teacher.folder.fingerprint for teacher in teachers],
            "data": {
                "train": digest(
                    lessons.examples,
                    labels,
                    lessons.targets.likeliest[lessons.examples.rows].tolist(),
                ),
                "dev": digest(lessons.dev.block, lessons.dev.tags.strings()),
            },
            "words": len(lessons.examples.tokens),
        }
        torch.manual_seed(recipe.seed)
        legal = torch.from_numpy(legal_transitions(labels, scheme))
        learner = LEARNERS[recipe.architecture](recipe, labels, legal, lessons.examples)
        run = hashlib.sha256(
            json.dumps([record, learner.network.settings()], sort_keys=True).encode()
        ).hexdigest()
        progress = Trainer(learner, lessons, recipe).fit(workspace, run, verbose)
        record |= {
            "best_epoch": progress.best_epoch,
            "dev_score": max(progress.dev_scores),
            "dev_scores": progress.dev_scores,
        }
        manifest = Manifest(
            recipe.architecture, labels, scheme.name if scheme else None, {}, record
        )
        with new_model(output, workspace) as folder:
            export(learner, manifest, _calibration_sample(learner, lessons, recipe), folder)
