"""A file or a pipe, as pieces of text or as runs of whole lines."""

import codecs
import os
import re
import select
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from xopen import xopen

from idtools.core.errors import DataError, IdtoolsError, first_line

CHUNK_BYTES = 1 << 18
MAX_CHARACTERS = 1 << 24  # in a line or a record
TOO_LONG = f"of over {MAX_CHARACTERS:,} characters"
PAUSE_SECONDS = 0.01
_SIGNAL_SECONDS = 0.2
FAILURE_MARKER = "# idtools = failed: this output is incomplete"
BOM = "\ufeff"
_INNER_BOM = re.compile(rf"^{BOM}(?=\S)", re.MULTILINE)
_FAILURE_LINE = re.compile(f"^{FAILURE_MARKER}$", re.MULTILINE)
COMPRESSED = ("gz", "bz2", "xz", "zst")
_NAME = re.compile(
    rf"(.*?)(?:\.(conllu?|csv|jsonl?|ndjson|tsv|txt))?(?:\.(?:{'|'.join(COMPRESSED)}))?",
    re.I | re.DOTALL,
)
_LINE_END = re.compile("[\r\n]")


def source_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def total_bytes(paths: Iterable[str]) -> int | None:
    """The size of some inputs as stored. That of a pipe or a missing file is not known."""
    stored = ["/dev/stdin" if path == "-" else path for path in paths]
    return sum(map(os.path.getsize, stored)) if all(map(os.path.isfile, stored)) else None


def split_name(path: str) -> tuple[str, str]:
    """A file's stem, and the suffix that names its format: `a.JSON.gz` gives `a` and `json`."""
    stem, suffix = _NAME.fullmatch(os.path.basename(path)).groups("")  # type: ignore[union-attr]
    return stem, suffix.lower()


def _read_chunks(raw: IO[bytes], follow: bool) -> Iterator[bytes]:
    """Chunks of about `CHUNK_BYTES`. When following, an empty one says that the input pauses."""
    with xopen(raw, "rb", threads=0) as stream:
        chunk = b""
        while piece := stream.read1(CHUNK_BYTES - len(chunk)):  # type: ignore[attr-defined]
            chunk += piece
            paused = follow and not select.select([raw], [], [], PAUSE_SECONDS)[0]
            if paused or len(chunk) >= CHUNK_BYTES:
                yield chunk
                chunk = b""
            if paused:
                yield b""
                # A signal that comes just before a blocking read would wait for that read to end.
                while stream is raw and not select.select([raw], [], [], _SIGNAL_SECONDS)[0]:
                    pass
        if chunk:
            yield chunk


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Decompressed. Open it once only, since it may be a pipe."""
    with path.open("rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as file:
                yield file
        except (IdtoolsError, MemoryError):
            raise
        except Exception as error:  # each decompressor has a class of its own
            raise DataError(f"is cut off or damaged: {first_line(error)}", path) from None


def read_text(path: str, source: str, encoding: str, follow: bool) -> Iterator[str]:
    """Pieces of text, line ends untouched. An empty one says that the input pauses.

    Bytes that are not of the encoding pass as lone surrogates, for `find_fault` to report, so that
    they spoil only their own record.
    """
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    line, size, started = 1, 0, False
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as raw:
        try:
            for chunk in _read_chunks(raw, follow):
                text = decoder.decode(chunk)
                line, size = line + text.count("\n"), size + len(chunk)
                yield text if started else text.removeprefix(BOM)
                started = started or bool(text)
            if text := decoder.decode(b"", final=True):
                yield text
        except UnicodeError:
            raise DataError(_not_of(encoding), source, line) from None
        except Exception as error:  # each decompressor has a class of its own
            cause = f"cut off or damaged after {size:,} bytes: {first_line(error)}"
            raise DataError(cause, source, line) from None


def _not_of(encoding: str) -> str:
    return f"these bytes are not {encoding}: name their encoding with --encoding"


def find_fault(text: str, encoding: str) -> tuple[int, str] | None:
    """Where some text stops being text, and why."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError as error:
        return error.start, _not_of(encoding)
    if "\0" in text:
        cause = "a NUL byte: this is not text, or its encoding needs naming with --encoding"
        return text.index("\0"), cause
    return None


def refuse_failure(lines: str, source: str, first_line: int) -> None:
    """Stop at the mark of a filter that failed."""
    if "#" in lines and FAILURE_MARKER in lines and (found := _FAILURE_LINE.search(lines)):
        line = first_line + lines.count("\n", 0, found.start())
        raise DataError("the command that wrote this input failed midway", source, line)


class LongLine(NamedTuple):
    """A line past the limit. It is read no further unless `pieces` is, or the next line is."""

    pieces: Iterator[str]


def line_runs(pieces: Iterable[str]) -> Iterator[str | LongLine]:
    """Runs of whole lines, of which only the very last may lack its end. Pauses pass through."""
    remaining, leftover = iter(pieces), ""
    held: list[str] = []
    size = 0

    def rest_of_line(start: list[str]) -> Iterator[str]:
        nonlocal leftover
        for piece in chain(start, remaining):
            line, end, leftover = piece.partition("\n")
            yield line
            if end:
                return

    for piece in remaining:
        is_pause = not piece
        if size + len(piece) > MAX_CHARACTERS and not _LINE_END.search(
            piece, 0, MAX_CHARACTERS + 1 - size
        ):
            long_line = LongLine(rest_of_line([*held, piece]))
            yield long_line
            deque(long_line.pieces, 0)
            held, size, piece = [], 0, leftover
        # The last two CRs wait, since an LF may follow them.
        settled = piece.removesuffix("\r").removesuffix("\r")
        if cut := max(settled.rfind("\n"), settled.rfind("\r")) + 1:
            yield "".join([*held, piece[:cut]])
            held, size = [], 0
        if is_pause:
            yield ""
        elif piece[cut:]:
            held.append(piece[cut:])
            size += len(held[-1])
    if held:
        yield "".join(held)


def plain_lines(run: str) -> str:
    """Each line ended by LF, and without the BOM that `cat` leaves in mid-stream for each file."""
    if "\r" in run:
        # CR CR LF is what a CRLF becomes when it is written in text mode on Windows.
        run = run.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if BOM in run:
        run = _INNER_BOM.sub("", run)
    return run + "\n" if run and run[-1] != "\n" else run


def read_lines(pieces: Iterable[str], source: str, encoding: str) -> Iterator[str]:
    """Runs of whole, plain lines. An empty run says that the input pauses."""
    line = 1
    for run in line_runs(pieces):
        if isinstance(run, LongLine):
            raise DataError(f"a line {TOO_LONG}", source, line)
        lines = plain_lines(run)
        if fault := find_fault(lines, encoding):
            raise DataError(fault[1], source, line + lines.count("\n", 0, fault[0]))
        refuse_failure(lines, source, line)
        line += lines.count("\n")
        yield lines


def read_all_lines(path: str, encoding: str) -> Iterator[str]:
    """Each line of a side file, without its end."""
    name = source_name(path)
    for run in read_lines(read_text(path, name, encoding, follow=False), name, encoding):
        yield from run.split("\n")[:-1]


@contextmanager
def side_file(option: str) -> Iterator[None]:
    """While it is read, an error that names --encoding names that of its own option."""
    try:
        yield
    except DataError as error:
        cause = error.cause.replace("--encoding", f"--{option}-encoding")
        cause = cause.replace("--from", "--target-from") if option == "target" else cause
        raise DataError(cause, error.source, error.line) from None
