"""Whether two languages' words are the same word, spelt each in its own way."""

import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

_SHORTEST, _LONGEST = 4, 40
_LIKENESS = 0.7


@lru_cache(1 << 16)
def _plain(word: str) -> str:
    """Without accents or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word)))


@lru_cache(1 << 16)
def are_alike(first: str, second: str) -> bool:
    """Of words in lower case, such as university and universitas."""
    first, second = _plain(first), _plain(second)
    short, long = sorted((len(first), len(second)))
    if short < _SHORTEST or long > _LONGEST or first == second:
        return first == second != ""
    least = _LIKENESS * (short + long) / 2  # letters in common
    if sum(map(second.__contains__, first)) < least or short < least:
        return False
    return SequenceMatcher(None, first, second).ratio() >= _LIKENESS


def is_capitalised(word: str) -> bool:
    """As Sari, eBay and al-Qaeda are."""
    return word != word.lower()
