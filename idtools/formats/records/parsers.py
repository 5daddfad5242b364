"""A format's name to its parser."""

from collections.abc import Iterable, Sequence

from idtools.formats.records.json_parser import json_records, parse_json
from idtools.formats.records.line_parser import parse_lines, text_record
from idtools.formats.records.record import Records
from idtools.formats.records.sheet_parser import parse_sheet


def parse_records(
    format_name: str,
    pieces: Iterable[str],
    opening: str,
    source: str,
    encoding: str,
    fields: Sequence[str],
) -> Records:
    if format_name == "csv":
        return parse_sheet(pieces, opening, source, encoding, fields)
    if format_name == "json":
        return parse_json(pieces, source, encoding)
    return parse_lines(
        pieces, source, encoding, text_record if format_name == "text" else json_records
    )
