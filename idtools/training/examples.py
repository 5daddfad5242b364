"""Training sentences with what each word should be, whether a label or a teacher's opinion."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.core.schemes import Scheme
from idtools.core.spans import Spans
from idtools.core.tags import OUTSIDE, Tags

MAX_SENTENCE_WORDS = 200


@dataclass(frozen=True, eq=False)
class Targets:
    """Distributions over labels, a row each.

    Row `k`, for each label `k`, is sure of that label. The next is `unknown`. Teachers' follow.
    """

    labels: list[str]
    scheme: Scheme | None
    log_probabilities: Array

    @staticmethod
    def of(labels: list[str], scheme: Scheme | None, soft: Sequence[Array] = ()) -> "Targets":
        certain = np.where(np.eye(len(labels), dtype=bool), 0, -np.inf).astype(np.float16)
        # Where a word must have one label, as in augmentation, an unknown one counts as O.
        unknown = certain[[labels.index(OUTSIDE) if OUTSIDE in labels else 0]]
        return Targets(labels, scheme, np.concatenate([certain, unknown, *soft]))

    @property
    def unknown(self) -> int:
        return len(self.labels)

    @cached_property
    def likeliest(self) -> Array:
        return self.log_probabilities.argmax(1)

    def ids_of(self, tags: Tags) -> Array:
        """The label of each tag. Span types match in any case."""
        fold = str.casefold if self.scheme else str
        index = {fold(label): place for place, label in enumerate(self.labels)}
        return tags.spread([index.get(fold(name), -1) for name in tags.names], int)


@dataclass(eq=False)
class Examples(Block):
    tokens: list[str]
    bounds: Array
    rows: Array  # each word's row in the targets

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def take(self, sentences: Array) -> "Examples":
        starts, stops = self.bounds[sentences], self.bounds[sentences + 1]
        words = ranges(starts, stops)
        tokens = list(map(self.tokens.__getitem__, words.tolist()))
        return Examples(tokens, bounds_of(stops - starts), self.rows[words])

    def spans(self, targets: Targets) -> Spans:
        return Spans.read(Tags(targets.labels, targets.likeliest[self.rows]), self.bounds)

    def shortened(self, targets: Targets) -> "Examples":
        """Very long sentences in parts, so that a step's memory is bounded. Spans stay whole."""
        if np.diff(self.bounds).max(initial=0) <= MAX_SENTENCE_WORDS:
            return self
        may_cut = np.ones(len(self.tokens), bool)
        if targets.scheme:
            spans = self.spans(targets)
            may_cut[ranges(spans.starts + 1, spans.stops)] = False
        places = np.append(np.flatnonzero(may_cut), len(may_cut))
        cuts = [
            places[places.searchsorted(np.arange(start, stop, MAX_SENTENCE_WORDS))]
            for start, stop in pairwise(self.bounds.tolist())
        ]
        return Examples(self.tokens, np.union1d(np.concatenate(cuts), self.bounds), self.rows)


def joined(blocks: Sequence[Block]) -> Block:
    lengths = [np.diff(block.bounds) for block in blocks]
    tokens = list(chain.from_iterable(block.tokens for block in blocks))
    return Block(tokens, bounds_of(np.concatenate([np.empty(0, int), *lengths])))


def digest(block: Block, *more: object) -> str:
    return hashlib.sha256(
        json.dumps([block.tokens, block.bounds.tolist(), *more]).encode()
    ).hexdigest()
