"""A transformer's front end: words to batches of subwords. A word is scored at its first one."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.engine.batching import Batch, Windows, cut_windows, padded_groups, within_budget
from idtools.engine.type_cache import TypeCache

_MAX_WORD_CHARACTERS = 100
_MAX_WORD_SUBWORDS = 16
_BATCH_SUBWORDS = 256
_NONE = -1


class Cut(NamedTuple):
    """A block in subwords and windows."""

    ids: Array
    offsets: Array  # where each word starts in them
    windows: Windows
    lengths: Array  # of the windows, once framed


class Framed(NamedTuple):
    """Some windows end to end, each between the encoder's opening and closing marks."""

    ids: Array
    lengths: Array
    words: Array  # those that they answer for
    owners: Array  # each word's window
    places: Array  # each word's first subword in that


class Subwords:
    """A batch holds windows of one length, so none can affect another."""

    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        probe = tokenizer.encode("a")
        inside = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening, self._closing = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
        specials = {
            place: token.content
            for place, token in tokenizer.get_added_tokens_decoder().items()
            if token.special
        }
        unknown = [place for place, text in specials.items() if "unk" in text.lower()]
        self._unknown = unknown[0] if unknown else probe.ids[inside[0]]
        self._control = set(specials) - {self._unknown}
        self._frame = len(self._opening) + len(self._closing)
        self._limit = window - self._frame
        self._margin = self._limit // 6
        self._word_limit = min(_MAX_WORD_SUBWORDS, self._limit - 2 * self._margin)
        self._cache = TypeCache(self._split)

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [
            found.ids for found in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        ]

    def _split(self, words: list[str]) -> Array:
        # The space makes a byte-level tokenizer see the start of a word; the others ignore it.
        texts = [" " + word[:_MAX_WORD_CHARACTERS] for word in words]
        split = self._encode(texts)
        for place, ids in enumerate(split):
            if not self._control.isdisjoint(ids):  # `<s>` is in XLM-R's own vocabulary
                [spelt] = self._encode([" ".join(texts[place])])
                split[place] = [id_ for id_ in spelt if id_ not in self._control]
        # An invisible word has no subwords, and still needs a tag.
        split = [ids[: self._word_limit] or [self._unknown] for ids in split]
        rows = np.full((len(words), self._word_limit), _NONE, np.int32)
        lengths = np.fromiter(map(len, split), int)
        rows[np.arange(self._word_limit) < lengths[:, None]] = list(chain.from_iterable(split))
        return rows

    def _flatten(self, block: Block) -> tuple[Array, Array]:
        rows = self._cache(block).ravel()
        used = np.flatnonzero(rows != _NONE)
        firsts = np.flatnonzero(used % self._word_limit == 0)
        return rows[used], np.append(firsts, len(used))

    def sizes(self, block: Block) -> Array:
        """Each sentence's length as the encoder sees it."""
        return np.diff(self._flatten(block)[1][block.bounds]) + self._frame

    def counts(self, block: Block) -> Array:
        """Each word's subwords."""
        return np.diff(self._flatten(block)[1])

    def _cut(self, block: Block) -> Cut:
        ids, offsets = self._flatten(block)
        windows = cut_windows(block.bounds, offsets, self._limit, self._margin)
        lengths = offsets[windows.stops] - offsets[windows.starts] + self._frame
        return Cut(ids, offsets, windows, lengths)

    def _framed(self, cut: Cut, chosen: Array | slice) -> Framed:
        windows, lengths = cut.windows.take(chosen), cut.lengths[chosen]
        firsts, ends = cut.offsets[windows.starts], cut.offsets[windows.stops]
        bounds, lead = bounds_of(lengths), len(self._opening)
        inner_starts, inner_ends = bounds[:-1] + lead, bounds[1:] - len(self._closing)
        ids = np.empty(bounds[-1], np.int64)
        ids[bounds[:-1, None] + np.arange(lead)] = self._opening
        ids[ranges(inner_starts, inner_ends)] = cut.ids[ranges(firsts, ends)]
        ids[inner_ends[:, None] + np.arange(len(self._closing))] = self._closing
        words, owners = windows.kept()
        return Framed(ids, lengths, words, owners, lead + cut.offsets[words] - firsts[owners])

    def batches(self, block: Block) -> Iterator[Batch]:
        cut = self._cut(block)
        for length in np.unique(cut.lengths)[::-1]:
            alike = np.flatnonzero(cut.lengths == length)
            for part in within_budget(cut.lengths[alike], _BATCH_SUBWORDS):
                framed = self._framed(cut, alike[part])
                picks = framed.owners * length + framed.places
                yield Batch((framed.ids.reshape(-1, length),), picks, framed.words)


class PaddedSubwords(Subwords):
    """A block is one batch; or with a `size`, batches of like lengths that are no larger padded."""

    def __init__(self, tokenizer: Tokenizer, window: int, size: int | None = None) -> None:
        super().__init__(tokenizer, window)
        self._size = size

    def _padded(self, framed: Framed) -> Batch:
        mask = np.arange(framed.lengths.max()) < framed.lengths[:, None]
        grid = np.full(mask.shape, self._unknown, np.int64)
        grid[mask] = framed.ids
        return Batch((grid, mask), framed.owners * mask.shape[1] + framed.places, framed.words)

    def batches(self, block: Block) -> Iterator[Batch]:
        cut = self._cut(block)
        for chosen in padded_groups(cut.lengths, self._size):
            yield self._padded(self._framed(cut, chosen))
