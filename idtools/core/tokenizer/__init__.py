"""Indonesian running text to sentences of tokens, many texts at a time.

Each rule is array work over all the tokens, and none looks from one text into another.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from idtools.core.arrays import Array
from idtools.core.encoded import EncodedWords
from idtools.core.located import Located, Ranges
from idtools.core.tokenizer.abbreviations import find_abbreviations
from idtools.core.tokenizer.asides import find_asides
from idtools.core.tokenizer.characters import Characters
from idtools.core.tokenizer.line_breaks import unwrap_lines
from idtools.core.tokenizer.markup import Cleaned
from idtools.core.tokenizer.sentences import find_sentence_starts
from idtools.core.tokenizer.words import split_words


class Tokenized(Located):
    """The sentences of some texts. With `whole_lines`, each text is one."""

    def __init__(
        self, texts: Sequence[str], whole_lines: bool = False, has_markup: bool = True
    ) -> None:
        self.texts = texts
        self._cleaned = Cleaned(texts, has_markup)
        self._characters = Characters(self._cleaned.text)
        words = split_words(self._characters.plain, self._cleaned.origins)
        if not whole_lines:
            words = unwrap_lines(words)
        abbreviations = find_abbreviations(words)
        opens = find_sentence_starts(words, abbreviations)
        asides = find_asides(words, opens)
        if whole_lines:
            opens = np.zeros_like(opens)
            opens[words.text_starts] = True

        kept = np.ones(words.size + 1, bool)
        kept[abbreviations.stops] = False
        self._starts, self._ends = (
            words.starts[: words.size][kept[:-1]],
            words.ends[: words.size][kept[1:]],
        )
        self.asides = asides[kept[:-1]]
        self.bounds = np.flatnonzero(opens[: words.size + 1][kept])
        self.text_bounds = self._starts[self.bounds[:-1]].searchsorted(self._cleaned.origins)

    @cached_property
    def encoded(self) -> EncodedWords:
        return self._characters.encode(self._starts, self._ends)

    @cached_property
    def tokens(self) -> list[str]:  # type: ignore[override]
        return self.encoded.strings()

    def locate(self, firsts: Array, stops: Array) -> tuple[Array, Array, Array]:
        return self._cleaned.locate(self._starts[firsts], self._ends[stops - 1])

    def split_at_markup(self, firsts: Array, stops: Array) -> dict[int, tuple[str, Ranges]]:
        return self._cleaned.split_at_markup(self._starts[firsts], self._ends[stops - 1])

    def tokens_by_text(self) -> list[list[str]]:
        cuts = self.bounds[self.text_bounds].tolist()
        return [self.tokens[start:stop] for start, stop in pairwise(cuts)]

    def spaced(self) -> Array:
        """Whether white space follows each token."""
        return self._ends < np.append(self._starts[1:], len(self._cleaned.text))[: self.size]
