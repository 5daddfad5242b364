"""JSON as records: a value on each line, or arrays of any length and layout."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from idtools.core.errors import DataError
from idtools.formats.records.record import BadRecord, Record, Records
from idtools.formats.source import (
    BOM,
    MAX_CHARACTERS,
    TOO_LONG,
    find_fault,
    plain_lines,
    refuse_failure,
)

MAX_DEPTH = 100
_TOO_DEEP = f"a record nested over {MAX_DEPTH} deep"
_GAP = re.compile(f"[ \\t\\r\\n,{BOM}]*")
# What is left of a literal, a number or an escape when the text ends inside it.
_LITERALS = ("true", "false", "null", "NaN", "Infinity", "-Infinity")
_STUMP = re.compile(r"\.|[eE][-+]?|\\?u[\da-fA-F]{0,4}(?:\\u?[\da-fA-F]{0,4})?")
# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None)


def _is_too_deep(value: Any, text: str) -> bool:
    if text.count("{") + text.count("[") <= MAX_DEPTH:
        return False
    level = [value]
    for _ in range(MAX_DEPTH):
        inside = chain.from_iterable(n.values() if isinstance(n, dict) else n for n in level)
        level = [node for node in inside if isinstance(node, dict | list)]
    return bool(level)


def _record(value: Any, text: str, line: int) -> Record | BadRecord:
    if isinstance(value, str):
        return Record(line, {"text": value})
    if not isinstance(value, dict):
        return BadRecord(line, "a record must be a JSON object or a string", [text])
    if _is_too_deep(value, text):
        return BadRecord(line, _TOO_DEEP, [text])
    if "\n" in text or "\r" in text:  # no JSON string holds either
        text = " ".join([part.strip(" \t") for part in plain_lines(text).split("\n")]).rstrip()
    return Record(line, value, text)


def _is_cut_off(error: json.JSONDecodeError) -> bool:
    rest = error.doc[error.pos : error.pos + 100].rstrip()
    in_literal = bool(_STUMP.fullmatch(rest)) or any(own.startswith(rest) for own in _LITERALS)
    return in_literal or error.msg.startswith("Unterminated string")


def _cause(error: ValueError | RecursionError, column: int = 0) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "a number with thousands of digits"
    complaint = error.msg.removesuffix(" at").removesuffix(" starting")
    problem = "cut off" if _is_cut_off(error) else "not valid"
    return f"JSON {problem} at column {column + error.colno}: {complaint[0].lower()}{complaint[1:]}"


def _after_gap(text: str, place: int) -> int:
    return _GAP.match(text, place).end()  # type: ignore[union-attr]


def json_records(text: str, line: int) -> list[Record | BadRecord]:
    """Those on a line of JSONL. Files joined without a line break leave two."""
    records, place = [], _after_gap(text, 0)
    try:
        while place < len(text):
            value, end = _DECODER.raw_decode(text, place)
            records.append(_record(value, text[place:end], line))
            place = end if end == len(text) else _after_gap(text, end)
    except (ValueError, RecursionError) as error:
        return [BadRecord(line, _cause(error), [text])]
    return records


class _Buffer:
    """The text not yet parsed, and where in the file that is."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = iter(pieces)
        self.text, self.place, self.ended = "", 0, False
        self.line, self.column = 1, 0  # of `place`, and of the start of `text`

    def advance(self, place: int) -> None:
        self.line += self.text.count("\n", self.place, place)
        self.place = place

    def extend(self) -> Iterator[None]:
        """Double what is left, so that a long record is parsed few times. Yields at a pause."""
        line_start = self.text.rfind("\n", 0, self.place) + 1
        self.column = self.place - line_start + (0 if line_start else self.column)
        parts = [self.text[self.place :]]
        size, wanted = len(parts[0]), min(2 * len(parts[0]), MAX_CHARACTERS)
        for piece in self._pieces:
            parts.append(piece)
            size += len(piece)
            if not piece and size == len(parts[0]):
                yield None
            elif not piece or size > wanted:
                break
        else:
            self.ended = True
        self.text, self.place = "".join(parts), 0


def parse_json(pieces: Iterable[str], source: str, encoding: str) -> Records:
    """Values one after another, with arrays opened. Past bad syntax, no next one can be found."""
    buffer, depth = _Buffer(pieces), 0
    too_long = f"a record {TOO_LONG}: if it wraps the articles, unwrap them with jq"
    while True:
        buffer.advance(_after_gap(buffer.text, buffer.place))
        text, place, line = buffer.text, buffer.place, buffer.line
        if place == len(text):
            if buffer.ended:
                break
            yield from buffer.extend()
        elif text[place] == "[" or (text[place] == "]" and depth):
            depth += 1 if text[place] == "[" else -1
            if depth > MAX_DEPTH:
                raise DataError(_TOO_DEEP, source, line)
            buffer.advance(place + 1)
        else:
            try:
                value, end = _DECODER.raw_decode(text, place)
            except json.JSONDecodeError as error:
                if buffer.ended or not _is_cut_off(error):
                    refuse_failure(text[place:], source, line)
                    line += text.count("\n", place, error.pos)
                    fault = find_fault(text[place : error.pos + 1], encoding)
                    cause = _cause(error, buffer.column if error.lineno == 1 else 0)
                    raise DataError(fault[1] if fault else cause, source, line) from None
                if len(text) - place > MAX_CHARACTERS:
                    raise DataError(too_long, source, line) from None
                yield from buffer.extend()
                continue
            except (ValueError, RecursionError) as error:
                raise DataError(_cause(error), source, line) from None
            if end - place > MAX_CHARACTERS:
                raise DataError(too_long, source, line)
            if depth > 1 and not isinstance(value, dict):
                raise DataError("lists of values are no records: they name no field", source, line)
            fault = find_fault(own := text[place:end], encoding)
            yield BadRecord(line, fault[1], [own]) if fault else _record(value, own, line)
            buffer.advance(end)
    if depth:
        raise DataError("JSON cut off: its array is never closed", source, buffer.line)
