"""The compact model's view of a word: its letters, affixes and shape, as rows of one table.

The hashes are part of the model format: a change here needs a new format version.
"""

import string
import unicodedata
from collections.abc import Callable

import numpy as np

from idtools.core.arrays import MIXER, Array, bounds_of

_MAX_CHARACTERS = 40
_EDGE_MARKS = string.punctuation + "\u201c\u201d\u2018\u2019\u2026\u200b\ufeff"
_PREFIXES = np.array([1, 2, 3, 4, 6])
_SUFFIXES = np.array([1, 2, 3, 4, 6])
# In order: the word, its parts before and after a hyphen, prefixes, suffixes, and its shape.
WHOLE_WORD_FEATURES = 3
FEATURES = WHOLE_WORD_FEATURES + len(_PREFIXES) + len(_SUFFIXES) + 1
# The parts of `Jokowi-Kalla` are the words `jokowi` and `kalla`.
_SALTS = np.array([0, 0, 0, *range(1, FEATURES - 2)], np.uint64) * np.uint64(0xD6E8FEB86659FD93)
_BASE = 0x100000001B3
_SLOT_BITS = 20
BLANK_ROW = FEATURES  # the rows before it stand for an unknown value of each feature
RESERVED_ROWS = FEATURES + 1


def _code_points(words: list[str]) -> tuple[Array, Array]:
    text = "".join(words).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(text, np.uint32), bounds_of(list(map(len, words)))


def _map_characters(points: Array, change: Callable[[str], str]) -> Array:
    table = np.bincount(points)
    present = np.flatnonzero(table)
    table[present] = [ord(change(chr(point))[0]) for point in present.tolist()]
    return table[points]


def _folded(character: str) -> str:
    return "0" if character.isdigit() else character.lower()


def _shape(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    if character.isdigit():
        return "0"
    return '"' if character in "\u201c\u201d" else "'" if character in "\u2018\u2019" else character


def _hash_substrings(points: Array, starts: Array, stops: Array) -> Array:
    """A polynomial hash of each range, from running sums, so a range of any length costs alike."""
    powers, inverses = (
        np.full(len(points) + 1, base, np.uint64).cumprod()
        for base in (_BASE, pow(_BASE, -1, 1 << 64))
    )
    sums = np.zeros(len(points) + 1, np.uint64)
    np.cumsum(points.astype(np.uint64) * powers[:-1], out=sums[1:])
    return (sums[stops] - sums[starts]) * inverses[starts]


def _letter_hashes(words: list[str]) -> Array:
    points, bounds = _code_points([word.strip(_EDGE_MARKS) or word for word in words])
    first, end = bounds[:-1, None], bounds[1:, None]
    hyphens = np.concatenate([[-1], np.flatnonzero(points == ord("-")), [len(points)]])
    first_hyphen = hyphens[hyphens.searchsorted(first)]
    has_parts = first_hyphen < end
    head_end = np.where(has_parts, first_hyphen, first)
    tail_start = np.where(has_parts, hyphens[hyphens.searchsorted(end) - 1] + 1, end)
    # An affix is shorter than its word; the others are empty, and an empty range hashes to 0.
    prefix_ends = np.where(first + _PREFIXES < end, first + _PREFIXES, first)
    suffix_starts = np.where(end - _SUFFIXES > first, end - _SUFFIXES, end)
    starts = np.hstack([first, first, tail_start, first.repeat(len(_PREFIXES), 1), suffix_starts])
    stops = np.hstack([end, head_end, end, prefix_ends, end.repeat(len(_SUFFIXES), 1)])
    return _hash_substrings(_map_characters(points, _folded), starts, stops)


def _shape_hashes(words: list[str]) -> Array:
    """`(Jokowi-JK)` has the shape `(Xxx-XX)`: no more than two of a kind in a row."""
    points, bounds = _code_points(words)
    shapes = _map_characters(points, _shape)
    kept = np.ones(len(shapes) + 2, bool)
    kept[2:-2] = (shapes[2:] != shapes[1:-1]) | (shapes[2:] != shapes[:-2])
    kept[bounds] = kept[bounds + 1] = True
    short = bounds_of(kept[:-2])[bounds]
    return _hash_substrings(shapes[kept[:-2]], short[:-1, None], short[1:, None])


def feature_keys(words: list[str]) -> Array:
    """A 32-bit key for each feature of each word, [N, FEATURES]; 0 where it has none."""
    words = [word[:_MAX_CHARACTERS] for word in words]
    words = [
        word if word.isascii() else unicodedata.normalize("NFKC", word).replace("\u00ad", "")
        for word in words
    ]
    hashes = np.hstack([_letter_hashes(words), _shape_hashes(words)])
    mixed = (hashes + _SALTS) * MIXER
    mixed = (mixed ^ (mixed >> np.uint64(29))) * MIXER
    return np.where(hashes == 0, 0, mixed >> np.uint64(32)).astype(np.uint32)


def _slots_of(keys: Array) -> Array:
    return keys >> (32 - _SLOT_BITS)


class Vocabulary:
    """Finds the row of each feature. `keys` has each row's key."""

    def __init__(self, keys: Array) -> None:
        self.keys = keys
        rows, slots = np.arange(BLANK_ROW, len(keys), dtype=np.int32), _slots_of(keys[BLANK_ROW:])
        self._row_at = np.zeros(1 << _SLOT_BITS, np.int32)
        self._row_at[slots[::-1]] = rows[::-1]
        # Of the keys that share a slot, the commonest has it, and the others are searched for.
        displaced = rows[self._row_at[slots] != rows]
        self._displaced_rows = np.append(BLANK_ROW, displaced[keys[displaced].argsort()])
        self._displaced_keys = keys[self._displaced_rows]

    def rows(self, words: list[str]) -> Array:
        keys = feature_keys(words)
        rows = self._row_at.take(_slots_of(keys))
        is_taken = (self.keys.take(rows) != keys) & (rows > 0)
        positions = self._displaced_keys.searchsorted(keys[is_taken])
        rows[is_taken] = self._displaced_rows.take(positions, mode="clip")
        return np.where(self.keys.take(rows) == keys, rows, np.arange(FEATURES, dtype=np.int32))
