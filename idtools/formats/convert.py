"""Between plain columns and CoNLL-U."""

from dataclasses import replace

from idtools.formats.conll import parse_table
from idtools.formats.kinds import Kind
from idtools.formats.layout import CONLLU, Layout
from idtools.formats.table import ABSENT, NER, Table
from idtools.formats.tag_columns import UPOS, TagColumn, main_layers, tag_columns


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
        convert = _to_columns if table.layout.is_conllu else _to_conllu
        lines, layout = convert(table, self._columns or [])
        converted = parse_table("".join(line + "\n" for line in lines), layout, table.source, 1)
        return replace(converted, line_numbers=table.line_numbers)


def _add_attribute(misc: str, name: str, value: str) -> str:
    return f"{name}={value}" if misc == ABSENT else f"{misc}|{name}={value}"


def _to_columns(table: Table, columns: list[TagColumn]) -> tuple[list[str], Layout]:
    """The words and their tags, under the same comments."""
    lines: list[str | None] = [line if line[:1] in "#" else None for line in table.lines]
    rows = zip(table.tokens, *(table.column(column.column) for column in columns), strict=True)
    for place, fields in zip(table.rows.tolist(), rows, strict=True):
        lines[place] = "\t".join(fields)
    kinds = [Kind.SPAN_TAGS if column.marks_spans else Kind.OPAQUE_TAGS for column in columns]
    return [line for line in lines if line is not None], Layout(kinds=(Kind.WORDS, *kinds))


def _to_conllu(table: Table, columns: list[TagColumn]) -> tuple[list[str], Layout]:
    """POS tags go to UPOS and entities to `NER=`; any other column keeps its number in MISC."""
    layout = table.layout
    pos = next((column.column for column in columns if not column.marks_spans), None)
    spans = [column for column in columns if column.marks_spans]
    entities = main_layers(table, spans)[0].column if spans and table.size else None
    misc = [ABSENT] * table.size
    for place, kind in enumerate(layout.kinds):
        is_index = place < layout.token_column and kind is Kind.NUMBERS
        if place not in (layout.token_column, pos) and not is_index:
            name = NER if place == entities else f"Column{place + 1}"
            values = [value.replace("|", r"\p") or ABSENT for value in table.column(place)]
            misc = [
                _add_attribute(old, name, value) for old, value in zip(misc, values, strict=True)
            ]
    fields = [[ABSENT] * len(misc)] * CONLLU.width
    fields[0], fields[1], fields[-1] = list(map(str, table.word_numbers())), table.tokens, misc
    if pos is not None:
        fields[UPOS] = table.column(pos)
    rows = dict(zip(table.rows.tolist(), map("\t".join, zip(*fields, strict=True)), strict=True))

    lasts, markers = set(table.rows[table.bounds[1:] - 1].tolist()), set(table.document_markers)
    lines = []
    for place, line in enumerate(table.lines):
        if place in rows:
            lines += [rows[place], ""] if place in lasts else [rows[place]]
        elif place in markers:
            lines.append("# newdoc")
        elif line and place not in table.headers:
            lines.append(line if line.startswith("#") else "# " + line)
    return lines, CONLLU
