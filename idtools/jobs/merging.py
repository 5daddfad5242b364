"""Corrected sentences, put back into their corpus. All else in it stays as it was."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from idtools.core.arrays import bounds_of, ranges
from idtools.core.errors import DataError, listed, quoted
from idtools.core.schemes import detect_scheme
from idtools.core.spans import Spans, count_shapes
from idtools.core.tags import Tags, split_tag
from idtools.formats.corrections import Correction, read_corrections
from idtools.formats.editing import as_one, with_column
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, gold_column


def _targets(corrections: Iterable[Correction], files: Sequence[Table]) -> dict[int, Correction]:
    """By sentence, from 0: the one with its number if that has its words, or else all that do."""
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    sentences = [tuple(own) for table in files for own in table.sentences()]
    for number, tokens in enumerate(sentences):
        copies[tokens].append(number)
    chosen: dict[int, Correction] = {}
    for correction in corrections:
        if correction.tokens not in copies:
            words = quoted(" ".join(correction.tokens))
            raise correction.error(f"the corpus has no sentence {words}: correct only tags")
        own = (correction.number or 0) - 1
        is_in_place = 0 <= own < len(sentences) and sentences[own] == correction.tokens
        for number in [own] if is_in_place else copies[correction.tokens]:
            if (earlier := chosen.setdefault(number, correction)).tags != correction.tags:
                raise correction.error(f"line {earlier.line} gives this sentence other tags")
    return chosen


def _classes(tags: Tags, marks_spans: bool) -> Tags:
    """Each word's type in upper case, or its opaque tag."""
    if not marks_spans:
        return tags
    return Tags([split_tag(name)[1].upper() for name in tags.known().names], tags.ids)


def _corrected(
    table: Table, column: TagColumn, corrections: dict[int, Correction], known: set[str]
) -> Table:
    old = column.read(table, allows_unknown=True)
    values = old.spread(old.names, object)
    changed = {
        number: own
        for number, own in corrections.items()
        if own.tags != values[table.bounds[number] : table.bounds[number + 1]].tolist()
    }
    new = Tags.of([tag for own in changed.values() for tag in own.tags])
    bounds = bounds_of([len(own.tags) for own in changed.values()])
    classes = _classes(new, column.marks_spans)
    for word in np.flatnonzero(classes.spread([own not in known for own in classes.names], bool)):
        culprit = list(changed.values())[bounds.searchsorted(word, "right") - 1]
        cause = (
            f"{quoted(new.names[new.ids[word]])} is not among the corpus's {listed(known - {''})}"
        )
        raise culprit.error(f"{cause}: if it is no slip, give --new-tags")
    if column.marks_spans:
        scheme = detect_scheme(count_shapes(old, table.bounds))
        new = Spans.read(new, bounds).write(scheme).with_unknown(new.unknown())
    numbers = np.array(list(changed), int)
    values[ranges(table.bounds[numbers], table.bounds[numbers + 1])] = new.strings()
    return with_column(table, column.column, values.tolist())


def merged(
    inputs: Iterable[Iterable[Table]],
    corrected: Iterable[Table],
    tag_column: str | None,
    allows_new: bool,
) -> list[Table]:
    files = [table for tables in inputs if (table := as_one(tables))]
    if not files:
        raise DataError("there are no sentences to correct")
    for table in files:
        if table.layout.is_derived:
            cause = "--merge keeps a corpus's own lines, so it needs columns: see id-convert"
            raise DataError(cause, table.source)
    columns = [gold_column(table, tag_column) for table in files]
    marks_spans = columns[0].marks_spans
    targets = _targets(read_corrections(corrected, marks_spans), files)
    if not targets:
        raise DataError("the --merge file has no sentences")
    met = [column.read(table, True) for table, column in zip(files, columns, strict=True)]
    met += [Tags.of([tag for own in targets.values() for tag in own.tags])] * allows_new
    known = {"", *(name for tags in met for name in _classes(tags, marks_spans).names)}
    offsets = bounds_of([len(table.bounds) - 1 for table in files]).tolist()
    return [
        _corrected(table, column, {n - a: own for n, own in targets.items() if a <= n < b}, known)
        for table, column, (a, b) in zip(files, columns, pairwise(offsets), strict=True)
    ]
