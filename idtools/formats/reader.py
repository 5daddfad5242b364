"""The one way in: any file or pipe, as a stream of blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from idtools.core.errors import DataError, Report
from idtools.formats.annotated.detect import has_inline_tags
from idtools.formats.conll import read_columns
from idtools.formats.detect import detect_layout
from idtools.formats.kinds import Kind, are_familiar
from idtools.formats.layout import Layout
from idtools.formats.records.detect import detect_records, may_become_records
from idtools.formats.source import (
    CHUNK_BYTES,
    find_fault,
    plain_lines,
    read_lines,
    read_text,
    source_name,
)
from idtools.formats.table import Table

if TYPE_CHECKING:
    from idtools.formats.annotated.texts import Marked, Tagged
    from idtools.formats.records.articles import Articles
    from idtools.formats.records.record import Reject

COLUMN_FORMATS = ("conll", "conllu")


class Input(NamedTuple):
    source: str
    format_name: str
    # Tables for the column formats, else articles. Given a `Reject`, it goes past bad records.
    read: Callable[[Reject | None], Iterator[Table] | Iterator[Articles]]


def _has_sentences_in_rows(layout: Layout | str, lines: str) -> bool:
    """Short sentences of one length, a line each, can pass for columns of an unknown tagset."""
    if not isinstance(layout, Layout):
        return False
    if layout.separator != " " or layout.width == 1 or layout.names or lines.startswith("# "):
        return True
    last = [*layout.last_values]
    has_tags = "\n\n" in lines and any(own.isupper() or own.isdecimal() for own in last)
    return has_tags or Kind.SPAN_TAGS in layout.kinds or are_familiar(last)


@dataclass(frozen=True)
class Reader:
    format_name: str | None = None
    encoding: str = "utf-8"
    token_column: str | None = None
    follow: bool = False  # hand on what there is when a pipe pauses, then an empty block
    fields: tuple[str, ...] = ()  # those of a record that hold its text
    whole_lines: bool = False  # split no line of text into sentences
    reads_columns: bool = True

    def open(
        self,
        path: str,
        source: str | None = None,
        finds_labels: bool = False,
        report: Report | None = None,
    ) -> Input:
        """`source` is what to call it. Text or records in which it `finds_labels` are columns."""
        source = source or source_name(path)
        rest = read_text(path, source, self.encoding, self.follow)
        opening: list[str] = []
        for piece in rest:
            opening.append(piece)
            if self._shows_format("".join(opening), paused=not piece, source=source):
                break
        text, pieces = "".join(opening), chain(opening, rest)
        if text.startswith("PK\3\4"):
            raise DataError("is a ZIP archive or a workbook: unpack it, or save it as CSV", source)
        if "\0" in text[:4] and (fault := find_fault(text, self.encoding)):
            raise DataError(fault[1], source, 1)
        is_cut = len(text) >= CHUNK_BYTES // 2 or "" in opening
        found = self._detect(text, source, is_cut, finds_labels)
        if isinstance(found, Layout):
            tables = read_columns(read_lines(pieces, source, self.encoding), found, source, report)
            return Input(source, COLUMN_FORMATS[found.is_conllu], lambda reject: tables)

        # Columns are spared the time that these take to import.
        if found == "inline":
            from idtools.formats.annotated.inline import parse_inline

            marked = parse_inline(read_lines(pieces, source, self.encoding), source)
            return self._of_annotated(marked, source, has_markup=False)

        from idtools.formats.records.articles import read_articles
        from idtools.formats.records.parsers import parse_records

        records = parse_records(found, pieces, text, source, self.encoding, self.fields)
        if finds_labels and found in ("json", "jsonl"):
            from idtools.formats.annotated.span_records import find_shape

            shape, records = find_shape(records, source)
            if shape.has_labels:
                return self._of_annotated(shape.items(records), source, has_markup=True)
        read = partial(read_articles, records, found, source, self.fields, self.whole_lines)
        return Input(source, found, read)

    def _of_annotated(
        self, items: Iterator[Marked | Tagged | None], source: str, has_markup: bool
    ) -> Input:
        from idtools.formats.annotated.texts import as_tables

        tables = as_tables(items, source, self.whole_lines, has_markup)
        return Input(source, "conll", lambda reject: tables)

    def tables(
        self, path: str, report: Report | None = None, has_documents: bool = False
    ) -> Iterator[Table]:
        """Text and records without labels come as one column of tokens.

        With `has_documents`, comments there say where each record starts.
        """
        opened = self.open(path, finds_labels=True, report=report)
        if opened.format_name in COLUMN_FORMATS:
            yield from opened.read(None)  # type: ignore[misc]
        else:
            from idtools.formats.records.tokens import TokenTables

            comments = has_documents and opened.format_name != "text"
            yield from map(TokenTables(comments=comments), opened.read(None))  # type: ignore[arg-type]

    def _detect(
        self, text: str, source: str, is_cut: bool, finds_labels: bool = False
    ) -> Layout | str:
        told = self.format_name
        if told == "inline":
            return told
        are_lines = self.whole_lines and not told and not self.fields
        if told == "text" or (are_lines and not self.reads_columns):
            return "text"
        if told not in COLUMN_FORMATS and not self.token_column and not are_lines:
            if found := detect_records(text, source, told, self.fields):
                return found
            if not self.reads_columns:
                return "text"
        lines = plain_lines(text)
        may_be_inline = finds_labels and not told and not self.token_column
        if may_be_inline and has_inline_tags(lines, is_prose=False):
            return "inline"
        if is_cut and not text.endswith("\n"):
            lines = lines[: lines.rfind("\n", 0, -1) + 1] or lines
        layout = detect_layout(lines, source, told, self.token_column)
        if may_be_inline and layout == "text" and has_inline_tags(lines, is_prose=True):
            return "inline"
        return "text" if are_lines and not _has_sentences_in_rows(layout, lines) else layout

    def _shows_format(self, text: str, paused: bool, source: str) -> bool:
        """Whether there is a chunk, or a pause after a record, a line of prose or a sentence."""
        if not paused:
            return len(text) >= CHUNK_BYTES // 2
        if "\n" not in text.lstrip():
            return False
        may_be_records = (
            self.format_name not in ("text", "inline", *COLUMN_FORMATS) and not self.whole_lines
        )
        if may_be_records and may_become_records(text, self.format_name, self.fields):
            return False
        rows = "\n".join(
            line.strip(" \t\r") for line in text.split("\n") if not line.startswith("# ")
        )
        return "\n\n" in rows.lstrip("\n") or not isinstance(
            self._detect(text, source, is_cut=True), Layout
        )
