"""Text without the HTML that scrapers leave in it, and the way back to the original."""

import html
import re
from collections.abc import Container, Iterator, Sequence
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
_INLINE = frozenset(
    "a abbr acronym area audio b base bdi bdo big button canvas cite code col colgroup data del "
    "details dfn em embed fieldset font g i input ins kbd label legend link map mark meta noscript "
    "object param path picture q s samp script select small source span strike strong style sub "
    "summary sup svg textarea tfoot time track tt u use var video wbr".split()
)
_FLAGS = (
    r"allowfullscreen|alt|async|autoplay|checked|compact|controls|crossorigin|data-[\w-]++|defer"
    "|disabled|download|hidden|itemscope|loop|muted|noshade|nowrap|open|playsinline|readonly"
    "|required|selected"
)
_AMP = "&(?:amp;)*+"  # text is often escaped twice
_LT, _GT = f"(?:<|{_AMP}lt;)", f"(?:>|{_AMP}gt;)"
_NAME = r"[A-Za-z][\w:-]*+"
_CDATA_END = "]]>"


def _up_to(end: str, own_start: str) -> str:
    """It never reads past the next of its own kind, so unclosed ones cost linear time."""
    return f"(?:(?!{end}|{own_start}).)*+{end}"


@cache
def _markup() -> re.Pattern[str]:
    """Attributes must be well formed, or `p<a dan n=30, kata Sari t>2` would lose its middle."""
    quote = f"{_AMP}(?:quot|\\#0?3[49]);"
    bare = f"(?:(?!{_GT}|{_LT})[^\\s\"'])++"
    value = f"""(?:"[^"]*+"|'[^']*+'|{quote}{_up_to(quote, quote)}|{bare})"""
    attributes = rf"(?:\s*+(?:[\w:.@-]++\s*+=\s*+{value}|(?i:{_FLAGS})\b);?){{0,60}}+"
    hidden = "|".join(
        rf"{_LT}{name}\b{attributes}\s*+{_GT}" + _up_to(rf"{_LT}/{name}\s*+{_GT}", _LT + name)
        for name in ("script", "style")
    )
    return re.compile(
        rf"""
          (?P<hidden>(?i:{hidden}))
        | {_LT}!--{_up_to(f"--{_GT}", f"{_LT}!--")}
        | {_LT}!\[CDATA\[ | \]\]>
        | {_LT}(?i:!doctype|\?xml|!\[(?:end)?if){_up_to(_GT, _LT)}
        | {_LT}/?(?P<tag>{_NAME})(?P<attributes>{attributes})
          (?:\s*+/?{_GT} | \s++[\w-]++=["'][^\s"']*+\Z | (?<=["']))  # whole, cut off, or broken
        | {_AMP}(?P<entity>\#\d{{1,7}};?|\#[xX][\da-fA-F]{{1,6}};?
          |[A-Za-z]\w{{1,31}};|nbsp|quot|amp\b)
        | (?P<ampersand>&(?:amp;)++)
        """,
        re.VERBOSE | re.DOTALL,
    )


@lru_cache(1024)
def _character(entity: str) -> str | None:
    known = entity[0] == "#" or entity in html5 or entity.lower() in html5
    return html.unescape("&" + (entity if entity in html5 else entity.lower())) if known else None


def _shown(found: re.Match[str], closed: Container[str]) -> str | None:
    """What a reader would see in its place, or None if it is no markup after all."""
    if found["entity"]:
        return _character(found["entity"])
    if name := (found["tag"] or "").lower():
        is_known = name in _BLOCKS or name in _INLINE or name in closed
        # `REG<spasi>NAMA` and `<BRI>` are text.
        if not (is_known or found["attributes"] or "-" in name or ":" in name or "/" in found[0]):
            return None
    return PARAGRAPH_BREAK if found["hidden"] or name in _BLOCKS else "&" * bool(found["ampersand"])


def _edits(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each piece of markup starts and ends, and what is shown there."""
    signs = ["<", "&", *[_CDATA_END] * ("CDATA[" in text)]
    places = [found.start() for sign in signs for found in re.finditer(re.escape(sign), text)]
    closed = {name.lower() for name in re.findall(f"/(?:(?<=</)|(?<=lt;/))({_NAME})", text)}
    end = 0
    for place in sorted(places):  # `finditer` would try the whole pattern at every character
        if place >= end and (found := _markup().match(text, place)):
            if (shown := _shown(found, closed)) is not None:
                end = found.end()
                yield place, end, shown
            elif found["entity"] and found.start("entity") > place + 1:  # `AT&amp;Tel;`
                yield place, found.start("entity"), "&"


class Cleaned:
    """`text` is some texts, each followed by a blank line. They start at `origins`."""

    def __init__(self, texts: Sequence[str], has_markup: bool = True) -> None:
        self._raw_origins = bounds_of([len(text) + len(PARAGRAPH_BREAK) for text in texts])
        cleaned = list(texts)
        edits: list[tuple[int, int, int]] = []
        marked = [at for at, text in enumerate(texts) if "&" in text or "<" in text]
        for number in marked if has_markup else ():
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
