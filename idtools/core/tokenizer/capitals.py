"""Telling a common word with a capital, which starts a sentence, from a name."""

import re

import numpy as np

from idtools.core.arrays import MIXER, Array
from idtools.core.tokenizer.words import LOWER, Words

_DERIVED = re.compile(rb"Pe\w{3,}[^w]an|(?:Di|Me)\w{3,}kan|Se(?:orang|buah)")


def _usually_small(words: Words, places: Array) -> Array:
    """Whether each one's own text has it in lower case at least as often as with a capital."""

    def keys(chosen: Array) -> Array:
        setting = words.owners(chosen) << 32 | words.lengths(chosen)
        return words.keys(chosen) * MIXER + setting.astype(np.uint64)

    def outlines(chosen: Array | slice) -> Array:
        lengths = (words.ends[chosen] - words.starts[chosen]) & 15
        return (words.initials[chosen] & 31).astype(np.int64) << 4 | lengths

    is_wanted = np.zeros(1 << 9, bool)
    is_wanted[outlines(places)] = True
    alike = np.flatnonzero(is_wanted[outlines(slice(words.size))])
    distinct, which = np.unique(keys(alike), return_inverse=True)
    balance = np.bincount(which, np.where(words.begin(alike, LOWER), 1, -1))
    return balance[distinct.searchsorted(keys(places))] >= 0


def are_common(words: Words, places: Array) -> Array:
    if not len(places):
        return np.zeros(0, bool)
    is_derived = [bool(_DERIVED.fullmatch(words.text(at))) for at in places.tolist()]
    return _usually_small(words, places) | np.array(is_derived)
