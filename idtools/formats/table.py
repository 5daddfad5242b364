"""A block that remembers the lines it was read from, so that it can be written back as it came."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.formats.layout import Layout

# A column's index, or in CoNLL-U the name of an attribute in MISC.
Column = int | str
ABSENT = "_"


@dataclass(frozen=True, eq=False)
class Table(Block):
    source: str
    layout: Layout
    lines: list[str]  # comments and blank lines too
    rows: Array  # each token's place in `lines`
    cells: list[str]  # the fields of those lines, row after row
    line_numbers: Array  # each token's line in the source
    document_markers: Sequence[int] = ()  # places in `lines`
    header: int | None = None

    def column(self, column: Column) -> list[str]:
        if isinstance(column, int):
            return self.cells[column :: self.layout.width]
        return [attributes.get(column) or ABSENT for attributes in self.misc]

    @cached_property
    def misc(self) -> list[dict[str, str | None]]:
        """Each token's attributes in CoNLL-U's last column."""
        from conllu.parser import parse_dict_value

        fields = self.column(self.layout.width - 1)
        parsed = {field: dict(parse_dict_value(field) or {}) for field in set(fields)}
        return [parsed[field] for field in fields]

    def error(self, cause: str, token: int = 0) -> DataError:
        return DataError(cause, self.source, int(self.line_numbers[token]))
