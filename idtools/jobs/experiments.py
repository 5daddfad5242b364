"""One recipe over several folds, seeds and shares of the data, as a table of scores."""

import json
import os
import statistics
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from idtools.core.block import Block
from idtools.core.errors import DataError, ModelError
from idtools.core.overlap import sentence_key
from idtools.engine.loading import load_folder
from idtools.evaluate.familiarity import Familiarity
from idtools.evaluate.scores import headline_score
from idtools.formats.model_folder import MANIFEST, ModelFolder
from idtools.formats.sink import open_output
from idtools.training.corpus import Corpus, check_dev
from idtools.training.examples import digest
from idtools.training.lessons import Lessons, gold_lessons
from idtools.training.recipe import Recipe
from idtools.training.train import Setting, record_of, train

Scores = list[float | None]


def _source_signatures(recipe: Recipe) -> list[object]:
    """The sizes and times of the files that a recipe names."""
    names = [recipe.encoder, recipe.template, *(own.source for own in recipe.embeddings)]
    paths = [Path(name) for name in names if name and os.path.exists(name)]
    files = [
        file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    return [[file.stat().st_size, file.stat().st_mtime_ns] for file in files]


def without(text: Block, test: Corpus | None) -> Block:
    """No test sentence may enter training, even unlabelled."""
    keys = test.sentence_keys if test else set()
    return Block.of(own for own in text.sentences() if sentence_key(own) not in keys)


def _row(*cells: object) -> str:
    shown = ("-" if c is None else f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells)
    return "\t".join(shown) + "\n"


@dataclass(frozen=True)
class Experiment:
    folder: Path
    recipe: Recipe
    setting: Setting
    fractions: Sequence[float]
    folds: int | None
    seeds: int

    def _splits(self, gold: Corpus, test: Corpus | None) -> list[tuple[Corpus, Corpus | None]]:
        """A fold is a run of sentences, so that few articles lie on both sides."""
        if not self.folds:
            return [(gold, test)]
        sentences = np.arange(len(gold.block.bounds) - 1)
        if len(sentences) < self.folds:
            raise DataError(f"has fewer sentences than {self.folds} folds", gold.source)
        folds = np.array_split(sentences, self.folds)
        return [(gold.take(np.setdiff1d(sentences, fold)), gold.take(fold)) for fold in folds]

    def _train(self, name: str, recipe: Recipe, gold: Corpus, dev: Corpus | None) -> Lessons:
        """Unless an earlier run made the same model, which a note beside it says."""
        lessons = gold_lessons(gold, dev, recipe, self.setting.teachers)
        facts = [
            record_of(recipe, lessons, self.setting),
            _source_signatures(recipe),
            list(map(digest, self.setting.unlabelled)),
        ]
        note, path = self.folder / f".{name}.json", self.folder / name

        def described() -> str:
            return json.dumps([ModelFolder(path).fingerprint, facts], sort_keys=True)

        with suppress(OSError, ModelError):
            if note.read_text("utf-8") == described():
                return lessons
        train(path, recipe, gold, dev, self.setting)
        with open_output(str(note)) as write:
            write(described())
        return lessons

    def _scores(self, name: str, lessons: Lessons, test: Corpus) -> Scores:
        tagger = load_folder(self.folder / name, self.setting.placement)
        [(_, guess)] = tagger.tag_blocks([test.block])
        score = headline_score(test.tags, guess.tags, test.block.bounds, test.marks_spans)
        familiarity = Familiarity(lessons.examples.tokens)
        familiarity.add(test.block.tokens, test.tags, guess.tags)
        shares = () if test.marks_spans else familiarity.shares.values()
        return [score, *(share.accuracy for share in shares)]

    def table(self, gold: Corpus, dev: Corpus | None, test: Corpus | None) -> Iterator[str]:
        """Its lines, each as soon as it is known. Without folds or a test set, dev is scored."""
        if (self.folder / MANIFEST).exists() or self.folder.is_file():
            raise ModelError("is to be a folder of models, but is a model or a file", self.folder)
        splits = self._splits(gold, test)
        if test:
            check_dev(test, gold_lessons(gold, dev, self.recipe, self.setting.teachers).targets)
        measures = ["f1"] if gold.marks_spans else ["accuracy", "known", "unknown"]
        yield _row("fraction", "fold", "seed", *measures)
        seeds = range(self.recipe.seed, self.recipe.seed + self.seeds)
        for fraction in self.fractions:
            found = []
            for (fold, (own, held_out)), seed in product(enumerate(splits, 1), seeds):
                name = f"fraction-{fraction:g}-" * (fraction < 1)
                name += f"fold-{fold}-" * bool(self.folds) + f"seed-{seed}"
                recipe = replace(self.recipe, seed=seed, fraction=fraction)
                lessons = self._train(name, recipe, own, dev)
                found.append(self._scores(name, lessons, held_out or lessons.dev))
                yield _row(f"{fraction:g}", self.folds and fold, seed, *found[-1])
            columns = [[s for s in column if s is not None] for column in zip(*found, strict=True)]
            for label, summary, least in ("mean", statistics.mean, 1), ("sd", statistics.stdev, 2):
                cells = (summary(own) if len(own) >= least else None for own in columns)
                yield _row(f"{fraction:g}", label, label, *cells)
