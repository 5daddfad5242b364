"""What is wrong in one file's tags."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError, quoted
from idtools.core.relabel import type_key
from idtools.core.schemes import Scheme
from idtools.core.tags import OUTSIDE, UNKNOWN
from idtools.formats.annotation import Annotation


def _illegal(file: Annotation, scheme: Scheme) -> Iterator[tuple[int, str]]:
    tags, lasts = file.labels(), file.bounds[1:] - 1
    names, edge = [*map(str.upper, tags.names), OUTSIDE], len(tags.names)

    def are_legal(firsts: Array, seconds: Array | int) -> Array:
        pairs, places = np.unique(firsts * len(names) + seconds, return_inverse=True)
        spelt = [(names[pair // len(names)], names[pair % len(names)]) for pair in pairs.tolist()]
        return np.array([UNKNOWN in pair or scheme.allows(*pair) for pair in spelt])[places]

    def tag(word: int) -> str:
        return quoted(tags.names[tags.ids[word]])

    before, in_scheme = np.roll(tags.ids, 1), f"in {scheme.name.upper()}"
    before[file.bounds[:-1]] = edge
    is_legal = are_legal(before, tags.ids)
    for word in np.flatnonzero(~is_legal).tolist():
        deed = "start a sentence" if before[word] == edge else f"follow {tag(word - 1)}"
        yield word, f"{tag(word)} cannot {deed} {in_scheme}"
    for word in lasts[~are_legal(tags.ids[lasts], edge) & is_legal[lasts]].tolist():
        yield word, f"{tag(word)} cannot end a sentence {in_scheme}"


def _respelt(file: Annotation) -> Iterator[tuple[int, str]]:
    """A type that goes by two names, at the first use of the rarer."""
    types, usual = file.spans.types, dict[str, str]()
    for name, _ in Counter(types.counts()).most_common():
        if (other := usual.setdefault(type_key(name), name)) != name:
            word = file.spans.starts[np.argmax(types.ids == types.names.index(name))]
            yield word, f"{quoted(name)} is elsewhere {quoted(other)}: see id-convert --map"


def tag_faults(file: Annotation, scheme: Scheme) -> Iterator[DataError]:
    for word, cause in (*_illegal(file, scheme), *_respelt(file)):
        yield DataError(cause, file.source, int(file.lines[word]))
