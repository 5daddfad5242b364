"""Text to words and marks. A full stop is split off here, even an abbreviation's."""

import re
import string
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.encoded import CASE_BITS, KEY_BYTES, EncodedWords
from idtools.core.tokenizer.characters import EXTENDER, SYMBOL
from idtools.core.tokenizer.lexicon import DOMAINS
from idtools.core.tokenizer.seams import find_seams

UPPER, LOWER, DIGITS = string.ascii_uppercase, string.ascii_lowercase, string.digits
ALPHANUMERIC = UPPER + LOWER + DIGITS
MARGIN = 4  # rules may look this far past the last word, or before the first
_KNOTS = "-.,:/'`&@#$_" + EXTENDER
DOMAIN = (
    rf"(?:[\w-]{{1,63}}+\.){{1,4}}(?:{DOMAINS.replace(' ', '|')}"
    r"|COM|CO|ID|NET|ORG|Com)\b(?:\.(?:[a-z]{2}|ID)\b)?"
)
_NO_OPENER = r"(?!(?:Ia|Dia|Ini|Itu|Hal|Di|Dan)\b)"  # of a next sentence that is glued on
# Degrees and initials, without their last full stop: S.H, M.Si, Ph.D, a.n
DOTTED = (
    rf"(?:[A-Z]|Ph|Sp|Dipl)(?:\.{_NO_OPENER}[A-Z](?:[a-z]{{0,2}}|[A-Z]{{1,2}}"
    r"|arm|omm|ech)\b){1,5}|[a-z](?:\.[a-z]\b){1,3}"
)
_LETTER = rf"[\w{EXTENDER}]"
_ADDRESS_END = r"(?:[!#-&*-;=?-Z_a-z~]{0,2000}[\w/])"
# A year, slashes and a capital, as in 24/Pid.B/2023/PN.Jkt.Sel.
_DOCUMENT_NUMBER = (
    r"(?=[\w./-]{0,60}?/[\w./-]{0,60}?(?<!\d)(?:19|20)\d\d(?!\d)|(?:19|20)\d\d/[A-Z]++[./])"
    r"(?=[\d./-]{0,60}+[A-Z])(?=[A-Z.-]{0,20}+\d)\w{1,20}+(?:[-/]\w{1,20}+"
    rf"|\.(?:\d++|(?<!\d\.){_NO_OPENER}[A-Z][A-Za-z]{{0,2}}+)\b){{1,20}}+"
)
_WORD = rf"""
      [A-Za-z]++(?:-[A-Za-z]++)*+(?![^ ])                # most, so tried first
    | (?:https?://|www\.){_ADDRESS_END}
    | [\w][\w.+-]{{0,63}}+@[\w-]{{1,63}}+(?:\.[a-z\d-]++)++
    | (?=[A-Z]){DOMAIN}(?=/[A-Z][A-Za-z]*+(?![-/\d_]))    # a photo credit: KOMPAS.com/Sari
    | {DOMAIN}(?:/{_ADDRESS_END})?
    | [a-z]{{0,20}}+[A-Z]\w{{2,63}}+\.(?:com|co\.id)[A-Za-z]{{2}}\w*+  # with words glued on
    | {_DOCUMENT_NUMBER}
    | {DOTTED}
    | [A-Z](?:\.\d++)++                                   # B.1.617
    | @\w++(?:\.[a-z\d_]\w*+)++
    | (?:[@\#]|[A-Z]{{0,2}}\$(?=\d))?\w{_LETTER}*+
      (?:(?:[-'`&]|(?<=\d)[.,:/](?=\d))\w{_LETTER}*+)*+
    | \.{{2,}} | -{{2,}} | `` | ''
    | [^ ](?:{EXTENDER}++{SYMBOL}?)*+
"""


@cache
def _pattern() -> re.Pattern[bytes]:
    return re.compile(_WORD.encode(), re.VERBOSE)


@cache
def _table(characters: str) -> bytes:
    return bytes(chr(code) in characters for code in range(256))


def among(codes: Array | bytes, characters: str) -> Array:
    """Whether each byte is one of some characters."""
    return np.frombuffer(bytes(codes).translate(_table(characters)), bool)


@cache
def _lexicon_keys(lexicon: str) -> Array:
    padded = [word.encode()[:8].ljust(8) for word in lexicon.split()]
    return np.sort(np.frombuffer(b"".join(padded), "<u8") | CASE_BITS)


