"""The compact model's front end: words to sentences laid end to end."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.engine.batching import Batch, cut_windows, within_budget
from idtools.engine.features import Vocabulary
from idtools.engine.type_cache import TypeCache

BATCH_WORDS = 4096
_CAPITALISED, _LOWER = 1, 2


def summed_rows(vocabulary: Vocabulary, table: Array) -> Callable[[list[str]], Array]:
    """Each word's features summed in whole numbers, which is exact, and half as much to cache."""

    def vectors(words: list[str]) -> Array:
        rows = vocabulary.rows(words)
        total = np.zeros((len(words), table.shape[1]), np.int16)
        for feature in rows.T:
            total += table.take(feature, 0)
        return total

    return vectors


class Packing:
    """`describe` gives a row of whole numbers for each word: its features, or their sum."""

    def __init__(
        self,
        describe: Callable[[list[str]], Array],
        dilations: Sequence[int],
        budget: int = BATCH_WORDS,
    ) -> None:
        def with_case(words: list[str]) -> Array:
            rows = describe(words)
            cases = [
                _CAPITALISED * word[:1].isupper() or _LOWER * word[:1].islower() for word in words
            ]
            return np.column_stack([rows, np.array(cases, rows.dtype)])

        self._cache = TypeCache(with_case)
        self._nothing = describe([""])
        self._reach = sum(dilations)  # with this much overlap, windows change nothing
        self._budget = budget

    def sizes(self, block: Block) -> Array:
        return np.diff(block.bounds)

    def batches(self, block: Block) -> Iterator[Batch]:
        if not block.size:
            return
        rows = self._cache(block)
        # Capitals mean little in a headline, and their absence little where there are none at all.
        styles = np.bitwise_or.reduceat(rows[:, -1], block.bounds[:-1])
        styles = np.repeat(styles.astype(np.int64), np.diff(block.bounds))
        windows = cut_windows(block.bounds, np.arange(len(rows) + 1), self._budget, self._reach)
        for part in within_budget(windows.stops - windows.starts, self._budget):
            chosen = windows.take(part)
            lengths = chosen.stops - chosen.starts
            read = np.append(0, ranges(chosen.starts, chosen.stops))
            before = read - np.append(0, np.repeat(chosen.starts, lengths))
            after = np.append(1, np.repeat(chosen.stops, lengths)) - read - 1
            described, style = rows[read, :-1], styles[read]
            described[0], style[0] = self._nothing, 0
            words, owners = chosen.kept()
            picks = 1 + (bounds_of(lengths)[:-1] - chosen.starts)[owners] + words
            yield Batch((described, style, before, after), picks, words)
