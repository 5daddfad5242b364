"""A file that renames tags: an old name and a new one on each line."""

import csv
import re

from idtools.core.errors import DataError, quoted
from idtools.core.presets import find_preset
from idtools.formats.source import read_lines, read_text

_MAX_LINE = 1000
_COMMENT = re.compile(r"#(?![\t=])")


def _fields(line: str) -> list[str]:
    """Punctuation is a tag in many tagsets, so the likeliest separators are tried first."""
    for separator in (r"\s*\t\s*", r"(?:(?<=\w)[,;])?\s+(?:(?:=|->)\s+)?", r"(?<=.)="):
        if len(fields := re.split(separator, line)) > 1:
            return fields
    rows = (next(csv.reader([line], delimiter=delimiter)) for delimiter in ";,")
    return next((row for row in rows if len(row) > 1), [line])


def read_tag_map(name: str, encoding: str) -> list[tuple[str, str]]:
    path = str(find_preset(name, ".map"))
    text = "".join(read_lines(read_text(path, name, encoding, follow=False), name, encoding))
    pairs = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.strip(",;") and not _COMMENT.match(line):
            fields = _fields(line) if len(line) <= _MAX_LINE else []
            if len(fields) != 2 or not fields[0] or len(fields[1].split()) != 1:
                raise DataError(f"expected an old tag and a new one: {quoted(line)}", name, number)
            pairs.append((fields[0], fields[1]))
    if not pairs:
        raise DataError("renames no tags", name)
    return pairs
