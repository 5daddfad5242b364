"""What the capitals of some sentences say about where their names are."""

from enum import IntFlag, auto
from functools import lru_cache

import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.tags import Tags
from idtools.core.tokenizer import lexicon
from idtools.transfer.evidence import Evidence
from idtools.transfer.matching.folding import fold

_KNOWN_WORDS = 1 << 17
_NOUN, _COMMON, _PLAIN = (
    0.95,
    0.5,
    0.1,
)  # of a word's uses in mid-sentence, the share with a capital
_PROSE = 0.25  # of a sentence's words in lower case; a headline has fewer
_OPENERS = frozenset("\"':.?!\u201c\u2018") | {"``"}
_FUNCTION_WORDS = frozenset(f"{lexicon.OPENERS} {lexicon.SMALL_WORDS}".lower().split())
_LINKS = frozenset("dan & - of the for and bin binti van von de del der da al el".split())


class Trait(IntFlag):
    CAPITAL = auto()  # anywhere in it
    UPPER = auto()
    LOWER = auto()
    COMMON = auto()
    PLAIN = auto()
    OPENER = auto()
    LINK = auto()  # may stand inside a name
    NUMBER = auto()
    BRACKET = auto()  # glued before it
    NOUN = auto()  # or any word that is no name at times


class Describer:
    """A word's folded form and its traits."""

    def __init__(self, evidence: Evidence, keeps_case: bool) -> None:
        self._evidence, self._keeps_case = evidence, keeps_case
        self.describe = lru_cache(_KNOWN_WORDS)(self._describe)

    def _describe(self, word: str) -> tuple[str, int]:
        key = fold(word, self._keeps_case)
        share = self._evidence.capital_share(word if "-" in word or not key.strip() else key)
        share *= key.lower() not in _FUNCTION_WORDS  # they open so many quotations
        traits = (
            word != word.lower(),
            word.isupper() and len(key) > 1,
            word.islower(),
            share < _COMMON,
            share < _PLAIN,
            word in _OPENERS,
            word in _LINKS,
            key.isdecimal(),
            word.startswith("("),
            share < _NOUN,
        )
        return key, sum(1 << place for place, holds in enumerate(traits) if holds)


class Capitals:
    """Each attribute has a value for each word of a block."""

    def __init__(self, block: Block, describer: Describer) -> None:
        types = Tags.of(block.tokens)
        keys, traits = zip(*map(describer.describe, types.names), strict=True)
        self.keys, self._traits = Tags(keys, types.ids), types.spread(traits, int)
        self._bounds = bounds = block.bounds
        self.capital, self.upper = self.has(Trait.CAPITAL), self.has(Trait.UPPER)
        lower = self.has(Trait.LOWER)
        lowers, capitals = (np.add.reduceat(own, bounds[:-1]) for own in (lower, self.capital))
        self.in_prose = np.repeat(lowers >= _PROSE * (lowers + capitals), np.diff(bounds))
        lettered = np.cumsum(lower | self.capital)
        earlier = np.repeat(np.append(0, lettered)[bounds[:-1]], np.diff(bounds))
        opens = (lettered == earlier + 1) | self.after(self.has(Trait.OPENER))
        # Its capital is its own, and not its place's.
        self.telling = self.capital & self.in_prose & (~opens | self.upper)

    def has(self, trait: Trait) -> Array:
        return self._traits & int(trait) > 0

    def after(self, marked: Array) -> Array:
        """Whether each word follows a marked one of its sentence."""
        follows = np.roll(marked, 1)
        follows[self._bounds[:-1]] = False
        return follows

    def before(self, marked: Array) -> Array:
        precedes = np.roll(marked, -1)
        precedes[self._bounds[1:] - 1] = False
        return precedes

    def suspects(self, barred: Array) -> Array:
        """The words that may be part of a name, but for those that are known to be none."""
        capital = self.capital & ~barred
        is_linked = self.after(self.has(Trait.LINK) & self.after(capital & self.telling))
        is_lone = ~(self.after(capital) | self.before(capital) | is_linked)
        is_ordinary = self.has(Trait.COMMON) & is_lone & ~self.upper
        is_ordinary |= self.has(Trait.PLAIN) & ~self.telling
        return capital & ~(is_ordinary & self.in_prose)
