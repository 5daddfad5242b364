"""Spans without the stray punctuation that a tagger leaves at their edges, as in `Jaksel)`."""

import numpy as np

from idtools.core.arrays import ranges
from idtools.core.encoded import EncodedWords
from idtools.core.spans import Spans

_MARKS = "()[]{}\"'`,.:;!?&/|-\u2013\u2014\u2018\u2019\u201c\u201d\u2026"
_STARTS_MARK = np.zeros(256, bool)
_STARTS_MARK[[mark.encode()[0] for mark in _MARKS]] = True
_CLOSERS = {"(": ")", "[": "]", '"': '"', "\u201c": "\u201d"}


def _kept(tokens: list[str], following: str) -> tuple[int, int]:
    """A bracket or quotation is kept whole, or else the name stops before it."""
    start, stop = 0, len(tokens)
    while start < stop and not tokens[start].strip(_MARKS):
        start += 1
    opened: list[int] = []
    closed = start  # just after the last pair
    for place in range(start, stop):
        if opened and tokens[place] == _CLOSERS[tokens[opened[-1]]]:
            opened.pop()
            closed = closed if opened else place + 1
        elif tokens[place] in _CLOSERS:
            opened.append(place)
    if len(opened) == 1 and opened[0] < stop - 1 and following == _CLOSERS[tokens[opened[0]]]:
        return start, stop + 1
    if opened and tokens[opened[0]] in "([":
        stop = opened[0]
    while stop > closed and not tokens[stop - 1].strip(_MARKS):
        stop -= 1
    return start, stop


def trimmed(spans: Spans, words: EncodedWords) -> Spans:
    """A span of nothing but marks is dropped."""
    marks = np.flatnonzero(_STARTS_MARK[words.data[words.starts]])
    marked = np.flatnonzero(marks.searchsorted(spans.starts) < marks.searchsorted(spans.stops))
    starts, stops = spans.starts.copy(), spans.stops.copy()
    # A span may take one more word, if that is in its sentence and in no other span.
    next_starts = np.append(starts[1:], len(words.starts))[marked]
    limits = np.minimum(next_starts, spans.bounds[spans.bounds.searchsorted(stops[marked])])
    has_room = stops[marked] < limits
    tokens = iter(words[ranges(starts[marked], stops[marked] + has_room)].strings())
    for at, length, room in zip(
        marked.tolist(), (stops - starts)[marked].tolist(), has_room.tolist(), strict=True
    ):
        own = [next(tokens) for _ in range(length)]
        start, stop = _kept(own, next(tokens) if room else "")
        if (start, stop) != (0, length):
            starts[at], stops[at] = starts[at] + start, starts[at] + stop
    return Spans(starts, stops, spans.types, spans.bounds).where(starts < stops)
