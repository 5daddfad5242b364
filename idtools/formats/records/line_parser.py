"""The formats with a record on each line: plain text, and JSONL."""

from collections.abc import Callable, Iterable, Sequence

from idtools.formats.records.record import BadRecord, Record, Records
from idtools.formats.source import (
    TOO_LONG,
    LongLine,
    find_fault,
    line_runs,
    plain_lines,
    refuse_failure,
)

ParseLine = Callable[[str, int], Sequence[Record | BadRecord]]


def text_record(text: str, line: int) -> Sequence[Record]:
    """Each line is a record, so that it can be answered before the next one comes."""
    return (Record(line, {"line": line, "text": text}),)


def parse_lines(pieces: Iterable[str], source: str, encoding: str, parse: ParseLine) -> Records:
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
                    yield from parse(text, line)
        else:
            yield None
