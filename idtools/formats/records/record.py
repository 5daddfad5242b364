"""What the parser of any record format yields."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias


class Record(NamedTuple):
    line: int
    values: dict[str, Any]
    json: str | None = None  # as it came, so that its numbers and escapes go out untouched


class BadRecord(NamedTuple):
    line: int
    cause: str
    pieces: Iterable[str]  # of its text


# None says that the input pauses.
Records: TypeAlias = Iterator[Record | BadRecord | None]
Reject: TypeAlias = Callable[[str, BadRecord], None]  # takes the source too
