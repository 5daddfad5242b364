"""Finding the column that holds the tags. Where two could, or none does, that is an error."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError, listed, quoted
from idtools.core.spans import Spans
from idtools.core.tags import UNKNOWN, Tags, split_tag
from idtools.formats.header import GOLD_HEAD, PREDICTED_HEAD
from idtools.formats.kinds import PLACEHOLDERS, TAG_KINDS, Kind, is_span_tag
from idtools.formats.layout import CONLLU_NAMES
from idtools.formats.table import ABSENT, Column, Table

UPOS = CONLLU_NAMES.index("upos")
PREDICTED = "Pred"  # before NER or UPOS, in MISC, where the usual place is taken
_PHRASE_TYPES = frozenset("NP VP PP ADVP ADJP SBAR PRT".split())


@dataclass(frozen=True)
class TagColumn:
    column: Column
    marks_spans: bool
    for_want_of_spans: bool = field(default=False, compare=False)  # in a file's first sentences

    def __str__(self) -> str:
        return str(self.column + 1) if isinstance(self.column, int) else self.column

    def read(self, table: Table, allows_unknown: bool = False) -> Tags:
        if self.for_want_of_spans:
            refuse_late_spans(table, [])
        tags = table.tags(self.column)
        for _, fault in self.faults(table, tags, allows_unknown):
            raise fault
        return tags

    def faults(
        self, table: Table, tags: Tags, allows_unknown: bool
    ) -> Iterator[tuple[int, DataError]]:
        """Each word whose value is no tag, with its error."""
        if self.marks_spans:
            strays = tags.known().strays() | (tags.unknown() & (not allows_unknown))
        else:
            strays = tags.spread([name in ("", ABSENT) for name in tags.names], bool)
        example = ", such as O or B-PER" if self.marks_spans else ""
        for place in np.flatnonzero(strays).tolist():
            found = tags.names[tags.ids[place]]
            cause = f"expected a tag in column {self}{example}, found {quoted(found)}"
            hint = ": this needs every label known" if found == UNKNOWN else ""
            yield place, table.error(cause + hint, place)


def _examine(table: Table, column: Column) -> TagColumn:
    return TagColumn(column, table.tags(column).mark_spans())


def named_column(table: Table, wanted: str) -> TagColumn:
    """The column that an option names: by number, by header, or by its attribute in MISC."""
    if table.layout.is_conllu and wanted.lower() not in CONLLU_NAMES:
        for name in attribute_names(table):
            if name.lower() == wanted.lower():
                return _examine(table, name)
    column = table.layout.find_column(wanted, table.source)
    if column == table.layout.token_column:
        raise table.error(f"column {column + 1} holds the tokens: see --token-column")
    is_misc = table.layout.is_conllu and column == table.layout.width - 1
    if is_misc and any("=" in value for value in table.column(column)):
        return predicted_column(table, None)  # the tags that were added last
    return _examine(table, column)


def attribute_names(table: Table) -> list[str]:
    """Predictions last, though gold that is written on entities alone may show up after them."""
    names = dict.fromkeys(name for attributes in table.attributes for name in attributes)
    return sorted(names, key=lambda name: name.startswith(PREDICTED))


def tag_columns(table: Table) -> list[TagColumn]:
    """Every column that could hold tags, from left to right."""
    layout = table.layout
    columns: list[Column]
    if layout.is_conllu:
        columns = [UPOS] if set(table.column(UPOS)) - PLACEHOLDERS else []
        for name in attribute_names(table):
            if name.rstrip("0123456789") == PREDICTED + "UPOS" or _holds_spans(table, name):
                columns.append(name)
    else:
        others = [place for place in range(layout.width) if place != layout.token_column]
        columns = [place for place in others if layout.kinds[place] in TAG_KINDS]
        if not columns:
            # Too few rows to show an unfamiliar tagset; words would have spaces or be many.
            columns = [place for place in others if _may_be_tags(table, place)]
    return [_examine(table, column) for column in columns]


def _holds_spans(table: Table, attribute: str) -> bool:
    values = {attributes.get(attribute) for attributes in table.attributes}
    is_named = attribute.rstrip("0123456789").upper().endswith("NER")
    return is_named or (all(is_span_tag(value) for value in values if value) and any(values))


def late_attribute(table: Table, name: str, spellings: set[str], after: str) -> DataError:
    """The error for an attribute that comes too far into a file, at its first word."""
    has_it = table.misc.spread([not spellings.isdisjoint(own) for own in table.attributes], bool)
    cause = f"{name}= is first used here, after {after}: put {name}=O on the file's first word"
    return table.error(cause, int(has_it.argmax()))


def refuse_late_spans(table: Table, known: Sequence[TagColumn]) -> None:
    """CoNLL-U may mark its entities alone, and the first may come after the columns are settled."""
    for name in attribute_names(table):
        if TagColumn(name, True) not in known and _holds_spans(table, name):
            raise late_attribute(table, name, {name}, "sentences were read without it")


def _headed(table: Table, columns: list[TagColumn], head: re.Pattern[str]) -> list[TagColumn]:
    """Those that a header names so; if it names none, all."""
    names = dict(enumerate(table.layout.names))
    return [
        c for c in columns if isinstance(c.column, int) and head.search(names.get(c.column, ""))
    ] or columns


def _may_be_tags(table: Table, place: int) -> bool:
    values = set(table.column(place))
    few = len(values) <= max(20, 3 * table.size**0.5)
    right_of_tokens = place > table.layout.token_column
    return table.layout.kinds[place] is Kind.WORDS and few and right_of_tokens


def _types(table: Table, column: TagColumn) -> Array:
    tags = table.tags(column.column)
    return tags.spread([split_tag(name)[1].upper() for name in tags.names], str)


def _is_syntactic(table: Table, column: TagColumn) -> bool:
    return bool(np.isin(_types(table, column), list(_PHRASE_TYPES)).mean() > 0.3)


def _is_nested_in(table: Table, inner: TagColumn, outer: TagColumn) -> bool:
    """Whether a column marks a few spans inside another's, as GermEval's second one does."""
    inside, around = _types(table, inner), _types(table, outer)
    marked = inside != ""
    return bool(
        marked.sum() <= np.sum(around != "") / 2
        and np.sum(around[marked] != "") >= 0.9 * marked.sum()
        and np.sum(around[marked] == inside[marked]) <= marked.sum() / 2
    )


def _has_other_extents(table: Table, inner: TagColumn, outer: TagColumn) -> bool:
    """A nested layer seldom has the outer one's extents, and even a poor tagger often does."""
    inside, around = (Spans.read(table.tags(own.column), table.bounds) for own in (inner, outer))
    stops = np.zeros(table.size, int)
    stops[around.starts] = around.stops
    return bool(np.sum(stops[inside.starts] == inside.stops) * 4 < len(inside.starts))


