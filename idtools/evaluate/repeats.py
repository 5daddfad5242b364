"""What several files share: sentences, words, and phrases that they label in different ways."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import bounds_of, ranges
from idtools.core.overlap import sentence_key
from idtools.core.phrases import PhraseFinder
from idtools.core.schemes import SCHEMES
from idtools.core.tags import OUTSIDE, UNKNOWN
from idtools.formats.annotation import Annotation


class Copy(NamedTuple):
    file: int
    place: str
    first: str  # the place of its earliest copy
    is_leak: bool  # that is in another file
    text: str


class Use(NamedTuple):
    label: str
    times: int
    first: str


class Conflict(NamedTuple):
    phrase: str
    uses: list[Use]  # the commonest first


def copies(files: Sequence[Annotation]) -> Iterator[Copy]:
    """A sentence that is twice in a file, and in an earlier one too, is a leak and a duplicate."""
    earlier: dict[str, str] = {}
    for number, file in enumerate(files):
        own: dict[str, str] = {}
        for start, tokens in zip(file.bounds.tolist(), file.block.sentences(), strict=False):
            key, place = sentence_key(tokens), file.place(start)
            for seen in (earlier, own):
                if key in seen:
                    yield Copy(number, place, seen[key], seen is earlier, " ".join(tokens))
            own.setdefault(key, place)
        earlier = own | earlier


def _words_by_class(file: Annotation) -> dict[str, set[str]]:
    classes = file.labels()
    if file.marks_spans:
        classes = file.spans.write(SCHEMES["bare"]).with_unknown(classes.unknown())
    return {
        name.upper() if file.marks_spans else name: {
            file.words.names[word] for word in np.unique(file.words.ids[classes.ids == place])
        }
        for place, name in enumerate(classes.names)
        if name and not (file.marks_spans and name == UNKNOWN)
    }


def overlaps(files: Sequence[Annotation]) -> Iterator[dict[str, float]]:
    """For each file after the first, the percentage of its different words that the first has.

    That is under the empty name. Under each type or tag, a word counts only with that one.
    """
    vocabularies = (
        {"": set(file.words.names), **(_words_by_class(file) if file.tags else {})}
        for file in files
    )
    first = next(vocabularies)
    for own in vocabularies:
        yield {
            name: 100 * len(words & first.get(name, set())) / len(words)
            for name, words in own.items()
            if words and (not name or len(first) > 1)
        }


def conflicts(files: Sequence[Annotation]) -> list[Conflict]:
    """Names with two types, or that are also wholly outside any; those most often so come first."""
    files = [file for file in files if file.marks_spans]
    phrases = list({text: None for own in files for text in own.spans.texts(own.block.tokens)})
    finder = PhraseFinder(phrases)
    uses: dict[int, dict[str, Use]] = defaultdict(dict)
    for file in files:
        spans, (found, starts, stops) = file.spans, finder.find(file.words, file.bounds)
        is_taken = file.labels().unknown()
        is_taken[ranges(spans.starts, spans.stops)] = True
        taken = bounds_of(is_taken)
        span_stops, types = np.zeros((2, len(is_taken)), int)
        span_stops[spans.starts], types[spans.starts] = spans.stops, spans.types.ids + 1
        counts = (span_stops[starts] == stops) | (taken[starts] == taken[stops])
        labels, starts = [OUTSIDE, *map(str.upper, spans.types.names)], starts[counts]
        pairs = found[counts] * len(labels) + types[starts]
        for pair, first, times in zip(*np.unique(pairs, True, return_counts=True), strict=True):
            phrase, label = int(pair // len(labels)), labels[pair % len(labels)]
            use = uses[phrase].get(label) or Use(label, 0, file.place(starts[first]))
            uses[phrase][label] = use._replace(times=use.times + int(times))
    disputed = [
        Conflict(phrases[phrase], sorted(own.values(), key=lambda use: -use.times))
        for phrase, own in uses.items()
        if len(own) > 1
    ]
    return sorted(disputed, key=lambda own: -sum(use.times for use in own.uses[1:]))
