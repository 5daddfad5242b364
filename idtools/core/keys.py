"""Large sets of strings as sorted 64-bit keys, which a model folder maps and need not parse.

The hash is part of the model format.
"""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from idtools.core.arrays import Array

_LAST = np.iinfo(np.uint64).max


def keys_of(texts: Iterable[str]) -> Array:
    digests = [blake2b(t.encode(errors="surrogatepass"), digest_size=8).digest() for t in texts]
    return np.frombuffer(b"".join(digests), "<u8")


class KeyIndex:
    """`keys` are sorted and distinct. Their rows count from 1: row 0 is for any other key."""

    def __init__(self, keys: Array) -> None:
        self._keys = np.append(keys, np.uint64(_LAST))
        # Keys are spread evenly, so their top bits say where to start looking.
        self._shift = np.uint64(63 - len(keys).bit_length())
        sizes = np.bincount(
            (keys >> self._shift).astype(np.int64), minlength=2 << len(keys).bit_length()
        )
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def rows(self, keys: Array) -> Array:
        places = self._starts.take((keys >> self._shift).view(np.int64))
        found = self._keys.take(places)
        behind = np.flatnonzero(found < keys)
        while len(behind):
            places[behind] += 1
            found[behind] = self._keys.take(places[behind])
            behind = behind[found[behind] < keys[behind]]
        return (places + 1) * ((found == keys) & (keys != _LAST))
