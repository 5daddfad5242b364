"""Labelled tables, in any format that id-convert writes."""

from collections import Counter
from collections.abc import Iterable

from idtools.core.spans import Spans
from idtools.formats.sink import Write
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, gold_column, tag_columns
from idtools.formats.writer import Joiner, render, render_sentences


class CorpusWriter:
    """One output, to which any number of files are added."""

    def __init__(self, format_name: str | None, tag_column: str | None, write: Write) -> None:
        self._format, self._wanted, self._write = format_name, tag_column, write
        self._joiner = Joiner(write)
        self._mentions: Counter[tuple[str, str]] = Counter()

    def add_file(self, tables: Iterable[Table]) -> None:
        if self._format in (None, "conll", "conllu"):
            self._joiner.add_file(map(render, tables))
            return
        column, is_first = None, True
        for table in tables:
            if table.size:
                column = self._column(table) if is_first else column
                is_first = False
                self._write(self._rendered(table, column))

    def _column(self, table: Table) -> TagColumn | None:
        is_optional = self._format == "jsonl"
        if self._format == "text" or (is_optional and not (self._wanted or tag_columns(table))):
            return None
        column = gold_column(table, self._wanted)
        if not (column.marks_spans or is_optional):
            raise table.error(f"--to {self._format} needs span tags, which column {column} has not")
        return column

    def _rendered(self, table: Table, column: TagColumn | None) -> str:
        if self._format == "jsonl":
            from idtools.formats.annotated.span_records import render_records

            tags = column.read(table, allows_unknown=True) if column else None
            return render_records(table, tags, bool(column and column.marks_spans))
        if not column:
            return render_sentences(table)
        is_list = self._format == "gazetteer"
        spans = Spans.read(column.read(table, allows_unknown=is_list), table.bounds)
        if is_list:
            self._mentions.update(
                zip(spans.texts(table.tokens), spans.types.strings(), strict=True)
            )
            return ""
        from idtools.formats.annotated.inline import render_inline

        return render_inline(table, spans, self._format == "enamex")

    def finish(self) -> None:
        if self._format == "gazetteer":
            from idtools.formats.gazetteers import render_gazetteer

            self._write(render_gazetteer(self._mentions))
