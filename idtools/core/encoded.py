"""Words as ranges of UTF-8 bytes, for work that need not make a string of each."""

from dataclasses import dataclass

import numpy as np

from idtools.core.arrays import MIXER, Array, ranges
from idtools.core.tags import Tags

KEY_BYTES = 15
CASE_BITS = np.uint64(int.from_bytes(b" " * 8))  # set in a key, they make its letters small
_WORDS_AT_ONCE = 1 << 14
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


def to_bytes(text: str) -> Array:
    """With room at the end, so that a key can be read from any word."""
    return np.frombuffer(text.encode(errors="surrogatepass") + bytes(KEY_BYTES + 1), np.uint8)


@dataclass(frozen=True, eq=False)
class EncodedWords:
    """`data` is from `to_bytes`. The words are in order."""

    data: Array
    starts: Array
    lengths: Array

    @staticmethod
    def of(words: list[str]) -> "EncodedWords":
        lengths = np.array([len(word.encode(errors="surrogatepass")) for word in words], np.int64)
        return EncodedWords(to_bytes("".join(words)), lengths.cumsum() - lengths, lengths)

    def __getitem__(self, chosen: Array | slice) -> "EncodedWords":
        return EncodedWords(self.data, self.starts[chosen], self.lengths[chosen])

    def lines(self) -> bytes:
        """A word a line."""
        if len(self.starts) > _WORDS_AT_ONCE:  # or its index would be eight times its size
            starts = range(0, len(self.starts), _WORDS_AT_ONCE)
            return b"".join([self[at : at + _WORDS_AT_ONCE].lines() for at in starts])
        picked = self.data.take(ranges(self.starts, self.starts + self.lengths + 1))
        picked[np.cumsum(self.lengths + 1) - 1] = ord("\n")
        return picked.tobytes()

    def strings(self) -> list[str]:
        return self.lines().decode().split("\n")[:-1]

    def as_tags(self) -> Tags:
        """As `Tags.of` gives them, and quickly if they are few and short."""
        if self.lengths.max(initial=0) > KEY_BYTES:
            return Tags.of(self.strings())
        low, high = self.keys()
        _, firsts, ids = np.unique(low * MIXER + high, return_index=True, return_inverse=True)
        are_same = np.all(low == low[firsts][ids]) and np.all(high == high[firsts][ids])
        if not are_same:
            return Tags.of(self.strings())
        order = firsts.argsort()
        return Tags(self[firsts[order]].strings(), order.argsort()[ids])

    def caseless_keys(self) -> Array:
        """Return a hash of each word, which ignores the case of its ASCII letters."""
        low, high = self.keys()
        return ((low | CASE_BITS) * MIXER + (high | CASE_BITS >> np.uint64(8))) * MIXER

    def keys(self) -> tuple[Array, Array]:
        """Two numbers that are a word's length and first `KEY_BYTES` bytes: all of a short one."""
        eights = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=(1,))
        low = eights[self.starts] & _MASKS.take(self.lengths, mode="clip")
        high = eights[self.starts + 8] & _MASKS[:8].take(self.lengths - 8, mode="clip")
        return low, high | (np.minimum(self.lengths, 254).astype(np.uint64) << np.uint64(56))
