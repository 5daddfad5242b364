"""The full stops that belong to the word before them."""

import re
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tokenizer import lexicon
from idtools.core.tokenizer.capitals import are_common
from idtools.core.tokenizer.characters import OPENING_QUOTE
from idtools.core.tokenizer.words import ALPHANUMERIC, DIGITS, DOTTED, LOWER, UPPER, Words

_LONGEST = 12
_LONGEST_OFFICE = 12  # in words, with its company


class Abbreviations(NamedTuple):
    stops: Array  # the places of their full stops
    final: Array  # those of them that end a sentence as well


def _are_dotted(words: Words, places: Array) -> Array:
    """Whether each is like `S.H`. Few have a full stop so early, and only those are matched."""
    data, starts, lengths = words.data, words.starts[places], words.lengths(places)
    dotted = np.any([(data[starts + at] == ord(".")) & (lengths > at) for at in (1, 2, 4)], 0)
    dotted &= words.begin(places, UPPER + LOWER)
    dotted[dotted] = [bool(re.fullmatch(DOTTED.encode(), words.text(at))) for at in places[dotted]]
    return dotted


def _name_goes_on(words: Words, places: Array) -> Array:
    before = np.maximum(places[:, None] - np.arange(3, _LONGEST_OFFICE), 0)
    is_office = words.listed(before.ravel(), lexicon.OFFICES).reshape(before.shape)
    is_office &= words.line_ends(before) == words.line_ends(places)[:, None]
    is_officer = is_office.any(1) & words.begin(places + 1, UPPER)
    is_officer &= ~words.listed(places, lexicon.OFFICES + " PT")
    return is_officer | words.listed(places, lexicon.AFTER_NAMES)


def find_abbreviations(words: Words) -> Abbreviations:
    stops = words.find(".")
    stops = stops[words.glued[stops] & (words.lengths(stops) == 1)]
    stops = stops[words.begin(stops - 1, ALPHANUMERIC) & (words.lengths(stops - 1) <= _LONGEST)]
    word, earlier, following = stops - 1, stops - 2, stops + 1
    opens_line, closes_line = words.line_breaks[word] > 0, words.line_breaks[following] > 0
    capital_follows = words.begin(following, UPPER)
    opener = capital_follows & words.listed(following, lexicon.OPENERS)
    opener |= words.begin(following, '"' + OPENING_QUOTE)
    is_letter = (words.lengths(word) == 1) & words.begin(word, UPPER)
    dotted = _are_dotted(words, word)
    doubtful = (is_letter | dotted) & capital_follows & ~closes_line & ~opens_line
    doubtful &= words.begin(following + 1, LOWER) & (words.lengths(following) > 2)
    opener[doubtful] |= are_common(words, following[doubtful])
    surely_ends = closes_line | opener

    is_label = words.listed(earlier, lexicon.LABELLED) | words.glued[word] & words.begin(
        earlier, "/+-"
    )
    is_label |= words.begin(word, "IVX") & words.begin(earlier, LOWER + DIGITS)
    is_initial = is_letter & (opens_line | ~is_label | ~capital_follows)
    is_item = (words.lengths(word) <= 2) & (opens_line | words.begin(earlier, ".:;"))
    is_item &= words.begin(word, DIGITS) & (opens_line | ~words.begin(earlier, ":") | ~opener)
    is_item |= opens_line & (words.lengths(word) == 1)

    joined = (is_initial | words.listed(word, lexicon.BEFORE_NAMES)) & ~surely_ends
    joined |= is_item & ~closes_line
    joined |= (
        words.listed(word, lexicon.BEFORE_NUMBERS) & ~closes_line & _is_number(words, following)
    )
    # `Direktur PT Contoh Tbk. Budi Santoso`, and `Pte. Ltd.`
    trailing = np.flatnonzero(words.listed(word, lexicon.AFTER_NAMES) & ~surely_ends)
    joined[trailing] |= ~capital_follows[trailing] | _name_goes_on(words, following[trailing])
    # `Sari, S.H. Ia` and `Sari, S.H. Hakim` end a sentence; `A.H. Nasution` does not.
    is_degree = ~opens_line & words.begin(earlier, ",") & ~words.begin(word, "AKR" + LOWER)
    is_degree &= capital_follows & ~_are_dotted(words, following)
    final = dotted & (surely_ends | is_degree & ~words.begin(following + 1, ","))
    return Abbreviations(stops[joined | dotted], stops[final])


def _is_number(words: Words, places: Array) -> Array:
    return words.begin(places, DIGITS) | words.listed(places, lexicon.ROMAN_NUMERALS)
