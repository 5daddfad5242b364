"""The file where skipped records are kept: JSONL, with each one's place, cause and text."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from idtools.formats.records.record import BadRecord
from idtools.formats.sink import whole_file

SUFFIX = ".rejects"


class Rejects:
    """Makes its file only if a record comes."""

    def __init__(self, path: Path, appends: bool, stack: ExitStack) -> None:
        self.path, self.count = path, 0
        self._appends, self._stack = appends, stack
        self._file: IO[str] | None = None

    def __call__(self, source: str, bad: BadRecord) -> None:
        if not self._file:
            path = self.path if self._appends else self._stack.enter_context(whole_file(self.path))
            self._file = self._stack.enter_context(path.open("a", encoding="ascii"))
        facts = json.dumps({"file": source, "line": bad.line, "cause": bad.cause})
        # In pieces, since it may be bad for its size.
        self._file.write(facts[:-1] + ', "record": "')
        self._file.writelines(json.dumps(piece)[1:-1] for piece in bad.pieces)
        self._file.write('"}\n')
        self._file.flush()
        self.count += 1


@contextmanager
def open_rejects(path: Path, appends: bool) -> Iterator[Rejects]:
    """One that does not append goes with an output file: it is replaced or removed as that is."""
    with ExitStack() as stack:
        rejects = Rejects(path, appends, stack)
        yield rejects
    if not appends and not rejects.count:
        path.unlink(missing_ok=True)
