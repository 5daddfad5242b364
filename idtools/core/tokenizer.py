"""Indonesian running text to sentences of tokens."""

import re

# Words whose full stop ends no sentence: titles, company forms, and parts of dates and addresses.
_ABBREVIATIONS = (
    "bpk cv dr dra drg drs gg hj hlm ir jend jl jln jr kab kec kel kh kol moh mr mrs muh no ny pol "
    "prof prov pt purn rp rt rw sdr sdri st tgl ud vs yth"
).split()
_LETTER = r"[\w\u0300-\u036f\u00ad]"  # with combining accents and the soft hyphen
_TOKEN = re.compile(
    rf"""
      [A-Za-z]++(?=\s|\Z)                                 # most words, so tried first
    | (?:https?://|www\.)[^\s<>"]{{0,2000}}[\w/]
    | [\w.+-]{{1,64}}+@[\w-]{{1,63}}+(?:\.[\w-]++)++
    | (?:[\w-]{{1,63}}+\.){{1,4}}(?:com|co|id|net|org|tv)\b
    | (?:[A-Z][a-z]{{0,2}}\.){{2,6}}(?![a-z])(?<!\w\w\w\.)  # degrees and initials: S.H., M.Si.
    | (?:[A-Z]|(?i:{"|".join(_ABBREVIATIONS)}))\.(?!\.|\s*+\Z)
    | [@\#]?{_LETTER}++(?:(?:[-'\u2019&]|(?<=\d)[.,:/](?=\d)){_LETTER}++)*+
    | \.{{2,}} | -{{2,}}
    | \S\ufe0f?
    """,
    re.VERBOSE,
)
_STOPS = frozenset(".!?")
_CLOSERS = frozenset(")]\u201d\u2019") | _STOPS


def split_sentences(paragraph: str) -> list[list[str]]:
    """The sentences of one line of text."""
    tokens = _TOKEN.findall(paragraph)
    sentences = []
    start = 0
    for stop in [place + 1 for place, token in enumerate(tokens) if token in _STOPS]:
        if stop <= start:
            continue
        while stop < len(tokens) and tokens[stop] in _CLOSERS:
            stop += 1
        if tokens[stop : stop + 1] == ['"'] and _quotation_is_open(tokens, start, stop):
            stop += 1
        following = tokens[stop][0] if stop < len(tokens) else ""
        # `"Ayo!" katanya` goes on, but lower-case text has sentences too.
        if following != "," and (tokens[stop - 1] == "." or not following.islower()):
            sentences.append(tokens[start:stop])
            start = stop
    return [*sentences, tokens[start:]] if start < len(tokens) else sentences


def _quotation_is_open(tokens: list[str], start: int, stop: int) -> bool:
    return tokens[max(start, stop - 200) : stop].count('"') % 2 == 1
