"""Output that is either whole or plainly marked as not."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xopen import xopen

from idtools.formats.source import FAILURE_MARKER

Write = Callable[[str], None]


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


def _stream_writer(stream: IO[bytes]) -> Write:
    def write(text: str) -> None:
        stream.write(text.encode())
        stream.flush()

    return write


@contextmanager
def open_output(path: str, mark_failure: bool = True) -> Iterator[Write]:
    """Write UTF-8 to stdout (`-`) or to a file, compressed if its name says so."""
    is_device = path.startswith(("/dev/std", "/dev/fd/")) or (
        os.path.exists(path) and not os.path.isfile(path)
    )
    if path != "-" and not is_device:
        with whole_file(Path(path)) as partial, xopen(partial, "wb", threads=0) as file:

            def write(text: str) -> None:
                file.write(text.encode())

            yield write
        return
    with open(1, "wb", closefd=False) if path == "-" else open(path, "ab") as stream:
        try:
            yield _stream_writer(stream)
        except BaseException:
            # Make and cron run without pipefail, so the next filter must learn of it in band.
            if mark_failure and not stream.isatty():
                with suppress(OSError):
                    _stream_writer(stream)(f"\n{FAILURE_MARKER}\n")
            raise
