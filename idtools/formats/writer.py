"""Tables back to text: as they came, or with tags added, replaced or left out."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

from idtools.core.block import Block
from idtools.formats.layout import is_metadata
from idtools.formats.table import Table


def delimited(table: Table, text: str) -> str:
    """Put a spreadsheet's delimiter back."""
    if not table.layout.delimiter:
        return text
    sheet = io.StringIO()
    rows = csv.writer(sheet, delimiter=table.layout.delimiter, lineterminator="\n")
    for line in text.split("\n")[:-1]:
        if not line or is_metadata(line):
            sheet.write(line + "\n")
        else:
            rows.writerow(line.split("\t"))
    return sheet.getvalue()


def as_text(lines: Sequence[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def render(table: Table) -> str:
    return delimited(table, table.text)


def render_sentences(block: Block) -> str:
    """A sentence a line, with spaces between the tokens."""
    return as_text([" ".join(sentence) for sentence in block.sentences()])


class Joiner:
    """Writes several files as one, keeping the last sentence of each from running into the next."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self._in_sentence = False

    def add_file(self, texts: Iterable[str]) -> None:
        gap = "\n" if self._in_sentence else ""
        for text in filter(None, texts):
            self._write(gap + text)
            gap, self._in_sentence = "", not ("\n" + text[-2:]).endswith("\n\n")
