"""Tags to spans and back, a whole block at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product, starmap
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array, ranges
from idtools.core.schemes import Scheme, Shape
from idtools.core.tags import OUTSIDE, Tags, split_tag

_ALWAYS_OPEN = ("B", "S", "U", OUTSIDE)
_ALWAYS_CLOSE = ("E", "L", "S", "U", OUTSIDE)


def continuations(labels: Sequence[str]) -> Array:
    """Whether a label (column) carries on the span of the one before it (row).

    This is conlleval's lenient reading, which is right in every scheme, so none has to be known.
    """
    parts = [split_tag(label) for label in labels]
    types = Tags.of([type_.casefold() for _, type_ in parts]).ids
    may_go_on = np.array([prefix not in _ALWAYS_CLOSE for prefix, _ in parts], bool)
    may_follow = np.array([prefix not in _ALWAYS_OPEN for prefix, _ in parts], bool)
    return (types[:, None] == types) & may_go_on[:, None] & may_follow


def segment_starts(ids: Array, bounds: Array, continues: Array) -> Array:
    """Where each span starts, and each word that is in no span."""
    fresh = np.ones(len(ids), bool)
    fresh[1:] = ~continues[ids[:-1], ids[1:]]
    fresh[bounds[:-1]] = True
    return np.flatnonzero(fresh)


class Span(NamedTuple):
    """Within its sentence."""

    start: int
    stop: int
    type: str


class Shapes(NamedTuple):
    """Span `i` has the shape `possible[ids[i]]`."""

    possible: list[Shape]
    ids: Array

    def counts(self) -> Counter[Shape]:
        return +Counter(dict(zip(self.possible, np.bincount(self.ids).tolist(), strict=False)))


@dataclass(frozen=True, eq=False)
class Spans:
    """The spans of one block, in order. Types that differ only in case are one type."""

    starts: Array
    stops: Array
    types: Tags
    bounds: Array

    @staticmethod
    def read(tags: Tags, bounds: Array) -> "Spans":
        tags = tags.known()
        starts = segment_starts(tags.ids, bounds, continuations(tags.names))
        stops = np.append(starts[1:], len(tags))[: len(starts)]
        spans = Spans(starts, stops, Tags(tags.names, tags.ids[starts]), bounds)
        return spans.retyped([split_tag(name)[1] for name in tags.names])

    @staticmethod
    def of_words(tags: Tags, bounds: Array) -> "Spans":
        """Each word as a span of its own, whose type is its tag."""
        return Spans(np.arange(len(tags)), np.arange(len(tags)) + 1, tags, bounds)

    @staticmethod
    def of(sentences: Sequence[Sequence[Span]], bounds: Array) -> "Spans":
        """Each sentence's spans, in order."""
        offsets = np.repeat(bounds[:-1], list(map(len, sentences)))
        flat = [span for own in sentences for span in own]
        starts, stops = np.array([span[:2] for span in flat], np.int64).reshape(-1, 2).T + offsets
        return Spans(starts, stops, Tags.of([span.type for span in flat]), bounds)

    def by_sentence(self, bounds: Array) -> list[list[Span]]:
        """`bounds` are its own, with any empty sentences among them."""
        cuts = self.starts.searchsorted(bounds)
        offsets = np.repeat(bounds[:-1], np.diff(cuts))
        starts, stops = ((own - offsets).tolist() for own in (self.starts, self.stops))
        spans = list(map(Span, starts, stops, self.types.strings()))
        return [spans[start:stop] for start, stop in pairwise(cuts.tolist())]

    def retyped(self, new_names: Sequence[str]) -> "Spans":
        """Give each of `types.names` a new name. An empty one drops its spans."""
        spellings: dict[str, str] = {}
        merged = Tags.of([spellings.setdefault(name.casefold(), name) for name in new_names])
        kept = self.types.spread([bool(name) for name in new_names], bool)
        types = Tags(merged.names, merged.ids[self.types.ids[kept]])
        return Spans(self.starts[kept], self.stops[kept], types, self.bounds)

    def _touching(self) -> Array:
        touching = np.zeros(len(self.starts), bool)
        touching[1:] = (self.starts[1:] == self.stops[:-1]) & (np.diff(self.types.ids) == 0)
        return touching & ~np.isin(self.starts, self.bounds)

    def where(self, chosen: Array) -> "Spans":
        types = Tags(self.types.names, self.types.ids[chosen])
        return Spans(self.starts[chosen], self.stops[chosen], types, self.bounds)

    def texts(self, tokens: list[str]) -> list[str]:
        extents = map(slice, self.starts.tolist(), self.stops.tolist())
        return list(map(" ".join, map(tokens.__getitem__, extents)))

    def shapes(self, tags: Tags) -> "Shapes":
        """How each span is spelt in the tags that it was read from."""
        prefixes = Tags.of([split_tag(name)[0] for name in tags.names])
        firsts, lasts = prefixes.ids[tags.ids[self.starts]], prefixes.ids[tags.ids[self.stops - 1]]
        possible = list(starmap(Shape, product(prefixes.names, prefixes.names, (False, True))))
        return Shapes(possible, (firsts * len(prefixes.names) + lasts) * 2 + self._touching())

    def well_formed(self, tags: Tags, scheme: Scheme) -> "Spans":
        """Those that the tags which they were read from spell legally."""
        shapes = self.shapes(tags)
        is_legal = np.array(list(map(scheme.accepts, shapes.possible)), bool)[shapes.ids]
        unknown = np.append(tags.unknown(), False)  # which may be the rest of the span
        return self.where(is_legal | unknown[self.starts - 1] | unknown[self.stops])

    def write(self, scheme: Scheme) -> Tags:
        """These spans as a legal tag sequence."""
        place = scheme.prefixes.index
        lengths = self.stops - self.starts
        first_label = 1 + self.types.ids * len(scheme.prefixes)
        ids = np.zeros(self.bounds[-1], np.int64)
        ids[ranges(self.starts, self.stops)] = np.repeat(first_label, lengths) + place(
            scheme.middle
        )
        ids[self.stops - 1] = first_label + place(scheme.last)
        opening = np.where(lengths == 1, place(scheme.only), place(scheme.first))
        if scheme.touching:
            opening[self._touching()] = place(scheme.touching)
        ids[self.starts] = first_label + opening
        return Tags(scheme.labels(self.types.names), ids)


def count_shapes(tags: Tags, bounds: Array) -> Counter[Shape]:
    return Spans.read(tags, bounds).shapes(tags).counts()
