"""Gold sentences, and those that teachers label, gathered into what the loop trains on."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.core.overlap import sentence_key
from idtools.engine.combined import check_alike
from idtools.engine.tagger import Tagger
from idtools.training.corpus import Corpus, check_dev, choose_labels, gold_examples, hold_out
from idtools.training.examples import Examples, Targets, digest, joined
from idtools.training.recipe import CLASSIC, Recipe
from idtools.training.teachers import verdicts


@dataclass(frozen=True)
class Lessons:
    examples: Examples
    targets: Targets
    sentences: Array  # those of an epoch, some of them several times
    dev: Corpus

    def digests(self) -> dict[str, str]:
        rows = self.examples.rows
        labels = np.where(rows == self.targets.unknown, rows, self.targets.likeliest[rows]).tolist()
        return {
            "train": digest(self.examples, self.targets.labels, labels),
            "dev": digest(self.dev.block, self.dev.tags.strings()),
        }


def gold_lessons(
    gold: Corpus,
    dev: Corpus | None,
    recipe: Recipe,
    teachers: Sequence[Tagger],
    holds_out: bool = True,
) -> Lessons:
    """The labels are the teachers', if there are any."""
    if teachers:
        check_alike(teachers)
        targets = Targets.of(teachers[0].labels, teachers[0].scheme)
    else:
        targets = Targets.of(*choose_labels(gold, recipe.scheme))
    examples = gold_examples(gold, targets).shortened(targets)
    if recipe.architecture in CLASSIC and np.any(examples.rows == targets.unknown):
        cause = f"{recipe.architecture} cannot learn from unknown labels (?): use another --arch"
        raise DataError(f"{cause}, or id-match without --unknown", gold.source)
    if dev:
        check_dev(dev, targets)
    elif recipe.architecture in CLASSIC or not len(examples) or not holds_out:
        dev = Corpus.empty(gold.marks_spans)  # there is no epoch to choose, or no gold to spare
    else:
        examples, dev = hold_out(examples, targets, gold.source)
    if recipe.fraction < 1:  # for one seed, a smaller share lies within a larger
        order = np.random.default_rng(recipe.seed).permutation(len(examples))
        examples = examples.take(np.sort(order[: math.ceil(recipe.fraction * len(order))]))
    return Lessons(examples, targets, np.arange(len(examples)), dev)


def with_soft_labels(
    gold: Lessons, recipe: Recipe, teachers: Sequence[Tagger], unlabelled: Iterable[Block]
) -> Lessons:
    # Interned, millions of words take the memory of their types.
    blocks = [Block(list(map(sys.intern, b.tokens)), b.bounds) for b in unlabelled if b.size]
    if not blocks:
        raise DataError("the --unlabelled files have no sentences")
    labels, scheme = gold.targets.labels, gold.targets.scheme
    found = verdicts(teachers, blocks, recipe.vote)
    targets = Targets.of(labels, scheme, [own.log_probabilities for own in found])
    text = joined([gold.examples, *blocks])
    soft = np.arange(targets.unknown + 1, len(targets.likeliest))
    rows = np.concatenate([gold.examples.rows, soft])
    pooled = Examples(text.tokens, text.bounds, rows)

    # Dev sentences go only now, so that the cached labels serve any dev set.
    dev_keys = gold.dev.sentence_keys
    kept = np.array([sentence_key(sentence) not in dev_keys for sentence in pooled.sentences()])
    kept[: len(gold.examples)] = True
    confidence = np.concatenate([own.confidence for own in found])
    firsts = pooled.bounds[len(gold.examples) : -1] - gold.examples.size
    kept[len(gold.examples) :] &= np.minimum.reduceat(confidence, firsts) >= recipe.min_confidence
    if not kept[len(gold.examples) :].any() and (recipe.min_confidence or not kept.any()):
        raise DataError(
            "no --unlabelled sentence is left: all are dev's, or under --min-confidence"
        )
    pooled, dev = pooled.take(np.flatnonzero(kept)).shortened(targets), gold.dev
    if not (len(gold.examples) or dev.block.size or recipe.architecture in CLASSIC):
        pooled, dev = hold_out(pooled, targets, "the --unlabelled text")

    is_gold = pooled.rows[pooled.bounds[:-1]] <= targets.unknown
    repeats = math.ceil(recipe.gold_share * pooled.size / max(gold.examples.size, 1))
    again = np.tile(np.flatnonzero(is_gold), max(repeats - 1, 0))
    return Lessons(pooled, targets, np.concatenate([np.arange(len(pooled)), again]), dev)
