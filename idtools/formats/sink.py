"""Output that is either whole or plainly marked as not."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from xopen import xopen

from idtools.core.errors import IdtoolsError, OutputClosed
from idtools.formats.source import FAILURE_MARKER

Write = Callable[[str], object]


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A hidden name to write to, which takes the place of `path` only if all goes well."""
    path = path.resolve()
    partial = path.with_name(f".partial-{os.urandom(4).hex()}-{path.name[-200:]}")
    try:
        partial.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        sync(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Put a file on the disk before it is renamed, or a power cut could leave it empty."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextmanager
def _open_file(path: str) -> Iterator[Write]:
    with whole_file(Path(path)) as partial, xopen(partial, "wb", threads=0) as file:
        yield lambda text: file.write(text.encode())


@contextmanager
def _open_stream(path: str) -> Iterator[Write]:
    def write(text: str) -> None:
        stream.write(text.encode())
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


def open_output(path: str) -> AbstractContextManager[Write]:
    """Write UTF-8 to stdout (`-`) or to a file, compressed if its name says so."""
    is_stream = path == "-" or path.startswith(("/dev/std", "/dev/fd/"))
    if is_stream or (os.path.exists(path) and not os.path.isfile(path)):
        return _open_stream(path)
    return _open_file(path)
