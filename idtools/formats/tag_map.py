"""A file that renames tags: an old name and a new one on each line."""

import re

from idtools.core.errors import DataError, quoted
from idtools.core.presets import find_preset
from idtools.formats.source import read_lines, read_text, side_file

_MAX_LINE = 1000
_COMMENT = re.compile(r"#(?![\t=])")
_REMARK = re.compile(r"(?<=\S)\s+#.")
# Punctuation is a tag in many tagsets: a name is quoted, or has letters, or is marks alone.
_NAME = r"""("[^"]+"|[^\s",;:=]*\w[^\s",;:=]*(?<!-)|[^\w\s]+?)"""
_PAIR = re.compile(rf"{_NAME}(?:\s*(?:->|[=,;:])\s*|\s+){_NAME}(?:[,;]\s*|$)")
_TABBED = re.compile(r"([^\t]+?) *\t\s*(\S+)")


def _pairs(line: str) -> list[tuple[str, str]] | None:
    """One, or several as the option itself takes them."""
    if tabbed := _TABBED.fullmatch(line):
        return [(tabbed[1], tabbed[2])]
    pairs, place = [], 0
    while place < len(line) and (found := _PAIR.match(line, place)):
        pairs.append((found[1], found[2]))
        place = found.end()
    is_plain = len(pairs) == 1 or line.count("=") == len(pairs)
    return pairs if place == len(line) and is_plain else None


def _unquoted(name: str) -> str:
    return re.sub(r'^"(.+)"$', r"\1", name)


def read_tag_map(name: str, encoding: str) -> list[tuple[str, str]]:
    path = str(find_preset(name, ".map"))
    with side_file("map"):
        text = "".join(read_lines(read_text(path, name, encoding, follow=False), name, encoding))
    pairs = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        comment = _COMMENT.match(line) or _REMARK.search(line[:_MAX_LINE])
        if (line := line[: comment.start()] if comment else line).strip(",;"):
            if len(line) > _MAX_LINE or not (found := _pairs(line)):
                raise DataError(f"expected an old tag and a new one: {quoted(line)}", name, number)
            pairs += [(_unquoted(old), _unquoted(new)) for old, new in found]
    if not pairs:
        raise DataError("renames no tags", name)
    return pairs
