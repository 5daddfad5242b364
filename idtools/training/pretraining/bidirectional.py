"""An ELMo-style model (Peters et al., 2018), which guesses the words on either side."""

import numpy as np
from torch import Tensor, nn

from idtools.engine.stacked.feeders import FEEDERS
from idtools.engine.stacked.front_end import Stack, grid_of
from idtools.neural.stacked.layers import NeighbourLoss
from idtools.training.examples import Examples
from idtools.training.learner import Start, Trainee
from idtools.training.objectives import Neighbours
from idtools.training.pretraining.language_model import EmbeddingModel, earlier_parts
from idtools.training.stacked.parts import Part

_GUESSING_WIDTH = 128


class BidirectionalLM(EmbeddingModel):
    """It reads bytes, so it can go on in another language. Its output words are always new."""

    def __init__(self, start: Start) -> None:
        recipe = start.recipe
        new = Part("bilm", {"hidden": recipe.hidden, "layers": recipe.layers})
        super().__init__(earlier_parts(start.earlier, "bilm") if start.earlier else [new])
        [part] = self.parts
        self._feeder = FEEDERS["bilm"](part.shape, part.tables)
        self._neighbours = Neighbours(start.lessons.examples, recipe.vocabulary)
        self._guesser = NeighbourLoss(
            part.shape["hidden"], _GUESSING_WIDTH, self._neighbours.counts
        )
        network = nn.ModuleDict({"embedders": self.embedders, "output": self._guesser})
        self.trainee = Trainee(network=network, front_end=Stack([])).on(start.device)

    def loss(self, examples: Examples) -> Tensor:
        upload, grid = self.trainee.device.upload, grid_of(examples)
        lengths = np.diff(examples.bounds)
        places = (np.array(examples.word_numbers()) - 1) * len(lengths)
        places += np.repeat(np.arange(len(lengths)), lengths)
        with self.trainee.device.in_bf16():
            states = self.embedders[0](*map(upload, self._feeder(examples, grid))).flatten(0, 1)
            states = states.index_select(0, upload(places))
            return self._guesser(states, upload(self._neighbours(examples)))