@dataclass(frozen=True, eq=False)
class Words:
    """`size` words. Each array has `MARGIN` more: blanks, each on a line of its own."""

    plain: bytes
    size: int
    starts: Array
    ends: Array
    initials: Array
    glued: Array  # to the word before
    line_breaks: Array  # before it: none, one, or two for more
    text_starts: Array  # the first word of each text, and `size`

    @cached_property
    def data(self) -> Array:
        return np.frombuffer(self.plain, np.uint8)

    @cached_property
    def line_starts(self) -> Array:
        return np.flatnonzero(self.line_breaks)

    def line_ends(self, places: Array) -> Array:
        """The first word of the next line, for each."""
        return self.line_starts[self.line_starts.searchsorted(places, "right")]

    def lengths(self, places: Array) -> Array:
        return self.ends[places] - self.starts[places]

    def find(self, initials: str) -> Array:
        return np.flatnonzero(among(self.initials, initials))

    def begin(self, places: Array, initials: str) -> Array:
        return among(self.initials[places], initials)

    def keys(self, places: Array) -> Array:
        """Each one's first eight letters, in lower case, as a number."""
        return (
            EncodedWords(self.data, self.starts[places], self.lengths(places)).keys()[0] | CASE_BITS
        )

    def owners(self, places: Array) -> Array:
        """The text that each is in."""
        return self.text_starts.searchsorted(places, "right") - 1

    def listed(self, places: Array, lexicon: str) -> Array:
        """Whether each is in a list, by its first eight letters in any case."""
        known = _lexicon_keys(lexicon)
        keys = self.keys(places)
        return known.take(known.searchsorted(keys), mode="clip") == keys

    def text(self, place: int) -> bytes:
        return self.plain[self.starts[place] : self.ends[place]]


def _runs(plain: bytes) -> tuple[Array, Array]:
    """Each run of letters and digits, and each other mark."""
    solid, inked = among(plain, ALPHANUMERIC), ~among(plain, " \n")
    goes_on = solid[1:] & solid[:-1]
    opens = inked.copy()
    opens[1:] &= ~goes_on
    inked[:-1] &= ~goes_on
    return np.flatnonzero(opens), np.flatnonzero(inked) + 1


def _carried_on(data: Array, starts: Array, ends: Array, initials: Array) -> Array:
    """The runs that belong to the word before. Only the few stretches in doubt meet the pattern."""
    glued = starts[1:] == ends[:-1]
    marks = np.flatnonzero(among(initials, _KNOTS))
    following = data[ends[marks]]
    binds = among(following, ALPHANUMERIC + "/") | (following == initials[marks])
    knots = marks[binds | (initials[marks] == ord(EXTENDER))]
    stretches = np.flatnonzero(np.concatenate([[True], ~glued, [True]]))
    doubtful = stretches.searchsorted(knots, "right") - 1
    doubtful = doubtful[np.diff(doubtful, prepend=-1) > 0]
    firsts, stops = stretches[doubtful], stretches[doubtful + 1]
    text = data[ranges(starts[firsts], ends[stops - 1] + 1)].tobytes().replace(b"\n", b" ")
    words = _pattern().findall(text)
    is_start = np.zeros(len(text) + 1, bool)
    is_start[bounds_of(np.fromiter(map(len, words), np.int64, len(words)))] = True
    runs = ranges(firsts, stops)
    return runs[~is_start[bounds_of(ends[runs] - starts[runs])[:-1]]]


def _cut_at_seams(data: Array, starts: Array, ends: Array, origins: Array) -> tuple[Array, Array]:
    """Cut the words in which a name may start or end: those with a capital or a number."""
    initials = data[starts]
    ends_in_letter = data[ends - 1] >= ord("A")
    may_hold_name = among(initials, UPPER) | (among(initials, DIGITS) & ends_in_letter)
    capitals = np.flatnonzero(among(data, UPPER))
    inner_capitals = capitals[among(data[capitals - 1], LOWER + "-")]
    may_hold_name[starts.searchsorted(inner_capitals, "right") - 1] = True
    chosen = np.flatnonzero(may_hold_name)
    cuts = find_seams(EncodedWords(data, starts[chosen], ends[chosen] - starts[chosen]), origins)
    following = starts.searchsorted(cuts)
    return np.insert(starts, following, cuts), np.insert(ends, following - 1, cuts)


def split_words(plain: bytes, origins: Array) -> Words:
    """`plain` is from `Characters`, and its texts start at `origins`."""
    margin = np.full(MARGIN, len(plain))
    plain += b" " * (KEY_BYTES + 1)
    data = np.frombuffer(plain, np.uint8)
    starts, ends = _runs(plain)
    initials = data[starts]
    kept = np.ones(len(starts) + 1, bool)
    kept[_carried_on(data, starts, ends, initials)] = False
    starts, ends = _cut_at_seams(data, starts[kept[:-1]], ends[kept[1:]], origins)
    starts, ends = np.append(starts, margin), np.append(ends, margin)
    size = len(starts) - MARGIN

    after_breaks = starts.searchsorted(np.flatnonzero(data == ord("\n")))
    line_breaks = np.zeros(len(starts), np.int8)
    line_breaks[after_breaks] = 1
    line_breaks[after_breaks[1:][np.diff(after_breaks) == 0]] = 2
    line_breaks[0] = line_breaks[size:] = 2
    glued = np.zeros(len(starts), bool)
    glued[1:size] = (starts[1:] == ends[:-1])[: max(size - 1, 0)]
    return Words(
        plain, size, starts, ends, data[starts], glued, line_breaks, starts.searchsorted(origins)
    )
