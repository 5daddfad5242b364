"""Text without the HTML that scrapers leave in it, and the way back to the original."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html.entities import html5

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.located import Ranges

PARAGRAPH_BREAK = "\n\n"
_TRIMMED = re.compile(r"\S(?:.*\S)?", re.DOTALL)
_BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd div dl dt figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 head header hr html iframe img li main nav ol option p pre section "
    "table tbody td th thead title tr ul".split()
)


@cache
def _markup() -> re.Pattern[str]:
    """No part reads past the next of its own kind, so unclosed ones cost linear time."""
    amp = "&(?:amp;)*+"  # text is often escaped twice
    lt, gt = f"(?:<|{amp}lt;)", f"(?:>|{amp}gt;)"
    inside = f"(?:[^<>&]++|(?!{amp}[lg]t;){amp})*+"

    def up_to(end: str, own_start: str) -> str:
        return f"(?:(?!{end}|{own_start}).)*+{end}"

    hidden = [
        f"(?i:{lt}{name}\\b{inside}{gt}{up_to(f'{lt}/{name}{gt}', lt + name)})"
        for name in ("script", "style")
    ]
    # `<Joko Widodo>` and `a <b dan c> d` are no tags.
    name = r"[a-z][a-z\d:-]*+|[A-Z][A-Z\d]*+"
    attributes = rf"\s*+/?|(?:\s++[\w:-]++)++\s*+={inside}"
    return re.compile(
        rf"""(?=[<&])(?:
          (?P<hidden>{"|".join(hidden)})
        | {lt}!--{up_to(f"--{gt}", f"{lt}!--")}
        | {lt}(?:!\[CDATA\[|(?i:!doctype|\?xml){inside}{gt})
        | {lt}/?(?P<tag>{name})(?:{attributes}){gt}
        | (?P<cut>{lt}(?:{name})\s++[\w:-]++={inside}\Z)
        | {amp}(?P<entity>\#\d{{1,7}};|\#[xX][\da-fA-F]{{1,6}};|[A-Za-z]\w{{1,31}};|nbsp|quot)
        | (?P<ampersand>&(?:amp;)++)
        )""",
        re.VERBOSE | re.DOTALL,
    )


def _matches(text: str) -> Iterator[re.Match[str]]:
    """As `finditer`, which would try each character in turn."""
    end = 0
    places = [found.start() for sign in "<&" for found in re.finditer(sign, text)]
    for place in sorted(places):
        if place >= end and (found := _markup().match(text, place)):
            end = found.end()
            yield found


@lru_cache(1024)
def _character(entity: str) -> str | None:
    known = entity[0] == "#" or entity in html5 or entity.lower() in html5
    return html.unescape("&" + (entity if entity in html5 else entity.lower())) if known else None


def _edits(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each piece of markup starts and ends, and what a reader would see there."""
    for found in _matches(text):
        start, end = found.span()
        if not found["entity"]:
            breaks = found["hidden"] or (found["tag"] or "").lower() in _BLOCKS
            yield start, end, PARAGRAPH_BREAK if breaks else "&" if found["ampersand"] else ""
        elif (character := _character(found["entity"])) is not None:
            yield start, end, character
        elif found.start("entity") > start + 1:  # `AT&amp;Tel;`
            yield start, found.start("entity"), "&"


class Cleaned:
    """`text` is some texts, each followed by a blank line. They start at `origins`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._raw_origins = bounds_of([len(text) + len(PARAGRAPH_BREAK) for text in texts])
        cleaned = list(texts)
        edits: list[tuple[int, int, int]] = []
        for number in [at for at, text in enumerate(texts) if "&" in text or "<" in text]:
            text, origin = texts[number], int(self._raw_origins[number])
            parts: list[str] = []
            done = 0
            for start, end, shown in _edits(text):
                parts += text[done:start], shown
                edits.append((origin + start, origin + end, len(shown)))
                done = end
            cleaned[number] = "".join([*parts, text[done:]])
        self.text = PARAGRAPH_BREAK.join([*cleaned, ""])
        self.origins = bounds_of([len(text) + len(PARAGRAPH_BREAK) for text in cleaned])
        raw_starts, raw_ends, lengths = np.array(edits, np.int64).reshape(-1, 3).T
        self._shifts = bounds_of(raw_ends - raw_starts - lengths)
        self._starts = raw_starts - self._shifts[:-1]
        self._ends = self._starts + lengths

    def locate(self, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
        """For some ranges of `text`: each one's original text, and its start and end there."""
        owners = self.origins.searchsorted(starts, "right") - 1
        origins = self._raw_origins[owners]
        return (
            owners,
            starts + self._shifts[self._ends.searchsorted(starts, "right")] - origins,
            ends + self._shifts[self._starts.searchsorted(ends)] - origins,
        )

    def split_at_markup(self, starts: Array, ends: Array) -> dict[int, tuple[str, Ranges]]:
        """As `Located.split_at_markup`. A part that has no letter or digit is left out."""
        firsts, stops = self._ends.searchsorted(starts, "right"), self._starts.searchsorted(ends)
        split = {}
        for at in np.flatnonzero(firsts < stops).tolist():
            edits = slice(firsts[at], stops[at])
            parts = [
                found.span()
                for start, end in zip(
                    [starts[at], *self._ends[edits]], [*self._starts[edits], ends[at]], strict=True
                )
                if (found := _TRIMMED.search(self.text, start, end))
                and any(map(str.isalnum, found[0]))
            ]
            _, raw_starts, raw_ends = self.locate(*np.array(parts, np.int64).reshape(-1, 2).T)
            name = " ".join(self.text[starts[at] : ends[at]].split())
            split[at] = name, list(zip(raw_starts.tolist(), raw_ends.tolist(), strict=True))
        return split
