"""Between plain columns and CoNLL-U."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tags import Tags
from idtools.formats.conll import parse_table
from idtools.formats.kinds import Kind
from idtools.formats.layout import CONLLU, Layout
from idtools.formats.table import ABSENT, NER, Table
from idtools.formats.tag_columns import UPOS, TagColumn, main_layers, refuse_late_spans, tag_columns


class Converter:
    """Turns one file's tables into another format. Its first sentences settle the columns."""

    def __init__(self, format_name: str | None) -> None:
        self._format_name = format_name
        self._columns: list[TagColumn] | None = None

    def __call__(self, table: Table, chosen: TagColumn | None = None) -> Table:
        if self._format_name != ("conll" if table.layout.is_conllu else "conllu"):
            return table
        if self._columns is None and table.size:
            self._columns = [chosen] if chosen else tag_columns(table)
        elif self._columns is not None and table.layout.is_conllu and not chosen:
            refuse_late_spans(table, self._columns)
        convert = _to_columns if table.layout.is_conllu else _to_conllu
        pieces, layout = convert(table, self._columns or [])
        converted = parse_table("".join(pieces.ravel().tolist()), layout, table.source, 1)
        return replace(converted, line_numbers=table.line_numbers)


def _spelt(values: Tags, pattern: str) -> Array:
    return values.spread(list(map(pattern.format, values.names)), object)


def _pieces(table: Table, of_words: Sequence[object], of_other: Callable[[int, str], str]) -> Array:
    """A row for each line of the table, which joined are its new text."""
    pieces = np.full((table.line_count, len(of_words)), "", object)
    for place, own in enumerate(of_words):
        pieces[table.rows, place] = own
    others = np.delete(np.arange(table.line_count), table.rows).tolist()
    pieces[others, 0] = [of_other(place, table.fields[place]) for place in others]
    return pieces


def _to_columns(table: Table, columns: list[TagColumn]) -> tuple[Array, Layout]:
    """The words and their tags, under the same comments."""
    tags = [_spelt(table.tags(own.column), "\t{}") for own in columns]
    pieces = _pieces(
        table, [table.tokens, *tags, "\n"], lambda _, line: line + "\n" if line[:1] in "#" else ""
    )
    kinds = [Kind.SPAN_TAGS if column.marks_spans else Kind.OPAQUE_TAGS for column in columns]
    return pieces, Layout(kinds=(Kind.WORDS, *kinds), may_be_prose=False)


def _to_conllu(table: Table, columns: list[TagColumn]) -> tuple[Array, Layout]:
    """POS tags go to UPOS and entities to `NER=`; any other column keeps its number in MISC."""
    layout = table.layout
    pos = next((column.column for column in columns if not column.marks_spans), None)
    spans = [column for column in columns if column.marks_spans]
    layers = main_layers(table, spans) if spans[1:] and table.size else spans
    misc: list[object] = []
    for place, kind in enumerate(layout.kinds):
        is_index = place < layout.token_column and kind is Kind.NUMBERS
        if place not in (layout.token_column, pos) and not is_index:
            name = NER if layers and place == layers[0].column else f"Column{place + 1}"
            values = table.tags(place)
            safe = Tags([own.replace("|", r"\p") or ABSENT for own in values.names], values.ids)
            misc.append(_spelt(safe, "|" * bool(misc) + name + "={}"))
    between = f"\t{ABSENT}\t{{}}" + f"\t{ABSENT}" * (CONLLU.width - UPOS - 2) + "\t"
    upos = between.format(ABSENT) if pos is None else _spelt(table.tags(pos), between)
    places = np.array(table.word_numbers(), int)
    numbers = Tags(list(map(str, range(places.max(initial=0) + 1))), places)
    ends = np.full(table.size, "\n", object)
    ends[table.bounds[1:] - 1] = "\n\n"
    markers, headers = set(table.document_markers), set(table.headers)

    def comment(place: int, line: str) -> str:
        if not line or place in headers:
            return ""
        return "# newdoc\n" if place in markers else "# " * (line[0] != "#") + line + "\n"

    words = [_spelt(numbers, "{}\t"), table.tokens, upos, *(misc or [ABSENT]), ends]
    return _pieces(table, words, comment), CONLLU
