"""A corpus in parts, by a seed. A document stays whole, and equal ones stay together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError
from idtools.core.overlap import sentence_key
from idtools.core.tags import Tags
from idtools.formats.editing import as_one, without_sentences
from idtools.formats.table import Table


def _unit_bounds(table: Table, is_alone: bool) -> Array:
    """In sentences. A file that marks no documents, or is all one, is split by sentence."""
    size = len(table.bounds) - 1
    firsts = table.rows[table.bounds[:-1]].searchsorted(table.document_starts)
    bounds = np.union1d(firsts, [0, size])
    return np.arange(size + 1) if not len(firsts) or (is_alone and len(bounds) == 2) else bounds


def deal(groups: Array, shares: Sequence[float], seed: int) -> Array:
    """A part for each sentence, given its group's number. No part is empty."""
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    middles = (np.cumsum(sizes[order]) - sizes[order] / 2) / len(groups)
    cuts = middles.searchsorted(np.cumsum(shares)[:-1] / sum(shares))
    steps = np.arange(1, len(shares))
    cuts = np.maximum.accumulate((cuts - steps).clip(0, len(sizes) - len(shares))) + steps
    return cuts.searchsorted(order.argsort(), "right")[groups]


def split(
    inputs: Iterable[Iterable[Table]], shares: Sequence[float], seed: int
) -> Iterator[list[list[Table]]]:
    """For each share, the tables that it gets of each file, in their order."""
    files = [table for tables in inputs if (table := as_one(tables))]
    keys, lengths = [], []
    for table in files:
        bounds = _unit_bounds(table, len(files) == 1)
        cuts = pairwise(table.bounds[bounds].tolist())
        keys += [sentence_key(table.tokens[start:stop]) for start, stop in cuts]
        lengths += np.diff(bounds).tolist()
    units = Tags.of(keys)
    if len(units.names) < len(shares):
        cause = f"has too few different documents or sentences for {len(shares)} parts"
        raise DataError(cause, ", ".join(table.source for table in files) or None)
    parts = deal(units.ids.repeat(lengths), shares, seed)
    by_file = np.split(parts, np.cumsum([len(table.bounds) - 1 for table in files])[:-1])
    for part in range(len(shares)):
        yield [
            [without_sentences(table, own != part, drops_documents=True)]
            for table, own in zip(files, by_file, strict=True)
        ]
