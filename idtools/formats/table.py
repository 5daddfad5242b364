"""A block that remembers the lines it was read from, so that it can be written back as it came."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.encoded import EncodedWords
from idtools.core.errors import DataError
from idtools.core.tags import OUTSIDE, Tags
from idtools.formats.kinds import is_span_tag
from idtools.formats.layout import Layout, is_new_document
from idtools.formats.lines import Lines

# A column's index, or in CoNLL-U the name of an attribute in MISC.
Column = int | str
ABSENT = "_"
NER = "NER"


@dataclass(eq=False)
class Table(Block):
    words: EncodedWords
    bounds: Array
    source: str
    layout: Layout
    text: str  # whole lines, comments and blank ones too
    line_count: int
    rows: Array  # the one that each token is on, from 0
    line_numbers: Array  # each token's line in the source
    document_markers: Sequence[int] = ()  # counted as `rows` are
    headers: Sequence[int] = ()
    first_line: int = 1  # of `text`, where that is the source's own
    record_bounds: Array | None = None  # in tokens, where it was made of records

    @property
    def encoded(self) -> EncodedWords:
        return self.words

    @property
    def document_bounds(self) -> Array:
        return self.bounds if self.record_bounds is None else self.record_bounds

    # Tagging needs none of these three, and they would cost more than the rest of reading.
    @cached_property
    def tokens(self) -> list[str]:  # type: ignore[override]
        return self.words.strings()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    @cached_property
    def fields(self) -> Lines:
        return Lines(self.text, self.layout.separator)

    def column(self, column: Column) -> list[str]:
        if isinstance(column, int):
            return self.fields.column(self.rows, column).strings()
        return self.tags(column).strings()

    def tags(self, column: Column) -> Tags:
        """A column of few values, for which it makes no string of each cell."""
        if isinstance(column, int):
            return self.fields.column(self.rows, column).as_tags()
        # Many treebanks write NER= on entities alone.
        absent = ABSENT if "UPOS" in column else OUTSIDE
        values = Tags.of([attributes.get(column) or absent for attributes in self.attributes])
        return Tags(values.names, values.ids[self.misc.ids])

    @cached_property
    def document_starts(self) -> Array:
        """The lines that start one, counted as `rows` are."""
        lines = self.lines if "newdoc" in self.text else ()
        comments = [
            at for at, line in enumerate(lines) if "newdoc" in line and is_new_document(line)
        ]
        return np.union1d(comments, self.document_markers).astype(int)

    @cached_property
    def misc(self) -> Tags:
        """CoNLL-U's last column."""
        return self.tags(self.layout.width - 1)

    @cached_property
    def attributes(self) -> list[dict[str, str | None]]:
        """Those in each of its different values."""
        return list(map(_attributes, self.misc.names))

    def error(self, cause: str, token: int = 0) -> DataError:
        return DataError(cause, self.source, int(self.line_numbers[token]))


def _attributes(misc: str) -> dict[str, str | None]:
    from conllu.parser import parse_dict_value

    parsed = parse_dict_value(misc) or {}
    # Some files have the bare tag there.
    return dict(
        (NER, name) if not value and is_span_tag(name) else (name, value)
        for name, value in parsed.items()
    )
