"""One span of a JSON record, and whether its offsets fit the text."""

import re
from itertools import accumulate
from typing import Any

from idtools.core.spans import Span

_SHAPES = (
    ("start_offset", "end_offset", "label"),
    ("start", "end", "label"),
    ("start", "end", "labels"),
    ("start", "end", "type"),
)
_CLITIC = re.compile(r"(?:nya|lah|kah|pun|ku|mu)\b")


def looks_like_span(item: Any) -> bool:
    if isinstance(item, dict):
        return any(start in item and end in item for start, end, _ in _SHAPES)
    return isinstance(item, list) and len(item) == 3 and str(item[0]).isdecimal()


def span_of(item: Any) -> Span | None:
    if isinstance(item, dict):
        keys = next((own for own in _SHAPES if all(map(item.__contains__, own))), ())
        item = [item[key] for key in keys]
    if not isinstance(item, list) or len(item) != 3:
        return None
    start, stop, type_ = str(item[0]), str(item[1]), item[2]
    if isinstance(type_, list) and len(type_) == 1:  # as Label Studio has it
        [type_] = type_
    are_offsets = all(own.isdecimal() and len(own) < 10 for own in (start, stop))
    if not (are_offsets and isinstance(type_, str) and type_.strip()):
        return None
    return Span(int(start), int(stop), " ".join(type_.split()))


def cuts_a_word(span: Span, text: str) -> bool:
    """Other than before a clitic, or before the capital of a word that is glued on."""
    return any(
        0 < edge < len(text)
        and text[edge - 1].isalpha()
        and text[edge].islower()
        and not _CLITIC.match(text, edge)
        for edge in span[:2]
    )


def in_code_points(spans: list[Span], text: str) -> list[Span]:
    """Browsers count an emoji as two. Spans that fit only when so counted are taken so."""

    def fit(some: list[Span]) -> bool:
        return all(own.stop <= len(text) and not cuts_a_word(own, text) for own in some)

    if max(text, default="") <= "\uffff" or fit(spans):
        return spans
    units = accumulate((1 + (sign > "\uffff") for sign in text), initial=0)
    places = {unit: place for place, unit in enumerate(units)}
    if not all(edge in places for own in spans for edge in own[:2]):
        return spans
    moved = [Span(places[start], places[stop], type_) for start, stop, type_ in spans]
    return moved if fit(moved) else spans
