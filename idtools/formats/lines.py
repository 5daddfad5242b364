"""Where the lines and fields of some text lie in its bytes."""

import numpy as np

from idtools.core.arrays import Array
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

    def column(self, rows: Array, column: int) -> EncodedWords:
        fields = self._first_fields[rows] + column
        starts = self._field_starts[fields]
        return EncodedWords(self._data, starts, self._field_starts[fields + 1] - starts - 1)
