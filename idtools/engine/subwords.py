"""A transformer's front end: words to batches of subwords. A word is scored at its first one."""

from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.engine.batching import Batch, Windows, cut_windows, within_budget
from idtools.engine.type_cache import TypeCache

MAX_WINDOW = 256
_MAX_WORD_CHARACTERS = 100
_MAX_WORD_SUBWORDS = 16
_BATCH_SUBWORDS = 256
_NONE = -1


class Subwords:
    """Without `padding`, a batch holds windows of one length, so none can affect another."""

    def __init__(self, tokenizer: Tokenizer, window: int, padding: bool = False) -> None:
        self.tokenizer, self._padding = tokenizer, padding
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
        rows = np.full((len(words), self._word_limit), _NONE, np.int32)
        for row, text, ids in zip(rows, texts, self._encode(texts), strict=True):
            if not self._control.isdisjoint(ids):  # `<s>` is in XLM-R's own vocabulary
                ids = [id_ for id_ in self._encode([" ".join(text)])[0] if id_ not in self._control]
            # An invisible word has no subwords, and still needs a tag.
            ids = ids[: self._word_limit] or [self._unknown]
            row[: len(ids)] = ids
        return rows

    def _flatten(self, block: Block) -> tuple[Array, Array]:
        rows = self._cache(block)
        used = rows != _NONE
        return rows[used], bounds_of(used.sum(1))

    def sizes(self, block: Block) -> Array:
        """Each sentence's length as the encoder sees it."""
        return np.diff(self._flatten(block)[1][block.bounds]) + self._frame

    def batches(self, block: Block) -> Iterator[Batch]:
        ids, offsets = self._flatten(block)
        windows = cut_windows(block.bounds, offsets, self._limit, self._margin)
        lengths = offsets[windows.stops] - offsets[windows.starts]
        if self._padding:
            yield self._batch(windows, ids, offsets)
            return
        for length in np.unique(lengths)[::-1]:
            alike = np.flatnonzero(lengths == length)
            for part in within_budget(lengths[alike] + self._frame, _BATCH_SUBWORDS):
                yield self._batch(windows.take(alike[part]), ids, offsets)

    def _batch(self, windows: Windows, ids: Array, offsets: Array) -> Batch:
        firsts, ends = offsets[windows.starts], offsets[windows.stops]
        lengths, lead = ends - firsts, len(self._opening)
        width = int(lengths.max()) + self._frame
        places = np.arange(width) - lead - lengths[:, None]  # 0 just after a window's last subword
        grid = np.full(places.shape, self._unknown, np.int64)
        grid[:, :lead] = self._opening
        grid[:, lead:][places[:, lead:] < 0] = ids[ranges(firsts, ends)]
        for place, id_ in enumerate(self._closing):
            grid[places == place] = id_
        words, owners = windows.kept()
        picks = owners * width + lead + offsets[words] - firsts[owners]
        mask = [places < len(self._closing)] if self._padding else []
        return Batch((grid, *mask), picks, words)
