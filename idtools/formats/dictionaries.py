"""Bilingual dictionaries as pairs of a word and one translation, from lists or dictd files."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from idtools.core.errors import DataError, quoted
from idtools.formats.dictd import read_dictd
from idtools.formats.kinds import share
from idtools.formats.source import read_all_lines, side_file, source_name

WordPair = tuple[str, str]

_DICTD_NAME = re.compile(r"\.(?:index|dict|dict\.dz)$")
_SEPARATORS = ("\t", "=>", "->", " - ", "|", "=", ":", ";", ",")
_SAMPLE_LINES = 1000
_SPACED_LIST = re.compile(r"^[\w'-]+ [\w' -]+[,;] .*")  # `bank tepi, bank` is no line of CSV
_NUMBER = re.compile(r"-?[\d.]+(?:e-?\d+)?")
_WORD_CLASS = re.compile(
    r"(?:n|v|a|adj|adv|noun|verb|adjective|adverb|prep|pron|conj|det|num|propn|adp|art)\.?", re.I
)
_HEADS = (
    {"source", "src", "word", "from", "english", "en", "inggris", "kata"},
    {"target", "tgt", "translation", "indonesian", "indonesia", "id", "terjemahan", "arti"},
)
_REMARKS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|[?!]")
_ALTERNATIVES = re.compile(r"[,;/](?!\d)")
_MAX_WORDS = 6  # more is an explanation, not a translation


def _translations(sense: str) -> list[str]:
    if sense.isalnum():
        return [sense]
    found = (own.split() for own in _ALTERNATIVES.split(_REMARKS.sub("", sense)))
    return [
        " ".join(own)
        for own in found
        if len(own) <= _MAX_WORDS and any(map(str.isalnum, "".join(own)))
    ]


def _separator(lines: list[str]) -> str | None:
    """None stands for spaces."""
    sample = [_SPACED_LIST.sub("", own) for own in map(str.strip, lines) if not own.isalpha()]
    found = (own for own in _SEPARATORS if sum(own in line for line in sample) >= len(sample) / 2)
    return next(found, None) if sample else None


def _fields(line: str, separator: str | None) -> list[str]:
    if separator is None or (separator == "\t" and separator not in line):
        return line.split()
    fields = line.split(separator)
    if '"' in line and len(separator) == 1 and len(line) < csv.field_size_limit():
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields]


def _trimmer(sample: list[list[str]]) -> Callable[[list[str]], list[str]]:
    """Takes out an index, a part of speech, and a last count or score, where most rows have one."""
    rows = [row for row in sample if len(row) > 1]

    def holds(place: int, pattern: re.Pattern[str]) -> bool:
        cells = [row[place] if len(row) > 2 else "" for row in rows]
        return share(lambda cell: bool(pattern.fullmatch(cell)), cells) >= 0.5

    kinds = ((0, _NUMBER), (1, _WORD_CLASS), (-1, _NUMBER), (-1, _WORD_CLASS))
    extras = [(place, pattern) for place, pattern in kinds if holds(place, pattern)][::-1]

    def trim(row: list[str]) -> list[str]:
        for place, pattern in extras:
            if len(row) > 2 and pattern.fullmatch(row[place]):
                del row[place]
        return row

    return trim


def _read_list(path: str, encoding: str) -> Iterator[WordPair]:
    lines = {
        number: line
        for number, line in enumerate(read_all_lines(path, encoding), 1)
        if line.strip(" \t,;|").strip() and not line.startswith("# ")
    }
    separator = _separator([*lines.values()][:_SAMPLE_LINES])
    rows = [_fields(line, separator) for line in lines.values()]
    trim = _trimmer(rows[:_SAMPLE_LINES])
    headers = (
        place
        for place, row in enumerate(rows[:5], 1)
        if row[-1].lower() != row[0].lower()
        and all(own.intersection(map(str.lower, row)) for own in _HEADS)
    )
    first, is_started = next(headers, 0), False
    for (number, line), row in zip([*lines.items()][first:], rows[first:], strict=True):
        is_spaced = separator is None or separator not in line
        source, *rest = trim(row) or [""]
        if not rest and is_started:  # before that, it is a title
            cause = f"expected a word and its translation, found {quoted(line)}"
            raise DataError(cause, source_name(path), number)
        if rest and source:
            is_started = True
            others = [own for own in rest[1:] if is_spaced or not _NUMBER.fullmatch(own)]
            yield source, (" " if is_spaced else "; ").join([rest[0], *others])


def read_dictionary(path: str, encoding: str) -> list[WordPair]:
    """A dictd dictionary goes by the name of either of its files, or by their stem."""
    stem = _DICTD_NAME.sub("", path)
    is_dictd = path.endswith((".index", ".dict.dz")) or (
        Path(stem + ".index").exists() and (stem != path or not Path(path).exists())
    )
    with side_file("dictionary"):
        senses = read_dictd(stem, encoding) if is_dictd else _read_list(path, encoding)
        pairs = [(word, own) for word, sense in senses for own in _translations(sense)]
    if not pairs:
        raise DataError("has no pair of a word and its translation", source_name(path))
    return pairs
