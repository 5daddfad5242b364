"""The one training loop.

An epoch is a run of shards, and all that is random in a shard follows from the seed and its
place. So a run that resumes at a shard gives the same model as one that was never stopped.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain, product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter
from tqdm import tqdm

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import IdtoolsError
from idtools.engine.batching import within_budget
from idtools.training.augment import augment
from idtools.training.checkpoint import Checkpoint, Progress
from idtools.training.examples import Examples
from idtools.training.halving import Halving
from idtools.training.learner import Trainee, freeze
from idtools.training.lessons import Lessons
from idtools.training.objectives import Objective
from idtools.training.recipe import Recipe

_SHARD_BATCHES = 100
_MAX_EXTENDED_EPOCHS = 50
_DIVERGED = "the loss is no longer a number: try a lower --learning-rate"
_INSTANT = 1e-9
_BAR = "training: {l_bar}{bar}| {elapsed}<{remaining}"


def batches_of(trainee: Trainee, examples: Examples, size: int, random: Random) -> list[Array]:
    """The sentences of each batch."""
    sizes = trainee.front_end.sizes(examples)
    order = np.argsort(sizes, kind="stable") if trainee.pads else np.arange(len(sizes))
    batches = [order[part] for part in within_budget(sizes[order], size)]
    random.shuffle(batches)
    return batches


def _optimiser(groups: list[dict[str, Any]], recipe: Recipe) -> torch.optim.Optimizer:
    kind = torch.optim.SGD if recipe.optimiser == "sgd" else torch.optim.AdamW
    return kind(groups, weight_decay=recipe.weight_decay, fused=True)


def _groups(weights: list[Parameter], trainee: Trainee, recipe: Recipe) -> list[dict[str, Any]]:
    """The weights by their peak learning rate, and by how far through the run they stop."""
    head = set(trainee.head)
    stops = {w: stop for part, stop in trainee.freezing.items() for w in part.parameters()}
    groups: dict[tuple[float, float], list[Parameter]] = {}
    for weight in weights:
        peak = recipe.head_learning_rate if weight in head else recipe.learning_rate
        groups.setdefault((peak, stops.get(weight, 1.0)), []).append(weight)
    return [{"params": group, "peak": peak, "stop": stop} for (peak, stop), group in groups.items()]


class Trainer:
    def __init__(self, objective: Objective, lessons: Lessons, recipe: Recipe) -> None:
        self._objective, self._lessons, self._recipe = objective, lessons, recipe
        self._trainee = trainee = objective.trainee
        freeze(trainee.network, recipe.frozen)
        weights = chain(trainee.network.parameters(), objective.own_weights())
        self._weights = [weight for weight in weights if weight.requires_grad]
        self._optimiser = _optimiser(_groups(self._weights, trainee, recipe), recipe)
        self._plateaus = 0
        self._losses: list[Tensor] = []  # of the last step
        steps = math.ceil(
            trainee.front_end.sizes(lessons.examples)[lessons.sentences].sum() / recipe.batch_size
        )
        self._words_per_step = np.diff(lessons.examples.bounds)[lessons.sentences].sum() / steps
        self._shards = min(math.ceil(steps / _SHARD_BATCHES), len(lessons.sentences))
        self.epochs = max(
            recipe.epochs, min(math.ceil(recipe.min_steps / steps), _MAX_EXTENDED_EPOCHS)
        )
        self._halving = Halving()
        self.unsettled = int(recipe.unsettled_share * self.epochs)

    def _shard(self, epoch: int, shard: int) -> Iterator[tuple[Examples, float]]:
        """Its batches, each with how far through the whole run it is, from 0 to 1."""
        recipe, lessons = self._recipe, self._lessons
        order = np.random.default_rng([recipe.seed, epoch]).permutation(lessons.sentences)
        random = Random(f"{recipe.seed} {epoch} {shard}")
        torch.manual_seed(random.getrandbits(63))
        examples = lessons.examples.take(np.array_split(order, self._shards)[shard])
        if recipe.augments:
            examples = augment(examples, lessons.targets, recipe, random)
        batches = batches_of(self._trainee, examples, recipe.batch_size, random)
        for step, sentences in enumerate(batches):
            done = epoch + (shard + (step + 0.5) / len(batches)) / self._shards
            yield examples.take(sentences), done / self.epochs

    def _find_gradients(self, parts: list[Examples]) -> None:
        self._optimiser.zero_grad()  # an attempt that ran out of memory may have left some
        self._losses = []
        for part in parts:
            loss = self._objective.loss(part)
            (loss / self._words_per_step).backward()
            self._losses.append(loss.detach())

    def step(self, batch: Examples, done: float) -> None:
        """`done` is how far through the run it is, from 0 to 1."""
        warmup = self._recipe.warmup_share
        for group in self._optimiser.param_groups:
            left = (group["stop"] - done) / max(group["stop"] - warmup, _INSTANT)
            rate = min(done / max(warmup, _INSTANT), left)
            if self._recipe.schedule == "plateau":
                rate = 0.5**self._plateaus
            group["lr"] = group["peak"] * max(rate, 0)
            for weight in group["params"]:
                weight.requires_grad_(left > 0)
        self._halving.run(self._find_gradients, batch)
        norm = torch.nn.utils.get_total_norm([w.grad for w in self._weights if w.grad is not None])
        if not norm.isfinite():
            raise IdtoolsError(_DIVERGED)
        if norm > (limit := self._recipe.max_gradient_norm):
            torch.nn.utils.clip_grads_with_norm_(self._weights, limit, norm)
        self._optimiser.step()
        self._optimiser.zero_grad()

    @torch.no_grad()
    def by_word(self, measure: Callable[[Examples], Array], block: Block) -> Array:
        """Of the network as it stands, in batches."""
        self._trainee.network.eval()
        examples = Examples(block.tokens, block.bounds, np.arange(block.size))
        found: list[tuple[Array, Array]] = []

        def add(parts: list[Examples]) -> None:
            found.extend([(part.rows, measure(part)) for part in parts])

        size = 2 * self._recipe.batch_size
        for sentences in batches_of(self._trainee, examples, size, Random(0)):
            self._halving.run(add, examples.take(sentences))
        words, values = map(np.concatenate, zip(*found, strict=True))
        return values[words.argsort()]

    def dev_score(self) -> float:
        return self._objective.score(self.by_word(self._objective.judge, self._lessons.dev.block))

    def run_through(self) -> None:
        """Every epoch, with no dev set and no checkpoint."""
        self._trainee.network.train()
        for epoch, shard in product(range(self.epochs), range(self._shards)):
            for batch, done in self._shard(epoch, shard):
                self.step(batch, done)

    def _goes_on(self, progress: Progress) -> bool:
        if self._recipe.schedule == "plateau":
            self._plateaus = progress.plateaus(self._recipe.patience)
        return progress.epoch < self.epochs and self._plateaus <= self._recipe.halvings

    def _epoch(self, progress: Progress, checkpoint: Checkpoint, bar: tqdm) -> None:
        """What is left of the current epoch, and its dev pass."""
        self._trainee.network.train()
        for shard in range(progress.shard, self._shards):
            if shard > progress.shard:
                progress.shard = shard
                checkpoint.save_if_due(progress)
            for batch, done in self._shard(progress.epoch, shard):
                self.step(batch, done)
                progress.add_loss(sum(map(float, self._losses)), batch.size)
                bar.update(done - bar.n)
        # No gradient follows the last step, to show what it did.
        if not torch.nn.utils.get_total_norm(self._weights).isfinite():
            raise IdtoolsError(_DIVERGED)
        progress.dev_scores.append(self.dev_score())
        progress.epoch, progress.shard = progress.epoch + 1, 0
        if progress.best_epoch(self.unsettled) == progress.epoch:
            checkpoint.keep_as_best()
        checkpoint.save_if_due(progress)

    def fit(self, workspace: Path, run: str, verbose: bool) -> Progress:
        """Train, or go on training, and leave the network at its best epoch."""
        checkpoint = Checkpoint(workspace, run, list(self._weights), self._optimiser)
        progress = checkpoint.resume()
        done = (progress.epoch + progress.shard / self._shards) / self.epochs
        if done and verbose:
            tqdm.write(f"resuming, {done:.0%} of the way through", sys.stderr)
        measure = self._objective.measure
        with tqdm(total=1.0, initial=done, bar_format=_BAR, disable=None, leave=False) as bar:
            while self._goes_on(progress):
                began = time.monotonic()
                self._epoch(progress, checkpoint, bar)
                score, seconds = progress.dev_scores[-1], time.monotonic() - began
                if verbose:
                    place = f"epoch {progress.epoch} of {self.epochs}"
                    tqdm.write(f"{place}: dev {measure} {score:.2f}, {seconds:.1f} s", sys.stderr)
        checkpoint.return_to_best()
        return progress
