"""The labels that are to cross into another language, from one block after another."""

from collections.abc import Callable
from dataclasses import dataclass, field

from idtools.core.schemes import SCHEMES, Scheme, scheme_to_write
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, gold_column, tag_columns


@dataclass
class Labels:
    wanted: str | None
    needed_for: str | None = None  # what cannot do without spans
    find: Callable[[Table, str | None], TagColumn] = gold_column
    _columns: dict[str, TagColumn | None] = field(default_factory=dict)  # of each file
    scheme: Scheme = SCHEMES["bio"]  # unless the first spans mark their ends
    _is_settled: bool = False

    def column(self, table: Table) -> TagColumn | None:
        if table.size and table.source not in self._columns:
            is_found = self.wanted or self.needed_for or tag_columns(table)
            found = self.find(table, self.wanted) if is_found else None
            if self.needed_for and found and not found.marks_spans:
                raise table.error(
                    f"{self.needed_for} needs span tags, which column {found} has not"
                )
            self._columns[table.source] = found
        return self._columns.get(table.source)

    def read(self, table: Table) -> Tags | Spans | None:
        """Spans, or opaque tags, or nothing."""
        if not (table.size and (column := self.column(table))):
            return None
        tags = column.read(table)
        if not column.marks_spans:
            return tags
        spans = Spans.read(tags, table.bounds)
        if not self._is_settled and len(spans.starts):
            self.scheme = scheme_to_write(spans.shapes(tags).counts())
            self._is_settled = True
        return spans
