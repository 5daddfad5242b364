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
from idtools.formats.annotated.offsets import cuts_a_word, in_code_points, looks_like_span, span_of
from idtools.formats.annotated.texts import Marked, Tagged, outermost
from idtools.formats.kinds import are_familiar
from idtools.formats.records.fields import NotText, body_fields, select
from idtools.formats.records.record import BadRecord, Record, Records

_SAMPLE_RECORDS = 100
_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "ner_labels", "ner", "tags", "labels", "pos_tags", "upos")
_MAY_BE_TOPICS = ("tags", "labels")
_SPAN_KEYS = ("label", "labels", "entities", "spans")
_BREAKS = re.compile("[\t\r\n\0\ud800-\udfff]")
_INDEX = re.compile(r"\.\d+(?=\.|$)")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class _Fault(Exception):
    """Its argument is the cause."""


def _lists(values: dict[str, Any], keys: Sequence[str]) -> dict[str, list[Any]]:
    return {key: values[key] for key in keys if isinstance(values.get(key), list)}


def _span_lists(values: dict[str, Any]) -> dict[str, list[Any]]:
    lists = _lists(values, _SPAN_KEYS).items()
    return {key: own for key, own in lists if any(map(looks_like_span, own))}


def _span_items(values: dict[str, Any]) -> list[Any]:
    return next(iter(_span_lists(values).values()), [])


def _tag_key(values: dict[str, Any], tokens: list[Any]) -> str | None:
    """A dump may have a list of tokens too, and its topics under `tags`."""
    for key, own in _lists(values, _TAG_KEYS).items():
        names = list(map(str, own))
        are_tags = Tags.of(names).mark_spans() or all(map(str.isdecimal, names))
        are_tags |= are_familiar(names) or all(name == name.upper() for name in names)
        if key not in _MAY_BE_TOPICS or (are_tags and len(own) == len(tokens)):
            return key
    return None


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


def _spans(items: list[Any], text: str) -> list[Span]:
    for item in items:
        if not span_of(item):
            raise _Fault(f"{quoted(_encode(item), 80)} is not a start, an end and a type")
    spans: list[Span] = []
    for item, span in zip(
        items, in_code_points(list(filter(None, map(span_of, items))), text), strict=True
    ):
        details, own = item if isinstance(item, dict) else {}, text[span.start : span.stop]
        if not span.start < span.stop <= len(text):
            cause = f"no span of its text, which has {len(text)} characters"
            raise _Fault(f"{quoted(_encode(item), 80)} is {cause}")
        if details.get("text") not in (None, own) or (
            "text" not in details and cuts_a_word(span, text)
        ):
            raise _Fault(f"the offsets of {quoted(_encode(item), 80)} give {quoted(own)}")
        if details.get("continued") and spans:
            span = spans.pop()._replace(stop=span.stop)
        spans.append(span)
    return spans


class Shape:
    """Where a file keeps its labels, by its first records."""

    def __init__(self, sample: Sequence[dict[str, Any]], source: str) -> None:
        self._source = source
        first = sample[0] if sample else {}
        self._token_key = next(iter(_lists(first, _TOKEN_KEYS)), None)
        self._tag_key = self._token_key and _tag_key(first, first[self._token_key])
        self._fields: dict[str, None] = {}
        # Doccano and id-tag may have found nothing in the first records.
        are_empty = (all(own.get(key) == [] for own in sample) for key in ("label", "entities"))
        if any(map(_span_items, sample)) or (sample and any(are_empty)):
            for values in sample:
                self._note_fields(_span_items(values))
            self._fields = self._fields or dict.fromkeys(
                ["text"] if "text" in first else body_fields(sample)
            )
        self.has_labels = bool(self._tag_key or self._fields)

    def _note_fields(self, items: Sequence[Any]) -> None:
        """id-tag names each entity's."""
        for item in items:
            if isinstance(item, dict) and isinstance(field := item.get("field"), str):
                self._fields[_INDEX.sub("", field)] = None

    def _marked(self, record: Record) -> list[Marked]:
        items = _span_items(record.values)
        self._note_fields(items)
        found = (pair for field in self._fields for pair in select(record.values, field))
        texts = {path: text for path, text in found if isinstance(text, str)}
        if not texts and "entities" not in record.values:  # id-tag passes empty records on
            raise _Fault(f"it has no {next(iter(self._fields))}")
        by_path: dict[str, list[Any]] = {path: [] for path in texts}
        for item in items:
            path = item.get("field") if isinstance(item, dict) else None
            by_path.setdefault(str(path or next(iter(texts), "text")), []).append(item)
        marked = []
        for path, own in by_path.items():
            text = texts.get(path, "")
            spans = outermost(_spans(own, text), text, self._source, record.line)
            marked.append(Marked(record.line, text, spans))
        return marked

    def _tagged(self, record: Record) -> Tagged:
        tokens, tags = (_words(record.values, key) for key in (self._token_key, self._tag_key))
        if len(tokens) != len(tags):
            raise _Fault(f"it has {len(tokens)} {self._token_key}, but {len(tags)} {self._tag_key}")
        return Tagged(record.line, tokens, tags)

    def _read(self, record: Record) -> Sequence[Marked | Tagged]:
        if not self._fields:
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
            isinstance(item, list) for item in _span_items(record.values)
        ):
            raise _Fault(
                f"its spans and {self._tag_key} disagree: delete the stale one from every record"
            )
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
