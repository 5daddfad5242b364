"""Words to each embedder's arrays. All of this is part of the model format.

A feeder takes a batch's sentences, and a grid [T, B] of the word at each place of the padded batch.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.block import Block
from idtools.core.keys import KeyIndex, keys_of
from idtools.core.tags import Tags
from idtools.engine.batching import padded
from idtools.engine.type_cache import TypeCache
from idtools.formats.vectors import Ngrams

Feeder = Callable[[Block, Array], tuple[Array, ...]]
Tables = Mapping[str, Array]
_MAX_CHARACTERS = 64
_END_BYTES = 12  # a longer word is spelt by its two ends
_OPENING, _CLOSING = 257, 258
_CACHED_VECTORS = 1 << 15
_DIGIT = re.compile(r"\d")
# What to look up where a word itself is missing, as many vectors have no capitals or digits.
_FALLBACKS: tuple[Callable[[str], str], ...] = (
    str.lower,
    lambda word: _DIGIT.sub("0", word.lower()),
    lambda word: _DIGIT.sub("#", word.lower()),
)


def rows_of(index: KeyIndex, words: list[str]) -> Array:
    rows = index.rows(keys_of(words))
    for change in _FALLBACKS:
        missing = np.flatnonzero(rows == 0)
        rows[missing] = index.rows(keys_of(change(words[place]) for place in missing.tolist()))
    return rows


def _words(shape: Mapping[str, Any], tables: Tables) -> Feeder:
    index = KeyIndex(tables["keys"])
    cache = TypeCache(lambda words: rows_of(index, words)[:, None].astype(np.int64))
    return lambda block, grid: (cache(block)[grid, 0],)


def _vectors(shape: Mapping[str, Any], tables: Tables) -> Feeder:
    index, table = KeyIndex(tables["keys"]), tables["vectors"]
    ngrams = Ngrams(tables["ngrams"], *shape["ngrams"]) if "ngrams" in tables else None

    def look_up(words: list[str]) -> Array:
        rows = index.rows(keys_of(words)) if ngrams else rows_of(index, words)
        vectors = table[rows].astype(np.float32)
        for place in np.flatnonzero(rows == 0).tolist() if ngrams else ():
            vectors[place] = ngrams.vector(words[place][:_MAX_CHARACTERS])  # type: ignore[union-attr]
        return vectors

    cache = TypeCache(look_up, _CACHED_VECTORS)
    return lambda block, grid: (cache(block)[grid],)


def spellings(block: Block, grid: Array) -> tuple[Array, ...]:
    """The bytes of each word type [L, U], their lengths, and the type at each place."""
    types = Tags.of(block.tokens)
    spelt = [word.encode(errors="surrogatepass") for word in types.names]
    spelt = [b[:_END_BYTES] + b[-_END_BYTES:] if len(b) > 2 * _END_BYTES else b for b in spelt]
    lengths = np.fromiter(map(len, spelt), np.int64) + 2
    bounds = bounds_of(lengths)
    symbols = np.frombuffer(b" " + b"  ".join(spelt) + b" ", np.uint8).astype(np.int64) + 1
    symbols[bounds[:-1]], symbols[bounds[1:] - 1] = _OPENING, _CLOSING
    return padded(symbols, lengths), lengths, types.ids[grid]


def _sentences_spelt(block: Block, grid: Array) -> tuple[Array, ...]:
    return *spellings(block, grid), np.diff(block.bounds)


class Letters:
    """Each sentence as a character model reads it: an opening mark, its words, and a space."""

    def __init__(self, shape: Mapping[str, Any], tables: Tables) -> None:
        self._is_backward, self._opening = shape["is_backward"], shape["opening"]
        alphabet = tables["alphabet"]  # each id's code point; 0 is for all others
        self._ids = np.zeros(alphabet.max() + 2, np.int64)
        self._ids[alphabet[1:]] = np.arange(1, len(alphabet))

    @staticmethod
    def sizes(block: Block) -> Array:
        """Each word's letters, with the space after it."""
        return np.fromiter(map(len, block.tokens), np.int64).clip(max=_MAX_CHARACTERS) + 1

    def lines(self, block: Block) -> tuple[Array, Array]:
        """The letters [C, B], and each sentence's number of them."""
        texts = map(" ".join, block.split([word[:_MAX_CHARACTERS] for word in block.tokens]))
        lines = [f"{self._opening}{text[::-1] if self._is_backward else text} " for text in texts]
        points = np.frombuffer("".join(lines).encode("utf-32-le", "surrogatepass"), np.uint32)
        lengths = np.fromiter(map(len, lines), np.int64)
        return padded(self._ids.take(points, mode="clip"), lengths), lengths

    def __call__(self, block: Block, grid: Array) -> tuple[Array, ...]:
        letters, _ = self.lines(block)
        offsets, lengths = bounds_of(self.sizes(block)), np.diff(block.bounds)
        if self._is_backward:
            passed = np.repeat(offsets[block.bounds[1:]], lengths) - offsets[:-1]
        else:
            passed = offsets[1:] - np.repeat(offsets[block.bounds[:-1]], lengths)
        steps = len(self._opening) + passed - 1
        return letters, steps[grid] * len(lengths) + np.arange(len(lengths))


def _subwords(shape: Mapping[str, Any], tables: Tables) -> Feeder:
    from tokenizers import Tokenizer

    from idtools.engine.subwords import PaddedSubwords

    subwords = PaddedSubwords(Tokenizer.from_buffer(tables["tokenizer"].tobytes()), shape["window"])

    def feed(block: Block, grid: Array) -> tuple[Array, ...]:
        [((ids, mask), picks, words)] = subwords.batches(block)
        firsts = np.empty(block.size, np.int64)
        firsts[words] = picks
        return tables["subwords"][ids], mask, firsts[grid], subwords.counts(block)[grid]

    return feed


FEEDERS: dict[str, Callable[[Mapping[str, Any], Tables], Feeder]] = {
    "vectors": _vectors,
    "words": _words,
    **dict.fromkeys(("char-cnn", "char-lstm", "char-global", "char-local"), lambda *_: spellings),
    "charlm": Letters,
    "bilm": lambda *_: _sentences_spelt,
    "transformer": _subwords,
}
