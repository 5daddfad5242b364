"""Bilingual dictionaries: lists of word pairs, and dictd files as FreeDict writes them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

from xopen import xopen

from idtools.core.errors import DataError, first_line, quoted
from idtools.formats.source import read_all_lines, side_file, source_name

WordPair = tuple[str, str]

_DICTD_NAME = re.compile(r"\.(?:index|dict|dict\.dz)$")
_BASE64 = {sign: at for at, sign in enumerate(ascii_uppercase + ascii_lowercase + digits + "+/")}
_AFTER_HEADWORD = re.compile(r" (?:/|<|\[).*")  # its sound and its part of speech
_REMARKS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}| \d+\.$")
_MAX_WORDS = 6  # more is an explanation, not a translation
_SEPARATORS = "\t,;|=:"
_ALTERNATIVES = re.compile(r"[,;] ")
_PROSE_COMMA = re.compile(r"^[^,\t;|=: ]+ [^,\t;|=:]*, .*")
_SCORE = re.compile(r"(?<=\S)[ \t]+-?\d*\.\d+(?:e-?\d+)?$")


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


def _entry_pairs(entry: str) -> Iterator[WordPair]:
    head, *lines = filter(None, map(str.strip, entry.split("\n")))
    for sense in _senses(lines) if lines else ():
        for translation in _ALTERNATIVES.split(_REMARKS.sub("", sense)):
            if 0 < len(words := translation.split()) <= _MAX_WORDS:
                yield _AFTER_HEADWORD.sub("", head), " ".join(words)


def _number(text: str) -> int:
    return sum(_BASE64[sign] << 6 * place for place, sign in enumerate(reversed(text)))


def _read_dictd(stem: str, encoding: str) -> list[WordPair]:
    index, plain = stem + ".index", Path(stem + ".dict")
    body = plain if plain.exists() else Path(stem + ".dict.dz")
    with body.open("rb") as raw:
        try:
            data = xopen(raw, "rb", threads=0).read()
        except Exception as error:  # each decompressor has a class of its own
            raise DataError(f"is cut off or damaged: {first_line(error)}", body) from None
    pairs: list[WordPair] = []
    for number, line in enumerate(read_all_lines(index, encoding), 1):
        if not line.strip() or line.startswith(("00database", "00-database")):
            continue
        try:
            start, size = map(_number, line.split("\t")[1:3])
            if start + size > len(data):
                raise DataError(f"this entry lies past the end of {body}", index, number)
            pairs += _entry_pairs(data[start : start + size].decode(encoding))
        except (ValueError, KeyError):
            cause = f"expected a word, and the place and size of its entry in {encoding} text"
            raise DataError(cause, index, number) from None
    return pairs


def _fields(line: str, separator: str | None) -> list[str]:
    if separator is None:
        fields = line.split(None, 1)
        return [fields[0], *(_SCORE.sub("", rest) for rest in map(str.strip, fields[1:]))]
    if '"' in line and separator != "\t" and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _read_list(path: str, encoding: str) -> list[WordPair]:
    lines = {
        number: line
        for number, line in enumerate(read_all_lines(path, encoding), 1)
        if line.strip().strip(_SEPARATORS) and not line.startswith("# ")
    }
    # `bank tepi, bank` is no line of CSV.
    sample = [_PROSE_COMMA.sub("", line.strip()) for line in lines.values()]
    sample = [line for line in sample if not line.isalpha()]  # a title, or a word left to do
    separator = next(
        (
            own
            for own in _SEPARATORS
            if sum(own in line for line in sample) >= max(len(sample) / 2, 1)
        ),
        None,
    )
    pairs: list[WordPair] = []
    for number, line in lines.items():
        source, target, *_ = *map(str.strip, _fields(line, separator)), ""
        if separator == "\t" and "\t" not in line and len(words := line.split()) == 2:
            source, target = words
        if source and target:
            pairs += [(source, own) for own in _ALTERNATIVES.split(target) if own.strip()]
        elif pairs and not (separator and separator in line):  # else a title, or an empty cell
            cause = f"expected a word and its translation, found {quoted(line)}"
            raise DataError(cause, source_name(path), number)
    return pairs


def read_dictionary(path: str, encoding: str) -> list[WordPair]:
    """A dictd dictionary goes by the name of either of its files, or by their stem."""
    stem = _DICTD_NAME.sub("", path)
    is_dictd = path.endswith((".index", ".dict.dz")) or (
        Path(stem + ".index").exists() and (stem != path or not Path(path).exists())
    )
    with side_file("dictionary"):
        pairs = _read_dictd(stem, encoding) if is_dictd else _read_list(path, encoding)
    if not pairs:
        raise DataError("has no pair of a word and its translation", source_name(path))
    return pairs
