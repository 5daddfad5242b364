"""A file that renames tags: an old name and a new one on each line."""

import re

from idtools.core.errors import DataError, quoted
from idtools.core.presets import find_preset
from idtools.formats.source import read_lines, read_text

# Punctuation is a tag in many tagsets, so a line is tried with the likeliest separators first.
_SEPARATORS = (r"\s*\t\s*", r"\s+(?:(?:=|->)\s+)?", r"(?<=.)=", r"(?<=.)[,;]")
_COMMENT = re.compile(r"#(?![\t=])")


def read_tag_map(name: str, encoding: str) -> list[tuple[str, str]]:
    path = str(find_preset(name, ".map"))
    text = "".join(read_lines(read_text(path, name, encoding, follow=False), name, encoding))
    pairs = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.strip(",;") and not _COMMENT.match(line):
            splits = (re.split(separator, line) for separator in _SEPARATORS)
            fields = next((own for own in splits if len(own) > 1), [line])
            if len(fields) != 2 or len(fields[1].split()) != 1:
                raise DataError(f"expected an old tag and a new one: {quoted(line)}", name, number)
            pairs.append((_unquoted(fields[0].rstrip(",;") or fields[0]), _unquoted(fields[1])))
    if not pairs:
        raise DataError("renames no tags", name)
    return pairs


def _unquoted(field: str) -> str:
    return re.sub(r'^"(.+)"$', r"\1", field)
