"""A column of tags, and what the spelling of a tag means."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count

import numpy as np

from idtools.core.arrays import Array

OUTSIDE = "O"
UNKNOWN = "?"  # among span tags, a word that may have any of them
BARE = ""  # the prefix of a tag that has none, such as `Person`
_PREFIXED = re.compile(r"([BIESLU])[-_](\w.*)", re.IGNORECASE)
_SUFFIXED = re.compile(r"([A-Za-z]{2,})[-_]([BIES])")
# No POS tagset that has a tag called O gives it to this many words.
_OUTSIDE_SHARE = 0.2


@lru_cache(1024)  # a table of legal transitions asks for each label many times
def split_tag(tag: str) -> tuple[str, str]:
    """The prefix and the type of a span tag: `b-per` gives `B` and `PER`."""
    if tag.upper() == OUTSIDE:
        return OUTSIDE, ""
    if match := _PREFIXED.fullmatch(tag):
        prefix, type_ = match.groups()
        return prefix.upper(), type_.upper() if prefix.islower() else type_
    if match := _SUFFIXED.fullmatch(tag):
        return match[2], match[1]
    return BARE, tag


def join_tag(prefix: str, type_: str) -> str:
    return f"{prefix}-{type_}" if prefix else type_


@dataclass(frozen=True, eq=False)
class Tags:
    """A column of few distinct strings: item `i` is `names[ids[i]]`."""

    names: Sequence[str]
    ids: Array

    @staticmethod
    def of(values: Sequence[str]) -> "Tags":
        index: dict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(index.__getitem__, values), np.int64, len(values))
        return Tags(list(index), ids)

    @staticmethod
    def joined(columns: Sequence["Tags"]) -> "Tags":
        index: dict[str, int] = defaultdict(count().__next__)
        ids = [own.spread(list(map(index.__getitem__, own.names)), np.int64) for own in columns]
        return Tags(list(index), np.concatenate([np.empty(0, np.int64), *ids]))

    def pruned(self) -> "Tags":
        """Without the names that no item has."""
        is_used = np.bincount(self.ids, minlength=len(self.names)) > 0
        return Tags(list(compress(self.names, is_used)), (is_used.cumsum() - 1)[self.ids])

    def __len__(self) -> int:
        return len(self.ids)

    def spread(self, per_name: Sequence[object], dtype: type | None = None) -> Array:
        """One value per item, from one value per name."""
        return np.array(per_name, dtype)[self.ids]

    def strings(self) -> list[str]:
        return self.spread(self.names, object).tolist()

    def counts(self) -> dict[str, int]:
        totals: dict[str, int] = defaultdict(int)
        for name, total in zip(self.names, np.bincount(self.ids).tolist(), strict=False):
            if total:
                totals[name] += total
        return dict(totals)

    def unknown(self) -> Array:
        return self.spread([name == UNKNOWN for name in self.names], bool)

    def known(self) -> "Tags":
        """Span tags with O for each unknown one."""
        return Tags([OUTSIDE if name == UNKNOWN else name for name in self.names], self.ids)

    def with_unknown(self, places: Array) -> "Tags":
        if not places.any():
            return self
        return Tags([*self.names, UNKNOWN], np.where(places, len(self.names), self.ids))

    def _prefixes(self) -> Array:
        return self.spread([split_tag(name)[0] for name in self.names], str)

    def mark_spans(self) -> bool:
        """Whether these are span tags, in any scheme, and not opaque ones such as POS tags."""
        prefixes = self._prefixes()[~self.unknown()]
        return bool(len(prefixes)) and bool(
            np.mean(prefixes != BARE) >= 0.5 or np.mean(prefixes == OUTSIDE) >= _OUTSIDE_SHARE
        )

    def strays(self) -> Array:
        """Whether each item is no span tag of this column, such as a zero typed for `O`."""
        prefixes = self._prefixes()
        stray = prefixes == BARE
        if np.all(stray | (prefixes == OUTSIDE)):
            untyped = {"B", "I"} if {"B", "I"} <= set(self.names) else set()
            stray &= self.spread(
                [name in untyped or not name[:1].isalpha() for name in self.names], bool
            )
        return stray
