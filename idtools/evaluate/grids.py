"""Small tables, for a terminal or a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from idtools.core.printable import printable

Cell = str | int | float | None
_GAP = "  "


class Ratio(float):
    """One that two decimals would blur."""


class Grid(NamedTuple):
    title: str
    rows: Sequence[Sequence[Cell]]  # the first is the header


def shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.{4 if isinstance(cell, Ratio) else 2}f}"
    return "-" if cell is None else printable(str(cell))


def matrix(title: str, corner: str, counts: Mapping[tuple[str, str], int], last: str) -> Grid:
    names = sorted({name for pair in counts for name in pair}, key=lambda n: (n == last, n))
    body: list[list[Cell]] = [
        [row, *(counts.get((row, column), 0) for column in names)] for row in names
    ]
    return Grid(title, [[corner, *names], *body])


def nested(counts: Mapping[tuple[str, str], int]) -> dict[str, dict[str, int]]:
    """A matrix, for JSON."""
    rows: dict[str, dict[str, int]] = {}
    for (row, column), count in sorted(counts.items()):
        rows.setdefault(row, {})[column] = count
    return rows


def _lines(grid: Grid) -> Iterable[str]:
    """A column of words is set to the left, and any other to the right."""
    columns = []
    for place, cells in enumerate(zip(*grid.rows, strict=True)):
        texts = list(map(shown, cells))
        is_words = not place or all(isinstance(cell, str) for cell in cells)
        pad = str.ljust if is_words else str.rjust
        width = max(map(len, texts))
        columns.append([pad(text, width) for text in texts])
    yield from [grid.title] * bool(grid.title)
    yield from (_GAP.join(row).rstrip() for row in zip(*columns, strict=True))


def as_plain(grids: Iterable[Grid]) -> str:
    return "\n".join("\n".join(_lines(grid)) + "\n" for grid in grids)
