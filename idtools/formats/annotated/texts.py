"""Texts with spans, and sentences with tags, as tables of two columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.errors import DataError, quoted
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Span, Spans
from idtools.core.tags import Tags
from idtools.core.tokenizer import Tokenized
from idtools.formats.kinds import Kind
from idtools.formats.layout import Layout
from idtools.formats.lines import Lines
from idtools.formats.source import CHUNK_BYTES
from idtools.formats.table import Table
from idtools.formats.writer import as_text

_LAYOUT = Layout(kinds=(Kind.WORDS, Kind.SPAN_TAGS), is_derived=True)
_PARTINGS = 8


class Marked(NamedTuple):
    """Its spans count characters. They are in order, and do not overlap."""

    line: int
    text: str
    spans: Sequence[Span]
    opens_document: bool = False


class Tagged(NamedTuple):
    line: int
    tokens: list[str]
    tags: list[str]


def outermost(spans: Iterable[Span], text: str, source: str, line: int) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(set(spans), key=lambda span: (span.start, -span.stop, span.type)):
        if not kept or span.start >= kept[-1].stop:
            kept.append(span)
        elif span.stop > kept[-1].stop or span[:2] == kept[-1][:2]:
            both = (
                f"{quoted(text[own.start : own.stop])} ({own.type})" for own in (kept[-1], span)
            )
            raise DataError("two spans overlap: " + " and ".join(both), source, line)
    return kept


def _table(
    source: str, tokens: list[str], tags: list[str], bounds: Array, lines: Array, opens: Array
) -> Table:
    """`lines` and `opens` have a value for each sentence."""
    lengths = np.diff(bounds)
    rows = np.arange(len(tokens)) + np.repeat(np.cumsum(opens + 1) - 1, lengths)
    written = np.full(len(tokens) + len(opens) + opens.sum(), "", object)
    written[rows] = list(map("\t".join, zip(tokens, tags, strict=True)))
    written[rows[bounds[:-1]][opens] - 1] = "# newdoc"
    text = as_text(written.tolist())
    words = Lines(text, "\t").column(rows, 0)
    return Table(words, bounds, source, _LAYOUT, text, len(written), rows, lines.repeat(lengths))


def _of_tagged(items: Sequence[Tagged], source: str) -> Table:
    return _table(
        source,
        list(chain.from_iterable(own.tokens for own in items)),
        list(chain.from_iterable(own.tags for own in items)),
        bounds_of([len(own.tokens) for own in items]),
        np.array([own.line for own in items], int),
        np.zeros(len(items), bool),
    )


class _Laid:
    """Some texts end to end: where their tokens and their spans lie."""

    def __init__(self, items: Sequence[Marked], whole_lines: bool, has_markup: bool) -> None:
        self.items = items
        self.tokenised = Tokenized([own.text for own in items], whole_lines, has_markup)
        self._origins = bounds_of([len(own.text) + 1 for own in items])
        places = np.arange(self.tokenised.size)
        self.owners, starts, ends = self.tokenised.locate(places, places + 1)
        self._starts, self._ends = (own + self._origins[self.owners] for own in (starts, ends))
        self.spans = [span for own in items for span in own.spans]
        self.span_owners = np.repeat(np.arange(len(items)), [len(own.spans) for own in items])
        edges = np.array([span[:2] for span in self.spans], int).reshape(-1, 2)
        self._edges = edges + self._origins[self.span_owners, None]

    def parted(self) -> list[Marked] | None:
        """With a space wherever a span ends inside a token, as in `<PER>Sari</PER>nya`."""
        edges = np.unique(self._edges)
        inside = edges[self._starts.searchsorted(edges) > self._ends.searchsorted(edges, "right")]
        items, cuts = list(self.items), inside.searchsorted(self._origins)
        for number in np.flatnonzero(np.diff(cuts)).tolist():
            item, own = (
                items[number],
                inside[cuts[number] : cuts[number + 1]] - self._origins[number],
            )
            pieces = (item.text[a:b] for a, b in pairwise([0, *own.tolist(), len(item.text)]))
            spans = [
                Span(a + own.searchsorted(a, "right"), b + own.searchsorted(b), type_)
                for a, b, type_ in item.spans
            ]
            items[number] = item._replace(text=" ".join(pieces), spans=spans)
        return items if len(inside) else None

    def extents(self) -> tuple[Array, Array]:
        """Of each span, in tokens."""
        return self._starts.searchsorted(self._edges[:, 0]), self._starts.searchsorted(
            self._edges[:, 1]
        )


def _of_marked(items: Sequence[Marked], source: str, whole_lines: bool, has_markup: bool) -> Table:
    laid = _Laid(items, whole_lines, has_markup)
    for _ in range(_PARTINGS):  # a new space may join what the tokenizer had cut beside it
        if not (parted := laid.parted()):
            break
        laid = _Laid(parted, whole_lines, has_markup)
    starts, stops = laid.extents()
    for place in np.flatnonzero(starts == stops).tolist():
        cause = f"a span of the type {quoted(laid.spans[place].type)} holds no word"
        raise DataError(cause, source, items[laid.span_owners[place]].line)
    bounds = laid.tokenised.bounds
    bounds = bounds[
        starts.searchsorted(bounds) == stops.searchsorted(bounds, "right")
    ]  # in no span
    tags = Spans(starts, stops, Tags.of([span.type for span in laid.spans]), bounds)
    owners = laid.owners[bounds[:-1]]
    documents = np.cumsum([own.opens_document for own in items])[owners]
    return _table(
        source,
        laid.tokenised.tokens,
        tags.write(SCHEMES["bio"]).strings(),
        bounds,
        np.array([own.line for own in items], int)[owners],
        np.diff(documents, prepend=0) > 0,
    )


def as_tables(
    items: Iterable[Marked | Tagged | None], source: str, whole_lines: bool, has_markup: bool
) -> Iterator[Table]:
    """None says that the input pauses, and so does a table without lines."""
    marked: list[Marked] = []
    tagged: list[Tagged] = []
    size = 0

    def flush() -> Iterator[Table]:
        nonlocal size
        if marked:
            yield _of_marked(marked, source, whole_lines, has_markup)
        if tagged:
            yield _of_tagged(tagged, source)
        marked.clear()
        tagged.clear()
        size = 0

    for item in items:
        if not item or size >= CHUNK_BYTES or (tagged if isinstance(item, Marked) else marked):
            yield from flush()
        if isinstance(item, Marked):
            marked.append(item)
            size += len(item.text) + 1
        elif item:
            tagged.append(item)
            size += 8 * len(item.tokens)
        else:
            yield _of_tagged([], source)
    yield from flush()
