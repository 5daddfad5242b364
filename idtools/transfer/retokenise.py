"""Labels carried to another copy of their text, whose tokens, order and spelling may differ.

Both copies are reduced to their letters and digits. A word takes the label of its first letter
that has one, and where it has none, that of the span around it.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.core.overlap import letters_of
from idtools.core.phrases import Finder
from idtools.core.spans import Spans
from idtools.core.tags import Tags

_ANCHOR = 12  # letters
_COMMON_ANCHOR = 50  # places; such a one tells nothing
_SLACK = 40
_LEAST_SHARED = 0.8
_LONGEST_RESPELT = 5000  # letters; comparing takes their square
_NOWHERE = -1


class _Letters:
    def __init__(self, block: Block) -> None:
        words = Tags.of(block.tokens)
        keys = Tags(list(map(letters_of, words.names)), words.ids)
        self.text = "".join(keys.strings())
        self.word_bounds = bounds_of(keys.spread(list(map(len, keys.names)), int))
        self.bounds: list[int] = self.word_bounds[block.bounds].tolist()
        self.sentences = [self.text[start:stop] for start, stop in pairwise(self.bounds)]


def _places(patterns: set[str], text: str) -> dict[str, list[int]]:
    listed, places = sorted(patterns), defaultdict(list)
    found, starts, _ = Finder(listed).find(text).tolist()
    for pattern, start in zip(found, starts, strict=True):
        places[listed[pattern]].append(start)
    return places


def _anchors(sentence: str) -> dict[str, int]:
    starts = range(0, len(sentence) - _ANCHOR + 1, _ANCHOR // 2)
    return {sentence[start : start + _ANCHOR]: start for start in starts}


def _respelt(sentence: str, anchors: dict[str, list[int]], text: str) -> Array | None:
    """The place of each letter in the passage that is most like it, if that is close."""
    votes = Counter(
        place - start
        for anchor, start in _anchors(sentence).items()
        if len(anchors[anchor]) < _COMMON_ANCHOR
        for place in anchors[anchor]
    )
    for origin, _ in votes.most_common(3):
        left = max(origin - _SLACK, 0)
        passage = text[left : origin + len(sentence) + _SLACK]
        places = np.full(len(sentence), _NOWHERE)
        for own, other, size in SequenceMatcher(
            None, sentence, passage, False
        ).get_matching_blocks():
            places[own : own + size] = left + other + np.arange(size)
        if np.mean(places != _NOWHERE) >= _LEAST_SHARED:
            return places
    return None


def _letter_places(source: _Letters, target: _Letters) -> tuple[Array, Array]:
    """Where each of the target's letters is in the source, and which sentences were found."""
    whole = defaultdict(list)
    for start, sentence in zip(source.bounds, source.sentences, strict=False):
        whole[sentence].append(start)
    edges = set(source.word_bounds.tolist())
    for key, own in _places(set(target.sentences) - {*whole, ""}, source.text).items():
        whole[key] = [start for start in own if start in edges and start + len(key) in edges]
    lacking = [own for own in target.sentences if not whole[own] and len(own) <= _LONGEST_RESPELT]
    anchors = _places({anchor for own in lacking for anchor in _anchors(own)}, source.text)

    places, is_found = np.full(len(target.text), _NOWHERE), np.ones(len(target.sentences), bool)
    reached = 0
    for number, (start, sentence) in enumerate(zip(target.bounds, target.sentences, strict=False)):
        own_places = places[start : start + len(sentence)]
        if copies := whole[sentence]:  # of several, the next in order
            origin = copies[bisect_left(copies, reached) % len(copies)]
            own_places[:], reached = origin + np.arange(len(sentence)), origin + len(sentence)
        elif len(sentence) <= _LONGEST_RESPELT and (
            (close := _respelt(sentence, anchors, source.text)) is not None
        ):
            own_places[:] = close
        else:
            is_found[number] = not sentence
    return places, is_found


def carried(source: Block, spans: Spans, target: Block) -> tuple[Spans, Array]:
    """The spans on the target's words, and whether each of its sentences was found."""
    old, new = _Letters(source), _Letters(target)
    places, is_found = _letter_places(old, new)
    by_letter = np.full(len(old.text) + 1, _NOWHERE)
    starts, stops = old.word_bounds[spans.starts], old.word_bounds[spans.stops]
    by_letter[ranges(starts, stops)] = np.repeat(np.arange(len(starts)), stops - starts)
    labelled = np.flatnonzero(by_letter[places] != _NOWHERE)
    words, firsts = np.unique(
        new.word_bounds.searchsorted(labelled, "right") - 1, return_index=True
    )
    numbers = by_letter[places[labelled[firsts]]]
    sentences = target.bounds.searchsorted(words, "right")
    opens = (np.diff(numbers, prepend=-1) != 0) | (np.diff(sentences, prepend=-1) != 0)
    types = Tags(spans.types.names, spans.types.ids[numbers[opens]])
    return Spans(words[opens], words[np.roll(opens, -1)] + 1, types, target.bounds), is_found
