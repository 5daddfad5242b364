"""A file or a pipe, as runs of whole lines."""

import codecs
import io
import re
import select
from collections.abc import Iterator
from typing import IO

from xopen import xopen

from idtools.core.errors import DataError, first_line

CHUNK_BYTES = 1 << 18
MAX_LINE_CHARACTERS = 1 << 24
PAUSE_SECONDS = 0.01
_SIGNAL_SECONDS = 0.2
FAILURE_MARKER = "# idtools = failed: this output is incomplete"
_BOM = re.compile(r"^\ufeff(?=\S)", re.MULTILINE)  # `cat` leaves one in mid-stream per file


def source_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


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


class _Unreadable(Exception):
    """Its arguments are the cause, and how many line ends lie between the last text and it."""


def _decode(path: str, encoding: str, follow: bool) -> Iterator[str]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as raw:
        try:
            yield from map(decoder.decode, _read_chunks(raw, follow))
            if text := decoder.decode(b"", final=True):
                yield text
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            cause = f"these bytes are not {encoding}: name their encoding with --encoding"
            raise _Unreadable(cause, good.count(b"\n")) from None
        except Exception as error:  # each decompressor has a class of its own
            raise _Unreadable(f"cut off or damaged: {first_line(error)}", 0) from None


def read_lines(path: str, encoding: str, follow: bool) -> Iterator[str]:
    """Runs of whole lines, each ended by LF. An empty run says that the input pauses."""
    name, line, rest = source_name(path), 1, ""

    def checked(lines: str) -> str:
        if "\ufeff" in lines:
            lines = _BOM.sub("", lines.removeprefix("\ufeff") if line == 1 else lines)
        for sign, cause in (
            (FAILURE_MARKER + "\n", "the command that wrote this input failed midway"),
            ("\0", "a NUL byte: this is not text, or its encoding needs naming with --encoding"),
        ):
            if sign[0] in lines and (place := lines.find(sign)) >= 0:
                raise DataError(cause, name, line + lines.count("\n", 0, place))
        return lines

    try:
        for text in _decode(path, encoding, follow):
            if len(rest) + (text.find("\n") if "\n" in text else len(text)) > MAX_LINE_CHARACTERS:
                raise DataError(f"a line of over {MAX_LINE_CHARACTERS:,} characters", name, line)
            if cut := text.rfind("\n") + 1:
                lines, rest = checked(rest + text[:cut]), text[cut:]
                line += lines.count("\n")
                yield lines
            elif text:
                rest += text
            else:
                yield ""
    except _Unreadable as fault:
        raise DataError(fault.args[0], name, line + fault.args[1]) from None
    if rest:
        yield checked(rest + "\n")
