"""Finding the labels that are likeliest to be wrong, with models that have not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError
from idtools.core.overlap import sentence_key
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats.annotation import Annotation
from idtools.formats.corrections import Suspect
from idtools.jobs.splitting import deal
from idtools.training.corpus import Corpus
from idtools.training.folds import cross_validate
from idtools.training.lessons import gold_lessons
from idtools.training.recipe import Recipe
from idtools.training.train import Setting


@dataclass(frozen=True)
class Audit:
    recipe: Recipe
    setting: Setting
    folds: int

    def judged(self, corpus: Corpus) -> tuple[Array, Tags]:
        """The log probability of each word's label, and the models' own tags."""
        lessons = gold_lessons(
            corpus, None, replace(self.recipe, fraction=1.0), (), holds_out=False
        )
        examples, targets = lessons.examples, lessons.targets
        # A sentence's copies share its fold, or they would vouch for each other.
        copies = Tags.of(list(map(sentence_key, examples.sentences())))
        if len(copies.names) < self.folds:
            raise DataError(f"has fewer different sentences than {self.folds} folds", corpus.source)
        folds = deal(copies.ids, [1] * self.folds, self.recipe.seed)
        marginals, best = cross_validate(self.recipe, self.setting, lessons, folds)
        chances = marginals[np.arange(examples.size), targets.likeliest[examples.rows]]
        chances[examples.rows == targets.unknown] = 0
        return chances.clip(max=0), Tags(targets.labels, best)

    def __call__(self, files: Sequence[Annotation]) -> Iterator[Suspect]:
        """Every sentence, by how unlikely its least likely label is."""
        corpus = Corpus.of(files)
        block, bounds = corpus.block, corpus.block.bounds
        chances, guesses = self.judged(corpus)
        least = np.minimum.reduceat(chances, bounds[:-1])
        places = [file.place(first) for file in files for first in file.bounds[:-1].tolist()]
        sentences, tags = block.sentences(), block.split(corpus.tags.strings())
        read = Spans.read if corpus.marks_spans else Spans.of_words
        given, guessed = (read(own, bounds).by_sentence(bounds) for own in (corpus.tags, guesses))
        for number in least.argsort(kind="stable").tolist():
            only_given = [span for span in given[number] if span not in guessed[number]]
            only_guessed = [span for span in guessed[number] if span not in given[number]]
            doubt = 1 - float(np.exp(least[number]))
            yield Suspect(
                number + 1,
                places[number],
                doubt,
                sentences[number],
                tags[number],
                only_given,
                only_guessed,
            )
