"""Datelines and "Baca juga" teasers: the parts of an article that are not its story."""

import re
from functools import cache

import numpy as np

from idtools.core.arrays import Array
from idtools.core.located import Aside
from idtools.core.tokenizer import lexicon
from idtools.core.tokenizer.characters import DASH, OPENING_QUOTE
from idtools.core.tokenizer.words import DOMAIN, UPPER, Words

_DATELINE_WORDS = 10
_DATELINE_LINES = 3  # a title and a byline may come first
_TEASER_WORDS = 40
_OPENING_WORDS = 10  # how many capitals a sentence may start with
_CUES = "Artikel Baca Berita Lihat Saksikan Simak Tonton"
_SMALL_WORDS = frozenset(lexicon.SMALL_WORDS.encode().split())
_QUOTES = (b'"', OPENING_QUOTE.encode())
_OPENERS = frozenset([*lexicon.OPENERS.encode().split(), *_QUOTES])


@cache
def _dateline() -> re.Pattern[bytes]:
    place = r"[A-Z][\w'.]*+(?:[ ]++[A-Z][\w'.]*+){0,2}"
    outlet = (
        rf"(?:{DOMAIN}|(?:[A-Z]\w++[ ])?(?i:antara|bbc|cnbc|cnn|idn|jpnn|kompas|koran|media|radar"
        r"|republika|reuters|rri|tempo|tribun|viva|voa)\w*+(?:[ ][A-Z]\w++){0,2})"
    )
    dash = rf"[ ]*+(?:-++|{DASH}++|\|)"
    return re.compile(
        rf"""["{OPENING_QUOTE}]?(?:
          (?:{place}(?:,[ ]*+{place})?[ ]*+,[ ]*+)?{outlet}(?:[ ]*+,[ ]*+{place})?{dash}(?![a-z])
          (?P<town>[ ]*+[A-Z]{{3,}}+(?:[ ][A-Z]++){{0,2}}\.)?
        | {place}(?:,[ ]*+{place})?[ ]*+\((?:{outlet}|[A-Z]++)\){dash}[ ]
        | {DOMAIN},[ ](?:[A-Z][a-z]++|[A-Z]++\b)(?=[ ]?[A-Z"{OPENING_QUOTE}])
        | (?P<bare>{place}(?:,[ ]{place})?(?:[ ]{dash}|[ ]*+(?:--|{DASH})))
          [ ]*+(?=[A-Z\d"{OPENING_QUOTE}][^\n]{{0,200}}?[ ][a-z]{{3}})
        )""".encode(),
        re.VERBOSE,
    )


@cache
def _cue() -> re.Pattern[bytes]:
    return re.compile(
        rb"""(?i:(?:baca(?:[ ]++(?:juga|pula|selengkapnya|selanjutnya|berita|artikel|lainnya))*+
             |(?:simak|lihat|tonton|saksikan)(?:[ ]++(?:juga|pula|video|videonya|foto))++
             |(?:artikel|berita)[ ]++(?:terkait|lainnya))[ ]*+:)
           | (?:Baca|BACA)[ ]++(?i:juga)(?=[ ]++[^a-z ]|[ ]*+\n)
           | (?:Simak|Lihat|Tonton|Saksikan)(?:[ ]juga)?[ ]Video(?=[ ]++[^a-z ])""",
        re.VERBOSE,
    )


def _mark_datelines(words: Words, starts: Array, asides: Array) -> None:
    firsts = np.flatnonzero(starts[: words.size])
    dashes = np.append(words.find("-|" + DASH), words.size + _DATELINE_WORDS)
    lines = words.line_starts
    text_starts = words.text_starts[words.owners(firsts)]
    at_top = (words.line_breaks[firsts] > 0) & (
        lines.searchsorted(firsts) - lines.searchsorted(text_starts) < _DATELINE_LINES
    )
    likely = dashes[dashes.searchsorted(firsts)] - firsts < _DATELINE_WORDS
    likely |= at_top & words.begin(firsts + 1, ",") & words.begin(firsts + 2, UPPER)
    for first, on_top in zip(firsts[likely].tolist(), at_top[likely].tolist(), strict=True):
        found = _dateline().match(words.plain, words.starts[first])
        if found and (on_top or not found["bare"]):
            stop = words.starts.searchsorted(found.end())
            if found["town"] and not starts[stop]:  # a title, as in `CONTOH.com - AKBP. Sari`
                stop = words.starts.searchsorted(found.start("town"))
            asides[first:stop] = Aside.DATELINE_IF_PLACE if found["bare"] else Aside.DATELINE
            starts[stop] |= not found["bare"]


def _title_length(texts: list[bytes], ends_line: bool) -> int:
    """How many words are a teaser's title, in text whose line breaks a scraper may have lost."""
    stop = next((at + 1 for at, text in enumerate(texts[:-1]) if text in (b".", b"]")), len(texts))
    if ends_line and stop == len(texts) and texts[-1:] != [b"."]:
        return stop
    lower = (at for at, text in enumerate(texts[:stop]) if text.isalpha() and text.islower())
    prose = next((at for at in lower if texts[at] not in _SMALL_WORDS), None)
    if prose is None or prose < 3:  # all capitals, or a title that has none
        return stop
    # The story's next sentence began among the last capitalised words.
    candidates = range(prose - 1, max(prose - _OPENING_WORDS, 2), -1)
    openers = (at for at in candidates if texts[at] in _OPENERS)
    capitals = (at for at in candidates if texts[at][:1].isupper())
    length = next(openers, None) or next(capitals, prose)
    return length - (texts[length - 1] in _QUOTES)


def _mark_teasers(words: Words, starts: Array, asides: Array) -> None:
    cues = words.find("ABLSTb")
    cues = cues[words.listed(cues, _CUES)]
    found = [
        (first, cue.end())
        for first, start in zip(cues.tolist(), words.starts[cues].tolist(), strict=True)
        if (cue := _cue().match(words.plain, start))
    ]
    for (first, cue_end), (next_cue, _) in zip(found, [*found[1:], (words.size, 0)], strict=False):
        title = int(words.starts.searchsorted(cue_end))
        text_end = words.text_starts[words.text_starts.searchsorted(first, "right")]
        limit = min(int(words.line_ends(np.array(title))), text_end, max(next_cue, title))
        texts = [words.text(at) for at in range(title, min(limit, title + _TEASER_WORDS))]
        if words.line_breaks[title] and texts[-1:] == [b"."]:  # its link is lost: this is the story
            texts = []
        bracketed = not words.line_breaks[first] and words.text(first - 1) in (b"(", b"[")
        closers = (at + 1 for at, text in enumerate(texts) if text in (b")", b"]"))
        length = bracketed and next(closers, 0)
        first, stop = (
            first - bracketed,
            title + (length or _title_length(texts, title + len(texts) == limit)),
        )
        stop += words.text(stop) == b"." and not words.line_breaks[stop]
        asides[first:stop] = Aside.TEASER
        starts[first] = starts[stop] = True


def find_asides(words: Words, starts: Array) -> Array:
    """Each word's `Aside`. An aside is a sentence of its own: this adds to `starts`."""
    asides = np.zeros(words.size, np.int8)
    _mark_teasers(words, starts, asides)
    _mark_datelines(words, starts, asides)
    return asides
