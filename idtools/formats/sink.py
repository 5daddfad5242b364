"""Output that is either whole or plainly marked as not."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from xopen import xopen

from idtools.core.errors import DataError, IdtoolsError, OutputClosed
from idtools.core.printable import printable
from idtools.formats.source import BOM, FAILURE_MARKER, open_bytes

Write = Callable[[str], object]
PARTIAL = ".partial-"
_OPEN_TO_LOCK = os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK


def remove_if_abandoned(partial: Path) -> None:
    """A writer holds a lock on its partial file, which ends with its process however that ends."""
    with suppress(OSError), open(os.open(partial, _OPEN_TO_LOCK), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if _is_named(file, partial):
            partial.unlink()


def _is_named(file: IO[bytes], path: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(file.fileno()), path.lstat())
    return False


@contextmanager
def _partial_file(path: Path) -> Iterator[Path]:
    """The first free one of a series of names, so that a rerun clears what a killed run left."""
    name = os.fsdecode(os.fsencode(path.name)[-200:])
    for number in count():
        partial = path.with_name(f"{PARTIAL}{number}-{name}")
        remove_if_abandoned(partial)
        try:
            file = partial.open("xb")
        except FileExistsError:
            continue
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        with file:
            with suppress(OSError):  # where files cannot be locked, none is taken for abandoned
                fcntl.flock(file, fcntl.LOCK_EX)
            if _is_named(file, partial):
                try:
                    yield partial
                finally:
                    if _is_named(file, partial):
                        partial.unlink()
                return


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A hidden name to write to, which takes the place of `path` only if all goes well."""
    path = path.resolve()
    with _partial_file(path) as partial:
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        sync(partial)
        partial.replace(path)


def sync(path: Path) -> None:
    """Put a file on the disk before it is renamed, or a power cut could leave it empty."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def _encode(text: str) -> bytes:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot. This is JSON's escape for it."""
    return text.encode(errors="backslashreplace")


@contextmanager
def _open_file(path: str) -> Iterator[Write]:
    with whole_file(Path(path)) as partial, xopen(partial, "wb", threads=0) as file:
        yield lambda text: file.write(_encode(text))


@contextmanager
def _open_stream(path: str, is_styled: bool) -> Iterator[Write]:
    def write(text: str) -> None:
        stream.write(_encode(printable(text) if stream.isatty() and not is_styled else text))
        stream.flush()

    try:
        with open(1, "wb", closefd=False) if path == "-" else open(path, "ab") as stream:
            try:
                yield write
            except BaseException:
                # Make and cron run without pipefail, so the next filter must learn of it in band.
                if not stream.isatty():
                    with suppress(OSError):
                        write(f"\n{FAILURE_MARKER}\n")
                raise
    except BrokenPipeError as error:
        if isinstance(error.__context__, IdtoolsError):
            raise error.__context__ from None
        raise OutputClosed from None


def is_stream(path: str) -> bool:
    is_standard = path == "-" or path.startswith(("/dev/std", "/dev/fd/"))
    return is_standard or (os.path.exists(path) and not os.path.isfile(path))


def wants_colour(output: str) -> bool:
    """As no-color.org and force-color.org have it: an empty variable is not set."""
    is_shown = output == "-" and os.isatty(1) and os.environ.get("TERM") != "dumb"
    return not os.environ.get("NO_COLOR") and (is_shown or bool(os.environ.get("FORCE_COLOR")))


def refuse_other_kind(path: str, opening: str) -> None:
    """A report replaces only its like: in `--html *.conll`, the shell has named a corpus."""
    if not is_stream(path) and os.path.exists(path):
        with open_bytes(Path(path)) as file:
            start = file.read(len(opening) + 3).removeprefix(BOM.encode())
        if start and not start.startswith(opening.encode()):
            raise DataError("is no earlier report of this kind, so it is left alone", path)


def open_output(path: str, is_styled: bool = False) -> AbstractContextManager[Write]:
    """Write UTF-8 to stdout (`-`) or to a file, compressed if its name says so.

    A terminal is spared control characters, unless the text `is_styled` with its own.
    """
    return _open_stream(path, is_styled) if is_stream(path) else _open_file(path)
