"""The one way in: any file or pipe, as a stream of tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from idtools.formats.conll import read_columns
from idtools.formats.detect import detect_layout
from idtools.formats.source import CHUNK_BYTES, read_lines, source_name
from idtools.formats.table import Table


@dataclass(frozen=True)
class Reader:
    format_name: str | None = None
    encoding: str = "utf-8"
    token_column: str | None = None
    follow: bool = False  # hand on what there is when a pipe pauses, then a table without lines

    def tables(self, path: str) -> Iterator[Table]:
        source = source_name(path)
        runs = read_lines(path, self.encoding, self.follow)
        opening: list[str] = []
        for run in runs:
            opening.append(run)
            if self._shows_format("".join(opening), paused=not run, source=source):
                break
        layout = detect_layout("".join(opening), source, self.format_name, self.token_column)
        if layout:
            yield from read_columns(chain(opening, runs), layout, source)
        else:
            from idtools.formats.text import read_text  # its pattern is slow to compile

            yield from read_text(chain(opening, runs), source)

    def _shows_format(self, text: str, paused: bool, source: str) -> bool:
        """Whether there is a chunk, or a pause after a line of prose or a whole sentence."""
        if not paused:
            return len(text) >= CHUNK_BYTES // 2
        rows = "\n".join(
            line.strip(" \t") for line in text.split("\n") if not line.startswith("# ")
        )
        return "\n\n" in rows.lstrip("\n") or not detect_layout(
            text, source, self.format_name, self.token_column
        )
