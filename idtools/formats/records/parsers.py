"""A format's name to its parser."""

from collections.abc import Iterable, Sequence

from idtools.formats.records.json_parser import parse_json, parse_json_lines
from idtools.formats.records.record import BadRecord, Record, Records
from idtools.formats.records.sheet_parser import parse_sheet
from idtools.formats.source import (
    TOO_LONG,
    LongLine,
    find_fault,
    line_runs,
    plain_lines,
    refuse_failure,
)


def _parse_text(pieces: Iterable[str], source: str, encoding: str) -> Records:
    """Each line is a record, so that it can be answered before the next one comes."""
    line = 0
    for run in line_runs(pieces):
        if isinstance(run, LongLine):
            line += 1
            yield BadRecord(line, f"a line {TOO_LONG}", run.pieces)
        elif run:
            lines = plain_lines(run)
            refuse_failure(lines, source, line + 1)
            is_faulty = find_fault(lines, encoding)
            for text in lines.split("\n")[:-1]:
                line += 1
                if is_faulty and (fault := find_fault(text, encoding)):
                    yield BadRecord(line, fault[1], [text])
                else:
                    yield Record(line, {"line": line, "text": text})
        else:
            yield None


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
    parsers = {"text": _parse_text, "json": parse_json, "jsonl": parse_json_lines}
    return parsers[format_name](pieces, source, encoding)
