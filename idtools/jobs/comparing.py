"""What id-check --agreement reads: a file for each annotator, or a column for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from idtools.core.errors import DataError
from idtools.core.relabel import Relabeller
from idtools.evaluate.agreement import Agreement
from idtools.evaluate.judging import check_names
from idtools.evaluate.pairing import Predictions
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, gold_column, tag_columns


def _opened(source: str, tables: Iterable[Table]) -> tuple[Table, Iterator[Table]]:
    filled = (table for table in tables if table.size)
    if not (first := next(filled, None)):
        raise DataError("has no sentences", source)
    return first, chain([first], filled)


def _annotators(table: Table) -> list[TagColumn]:
    found = tag_columns(table)
    columns = [column for column in found if column.marks_spans] or found
    if len(columns) < 2:
        raise table.error("--agreement needs two files, or one with two columns of tags")
    return columns


def _name(table: Table, column: TagColumn) -> str:
    is_headed = isinstance(column.column, int) and table.layout.names
    return table.layout.names[int(column.column)] if is_headed else f"column {column}"


def measure_agreement(
    files: Sequence[tuple[str, Iterable[Table]]],
    tag_column: str | None,
    relabeller: Relabeller,
    warn: Callable[[str], None],
) -> Agreement:
    """`files` has each one's name and tables."""
    (leader, _), *rest = files
    first, tables = _opened(*files[0])
    columns = [gold_column(first, tag_column)] if rest else _annotators(first)
    names = [name for name, _ in files] if rest else [_name(first, own) for own in columns]
    others = [Predictions(own, tag_column, name, leader, find=gold_column) for name, own in rest]
    agreement = Agreement(names, columns[0].marks_spans, relabeller)
    for table in tables:
        own = [(column.read(table), table.bounds) for column in columns]
        agreement.add(own + [other.of_kind(table, columns[0]) for other in others])
    for other in others:
        other.finish()
    for (one, another), tally in agreement.tallies.items():
        sides = f"{names[one]} has", f"{names[another]} has"
        check_names(tally, columns[0].marks_spans, files[another % len(files)][0], warn, sides)
    return agreement
