"""A feature tagger's front end: words to the rows of their features."""

from collections.abc import Iterator

import numpy as np

from idtools.classic.templates import Templates
from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.keys import KeyIndex
from idtools.engine.batching import Batch
from idtools.engine.type_cache import TypeCache

BATCH_WORDS = 1024


class Templated:
    def __init__(self, templates: Templates, keys: Array, size: int = BATCH_WORDS) -> None:
        self._templates, self._index, self._size = templates, KeyIndex(keys), size
        self._cache = TypeCache(templates.describe)

    def batches(self, block: Block) -> Iterator[Batch]:
        features = self._templates.features(self._cache(block), block.bounds)
        rows = np.stack(list(map(self._index.rows, features)))
        goes_on = np.ones(block.size, bool)
        goes_on[block.bounds[1:] - 1] = False
        for start in range(0, block.size, self._size):
            words = np.arange(start, min(start + self._size, block.size))
            read = slice(start, start + self._size + 1)  # a word's scores may need the next one's
            yield Batch((rows[:, read], goes_on[read]), words - start, words)
