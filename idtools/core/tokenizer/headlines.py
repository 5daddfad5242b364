"""Sentences that follow a headline which has neither a full stop nor a line of its own."""

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tokenizer import lexicon
from idtools.core.tokenizer.capitals import are_common
from idtools.core.tokenizer.words import ALPHANUMERIC, DIGITS, LOWER, UPPER, Words, among

_LONGEST_HEADLINE = 7


def _speeches(words: Words, quotes: Array, opening: Array) -> Array:
    """`"Kami siap," katanya` is a whole sentence."""
    first, last = quotes[:-1], quotes[1:]
    is_speech = opening[:-1] & ~opening[1:] & words.begin(first + 1, UPPER)
    is_speech &= words.begin(last - 1, ",") & words.listed(last + 1, lexicon.SPEECH_VERBS)
    is_speech &= words.begin(first - 1, ALPHANUMERIC) & (last < words.line_ends(first) - 1)
    return first[is_speech & ~words.listed(first - 1, lexicon.NEVER_LAST)]


def after_headlines(words: Words, starts: Array, quotes: Array, opening: Array) -> Array:
    """Words with a capital that only the start of a sentence explains."""
    found = words.find(UPPER)
    found = found[words.begin(found - 1, LOWER + DIGITS)]
    found = found[words.begin(found + 1, LOWER + ",") | words.listed(found, "Menurut")]
    found = found[~starts[found] & (words.line_breaks[found + 1] == 0)]
    found = found[among(words.data[words.starts[found] + 1], LOWER)]
    for function_words in (lexicon.SMALL_WORDS, lexicon.NEVER_LAST):
        found = found[~words.listed(found - 1, function_words)]
    found = found[~words.listed(found, "Anda Dia Ia Kami")]  # capitals of respect
    found = found[~(words.listed(found, "Dan Total") & words.begin(found + 1, ","))]  # names
    is_opener = words.listed(found, lexicon.OPENERS)

    # Any other word must be a common one, and follow only a few words and no mark.
    others = found[~is_opener & words.begin(found - 1, LOWER) & words.begin(found + 1, LOWER)]
    fences = np.flatnonzero(starts | ~among(words.initials, ALPHANUMERIC))
    firsts = fences[fences.searchsorted(others) - 1]
    is_short = (others - firsts > 1) & (others - firsts <= _LONGEST_HEADLINE)
    is_short &= ~words.listed(firsts, f"{lexicon.OPENERS} {lexicon.TIMES}")
    is_short &= ~words.listed(others - 2, lexicon.AUXILIARIES)
    others = others[is_short & starts[firsts] & words.begin(firsts, UPPER + DIGITS)]
    others = others[~words.listed(others - 1, lexicon.SPEECH_VERBS)]
    others = others[~words.listed(others + 1, lexicon.NEVER_LAST)]
    others = others[are_common(words, others)]
    return np.concatenate([found[is_opener], others, _speeches(words, quotes, opening)])
