"""What is wrong in one file's tags."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from idtools.core.errors import DataError, quoted
from idtools.core.relabel import are_synonyms
from idtools.core.schemes import Scheme, legal_transitions
from idtools.core.tags import UNKNOWN, Tags
from idtools.formats.annotation import Annotation


def _illegal(file: Annotation, scheme: Scheme) -> Iterator[tuple[int, str]]:
    tags = file.labels()
    spelt = Tags.of(list(map(str.upper, tags.names)))
    legal = legal_transitions(spelt.names, scheme)
    is_unknown = np.array([*spelt.names, ""]) == UNKNOWN
    legal[is_unknown] = legal[:, is_unknown] = True
    ids, lasts = spelt.ids[tags.ids], file.bounds[1:] - 1
    before = np.roll(ids, 1)
    before[file.bounds[:-1]] = -1

    def tag(word: int) -> str:
        return quoted(tags.names[tags.ids[word]])

    in_scheme = f"in {scheme.name.upper()}"
    for word in np.flatnonzero(~legal[before, ids]).tolist():
        deed = "start a sentence" if before[word] < 0 else f"follow {tag(word - 1)}"
        yield word, f"{tag(word)} cannot {deed} {in_scheme}"
    for word in lasts[~legal[ids[lasts], -1] & legal[before[lasts], ids[lasts]]].tolist():
        yield word, f"{tag(word)} cannot end a sentence {in_scheme}"


def _respelt(file: Annotation) -> Iterator[tuple[int, str]]:
    """A type that goes by two names, at the first use of the rarer."""
    types = file.spans.types
    counts = types.counts()
    for rarer, usual in combinations(sorted(counts, key=counts.__getitem__), 2):
        if are_synonyms(rarer, usual):
            word = file.spans.starts[np.argmax(types.ids == types.names.index(rarer))]
            yield word, f"{quoted(rarer)} is elsewhere {quoted(usual)}: see id-convert --map"


def tag_faults(file: Annotation, scheme: Scheme) -> Iterator[DataError]:
    for word, cause in (*_illegal(file, scheme), *_respelt(file)):
        yield DataError(cause, file.source, int(file.lines[word]))
