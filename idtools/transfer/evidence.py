"""How the target language really writes its words, by which translations are chosen."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from idtools.core import presets
from idtools.core.block import Block
from idtools.formats.source import read_all_lines

_NAME_SHARE = 0.8
_ACCEPTED_SPELLING = 0.1
_UNSEEN_PHRASE = 0.1  # against its rarest word


@dataclass(frozen=True)
class Evidence:
    """Counts of words as written, where their case is not their position's."""

    counts: Counter[str]

    @staticmethod
    def of(text: Iterable[Block]) -> "Evidence":
        counts: Counter[str] = Counter()
        for block in text:
            tells = np.ones(block.size, bool)
            firsts = block.bounds[:-1]
            tells[firsts] = [block.tokens[place].islower() for place in firsts.tolist()]
            counts.update(filter(_is_word, compress(block.tokens, tells.tolist())))
        return Evidence(counts)

    @staticmethod
    def bundled() -> "Evidence":
        """Of Indonesian news."""
        lines = read_all_lines(str(presets.FOLDER / "indonesian.counts"), "utf-8")
        return Evidence(Counter({word: int(count) for word, count in map(str.split, lines)}))

    def ordinary(self, phrase: str) -> float:
        """How often it is written in lower case."""
        counts = [self.counts[word] for word in phrase.lower().split()]
        return min(counts) * _UNSEEN_PHRASE ** (len(counts) - 1)

    def as_name(self, phrase: str) -> float:
        """How often it is written with a capital."""
        words = phrase.lower().split()
        counts = [self.counts[word.capitalize()] + self.counts[word.upper()] for word in words]
        return min(counts) * _UNSEEN_PHRASE ** (len(counts) - 1)

    def capital_share(self, word: str) -> float:
        """Of its uses. One that the text lacks is taken for a name."""
        capitalised = self.as_name(word)
        total = capitalised + self.ordinary(word)
        return capitalised / total if total else 1.0

    def is_name(self, phrase: str) -> bool:
        capitalised = self.as_name(phrase)
        return capitalised > _NAME_SHARE * (capitalised + self.ordinary(phrase))

    def prefers(self, translation: str, name: str) -> bool:
        """Whether a name is hardly written as it is, against this translation."""
        return self.as_name(name) <= _ACCEPTED_SPELLING * self.as_name(translation)


def _is_word(token: str) -> bool:
    return token.replace("-", "").isalpha()
