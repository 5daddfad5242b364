"""Work done once per word type, in bounded memory."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count, islice
from threading import Lock

import numpy as np

from idtools.core.arrays import MIXER, Array
from idtools.core.block import Block
from idtools.core.encoded import KEY_BYTES, EncodedWords

_WORDS_AT_ONCE = 1 << 15
_CHARACTERS_PER_TYPE = 32
_SLOT_BITS = 18
_NO_KEY = np.iinfo(np.uint64).max


class TypeCache:
    """A row of numbers for each word. When full it starts afresh: common words soon return."""

    def __init__(self, compute: Callable[[list[str]], Array], capacity: int = 1 << 17) -> None:
        self._compute = compute
        self._capacity = capacity
        example = compute(["a"])
        self._rows = np.empty((capacity + _WORDS_AT_ONCE, example.shape[1]), example.dtype)
        # A short cut past the index: a slot suggests a row, and that row's key confirms it.
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._keys = np.empty((2, len(self._rows)), np.uint64)
        self._lock = Lock()
        self._clear()

    def _clear(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._characters = 0
        self._keys[1] = _NO_KEY

    def __len__(self) -> int:
        return len(self._index)

    def __call__(self, block: Block) -> Array:
        rows = np.empty((block.size, self._rows.shape[1]), self._rows.dtype)
        with self._lock:
            try:
                for start in range(0, block.size, _WORDS_AT_ONCE):
                    part = slice(start, start + _WORDS_AT_ONCE)
                    if max(len(self), self._characters // _CHARACTERS_PER_TYPE) > self._capacity:
                        self._clear()
                    if block.encoded is None:
                        places = self._find(block.tokens[part])
                    else:
                        places = self._find_encoded(block.encoded[part])
                    self._rows.take(places, 0, rows[part], "clip")
            except BaseException:
                self._clear()  # or words would stay listed whose rows were never filled
                raise
        return rows

    def _find(self, words: list[str]) -> Array:
        known = len(self)
        places = np.fromiter(map(self._index.__getitem__, words), np.int64, len(words))
        if new := list(islice(reversed(self._index), len(self) - known))[::-1]:
            self._rows[known : len(self)] = self._compute(new)
            self._characters += sum(map(len, new))
        return places

    def _find_encoded(self, words: EncodedWords) -> Array:
        """Only the words that the short cut misses ever become strings."""
        low, high = words.keys()
        slots = ((low * MIXER + high) * MIXER >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        places = self._slots.take(slots)
        differs = (self._keys[0].take(places) != low) | (self._keys[1].take(places) != high)
        missed = np.flatnonzero(differs | (words.lengths > KEY_BYTES))
        places[missed] = self._slots[slots[missed]] = found = self._find(words[missed].strings())
        self._keys[:, found] = low[missed], high[missed]
        return places
