"""Work done once per word type, in bounded memory."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count, islice
from threading import Lock

import numpy as np

from idtools.core.arrays import Array

_WORDS_AT_ONCE = 1 << 15
_CHARACTERS_PER_TYPE = 32


class TypeCache:
    """A row of numbers for each word. When full it starts afresh: common words soon return."""

    def __init__(self, compute: Callable[[list[str]], Array], capacity: int = 1 << 17) -> None:
        self._compute = compute
        self._capacity = capacity
        example = compute(["a"])
        self._rows = np.empty((capacity + _WORDS_AT_ONCE, example.shape[1]), example.dtype)
        self._lock = Lock()
        self._clear()

    def _clear(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._characters = 0

    def __len__(self) -> int:
        return len(self._index)

    def __call__(self, words: list[str]) -> Array:
        rows = np.empty((len(words), self._rows.shape[1]), self._rows.dtype)
        with self._lock:
            try:
                for start in range(0, len(words), _WORDS_AT_ONCE):
                    places = self._places(words[start : start + _WORDS_AT_ONCE])
                    self._rows.take(places, 0, rows[start : start + len(places)], "clip")
            except BaseException:
                self._clear()  # or words would stay listed whose rows were never filled
                raise
        return rows

    def _places(self, words: list[str]) -> Array:
        if len(self) > self._capacity or self._characters > self._capacity * _CHARACTERS_PER_TYPE:
            self._clear()
        known = len(self)
        places = np.fromiter(map(self._index.__getitem__, words), np.int64, len(words))
        if new := list(islice(reversed(self._index), len(self) - known))[::-1]:
            self._rows[known : len(self)] = self._compute(new)
            self._characters += sum(map(len, new))
        return places
