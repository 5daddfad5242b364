"""Where the lines and fields of some text lie in its bytes."""

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.encoded import EncodedWords, to_bytes

NEWLINE = ord("\n")


class Lines:
    def __init__(self, text: str, separator: str) -> None:
        self._data = data = to_bytes(text)
        marks = np.flatnonzero((data == NEWLINE) | (data == ord(separator)))
        self._field_starts = np.append(0, marks + 1)
        self._first_fields = np.append(0, np.flatnonzero(data.take(marks) == NEWLINE) + 1)
        self._starts = self._field_starts[self._first_fields]
        self.widths = np.diff(self._first_fields)
        self.initials = data.take(self._starts[:-1])

    def __getitem__(self, line: int) -> str:
        return self._data[self._starts[line] : self._starts[line + 1] - 1].tobytes().decode()

    def count(self, character: str) -> Array:
        """How often each line has it."""
        return np.diff(np.flatnonzero(self._data == ord(character)).searchsorted(self._starts))

    def only(self, kept: Array) -> str:
        """The text of the lines that are marked."""
        return self._data[: self._starts[-1]][kept.repeat(np.diff(self._starts))].tobytes().decode()

    def with_column(self, rows: Array, column: int, values: list[str]) -> str:
        """The text with other values in one field of some lines."""
        old = self.column(rows, column)
        rest = np.delete(
            self._data[: self._starts[-1]], ranges(old.starts, old.starts + old.lengths)
        )
        holes = np.insert(rest, old.starts - bounds_of(old.lengths)[:-1], 0)  # no input has a NUL
        return holes.tobytes().decode().replace("%", "%%").replace("\0", "%s") % tuple(values)

    def column(self, rows: Array, column: int) -> EncodedWords:
        fields = self._first_fields[rows] + column
        starts = self._field_starts[fields]
        return EncodedWords(self._data, starts, self._field_starts[fields + 1] - starts - 1)
