"""What id-convert does to a file: drop sentences, rewrite tags, change the format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from idtools.core.errors import DataError, listed
from idtools.core.overlap import sentence_key
from idtools.core.relabel import Relabeller, are_related
from idtools.core.schemes import SCHEMES
from idtools.core.tags import split_tag
from idtools.formats.convert import Converter
from idtools.formats.editing import with_column, without_sentences
from idtools.formats.reader import Reader
from idtools.formats.source import side_file
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, gold_column


def excluded_keys(paths: Iterable[str], encoding: str) -> set[str]:
    """Each sentence's key. Sentences that share a line of text also count as one."""
    keys: set[str] = set()
    with side_file("exclude"):
        for path in paths:
            for table in Reader(encoding=encoding).tables(path):
                keys.update(*_keys(table))
    return keys


def _keys(table: Table) -> tuple[list[str], list[str]]:
    """For each sentence, its own key and that of the whole line that it came from."""
    own = list(map(sentence_key, table.sentences()))
    lines = table.line_numbers[table.bounds[:-1]].tolist()
    parts: dict[int, list[str]] = {}
    for line, key in zip(lines, own, strict=True):
        parts.setdefault(line, []).append(key)
    whole = {
        line: keys[0] if len(keys) == 1 else sentence_key(keys) for line, keys in parts.items()
    }
    return own, [whole[line] for line in lines]


@dataclass(frozen=True)
class Conversion:
    format_name: str | None
    tag_column: str | None
    scheme: str | None
    mapping: Mapping[str, str]
    keep: Sequence[str]
    excluded: set[str]
    warn: Callable[[str], None]
    repairs: bool = False
    discards: bool = False

    @property
    def _needs_spans(self) -> bool:
        return bool(self.scheme or self.keep or self.repairs or self.discards)

    def __call__(self, tables: Iterable[Table]) -> Iterator[Table]:
        relabels = bool(self.mapping) or self._needs_spans
        scheme = SCHEMES.get(self.scheme or "")
        relabeller = Relabeller(self.mapping, self.keep, scheme, self.discards)
        convert = Converter(self.format_name)
        column: TagColumn | None = None
        met: set[str] = set()
        for table in tables:
            if table.size and (relabels or self.tag_column):
                column = column or gold_column(table, self.tag_column)
                table = self._relabel(table, column, relabeller, met) if relabels else table
            if self.excluded and table.size:
                keys = zip(*_keys(table), strict=True)
                table = without_sentences(
                    table, np.array([not self.excluded.isdisjoint(pair) for pair in keys])
                )
            yield convert(table, column if self.tag_column else None)
        if met:
            self._check_names(met, relabeller, table.source)

    def _check_names(self, met: set[str], relabeller: Relabeller, source: str) -> None:
        """Names that miss the file's own would drop every entity, or change nothing, in silence."""
        present = {name.casefold() for name in met}
        if self.mapping and present.isdisjoint(map(str.casefold, self.mapping)):
            self.warn(f"{source}: --map names {listed(self.mapping)}, but it has {listed(met)}")
        kept = set(map(str.casefold, self.keep))
        renamed = {relabeller.renamed(name).casefold() for name in met}
        cause = f"--keep names {listed(self.keep)}, but it has {listed(met)}: see --map"
        if any(are_related(a, b) for a in kept - renamed for b in renamed - kept - {"o"}):
            raise DataError(cause, source)
        if kept and kept.isdisjoint(renamed):
            self.warn(f"{source}: {cause}")

    def _relabel(
        self, table: Table, column: TagColumn, relabeller: Relabeller, met: set[str]
    ) -> Table:
        """Adds the types or opaque tags that it finds to `met`."""
        tags = column.read(table, allows_unknown=True)
        types = (split_tag(name)[1] for name in tags.known().names)
        met.update(filter(None, types if column.marks_spans else tags.names))
        if column.marks_spans:
            tags = relabeller.span_tags(tags, table.bounds)
        elif self._needs_spans:
            cause = "--scheme, --keep and --repair are for span tags"
            raise table.error(f"{cause}, which column {column} has not")
        else:
            tags = relabeller.opaque_tags(tags)
        return with_column(table, column.column, tags.strings())
