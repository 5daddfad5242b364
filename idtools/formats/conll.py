"""CoNLL and CoNLL-U lines to tables. Lines are sorted out with arrays, not one by one."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError, Report, quoted
from idtools.formats.kinds import is_number
from idtools.formats.layout import DOCUMENT_MARKER, Layout, is_document_marker, is_metadata, unquote
from idtools.formats.lines import NEWLINE, Lines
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
_SPACES = re.compile(" {2,}")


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
    data = np.frombuffer(b"\n" + text.encode(), np.uint8)
    blank, newline = data <= ord(" "), data == NEWLINE
    untidy = np.flatnonzero(blank[1:] & blank[:-1] & ~(newline[1:] & newline[:-1]))
    if not len(untidy):
        return text
    lines = text.split("\n")
    for place in np.unique(np.flatnonzero(newline).searchsorted(untidy, "right") - 1).tolist():
        lines[place] = _tidy_line(lines[place], layout.separator)
    return "\n".join(lines)


def parse_table(
    text: str, layout: Layout, source: str, first_line: int, report: Report | None = None
) -> Table:
    """Tidy lines that hold whole sentences. Given `report`, it goes past rows of another width."""
    lines = Lines(text, layout.separator)
    is_break = lines.initials == NEWLINE
    is_row = ~is_break
    preamble = layout.preamble(first_line)
    is_row[:preamble] = False
    markers = []
    doubtful = lines.initials == ord("#")
    if DOCUMENT_MARKER in text:
        doubtful |= lines.initials == ord(DOCUMENT_MARKER[0])
    for place in np.flatnonzero(doubtful).tolist():
        line = lines[place]
        if is_document_marker(line):
            markers.append(place)
        elif line[0] == "#" and layout.is_comment(line):
            is_row[place] = False
    is_row[markers], is_break[markers] = False, True

    spaces_part = layout.width == 1 and layout.may_be_prose
    widths = lines.widths + lines.count(" ") if spaces_part else lines.widths
    for place in np.flatnonzero(is_row & (widths != layout.width)).tolist():
        cause = f"expected {layout.width} column{'s' * (layout.width > 1)}, found {widths[place]}"
        hint = " (if this is prose, say --from text)" if layout.width == 1 else ""
        fault = DataError(cause + hint, source, first_line + place)
        if not report:
            raise fault
        report(fault)
        is_row[place] = False
    rows = np.flatnonzero(is_row)
    if (
        layout.separator == " "
        and "\t" in text
        and len(tabbed := rows[lines.count("\t")[rows] > 0])
    ):
        raise DataError("a tab, where spaces separate columns", source, first_line + int(tabbed[0]))
    if layout.is_conllu:
        rows = _words_among(rows, lines.column(rows, 0).strings(), source, first_line)

    headers = [preamble - 1] if 0 < preamble <= len(is_row) else []
    if layout.names and not layout.is_conllu:
        repeated = _repeated_headers(lines, rows, layout)
        is_break[repeated], rows = True, np.setdiff1d(rows, repeated)
        headers += repeated

    is_start = np.diff(np.cumsum(is_break)[rows], prepend=-1) > 0
    for column in layout.sentence_columns:
        names = np.array(lines.column(rows, column).strings(), object)
        named = np.flatnonzero(names != "")
        is_start[named[1:]] |= names[named[1:]] != names[named[:-1]]
    return Table(
        words=lines.column(rows, layout.token_column),
        bounds=np.append(np.flatnonzero(is_start), len(rows)),
        source=source,
        layout=layout,
        text=text,
        line_count=len(is_row),
        rows=rows,
        line_numbers=rows + first_line,
        document_markers=markers,
        headers=headers,
        first_line=first_line,
    )


def _repeated_headers(lines: Lines, rows: Array, layout: Layout) -> list[int]:
    """Files that were joined have one each."""
    header = layout.separator.join(layout.names)
    firsts = np.array(list(map(str.lower, lines.column(rows, 0).strings())), object)
    return [
        place
        for place in rows[firsts == layout.names[0]].tolist()
        if lines[place].lower() == header
    ]


def _words_among(rows: Array, ids: list[str], source: str, first_line: int) -> Array:
    """Multiword ranges (`1-2`) and empty nodes (`8.1`) are passed through like comments."""
    is_word = np.fromiter(map(str.isdecimal, ids), bool, len(ids))
    for place in np.flatnonzero(~is_word).tolist():
        if not is_number(ids[place]):
            line = first_line + int(rows[place])
            raise DataError(f"{quoted(ids[place])} is no CoNLL-U ID", source, line)
    return rows[is_word]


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


def _end_of_named_sentences(text: str, layout: Layout, source: str, first_line: int) -> int:
    """Before the last sentence that a column names, which may not be whole yet."""
    if not layout.sentence_columns:
        return 0
    table = parse_table(text, layout, source, first_line, lambda fault: None)
    last = table.rows[table.bounds[-2]] if len(table.bounds) > 2 else 0
    return sum(len(line) + 1 for line in table.lines[:last])


def read_columns(
    runs: Iterable[str], layout: Layout, source: str, report: Report | None = None
) -> Iterator[Table]:
    """Tables of whole sentences. One without lines says that the input pauses."""
    text, line = "", 1
    for run in runs:
        text += tidy(run, layout)
        while cut := _end_of_sentences(text) or _end_of_named_sentences(text, layout, source, line):
            table = parse_table(text[:cut], layout, source, line, report)
            text, line = text[cut:], line + table.line_count
            yield table
        if not run:
            yield parse_table("", layout, source, line)
    if text:
        yield parse_table(text, layout, source, line, report)
