"""Where sentences start."""

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tokenizer import lexicon
from idtools.core.tokenizer.abbreviations import Abbreviations
from idtools.core.tokenizer.characters import CLOSING_QUOTE, DASH, ELLIPSIS, OPENING_QUOTE
from idtools.core.tokenizer.headlines import after_headlines
from idtools.core.tokenizer.words import DIGITS, LOWER, UPPER, Words, among

_STOPS = ".!?" + ELLIPSIS
_LONGEST_QUOTATION = 120  # in words. Past it, a quotation mark has more likely lost its partner.
_LONGEST_UNKNOWN_ABBREVIATION = 3


def _quotes(words: Words) -> tuple[Array, Array]:
    """The double quotation marks, and which of them open: by their spacing, or else by turns."""
    quotes = words.find('"' + OPENING_QUOTE + CLOSING_QUOTE)
    leans_left = words.glued[quotes] & ~words.begin(quotes - 1, "([:" + DASH)
    leans_right = words.glued[quotes + 1] & ~words.begin(quotes + 1, ",;:)]" + _STOPS)
    straight = words.begin(quotes, '"')
    sure = ~straight | (leans_left != leans_right)
    opens = np.where(straight, leans_right | ~sure, words.begin(quotes, OPENING_QUOTE))
    closes = ~sure & words.begin(quotes - 1, ",") & words.begin(quotes + 1, LOWER)
    closes |= words.line_breaks[quotes + 1] > 0
    opens &= ~closes
    sure |= closes
    same_line = np.diff(words.line_ends(quotes)) == 0
    sure[:-1] |= same_line & sure[1:] & ~opens[1:]
    sure[1:] |= ~same_line
    order = np.arange(len(quotes))
    last_sure = np.maximum.accumulate(order * sure)
    return quotes, opens[last_sure] ^ ((order - last_sure) % 2 == 1)


def _enclosed(words: Words, places: Array, marks: Array, opens: Array) -> Array:
    """Whether each place lies between an opening mark and the closing one that comes next."""
    paired = opens[:-1] & ~opens[1:] & (np.diff(marks) <= _LONGEST_QUOTATION)
    paired &= np.diff(words.line_ends(marks)) == 0
    return np.concatenate([[False], paired, [False]])[marks.searchsorted(places)]


def find_sentence_starts(words: Words, abbreviations: Abbreviations) -> Array:
    """A flag for each word. Sentences inside a quotation stay with it, as in the treebanks."""
    starts = words.line_breaks > 0
    quotes, opening = _quotes(words)
    is_stop = np.zeros(len(starts), bool)
    is_stop[words.find(_STOPS)] = True
    is_stop[abbreviations.stops], is_stop[abbreviations.final] = False, True

    # A sentence ends after a run of stops and closing marks.
    trails = is_stop.copy()
    brackets, singles = words.find("()[]"), words.find("',")
    trails[quotes[~opening]] = trails[brackets[words.begin(brackets, ")]")]] = True
    # A scraper that joins paragraphs with commas leaves `naik.,Menurut`.
    is_seam = is_stop[singles - 1] & words.glued[singles + 1]
    is_seam &= words.begin(singles + 1, UPPER + '",' + OPENING_QUOTE)
    trails[singles] = words.glued[singles] & (is_seam | words.begin(singles, "'"))
    marks = np.flatnonzero(trails)
    runs = np.flatnonzero((np.diff(marks, prepend=-2) > 1) | starts[marks])
    last = marks[np.append(runs[1:], len(marks))[: len(runs)] - 1]
    has_stop = np.logical_or.reduceat(is_stop[marks], runs)
    before, last = marks[runs][has_stop] - 1, last[has_stop]
    before[starts[before + 1]] = -1
    following = last + 1

    # `"Ayo!" katanya` and `Yahoo! merugi` go on, but text without capitals has sentences too.
    is_plain = words.begin(last, ".!?") & (words.lengths(last) == 1)
    is_word = words.lengths(before) > _LONGEST_UNKNOWN_ABBREVIATION
    is_word |= among(words.data[words.starts[before] + 1], UPPER)
    is_plain &= ~words.begin(before, UPPER) | (words.begin(last, ".") & is_word)
    is_plain &= ~words.listed(following, lexicon.SPEECH_VERBS) | words.begin(last, ".")
    ends = (is_plain | ~words.begin(following, LOWER)) & ~words.begin(following, ",;:/")
    ends &= (before >= 0) & ~(words.glued[following] & words.begin(following, DIGITS))

    def add(found: Array) -> None:
        enclosed = _enclosed(words, found, quotes, opening)
        enclosed |= _enclosed(words, found, brackets, words.begin(brackets, "(["))
        starts[found[~enclosed]] = True

    add(following[ends])
    add(after_headlines(words, starts, quotes, opening))
    return starts
