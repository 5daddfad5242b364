"""JSON records with labels: a text and its spans, or tokens and their tags.

Doccano, Hugging Face's datasets, Prodigy and id-tag each write one of these.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from idtools.core.block import Block
from idtools.core.errors import DataError, quoted
from idtools.core.spans import Span, Spans
from idtools.core.tags import OUTSIDE, Tags
from idtools.formats.annotated.texts import Marked, Tagged, outermost
from idtools.formats.records.fields import NotText, body_fields, select
from idtools.formats.records.record import BadRecord, Record, Records

_SAMPLE_RECORDS = 100
_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "tags", "labels", "pos_tags", "upos")
_SPAN_KEYS = ("label", "labels", "entities", "spans")
_SPAN_SHAPES = (
    ("start_offset", "end_offset", "label"),
    ("start", "end", "label"),
    ("start", "end", "type"),
)
_BREAKS = re.compile("[\t\r\n\0\ud800-\udfff]")
_INDEX = re.compile(r"\.\d+(?=\.|$)")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class _Fault(Exception):
    """Its argument is the cause."""


def _span(item: Any) -> Span | None:
    if isinstance(item, dict):
        keys = next((own for own in _SPAN_SHAPES if all(map(item.__contains__, own))), ())
        item = [item[key] for key in keys]
    is_span = isinstance(item, list) and list(map(type, item)) == [int, int, str]
    return Span(item[0], item[1], " ".join(item[2].split())) if is_span else None


def _list_under(values: dict[str, Any], keys: Sequence[str]) -> str | None:
    return next((key for key in keys if isinstance(values.get(key), list)), None)


def _words(values: dict[str, Any], key: str | None) -> list[str]:
    if not key or not isinstance(words := values.get(key), list):
        raise _Fault(f"it has no list called {key or _TOKEN_KEYS[0]}")
    if not set(map(type, words)) <= {str}:
        cause = "numbers: write their names" if int in map(type, words) else "what is no string"
        raise _Fault(f"{key} holds {cause}")
    if not all(words) or _BREAKS.search("".join(words)):
        raise _Fault(f"{key} holds an empty string, a tab or a line break")
    return words


def _tags_on(tokens: list[str], spans: Sequence[Span]) -> list[str] | None:
    """Unless some span ends inside a token."""
    places = {at: n for n, at in enumerate(accumulate((len(own) + 1 for own in tokens), initial=0))}
    tags = [OUTSIDE] * len(tokens)
    for start, stop, type_ in spans:
        if start not in places or stop + 1 not in places:
            return None
        first, end = places[start], places[stop + 1]
        tags[first:end] = [f"B-{type_}", *[f"I-{type_}"] * (end - first - 1)]
    return tags


def _have_same_spans(first: list[str], second: list[str]) -> bool:
    bounds = np.array([0, len(first)])
    found = (Spans.read(Tags.of(own), bounds).by_sentence(bounds) for own in (first, second))
    return first == second or next(found) == next(found)


class Shape:
    """Where a file keeps its labels, by its first records."""

    def __init__(self, sample: Sequence[dict[str, Any]], source: str) -> None:
        self._source = source
        first = sample[0] if sample else {}
        self._token_key = _list_under(first, _TOKEN_KEYS)
        self._span_key = next((key for key in _SPAN_KEYS if self._holds_spans(sample, key)), None)
        tag_keys = [key for key in _TAG_KEYS if key != self._span_key]
        self._tag_key = self._token_key and _list_under(first, tag_keys)
        self._fields: dict[str, None] = {}
        if self._span_key:
            for values in sample:
                self._note_fields(values.get(self._span_key) or ())
            self._fields = self._fields or dict.fromkeys(
                ["text"] if "text" in first else body_fields(sample)
            )
        self.has_labels = bool(self._tag_key or self._fields)

    @staticmethod
    def _holds_spans(sample: Sequence[dict[str, Any]], key: str) -> bool:
        lists = [values[key] for values in sample if values.get(key) is not None]
        are_lists = bool(lists) and all(isinstance(own, list) for own in lists)
        return are_lists and (not any(lists) or any(map(_span, chain.from_iterable(lists))))

    def _note_fields(self, items: Sequence[Any]) -> None:
        """id-tag names each entity's."""
        for item in items:
            if isinstance(item, dict) and isinstance(field := item.get("field"), str):
                self._fields[_INDEX.sub("", field)] = None

    def _marked(self, record: Record) -> list[Marked]:
        items = record.values.get(self._span_key or "") or []
        self._note_fields(items := items if isinstance(items, list) else [items])
        found = (pair for field in self._fields for pair in select(record.values, field))
        texts = {path: text for path, text in found if isinstance(text, str)}
        spans: dict[str, list[Span]] = {path: [] for path in texts}
        for item in items:
            details = item if isinstance(item, dict) else {}
            path = str(details.get("field") or next(iter(texts), "text"))
            span, size = _span(item), len(texts.get(path, ""))
            if not (span and span.type and 0 <= span.start < span.stop <= size):
                cause = f"no span of its {path}, which has {size} characters"
                raise _Fault(f"{quoted(_encode(item), 80)} is {cause}")
            if details.get("text") not in (None, own := texts[path][span.start : span.stop]):
                raise _Fault(f"the offsets of {quoted(str(details['text']))} give {quoted(own)}")
            if details.get("continued") and spans[path]:
                span = spans[path].pop()._replace(stop=span.stop)
            spans[path].append(span)
        return [
            Marked(record.line, text, outermost(spans[path], text, self._source, record.line))
            for path, text in texts.items()
        ]

    def _tagged(self, record: Record) -> Tagged:
        tokens, tags = (_words(record.values, key) for key in (self._token_key, self._tag_key))
        if len(tokens) != len(tags):
            raise _Fault(f"it has {len(tokens)} {self._token_key}, but {len(tags)} {self._tag_key}")
        return Tagged(record.line, tokens, tags)

    def _read(self, record: Record) -> Sequence[Marked | Tagged]:
        if not self._span_key or not self._fields:
            return [self._tagged(record)]
        marked = self._marked(record)
        if not (self._tag_key and len(marked) == 1 and self._tag_key in record.values):
            return [own._replace(opens_document=not at) for at, own in enumerate(marked)]
        tagged, [(_, text, spans, _)] = self._tagged(record), marked
        tags = _tags_on(tagged.tokens, spans) if text == " ".join(tagged.tokens) else None
        if tags is not None and _have_same_spans(tags, tagged.tags):
            return [tagged]
        # Doccano hands other keys back as it got them, beside its edited spans and its own keys.
        if not record.values.keys() & {"Comments", "comments", "relations"} and not any(
            isinstance(item, list) for item in record.values.get(self._span_key) or ()
        ):
            keys = f"{self._span_key} and {self._tag_key}"
            raise _Fault(f"its {keys} disagree: delete the stale one from every record")
        return marked if tags is None else [tagged._replace(tags=tags)]

    def items(self, records: Records) -> Iterator[Marked | Tagged | None]:
        for record in records:
            if isinstance(record, BadRecord):
                raise DataError(record.cause, self._source, record.line)
            try:
                found = self._read(record) if record else [None]
            except (_Fault, NotText) as fault:
                raise DataError(str(fault), self._source, record and record.line) from None
            yield from (own for own in found if not isinstance(own, Tagged) or own.tokens)


