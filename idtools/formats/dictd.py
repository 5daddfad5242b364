"""dictd dictionaries, as FreeDict writes them."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

from idtools.core.errors import DataError
from idtools.formats.source import open_bytes, read_all_lines

_BASE64 = {sign: at for at, sign in enumerate(ascii_uppercase + ascii_lowercase + digits + "+/")}
_AFTER_HEADWORD = re.compile(r" (?:/|<|\[).*")  # its sound and its part of speech
_AFFIX = re.compile(r"<\w*fix\b|^-|^\S+- ")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_NEXT_NUMBER = re.compile(r" \d+\.$")


def _senses(lines: list[str]) -> Iterator[str]:
    """An entry's first line, or each that has the next number. The others explain."""
    if not lines[0].startswith("1. "):
        yield lines[0]
        return
    number = 1
    for line in lines:
        if line.startswith(start := f"{number}. "):
            number += 1
            yield line.removeprefix(start)


def _number(text: str) -> int:
    return sum(_BASE64[sign] << 6 * place for place, sign in enumerate(reversed(text)))


def read_dictd(stem: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Each headword with each of its senses, which may list several translations."""
    index, plain = stem + ".index", Path(stem + ".dict")
    with open_bytes(path := plain if plain.exists() else Path(stem + ".dict.dz")) as body:
        data = body.read()
    for number, line in enumerate(read_all_lines(index, encoding), 1):
        if not line.strip() or line.startswith(("00database", "00-database")):
            continue
        try:
            start, size = map(_number, line.split("\t")[1:3])
            if start + size > len(data):
                raise DataError(f"this entry lies past the end of {path}", index, number)
            entry = data[start : start + size].decode(encoding)
            head, *lines = filter(None, map(str.strip, entry.split("\n")))
        except (ValueError, KeyError):
            cause = f"expected a word, and the place and size of its entry in {encoding} text"
            raise DataError(cause, index, number) from None
        for sense in _senses(lines) if lines and not _AFFIX.search(head) else ():
            yield _AFTER_HEADWORD.sub("", head), _WIKI_LINK.sub(r"\1", _NEXT_NUMBER.sub("", sense))
