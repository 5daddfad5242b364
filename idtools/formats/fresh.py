"""Sentences that no file had, such as translations, as two columns."""

from collections.abc import Sequence
from itertools import pairwise

from idtools.core.arrays import Array
from idtools.core.tags import Tags
from idtools.formats.sides import LINE
from idtools.formats.writer import as_text


def render_columns(
    tokens: list[str], tags: Tags | None, bounds: Array, origins: Sequence[int | None]
) -> str:
    """`origins` are the lines of text that they stand for. Only those may be empty."""
    rows = list(map("\t".join, zip(tokens, tags.strings(), strict=True))) if tags else tokens
    lines: list[str] = []
    for origin, (start, stop) in zip(origins, pairwise(bounds.tolist()), strict=True):
        if origin is not None:
            lines.append(f"# {LINE} = {origin}")
        if origin is not None or start < stop:
            lines += rows[start:stop]
            lines.append("")
    return as_text(lines)


def render_lines(tokens: list[str], bounds: Array) -> str:
    return as_text([" ".join(tokens[start:stop]) for start, stop in pairwise(bounds.tolist())])
