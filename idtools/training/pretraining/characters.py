"""Flair's embeddings (Akbik et al., 2018): an LSTM each way that guesses the next character."""

from collections import Counter

import numpy as np
import torch
from torch import Tensor, nn

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.engine.stacked.feeders import Letters
from idtools.neural.stacked.layers import guessing_layer
from idtools.training.examples import Examples
from idtools.training.learner import Start, Trainee
from idtools.training.pretraining.language_model import EmbeddingModel, earlier_parts
from idtools.training.stacked.parts import Part

_LETTER_WIDTH = 64
_COUNTED_SENTENCES = 1000
_OPENING = "\n"
_IGNORED = -100  # by cross_entropy


def _new_parts(start: Start) -> list[Part]:
    recipe, counts = start.recipe, Counter("".join(start.lessons.examples.tokens))
    letters = dict.fromkeys(["\0", _OPENING, " ", *dict(counts.most_common(recipe.vocabulary))])
    tables = {"alphabet": np.array(list(map(ord, letters)), np.uint32)}
    shape = {
        "letters": len(letters),
        "letter_width": _LETTER_WIDTH,
        "hidden": recipe.hidden,
        "layers": recipe.layers,
        "opening": _OPENING,
    }
    return [Part("charlm", shape | {"is_backward": way}, tables=tables) for way in (False, True)]


class _InLetters:
    def sizes(self, block: Block) -> Array:
        return np.add.reduceat(Letters.sizes(block), block.bounds[:-1])


class CharacterLM(EmbeddingModel):
    def __init__(self, start: Start) -> None:
        super().__init__(
            earlier_parts(start.earlier, "charlm") if start.earlier else _new_parts(start)
        )
        self._feeders = [Letters(part.shape, part.tables) for part in self.parts]
        sample = start.lessons.examples.take(start.lessons.sentences[:_COUNTED_SENTENCES])
        letters, lengths = self._feeders[0].lines(sample)
        seen = letters[np.arange(len(letters))[:, None] < lengths]
        counts = torch.from_numpy(np.bincount(seen, minlength=self.parts[0].shape["letters"]))
        self._guessers = nn.ModuleList(
            guessing_layer(part.shape["hidden"], counts) for part in self.parts
        )
        network = nn.ModuleDict({"embedders": self.embedders, "output": self._guessers})
        self.trainee = Trainee(network=network, front_end=_InLetters()).on(start.device)

    def loss(self, examples: Examples) -> Tensor:
        device, losses = self.trainee.device, []
        ways = zip(self._feeders, self.embedders, self._guessers, strict=True)
        for feeder, embedder, guesser in ways:
            letters, lengths = feeder.lines(examples)
            wanted = np.where(np.arange(len(letters))[:, None] < lengths, letters, _IGNORED)[1:]
            with device.in_bf16():
                scores = guesser(embedder.get_submodule("states")(device.upload(letters[:-1])))
                losses.append(
                    nn.functional.cross_entropy(
                        scores.flatten(0, 1), device.upload(wanted.ravel()), reduction="sum"
                    )
                )
        return torch.stack(losses).mean()
