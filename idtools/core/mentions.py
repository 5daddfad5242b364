"""Spans of tokens as pieces of the original text."""

import re
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array
from idtools.core.located import CONTEXTS, Aside, Located
from idtools.core.spans import Spans
from idtools.core.tags import Tags

_PAIR = re.compile(r"([A-Z][a-z]{3,})-([A-Z][a-z'\u2019]{2,})")


class Mention(NamedTuple):
    """`text` is the original's `[start:end]`, in code points, and never holds markup.

    Markup inside a name cuts it into parts. All have the whole `name`, as a browser would show it,
    and all but the first are `continued`.
    """

    text: str
    type: str
    start: int
    end: int
    context: str | None  # `dateline` or `teaser`
    name: str
    continued: bool
    confidence: float | None


class Mentions(NamedTuple):
    found: list[Mention]
    owners: Array  # the text that each is in
    are_plain: list[bool]  # whether its first four fields say all
    type_counts: dict[str, int]

    def ranges(self, text_bounds: Array) -> Iterator[tuple[int, int]]:
        """Where in `found` the mentions of each run of texts lie."""
        return pairwise(self.owners.searchsorted(text_bounds).tolist())


def _contexts(located: Located, spans: Spans) -> Array:
    asides = located.asides[spans.starts]
    is_party = spans.types.spread(
        [name[:3].upper() in ("PER", "ORG") for name in spans.types.names], bool
    )
    return np.where((asides == Aside.DATELINE_IF_PLACE) & is_party, Aside.NONE, asides)


def _running_mates(mention: Mention) -> list[Mention]:
    """A person called just `Prabowo-Gibran` is nearly always two."""
    pair = mention.type[:3].upper() == "PER" and _PAIR.fullmatch(mention.text)
    if not pair or pair[1] == pair[2]:
        return [mention]
    return [
        mention._replace(text=pair[1], name=pair[1], end=mention.start + pair.end(1)),
        mention._replace(text=pair[2], name=pair[2], start=mention.start + pair.start(2)),
    ]


def find_mentions(located: Located, spans: Spans, confidence: Array | None) -> Mentions:
    """`confidence` has a value for each token."""
    owners, starts, ends = located.locate(spans.starts, spans.stops)
    originals, places = located.texts, (starts.tolist(), ends.tolist())
    texts = [originals[at][a:b] for at, a, b in zip(owners.tolist(), *places, strict=True)]
    names, asides = texts, _contexts(located, spans)
    are_plain = (asides == Aside.NONE) & (confidence is None)
    if not (joined := "|".join(texts)).isprintable() or "  " in joined:
        names = [" ".join(text.split()) for text in texts]
        are_plain &= np.array(names, object) == np.array(texts, object)
    fields = zip(
        texts,
        spans.types.strings(),
        *places,
        np.array(CONTEXTS, object)[asides].tolist(),
        names,
        repeat(False),
        repeat(None) if confidence is None else confidence[spans.starts].tolist(),
        strict=False,
    )
    found = list(map(tuple.__new__, repeat(Mention), fields))  # thrice as fast as `_make`

    several = {at: _running_mates(found[at]) for at, text in enumerate(texts) if "-" in text}
    for at, (name, ranges) in located.split_at_markup(spans.starts, spans.stops).items():
        whole, original = found[at]._replace(name=name), originals[owners[at]]
        several[at] = [
            whole._replace(text=original[start:end], start=start, end=end, continued=number > 0)
            for number, (start, end) in enumerate(ranges)
        ]
    sizes, wholes = np.ones((2, len(found)), np.int64)
    result: list[Mention] = []
    done = 0
    for at, own in sorted(several.items()):
        result += found[done:at] + own
        sizes[at], wholes[at] = len(own), sum(not mention.continued for mention in own)
        are_plain[at], done = False, at + 1
    types = Tags(spans.types.names, spans.types.ids.repeat(wholes))
    return Mentions(
        result + found[done:],
        owners.repeat(sizes),
        are_plain.repeat(sizes).tolist(),
        types.counts(),
    )
