"""Articles with their entities, as JSON or as CSV."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import chain, count
from json.encoder import encode_basestring as quote

from idtools.core.mentions import Mention, Mentions
from idtools.core.printable import inert
from idtools.formats.records.articles import Articles, labels_of
from idtools.formats.records.names import LABELS
from idtools.formats.records.record import Record

CSV_COLUMNS = (
    *("text", "type", "field", "start", "end", "context", "name", "continued", "confidence"),
    *("file", "record", *LABELS),
)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def _extras(mention: Mention) -> str:
    _, _, _, _, context, name, continued, confidence = mention
    return "".join(
        (
            f', "context": "{context}"' if context else "",
            f', "name": {quote(name)}' if name != mention.text else "",
            ', "continued": true' if continued else "",
            "" if confidence is None else f', "confidence": {confidence:.4f}',
        )
    )


def _free_key(record: Record, key: str) -> str:
    if key not in record.values:
        return key
    keys = chain([f"predicted_{key}"], (f"predicted_{key}_{number}" for number in count(2)))
    return next(other for other in keys if other not in record.values)


def as_json(articles: Articles, mentions: Mentions, key: str) -> Iterator[str]:
    """Each record as it came, on one line, with one more key."""
    fields = {field: quote(field) for field in set(articles.fields)}
    types = {type_: quote(type_) for type_ in {mention.type for mention in mentions.found}}
    objects = [
        f'{{"text": {quote(mention[0])}, "type": {types[mention[1]]}, '
        f'"field": {fields[articles.fields[owner]]}, "start": {mention[2]}, "end": {mention[3]}'
        f"{'' if is_plain else _extras(mention)}}}"
        for mention, owner, is_plain in zip(
            mentions.found, mentions.owners.tolist(), mentions.are_plain, strict=True
        )
    ]
    bounds = mentions.ranges(articles.record_bounds)
    for record, (start, stop) in zip(articles.records, bounds, strict=True):
        opening = (record.json or _encode(record.values))[:-1].rstrip()
        comma = ", " if record.values else ""
        yield f'{opening}{comma}"{_free_key(record, key)}": [{", ".join(objects[start:stop])}]}}'


def as_csv(articles: Articles, mentions: Mentions) -> str:
    """A row for each entity, under `CSV_COLUMNS`."""
    sheet = io.StringIO()
    rows = csv.writer(sheet, lineterminator="\n")
    owners, fields = mentions.owners.tolist(), list(map(inert, articles.fields))
    bounds = mentions.ranges(articles.record_bounds)
    for record, number, (first, stop) in zip(
        articles.records, articles.numbers, bounds, strict=True
    ):
        if first == stop:
            continue
        labels = labels_of(record)
        cells = (" ".join(labels.get(label, "").split()) for label in LABELS)
        origin = (inert(articles.source), number, *map(inert, cells))
        rows.writerows(
            (
                *(inert(text), inert(type_), fields[owner], start, end, context, inert(name)),
                "true" if continued else "",
                "" if confidence is None else f"{confidence:.4f}",
                *origin,
            )
            for (text, type_, start, end, context, name, continued, confidence), owner in zip(
                mentions.found[first:stop], owners[first:stop], strict=True
            )
        )
    return sheet.getvalue()
