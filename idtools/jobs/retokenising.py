"""What id-convert --onto does: a corpus's labels as the last column of a copy of its text."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from idtools.core.errors import DataError
from idtools.core.schemes import SCHEMES
from idtools.core.tags import Tags
from idtools.formats.editing import as_one, without_sentences
from idtools.formats.reader import Reader
from idtools.formats.source import side_file, source_name
from idtools.formats.table import Table
from idtools.formats.tag_writer import TagWriter
from idtools.jobs.drops import Drops
from idtools.training.corpus import read_corpus
from idtools.transfer.retokenise import carried


def carry_onto(
    paths: Sequence[str],
    files: Iterable[Iterable[Table]],
    tag_column: str | None,
    target_path: str,
    target_reader: Reader,
    scheme: str | None,
    warn: Callable[[str], None],
) -> str:
    """A sentence that the corpus lacks is dropped."""
    corpus = read_corpus(zip(map(source_name, paths), files, strict=True), tag_column)
    if corpus.tags.unknown().any() or not corpus.marks_spans:
        raise DataError("--onto needs span tags, and all of them known", corpus.source)
    with side_file("onto"):
        target = as_one(target_reader.tables(target_path))
    if not target:
        raise DataError("has no sentences", source_name(target_path))
    spans, is_found = carried(corpus.block, corpus.spans(), target)
    if not is_found.any():
        raise DataError(f"has none of the sentences of {corpus.source}", target.source)
    drops = Drops(len(is_found))
    drops.causes["that the input lacks"] = int(np.sum(~is_found))
    if report := drops.report():
        first = target.line_numbers[target.bounds[is_found.argmin()]]
        warn(f"{target.source}: {report}, the first at line {first}")
    tags = spans.write(SCHEMES[scheme or "bio"])
    kept = Tags(tags.names, tags.ids[np.repeat(is_found, np.diff(target.bounds))])
    return TagWriter(marks_spans=True).render(without_sentences(target, ~is_found), kept, None)