def find_shape(records: Records, source: str) -> tuple[Shape, Records]:
    """With the same records, from their start."""
    held = []
    for record in records:
        held.append(record)
        if len(held) >= _SAMPLE_RECORDS or (not record and any(held)):
            break
    sample = [record.values for record in held if isinstance(record, Record)]
    return Shape(sample, source), chain(held, records)


def render_records(block: Block, tags: Tags | None, marks_spans: bool) -> str:
    """A sentence a line. Spans are objects, since a column of `datasets` has one type."""
    sentences = block.sentences()
    records: list[dict[str, Any]] = [{"text": " ".join(own), "tokens": own} for own in sentences]
    if tags is not None:
        for record, own in zip(records, block.split(tags.strings()), strict=True):
            record["ner_tags" if marks_spans else "tags"] = own
    if tags is not None and marks_spans:
        spans = Spans.read(tags, block.bounds).by_sentence(block.bounds)
        for record, tokens, own_spans in zip(records, sentences, spans, strict=True):
            starts = [0, *accumulate(map(len, tokens))] if own_spans else []
            record["label"] = [
                {"start_offset": starts[a] + a, "end_offset": starts[b] + b - 1, "label": type_}
                for a, b, type_ in own_spans
            ]
    return "".join([_encode(record) + "\n" for record in records])
