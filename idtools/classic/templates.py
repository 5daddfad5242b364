"""CRF++ feature templates, and the keys of the features that they give.

The views and the way keys are mixed are part of the model format.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import MIXER, Array
from idtools.core.errors import DataError, quoted
from idtools.core.keys import keys_of

MAX_REACH = 8  # as in CRF++
MAX_TEMPLATES = 500
_MAX_CHARACTERS, _MAX_LINE = 100, 1000
_MACRO = re.compile(r"%x\[\s*([+-]?\d{1,9})\s*,\s*(\w+)\s*\]", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


def _kind(letter: str) -> str:
    return "X" if letter.isupper() else "x" if letter.isalpha() else _DIGIT.sub("0", letter)


def _shape(word: str) -> str:
    return "".join(kind for kind, _ in groupby(map(_kind, word)))


def _affix(part: slice, word: str) -> str:
    return word.lower()[part]


VIEWS: dict[str, Callable[[str], str]] = {
    "0": str,
    "lower": lambda word: _DIGIT.sub("0", word.lower()),
    "shape": _shape,
    **{f"prefix{size}": partial(_affix, slice(size)) for size in range(1, 7)},
    **{f"suffix{size}": partial(_affix, slice(-size, None)) for size in range(1, 7)},
}


class Template(NamedTuple):
    text: str
    macros: list[tuple[int, str]]  # each one's offset and view


@dataclass(frozen=True)
class Templates:
    unigrams: list[Template]
    has_bigram: bool  # of the tag and the one before it

    @staticmethod
    def parse(lines: Iterable[str], source: object) -> "Templates":
        unigrams, has_bigram = [], False
        for number, line in enumerate(map(str.strip, lines), 1):
            macros = [(int(offset), view.lower()) for offset, view in _MACRO.findall(line)]
            if not line or line[0] == "#":
                continue
            if cause := _fault(line, macros):
                raise DataError(cause, source, number)
            if line[0] in "Bb":
                has_bigram = True
            else:
                unigrams.append(Template(line, macros))
        if not 0 < len(unigrams) <= MAX_TEMPLATES:
            raise DataError(f"has {len(unigrams):,} U templates, not 1 to {MAX_TEMPLATES}", source)
        return Templates(unigrams, has_bigram)

    def lines(self) -> list[str]:
        return [template.text for template in self.unigrams] + ["B"] * self.has_bigram

    @property
    def views(self) -> list[str]:
        return sorted({"0"} | {view for own in self.unigrams for _, view in own.macros})

    def describe(self, words: list[str]) -> Array:
        """The key of each view of each word, [N, views]."""
        words = [word[:_MAX_CHARACTERS] for word in words]
        return np.column_stack([keys_of(map(VIEWS[view], words)) for view in self.views])

    def features(self, described: Array, bounds: Array) -> Iterator[Array]:
        """For each template, each word's key. As in CRF++, templates of one name share features."""
        views, lengths = dict(zip(self.views, described.T, strict=True)), np.diff(bounds)
        places = np.arange(len(described))
        firsts, lasts = np.repeat(bounds[:-1], lengths), np.repeat(bounds[1:] - 1, lengths)
        seen: dict[tuple[int, str], Array] = {}

        def read(offset: int, view: str) -> Array:
            """Beyond the sentence, the key says how far."""
            inside = (places + offset).clip(firsts, lasts)
            beyond = places + offset - inside
            return np.where(beyond, beyond.astype(np.uint64), views[view].take(inside))

        for text, macros in self.unigrams:
            keys = keys_of([_MACRO.sub("%x", text)]).repeat(len(places))
            for macro in macros:
                if macro not in seen:
                    seen[macro] = read(*macro)
                keys = (keys + seen[macro]) * MIXER
                keys = (keys ^ (keys >> np.uint64(32))) * MIXER
            yield keys


def _fault(line: str, macros: list[tuple[int, str]]) -> str | None:
    if len(line) > _MAX_LINE:
        return f"a line of over {_MAX_LINE:,} characters"
    if line[0] not in "UuBb" or re.search(r"%|\[.*,.*\]", _MACRO.sub("", line)):
        return f"{quoted(line)} is no template: expected one like U01:%x[-1,0], or B"
    if line[0] in "Bb" and not re.fullmatch(r"[Bb]\d*:?", line):
        return "CRFsuite's transitions cannot depend on words: of B templates, only B itself works"
    for offset, view in macros:
        if view not in VIEWS:
            names = "0 (the token), lower, shape, prefix1 to prefix6, suffix1 to suffix6"
            return f"there is no column {quoted(view)}: a tagger sees only {names}"
        if abs(offset) > MAX_REACH:
            return f"the offset {offset} is past the limit of {MAX_REACH}"
    return None
