"""Sentences that no file had, such as translations, as two columns."""

from collections.abc import Collection
from itertools import pairwise

from idtools.core.arrays import Array
from idtools.core.tags import OUTSIDE, Tags
from idtools.formats.layout import DOCUMENT_MARKER
from idtools.formats.sides import LINE, Side
from idtools.formats.writer import as_text


def render_columns(
    tokens: list[str], tags: Tags | None, bounds: Array, source: Side, dropped: Collection[int] = ()
) -> str:
    """A sentence for each of the source's, which may be empty. Its lines and documents carry on."""
    rows = list(map("\t".join, zip(tokens, tags.strings(), strict=True))) if tags else tokens
    marker = [DOCUMENT_MARKER + f"\t{OUTSIDE}" * (source.table.layout.width > 1), ""]
    documents, origins, lines = source.documents, source.origins, []
    for number, (start, stop) in enumerate(pairwise(bounds.tolist())):
        if number in documents:
            lines += marker
        if number not in dropped and (origins[number] or start < stop):
            lines += [f"# {LINE} = {origins[number]}"] * bool(origins[number])
            lines += rows[start:stop]
            lines.append("")
    return as_text(lines + marker * (len(origins) in documents))