def main_layers(table: Table, columns: list[TagColumn]) -> list[TagColumn]:
    """The columns left when POS yields to spans, chunks to names, and inner spans to outer."""
    spans = [column for column in columns if column.marks_spans]
    names = [column for column in spans if not _is_syntactic(table, column)] or spans
    outer = [
        column
        for place, column in enumerate(names)
        if not any(_is_nested_in(table, column, earlier) for earlier in names[:place])
    ]
    return outer or columns


def _only(table: Table, columns: list[TagColumn], what: str, option: str) -> TagColumn:
    if len(columns) == 1:
        return columns[0]
    if columns:
        raise table.error(
            f"columns {listed(map(str, columns))} could hold {what}: choose with {option}"
        )
    raise table.error(f"no column seems to hold {what}: name it with {option}")


def gold_column(
    table: Table, wanted: str | None, option: str = "--tag-column", like: TagColumn | None = None
) -> TagColumn:
    """The one column of labels in a corpus; with `like`, the one of that column's kind."""
    if wanted:
        return named_column(table, wanted)
    columns = tag_columns(table)
    if like:
        columns = [column for column in columns if column.marks_spans == like.marks_spans]
    layers = main_layers(table, _headed(table, columns, GOLD_HEAD))
    found = _only(table, layers, _what(like), option)
    return replace(
        found, for_want_of_spans=table.layout.is_conllu and not (like or found.marks_spans)
    )


def _what(like: TagColumn | None) -> str:
    if like is None:
        return "tags"
    return "gold span tags" if like.marks_spans else "gold POS tags"


def predicted_column(table: Table, wanted: str | None) -> TagColumn:
    """The column that a tagger added last."""
    if wanted:
        return named_column(table, wanted)
    columns = tag_columns(table)
    spans = [column for column in columns if column.marks_spans]
    if spans and len(columns) - len(spans) == 1:  # a lone other column is POS or an annotator
        columns = spans
    last = _only(
        table, _headed(table, columns, PREDICTED_HEAD)[-1:], "predicted tags", "--tag-column"
    )
    nested = (
        last.marks_spans
        and last in spans[1:][-1:]
        and _has_other_extents(table, last, spans[-2])
        and not _is_syntactic(table, spans[-2])
        and _is_nested_in(table, last, spans[-2])
    )
    if nested:
        raise table.error(
            f"column {last} looks like a layer nested in column {spans[-2]}, not like predictions: "
            "choose with --tag-column"
        )
    return last


def gold_beside(table: Table, wanted: str | None, predicted: TagColumn) -> TagColumn:
    """The gold column of a tagged file."""
    if wanted:
        gold = named_column(table, wanted)
        if gold == predicted:
            raise table.error(f"column {gold} cannot be both gold and predicted: see --tag-column")
        return gold
    columns = [
        column
        for column in tag_columns(table)
        if column != predicted and column.marks_spans == predicted.marks_spans
    ]
    if predicted.marks_spans:
        syntactic = _is_syntactic(table, predicted)
        columns = [column for column in columns if _is_syntactic(table, column) == syntactic]
    return _only(
        table,
        main_layers(table, _headed(table, columns, GOLD_HEAD)),
        _what(predicted),
        "--gold-column",
    )
