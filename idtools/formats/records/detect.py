"""Telling JSON and CSV from columns and prose, by a file's name and its first lines."""

import re
from collections.abc import Sequence
from itertools import islice

from idtools.formats.header import TOKEN_HEADS
from idtools.formats.kinds import share
from idtools.formats.records.sheet_header import find_header, lines_of
from idtools.formats.source import split_name

_JSON = re.compile(
    r"""\s*+(?:
        [\s\[]*+\{(?:"|\s*+(?:"[^"\n]*+"|'[^'\n]*+')\s*+:|\s*+\}\s*+(?:[{,\]]|\Z))
      | \[\s*+(?:\]\s*+(?:\[|\Z)|(?:\[\s*+){2}|null\b|[\s\[]*+"(?:[^"\\\n]|\\.)++"\s*+[,\]])
    )""",
    re.VERBOSE,
)
_JSON_LINE = re.compile(r'^\{ ?"[^"\n]*+" ?:.*\}\r?$', re.MULTILINE)
_JSON_SUFFIXES = ("json", "jsonl", "ndjson")
_OPENING = 1 << 17


def _has_json_line(text: str) -> bool:
    return bool(_JSON_LINE.search("\n".join(text.split("\n", 5)[:5])))


def _json_format(text: str) -> str:
    """`jsonl` if each value has a line, so that a broken one can be skipped."""
    first, _, rest = text.lstrip().partition("\n")
    if first.startswith("["):
        is_stray = not re.match(r"[\s\[]*+(?:[{\"\]]|null|\Z)", first) and _has_json_line(rest)
        return "jsonl" if is_stray else "json"
    goes_on = not first.rstrip(" \t\r,").endswith("}") and rest.lstrip("\r\n")[:1] not in "{"
    return "json" if first.startswith("{") and goes_on and not _has_json_line(rest) else "jsonl"


def _is_sheet(text: str, suffix: str) -> bool:
    """Whether there is a header over rows of articles, and not over rows of tokens."""
    header, is_named = find_header(text, ()), suffix in ("csv", "tsv")
    if not header or (len(header.names) == 1 and not is_named):
        return False
    rows = header.first_rows(text)
    fitting = [row for row in rows if len(row) == len(header.names)]
    names = [name.lower() for name in header.names]
    columns = [[row[place] for row in fitting if row[place]] for place in range(len(names))]
    is_prose = [share(lambda cell: " " in cell.strip(), cells) > 0.3 for cells in columns]
    tokens = [place for place, name in enumerate(names) if name in TOKEN_HEADS]
    if any(columns[place] and not is_prose[place] for place in tokens):
        return False
    if header.names_text and is_named:
        return True
    # What is above a header is dropped, so prose with `berita` in a list must not pass for one.
    fits = bool(fitting) and len(fitting) >= len(rows) / 2
    if header.names_text and header.familiar > 1:
        return fits or (header.line == 1 and not header.spaced)
    if header.spaced or not fits or not any(is_prose):
        return False
    above = [line.strip() for line in islice(lines_of(text), header.line - 1)]
    if header.names_text:
        return not any(line.endswith(".") for line in above)
    is_plain = header.delimiter != "\t" and len(fitting) == len(rows) and not any(above)
    return is_plain and not any(" " in name for name in names)


def detect_records(text: str, source: str, told: str | None, fields: Sequence[str]) -> str | None:
    """`json`, `jsonl` or `csv`, if a file that starts so holds records."""
    if told in ("csv", "tsv"):
        return "csv"
    suffix, text = split_name(source)[1], text[:_OPENING]
    if told or _JSON.match(text) or suffix in _JSON_SUFFIXES:
        return _json_format(text)
    if _is_sheet(text, suffix):
        return "csv"
    if _has_json_line(text) or (fields and not text.strip()):
        return "jsonl"
    return "csv" if fields or (suffix == "csv" and not text.strip()) else None


def may_become_records(text: str, told: str | None, fields: Sequence[str]) -> bool:
    """Whether what a pipe has given so far is too little to tell."""
    lines = text.strip().split("\n")
    if re.fullmatch(r"[\s\[{]++", text) or (len(lines) == 1 and _JSON.match(text)):
        return not lines[0].endswith(("}", "]", ","))
    if _JSON.match(text) or told in ("json", "jsonl"):
        return False
    header = find_header(text, fields)
    if header and header.names_text and (told or fields or len(header.names) > 1):
        return not header.spaced and not header.first_rows(text[: text.rfind("\n") + 1])
    return bool(told or fields) and len(lines) < 10
