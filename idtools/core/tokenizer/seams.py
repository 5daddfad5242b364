"""Places inside a word where a name starts or ends: `PresidenPrabowo`, `Rusia-Ukraina`, `BPJS-nya`.

A list of known words tells these apart from `iPhone`, `Ramadan` and `Soekarno-Hatta`. Short pieces
match that list by chance, so the rules ask for lengths. They were chosen on training text.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain, compress, pairwise

import numpy as np

from idtools.core.arrays import Array
from idtools.core.encoded import EncodedWords
from idtools.core.presets import FOLDER
from idtools.core.tokenizer import lexicon

_SHORTEST_WORD, _LONGEST_WORD = 5, 120
_CLITICS = frozenset(b"nya lah pun".split())
_PLACE_ENDINGS = frozenset(b"dalam jadi resmi".split())  # Telukdalam, Mekarjadi, Sukaresmi
_JOINING_WORDS = frozenset(lexicon.JOINING_WORDS.encode().split())
_NAME_PREFIXES = frozenset(lexicon.NAME_PREFIXES.encode().split())
_WORD_PREFIXES = frozenset(lexicon.WORD_PREFIXES.encode().split())
_ROMAN_NUMERALS = frozenset(lexicon.ROMAN_NUMERALS.encode().split())
_ADDRESS = re.compile(rb"[#@]|https?:|www\.|.*[@/]")
_DOMAIN_END = re.compile(
    rb"(?i)\.(?:%b)(?:\.[a-z]{2})?" % lexicon.DOMAINS.replace(" ", "|").encode()
)
_SMALL_BRAND = rb"(?:iPhone|iOS|detikcom|detik[A-Z])"
_PART = re.compile(
    rb"%b[a-z]*|[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]*(?:(?!%b)[a-z'])+|[A-Z]+|\d+(?:[.,:]\d+)*"
    % (_SMALL_BRAND, _SMALL_BRAND)
)
_ACRONYM = re.compile(rb"[A-Z]{2,}(?=[a-z]{2})")
_VERB = re.compile(rb"(?:me|di|ber|ter)[a-z]{5}")


class Evidence(IntEnum):
    """How much a seam can be trusted."""

    WEAK = 0  # only in a text that has a seam of the last kind
    STRONG = 1
    SCRAPED = 2  # `dilansirAFP`, which shows that a scraper lost spaces in this text


Seam = tuple[int, Evidence]


@cache
def _known_words() -> frozenset[bytes]:
    """Return the list, in which each word has its usual letter case."""
    return frozenset((FOLDER / "indonesian.words").read_bytes().split())


def _is_common(word: bytes) -> bool:
    return word.lower() in _known_words()


def _is_known(word: bytes) -> bool:
    known = _known_words()
    return word in known or word.lower() in known or word.title() in known or word.upper() in known


def _glued_ending(name: bytes, ending: bytes) -> Evidence | None:
    """Judge whether a common word has been glued to the end of a name.

    Many places are two plain words, such as Sukamaju, but few end in a verb or a conjunction.
    """
    is_joining, is_verb = ending in _JOINING_WORDS, bool(_VERB.match(ending))
    if name.lower() in _WORD_PREFIXES or (len(name) < 4 and not name.isupper()):
        return None
    if not _is_known(name):
        if is_verb and len(ending) > 8:
            return Evidence.STRONG
        return Evidence.WEAK if len(ending) > (2 if is_joining else 6) else None
    if ending == b"nya":
        return None if _is_common(name) else Evidence.STRONG
    length = len(name + ending)
    if ending in _PLACE_ENDINGS and len(name) < 8:
        return None if _is_common(name) else Evidence.WEAK
    if is_joining:
        return Evidence.STRONG if len(ending) > 2 and length > 8 else Evidence.WEAK
    if is_verb or (len(name) > 7 and len(ending) > 4):
        return Evidence.STRONG
    return Evidence.WEAK if len(ending) > 3 and length > 9 else None


def _hidden_seam(word: bytes) -> Seam | None:
    """Find a seam with no change of case, as in `Subiantomenegaskan`."""
    if word.islower() or not word[-2:].islower() or _is_known(word):
        return None
    known, weak = _known_words(), None
    for cut in [cut for cut in range(3, len(word) - 1) if word[cut:] in known]:
        evidence = _glued_ending(word[:cut], word[cut:])
        if evidence == Evidence.STRONG:
            return cut, evidence
        if evidence is not None and (not weak or _is_known(word[:cut])):
            weak = cut, evidence
    return weak


def _change_of_case(left: bytes, right: bytes) -> Evidence | None:
    """Judge the seam between two parts that differ in case, or of which one is a number."""
    if _is_known(left + right) or right in (b"Nya", b"Mu", b"Ku"):  # capitals of respect
        return None
    if left[:1].isdigit():
        is_word = len(right) > 2 and _is_known(right)
        return Evidence.STRONG if is_word or right in _JOINING_WORDS else None
    if right[:1].isdigit():
        return Evidence.STRONG if len(left) > 4 and _is_known(left) else None
    if left.islower():
        is_word = left in _JOINING_WORDS or (len(left) > 3 and left in _known_words())
        if is_word or len(left) > 5:
            return Evidence.SCRAPED
        return Evidence.WEAK if len(left) > 3 and _is_known(right) else None
    if right.islower():
        is_word = (
            right in _CLITICS or right in _JOINING_WORDS or (len(right) > 3 and _is_known(right))
        )
        return Evidence.STRONG if is_word else None
    if len(left) < 2 or len(right) < 2:
        return None
    # Brands such as GoTo and PayPal are made of short words.
    is_long_word = _is_known(left) and (len(left) > 4 or (left.isupper() and len(right) > 3))
    if is_long_word:
        return Evidence.STRONG if _is_known(right) else Evidence.WEAK
    if len(left) > 2 and (_is_known(left) or _is_known(right)):
        return Evidence.STRONG if len(left) > 7 else Evidence.WEAK
    return None


def _parts(word: bytes) -> list[tuple[int, int]]:
    """Cut a word at every change of case, and around its numbers."""
    edges = {0, len(word), *chain.from_iterable(part.span() for part in _PART.finditer(word))}
    for acronym in _ACRONYM.finditer(word):  # `BSUyang` is not `BS` and `Uyang`
        end = acronym.end()
        ending = word[end : min(edge for edge in edges if edge > end)]
        is_word = _is_common(ending) and not _is_known(word[end - 1 : end] + ending)
        if is_word or ending in _CLITICS or (ending in _JOINING_WORDS and _is_known(acronym[0])):
            edges = (edges - {end - 1}) | {end}
    return list(pairwise(sorted(edges)))


def _glued_seams(word: bytes, offset: int) -> Iterator[Seam]:
    """Find where a scraper lost a space, in a word without hyphens."""
    if _is_known(word):
        return
    left = b""
    for start, stop in _parts(word):
        part = word[start:stop]
        hidden = _hidden_seam(part)
        head, tail = (part[: hidden[0]], part[hidden[0] :]) if hidden else (part, part)
        is_alphanumeric = left[-1:].isalnum() and part[:1].isalnum()
        evidence = _change_of_case(left, head) if is_alphanumeric else None
        if evidence is not None:
            yield offset + start, evidence
        if hidden:
            yield offset + start + hidden[0], hidden[1]
        is_joined = evidence is None and is_alphanumeric and _is_known(left + part)
        left = left + part if is_joined else tail


def _is_pair(left: bytes, right: bytes) -> bool:
    """Tell whether a hyphen stands before a name, and not inside one or inside a common word."""
    if len(right) < 2 or not right[:1].isupper() or right in _ROMAN_NUMERALS:
        return False
    if left.lower() in _WORD_PREFIXES or (left.isdigit() and not right.isupper()):
        return True
    if len(left) < 2 or not left[:1].isupper() or left in _NAME_PREFIXES:
        return False
    is_repeated = right.lower().startswith(left.lower()) or left.lower().endswith(right.lower())
    are_syllables = min(len(left), len(right)) < 4 and len(left + right) < 9  # Tae-Yong
    if is_repeated or (are_syllables and not (left.isupper() or right.isupper())):
        return False
    return not (_is_common(left) and _is_common(right)) and not _is_known(left + b"-" + right)


def _seams_around_domain(word: bytes, dot: int, end: int) -> Iterator[Seam]:
    """Keep `TribunBali.com` whole, but cut `olehLiputan6.comyang` twice."""
    for cut, evidence in _glued_seams(word[:dot], 0):
        is_outlet = dot - cut > 7 and _is_known(word[cut:dot])
        if word[cut : cut + 1].isupper() and (is_outlet or evidence == Evidence.SCRAPED):
            yield cut, evidence
    if word[end : end + 2].isalpha() and len(word) > end + 1:
        yield end, Evidence.STRONG
        yield from _glued_seams(word[end:], end)


@lru_cache(1 << 16)
def _seams_of(word: bytes) -> tuple[Seam, ...]:
    if _is_known(word) or _ADDRESS.match(word):
        return ()
    if word.isalpha() and (word.istitle() or word.isupper()):  # most new words, so tried first
        return (hidden,) if (hidden := _hidden_seam(word)) else ()
    if domain := _DOMAIN_END.search(word):
        return tuple(_seams_around_domain(word, *domain.span()))
    seams: list[Seam] = []
    offset, left = 0, b""
    for part in word.split(b"-"):
        glued = sorted(_glued_seams(part, offset))
        cuts = [cut - offset for cut, evidence in glued if evidence != Evidence.WEAK]
        right = part[: cuts[0]] if cuts else part
        if right in _CLITICS and left[:1].isupper() and (left.isupper() or not _is_common(left)):
            seams.append((offset - 1, Evidence.STRONG))
        elif left and _is_pair(left, right):
            seams += (offset - 1, Evidence.STRONG), (offset, Evidence.STRONG)
        seams += glued
        offset, left = offset + len(part) + 1, part[cuts[-1] :] if cuts else part
    return tuple(seams)


def find_seams(words: EncodedWords, origins: Array) -> Array:
    """Return the offsets, in order, at which to cut some words. Their texts start at `origins`."""
    words = words[(words.lengths >= _SHORTEST_WORD) & (words.lengths <= _LONGEST_WORD)]
    seams = list(map(_seams_of, words.lines().split()))
    rows = [(index, *seam) for index in compress(range(len(seams)), seams) for seam in seams[index]]
    indices, cuts, evidence = np.array(rows, np.int64).reshape(-1, 3).T
    cuts = cuts + words.starts[indices]
    texts = origins.searchsorted(cuts, "right")
    is_scraped = np.bincount(texts, evidence == Evidence.SCRAPED) > 0
    return cuts[(evidence != Evidence.WEAK) | is_scraped[texts]]
