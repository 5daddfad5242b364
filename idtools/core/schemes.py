"""Tag schemes. One table serves validation, conversion and the decoder's mask."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tags import BARE, OUTSIDE, join_tag, split_tag


class Shape(NamedTuple):
    """How one span was spelt: all that is needed to judge it in any scheme."""

    first: str
    last: str
    touching: bool  # it directly follows a span of its own type


@dataclass(frozen=True)
class Scheme:
    """The prefix of a word, by its place in its span."""

    name: str
    only: str
    first: str
    middle: str
    last: str
    touching: str | None = None  # replaces the opening prefix right after a span of the same type

    @property
    def prefixes(self) -> list[str]:
        used = (self.first, self.middle, self.last, self.only, self.touching)
        return [prefix for prefix in dict.fromkeys(used) if prefix is not None]

    def labels(self, types: Iterable[str]) -> list[str]:
        """Every tag of this scheme for these types."""
        return [OUTSIDE] + [join_tag(prefix, type_) for type_ in types for prefix in self.prefixes]

    def _opens(self, prefix: str, touching: bool) -> bool:
        return prefix in (self.only, self.first) or (touching and prefix == self.touching)

    def _closes(self, prefix: str) -> bool:
        return prefix in (self.only, self.last, self.touching)

    def allows(self, before: str, after: str) -> bool:
        """Whether one tag may follow another. The edge of a sentence counts as `O`."""
        (left, left_type), (right, right_type) = split_tag(before), split_tag(after)
        same_type = left_type == right_type
        if same_type and left in (self.first, self.middle) and right in (self.middle, self.last):
            return True
        return (left == OUTSIDE or self._closes(left)) and (
            right == OUTSIDE or self._opens(right, same_type)
        )

    def accepts(self, shape: Shape) -> bool:
        return self._opens(shape.first, shape.touching) and self._closes(shape.last)


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("bio", only="B", first="B", middle="I", last="I"),
        Scheme("iob1", only="I", first="I", middle="I", last="I", touching="B"),
        Scheme("bioes", only="S", first="B", middle="I", last="E"),
        Scheme("bilou", only="U", first="B", middle="I", last="L"),
        Scheme("io", only="I", first="I", middle="I", last="I"),
        Scheme("bare", only=BARE, first=BARE, middle=BARE, last=BARE),
    )
}


def count_legal(scheme: Scheme, shapes: Mapping[Shape, int]) -> int:
    return sum(total for shape, total in shapes.items() if scheme.accepts(shape))


def detect_scheme(shapes: Mapping[Shape, int]) -> Scheme:
    """The scheme in which most of these spans are legal; of equals, the first in the table."""

    def fit(scheme: Scheme) -> int:
        legal = count_legal(scheme, shapes)
        # Starting with I is the commonest slip in the other schemes, so it must be the rule.
        return 0 if scheme.only == "I" and legal < 0.9 * sum(shapes.values()) else legal

    return max(SCHEMES.values(), key=fit)


def scheme_to_write(shapes: Mapping[Shape, int]) -> Scheme:
    """That of these spans if it marks their ends, else BIO."""
    found = detect_scheme(shapes)
    return found if found.name in ("bioes", "bilou") else SCHEMES["bio"]


def legal_transitions(labels: Sequence[str], scheme: Scheme | None) -> Array:
    """Which label (row) may precede which (column). The last of each is the sentence's edge."""
    states = [*labels, OUTSIDE]
    return np.array([[not scheme or scheme.allows(a, b) for b in states] for a in states])
