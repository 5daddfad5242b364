"""What the loop lowers, and how it judges an epoch."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.tags import Tags
from idtools.engine.reference import run_network
from idtools.evaluate.scores import headline_score
from idtools.neural.stacked.layers import NeighbourLoss
from idtools.training.examples import Examples
from idtools.training.learner import Learner, Trainee
from idtools.training.lessons import Lessons
from idtools.training.recipe import Recipe

_AUXILIARY_WIDTH = 50  # as in Rei (2017)
_OTHER_WORD, _EDGE = 0, 1


class Objective(ABC):
    trainee: Trainee
    measure: str  # the name of its dev score, of which more is better

    @abstractmethod
    def loss(self, examples: Examples) -> Tensor:
        """Summed over the words."""

    @abstractmethod
    def judge(self, examples: Examples) -> Array:
        """A number for each word of some dev sentences."""

    @abstractmethod
    def score(self, judged: Array) -> float:
        """From those of the whole dev set."""

    def own_weights(self) -> Iterable[nn.Parameter]:
        """Those that serve only in training."""
        return ()


class Neighbours:
    """The commonest words of some text, as what a language model is to guess."""

    def __init__(self, text: Block, size: int) -> None:
        common = dict(Counter(text.tokens).most_common(size))
        self._ids = {word: place for place, word in enumerate(common, _EDGE + 1)}
        others = text.size - sum(common.values())
        self.counts = torch.tensor([others, len(text.bounds) - 1, *common.values()])

    def __call__(self, block: Block) -> Array:
        """The word after each, and the word before it: [2, N]."""
        ids = np.array([self._ids.get(token, _OTHER_WORD) for token in block.tokens])
        after, before = np.roll(ids, -1), np.roll(ids, 1)
        after[block.bounds[1:] - 1] = before[block.bounds[:-1]] = _EDGE
        return np.stack([after, before])


def outputs_of(learner: Learner, block: Block) -> Tensor:
    """Each word's scores, [N, K], and after them any states that the network shows."""
    blur: Callable[[Array], Array] = learner.blur if learner.network.training else np.asarray
    device = learner.device
    scores, words = [], []
    for batch in learner.front_end.batches(block):
        inputs = blur(batch.inputs[0]), *batch.inputs[1:]
        with device.in_bf16():
            output = run_network(learner.network, inputs, device)
        scores.append(output.flatten(0, -2).index_select(0, device.upload(batch.picks)))
        words.append(batch.words)
    order = device.upload(np.argsort(np.concatenate(words), kind="stable"))
    return torch.cat(scores).index_select(0, order).float()


class Tagging(Objective):
    """Gold or soft labels, and if the recipe says so, each word's neighbours too (Rei, 2017)."""

    trainee: Learner

    def __init__(self, learner: Learner, lessons: Lessons, recipe: Recipe) -> None:
        self.trainee, self._lessons, self._recipe = learner, lessons, recipe
        self.measure = "F1" if lessons.dev.marks_spans else "accuracy"
        learner.network.crf.requires_grad_(recipe.head == "crf")
        if recipe.lm_weight:
            self._neighbours = Neighbours(lessons.examples, recipe.vocabulary)
            guesser = NeighbourLoss(recipe.hidden, _AUXILIARY_WIDTH, self._neighbours.counts)
            self._guesser = guesser.to(learner.device.place)

    def own_weights(self) -> Iterable[nn.Parameter]:
        return self._guesser.parameters() if self._recipe.lm_weight else ()

    def _of_labels(self, emissions: Tensor, examples: Examples) -> Tensor:
        device, targets = self.trainee.device, self._lessons.targets
        unknown = examples.rows == targets.unknown
        if self._recipe.head == "softmax":
            wanted = device.upload(targets.log_probabilities[examples.rows]).float()
            heat = self._recipe.temperature
            chances = (wanted / heat).softmax(1) * device.upload(~unknown[:, None])
            return nn.functional.cross_entropy(emissions / heat, chances, reduction="sum")
        crf, labels = self.trainee.network.crf, device.upload(targets.likeliest[examples.rows])
        if unknown.any():
            is_unknown = device.upload(unknown)
            return crf.partial_loss(emissions, labels, is_unknown, examples.bounds, device)
        return crf.loss(emissions, labels, examples.bounds, device)

    def loss(self, examples: Examples) -> Tensor:
        outputs = outputs_of(self.trainee, examples)
        if not self._recipe.lm_weight:
            return self._of_labels(outputs, examples)
        emissions, states = outputs.tensor_split([len(self._lessons.targets.labels)], 1)
        with self.trainee.device.in_bf16():
            guessing = self._guesser(states, self.trainee.device.upload(self._neighbours(examples)))
        return self._of_labels(emissions.contiguous(), examples) + self._recipe.lm_weight * guessing

    def emissions(self, examples: Examples) -> Array:
        return outputs_of(self.trainee, examples).cpu().numpy()

    def judge(self, examples: Examples) -> Array:
        emissions, crf = outputs_of(self.trainee, examples), self.trainee.network.crf
        return crf.best_paths(emissions, examples.bounds, self.trainee.device).cpu().numpy()

    def score(self, judged: Array) -> float:
        dev, tags = self._lessons.dev, Tags(self._lessons.targets.labels, judged.astype(int))
        return headline_score(dev.tags, tags, dev.block.bounds, dev.marks_spans)
