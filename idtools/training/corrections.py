"""Teaching a compact model a few corrected sentences, without changing what else it knows.

Only the vectors of the words that it got wrong are trained. So a sentence that has none of those
words keeps exactly the scores that it had.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.core.errors import DataError, IdtoolsError, listed
from idtools.core.spans import Spans
from idtools.core.tags import OUTSIDE, Tags
from idtools.engine.features import RESERVED_ROWS, Vocabulary, feature_keys
from idtools.engine.loading import load_folder
from idtools.engine.packing import Packing
from idtools.engine.placement import USUAL
from idtools.engine.reference import load_network
from idtools.formats.model_folder import GRAPH, ModelFolder
from idtools.neural.compact import CompactNetwork
from idtools.training.corpus import Corpus, as_corpus, check_dev, gold_examples
from idtools.training.examples import Targets
from idtools.training.learner import Learner, Start
from idtools.training.lessons import Lessons

_MOST_CORRECTED_WORDS, _LEAST_WORDS_READ = 10_000, 1_000_000
_MOST_DELETED = 4  # with more entities of a type, and no label of it, `--types` must have hidden it
_WHOLE_WORD = 0  # among a word's features; also the row of a word that the model does not know
# Rows are in order of frequency. A word above this rank has many other uses, so it moves less.
_COMMON_ROWS = 20_000


class _Corrected(CompactNetwork):
    """A frozen network, with a learnt change to some rows of its table."""

    def allow_changes(self, rows: Array, scale: Array) -> None:
        self.requires_grad_(False)
        self._rows, self._scale = torch.from_numpy(rows), torch.tensor(scale)
        self._limits = (self._rows[:, None] / _COMMON_ROWS).sqrt().clamp(max=1)
        self.changes = nn.Parameter(torch.zeros(len(rows), len(scale)))

    def _changed_rows(self) -> Tensor:
        # The graph is kept, so the table must stay within the int8 range that it was made for.
        reach = 127 * self._scale.to(self.table.device)
        change = self.changes.tanh() * self._limits.to(reach.device) * reach
        return (self.table[self._rows] + change).clamp(-reach, reach)

    def embed(self, ids: Tensor) -> Tensor:
        rows = self._rows.to(ids.device)
        is_changed = (ids[:, _WHOLE_WORD, None] == rows).float()
        return super().embed(ids) + is_changed @ (self._changed_rows() - self.table[rows])

    def stored(self) -> dict[str, Tensor]:
        tensors = {name: weight for name, weight in super().stored().items() if name != "changes"}
        table = self.table.index_put((self._rows,), self._changed_rows().detach())
        return tensors | {
            "table": (table / self._scale).round().to(torch.int8),
            "scale": self._scale,
        }


def could_correct(gold: Corpus, model: ModelFolder) -> bool:
    """Tell whether a corpus is a few sentences for a compact model that has read far more."""
    manifest = model.manifest
    is_corrected = manifest.training.get("recipe", {}).get("corrections")
    return (
        manifest.architecture == "compact"
        and bool(is_corrected or manifest.training.get("words", 0) >= _LEAST_WORDS_READ)
        and gold.block.size <= _MOST_CORRECTED_WORDS
        and gold.marks_spans == bool(model.scheme)
    )


def _spans(model: ModelFolder, tags: Tags, block: Block) -> Spans:
    return (Spans.read if model.scheme else Spans.of_words)(tags, block.bounds)


def _predicted_spans(model: ModelFolder, block: Block) -> Spans:
    [(_, prediction)] = load_folder(model.path, USUAL).tag_blocks([block])
    return _spans(model, prediction.tags, block)


def _unlabelled_types(gold: Corpus, model: ModelFolder, predicted: Spans) -> list[str]:
    """Return the types that the user cannot have seen, because `id-tag` hid them."""
    counts, labelled = predicted.types.counts(), set(map(str.casefold, gold.classes()))
    return [
        type_
        for type_, count in counts.items()
        if type_.casefold() not in labelled
        and (type_ not in model.manifest.default_types or count > _MOST_DELETED)
    ]


def correction_lessons(gold: Corpus, dev: Corpus | None, model: ModelFolder) -> Lessons:
    """Use the model's labels and every sentence. Without a dev set, they score themselves."""
    if lacking := gold.classes_not_in(model.manifest.types):
        cause = f"the model has {listed(model.manifest.types)}, but not {listed(lacking)}"
        raise DataError(f"{cause}: rename them with id-convert --map", gold.source)
    targets = Targets.of(model.manifest.labels, model.scheme)
    examples = gold_examples(gold, targets)
    if model.scheme:
        # The model's own entities of an unlabelled type stay, where the user has marked nothing.
        spans = _predicted_spans(model, examples)
        unlabelled = np.isin(spans.types.strings(), _unlabelled_types(gold, model, spans))
        marked_before = bounds_of(examples.rows != targets.labels.index(OUTSIDE))
        spans = spans.where(
            unlabelled & (marked_before[spans.starts] == marked_before[spans.stops])
        )
        words = ranges(spans.starts, spans.stops)
        examples.rows[words] = targets.ids_of(spans.write(model.scheme))[words]
    if dev:
        check_dev(dev, targets)
    examples = examples.shortened(targets)
    dev = dev or as_corpus(examples, targets, gold.source)
    return Lessons(examples, targets, np.arange(len(examples)), dev)


def _mistaken_words(lessons: Lessons, model: ModelFolder) -> list[str]:
    """Return the words of every span that the model and the corrections do not share."""
    examples, targets = lessons.examples, lessons.targets
    corrected = _spans(model, Tags(targets.labels, targets.likeliest[examples.rows]), examples)
    first, second = (
        set(zip(spans.starts.tolist(), spans.stops.tolist(), spans.types.strings(), strict=True))
        for spans in (corrected, _predicted_spans(model, examples))
    )
    extents = np.array([span[:2] for span in first ^ second], np.int64).reshape(-1, 2)
    words = ranges(*extents.T)
    tokens = {examples.tokens[index] for index in words[examples.rows[words] != targets.unknown]}
    # All numbers of one length share a row, so a change to one would change them all.
    return sorted(token for token in tokens if any(map(str.isalpha, token)))


def correcting_learner(start: Start) -> Learner:
    model = start.earlier
    assert model
    if not (words := _mistaken_words(start.lessons, model)):
        raise IdtoolsError(
            "there is nothing to correct: the model gives these words these tags already, apart "
            "from numbers and from types that the corpus never uses"
        )
    known = model.tensor("keys")
    new_keys = np.setdiff1d(feature_keys(words)[:, _WHOLE_WORD], known)
    vocabulary = Vocabulary(np.append(known, new_keys))
    settings: dict[str, Any] = model.manifest.network | {"rows": len(vocabulary.keys)}
    network = _Corrected(start.legal, **settings)
    weights = load_network(model).state_dict()
    # A new word starts as the unknown word that it was.
    new_rows = weights["table"][[_WHOLE_WORD] * len(new_keys)]
    grown = {
        "table": torch.cat([weights["table"], new_rows]),
        "keys": torch.tensor(vocabulary.keys),
    }
    network.load_state_dict(weights | grown)
    rows = np.unique(vocabulary.rows(words)[:, _WHOLE_WORD]).astype(np.int64)
    network.allow_changes(rows[rows >= RESERVED_ROWS], model.tensor("scale"))
    return Learner(
        network=network,
        front_end=Packing(vocabulary.rows, network.dilations),
        to_int8=model.path / GRAPH,
        pads=False,
    )
