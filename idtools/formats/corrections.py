"""Sentences taken out of a corpus to be corrected, and read back."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from idtools.core.errors import DataError, listed
from idtools.core.printable import printable
from idtools.core.spans import Span
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, gold_column, tag_columns
from idtools.formats.writer import as_text

_NUMBER = re.compile(r"# ?sentence = *(\d{1,12})\b")


class Suspect(NamedTuple):
    number: int  # in the corpus, from 1
    place: str
    doubt: float
    tokens: list[str]
    tags: list[str]
    only_given: list[Span]
    only_guessed: list[Span]


class Correction(NamedTuple):
    number: int | None
    source: str
    line: int
    tokens: tuple[str, ...]
    tags: list[str]

    def error(self, cause: str) -> DataError:
        return DataError(cause, self.source, self.line)


def render_suspect(suspect: Suspect) -> str:
    """The model's view is in comments, so that there is one column to correct."""

    def described(spans: list[Span]) -> str:
        texts = (f"[{' '.join(suspect.tokens[a:b])} {type_}]" for a, b, type_ in spans)
        return " ".join(texts) or "nothing"

    notes = {"sentence": suspect.number, "source": suspect.place, "doubt": f"{suspect.doubt:.4f}"}
    if suspect.only_given or suspect.only_guessed:
        notes |= {
            "labelled": described(suspect.only_given),
            "model": described(suspect.only_guessed),
        }
    comments = [f"# {key} = {' '.join(printable(str(own)).split())}" for key, own in notes.items()]
    return as_text([*comments, *map("\t".join, zip(suspect.tokens, suspect.tags, strict=True)), ""])


def _corrected_column(table: Table, marks_spans: bool) -> TagColumn:
    found = [own for own in tag_columns(table) if own.marks_spans == marks_spans]
    if len(found) > 1:
        raise table.error(f"columns {listed(map(str, found))} could hold the corrections: keep one")
    return found[0] if found else TagColumn(gold_column(table, None).column, marks_spans)


def read_corrections(tables: Iterable[Table], marks_spans: bool) -> Iterator[Correction]:
    column: TagColumn | None = None
    for table in tables:
        if not table.size:
            continue
        column = column or _corrected_column(table, marks_spans)
        tags = column.read(table, allows_unknown=True)
        firsts, lasts = table.rows[table.bounds[:-1]].tolist(), table.rows[table.bounds[1:] - 1]
        for after, first, line, tokens, own in zip(
            [0, *lasts.tolist()],
            firsts,
            table.line_numbers[table.bounds[:-1]].tolist(),
            table.sentences(),
            table.split(tags.strings()),
            strict=False,
        ):
            numbers = [
                int(found[1]) for found in map(_NUMBER.match, table.lines[after:first]) if found
            ]
            number = numbers[-1] if numbers else None
            yield Correction(number, table.source, line, tuple(tokens), own)
