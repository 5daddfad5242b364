"""CoNLL and CoNLL-U lines to tables. Lines are sorted out with arrays, not one by one."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError, quoted
from idtools.formats.kinds import is_number
from idtools.formats.layout import Layout, is_document_marker, is_metadata, unquote
from idtools.formats.table import Table

# A longer run without a blank line is cut, so that memory stays flat. It must exceed a chunk, or
# the cut would depend on how the input arrives.
MAX_SENTENCE_CHARACTERS = 1 << 20
_CUT_SEARCH = 1 << 15
_CUT_AFTER = (
    re.compile(r"^(?:\d+[\t ])?[.!?](?:[\t ].*)?\n", re.MULTILINE),
    re.compile(r"[\t ]O\n"),
    re.compile(r"\n"),
)
_NEWLINE, _SPACE = ord("\n"), ord(" ")
_SPACES = re.compile(" {2,}")


def _bytes(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)


def _tidy_line(line: str, separator: str) -> str:
    line = line.rstrip(" \t")
    if is_metadata(line):
        return line
    if separator == " ":
        return _SPACES.sub(" ", line.lstrip(" \t"))
    return "\t".join(field.strip(" ") for field in line.split("\t")) if " " in line else line


def tidy(text: str, layout: Layout) -> str:
    """The same lines, without the spaces and tabs that separate nothing."""
    if layout.delimiter:
        text = "\n".join(unquote(line, layout.delimiter) for line in text.split("\n"))
    data = _bytes("\n" + text)
    blank, newline = data <= _SPACE, data == _NEWLINE
    if not np.any(blank[1:] & blank[:-1] & ~(newline[1:] & newline[:-1])):
        return text
    return "\n".join([_tidy_line(line, layout.separator) for line in text.split("\n")])


def parse_table(text: str, layout: Layout, source: str, first_line: int) -> Table:
    """Tidy lines that hold whole sentences."""
    lines = text.split("\n")[:-1]
    data = _bytes(text)
    marks = np.flatnonzero((data == _NEWLINE) | (data == ord(layout.separator)))
    line_marks = np.flatnonzero(data[marks] == _NEWLINE)
    widths = np.diff(line_marks, prepend=-1)
    initials = data[np.append(0, marks[line_marks] + 1)[:-1]]

    is_break = initials == _NEWLINE
    is_row = ~is_break
    preamble = max(layout.header_line - first_line + 1, 0)
    is_row[:preamble] = False
    markers = []
    for place in np.flatnonzero((initials == ord("#")) | (initials == ord("-"))).tolist():
        if is_document_marker(lines[place]):
            markers.append(place)
        elif lines[place][0] == "#" and layout.is_comment(lines[place]):
            is_row[place] = False
    is_row[markers], is_break[markers] = False, True

    if layout.width == 1 and " " in text:
        widths = widths + np.array([line.count(" ") for line in lines])
    if len(ragged := np.flatnonzero(is_row & (widths != layout.width))):
        place = int(ragged[0])
        cause = f"expected {layout.width} column{'s' * (layout.width > 1)}, found {widths[place]}"
        raise DataError(cause, source, first_line + place)
    if layout.separator == " " and "\t" in text:
        for place in np.flatnonzero(is_row).tolist():
            if "\t" in lines[place]:
                raise DataError("a tab, where spaces separate columns", source, first_line + place)
    if layout.is_conllu:
        _keep_words(lines, is_row, source, first_line)

    rows = np.flatnonzero(is_row)
    joined = layout.separator.join(compress(lines, is_row.tolist()))
    cells = joined.split(layout.separator) if len(rows) else []
    starts = np.flatnonzero(np.diff(np.cumsum(is_break)[rows], prepend=-1))
    return Table(
        tokens=cells[layout.token_column :: layout.width],
        bounds=np.append(starts, len(rows)),
        source=source,
        layout=layout,
        lines=lines,
        rows=rows,
        cells=cells,
        line_numbers=rows + first_line,
        document_markers=markers,
        header=preamble - 1 if 0 < preamble <= len(lines) else None,
    )


def _keep_words(lines: list[str], is_row: Array, source: str, first_line: int) -> None:
    """Multiword ranges (`1-2`) and empty nodes (`8.1`) are passed through like comments."""
    for place in np.flatnonzero(is_row).tolist():
        word_id = lines[place].partition("\t")[0]
        if not word_id.isdecimal():
            if not is_number(word_id):
                raise DataError(f"{quoted(word_id)} is no CoNLL-U ID", source, first_line + place)
            is_row[place] = False


def _end_of_sentences(text: str) -> int:
    """Where the text may be cut: after its last whole sentence, or inside an endless first one."""
    if len(text) > MAX_SENTENCE_CHARACTERS and "\n\n" not in text[:MAX_SENTENCE_CHARACTERS]:
        for pattern in _CUT_AFTER:
            if found := pattern.search(
                text, MAX_SENTENCE_CHARACTERS - _CUT_SEARCH, MAX_SENTENCE_CHARACTERS
            ):
                return found.end()
        return text.index("\n", MAX_SENTENCE_CHARACTERS) + 1
    return text.rfind("\n\n") + 2 if "\n\n" in text else 0


def read_columns(runs: Iterable[str], layout: Layout, source: str) -> Iterator[Table]:
    """Tables of whole sentences. One without lines says that the input pauses."""
    text, line = "", 1
    for run in runs:
        text += tidy(run, layout)
        while cut := _end_of_sentences(text):
            table = parse_table(text[:cut], layout, source, line)
            text, line = text[cut:], line + len(table.lines)
            yield table
        if not run:
            yield parse_table("", layout, source, line)
    if text:
        yield parse_table(text, layout, source, line)
