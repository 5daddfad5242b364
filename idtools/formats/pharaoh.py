"""Pharaoh's format for a pair's links: `0-0 1-2`, a source word and a target word, from 0."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError, quoted
from idtools.core.links import Links

_LINK = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")
_LINES = re.compile(rf"(?:[ \t\n]*+{_LINK.pattern}(?![^ \t\n]))*+[ \t\n]*")


def write_links(links: Links, count: int) -> list[str]:
    """A line for each of `count` pairs."""
    return [" ".join([f"{a}-{b}" for a, b in own]) for own in links.by_pair(count)]


def read_links(
    lines: Sequence[str],
    source_lengths: Array,
    target_lengths: Array,
    error: Callable[[str, int], DataError],
) -> Links:
    """A line for each pair. `error` names the place of a pair's line."""
    if not _LINES.fullmatch(text := "\n".join(lines)):
        pair = next(at for at, line in enumerate(lines) if not _LINES.fullmatch(line))
        bad = next((own for own in lines[pair].split() if not _LINK.fullmatch(own)), lines[pair])
        raise error(f"expected a link such as 0-1, found {quoted(bad)}", pair)
    pairs = np.repeat(np.arange(len(lines)), [line.count("-") for line in lines])
    numbers = np.fromstring(text.replace("-", " "), np.int64, 2 * len(pairs), sep=" ")
    sources, targets = numbers.reshape(-1, 2).T
    is_outside = (sources >= source_lengths[pairs]) | (targets >= target_lengths[pairs])
    if is_outside.any():
        pair = pairs[link := is_outside.argmax()]
        raise error(
            f"the link {sources[link]}-{targets[link]} is out of range: the pair has "
            f"{source_lengths[pair]} and {target_lengths[pair]} words, counted from 0",
            int(pair),
        )
    return Links(pairs, sources, targets)
