"""Child processes that answer to their parent alone, and end with it."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any, cast

from idtools.core.errors import IdtoolsError


def _die_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)


def _live(serve: Callable[[Connection], None], pipe: Connection) -> None:
    Thread(target=_die_with_parent, daemon=True).start()
    serve(pipe)


def start_child(serve: Callable[[Connection], None]) -> tuple[Connection, BaseProcess]:
    """Gives our end of the pipe that it serves."""
    context = multiprocessing.get_context("spawn")  # a fork would inherit libraries' threads' locks
    ours, theirs = context.Pipe()
    process = context.Process(target=_live, args=(serve, theirs), daemon=True)
    # Ctrl-C reaches the whole group, but this process alone should answer it.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.start()
    finally:
        signal.signal(signal.SIGINT, handler)
    theirs.close()
    return ours, process


def _serve_once(pipe: Connection) -> None:
    work, arguments = pipe.recv()
    try:
        pipe.send(work(*arguments))
    except (IdtoolsError, OSError, MemoryError) as error:
        pipe.send(error)


def in_child(work: Callable[..., None], *arguments: Any) -> None:
    """For a long call into a library, which no signal would otherwise stop."""
    pipe, process = start_child(_serve_once)
    try:
        pipe.send((work, arguments))
        if error := pipe.recv():
            raise error
    except EOFError:
        raise IdtoolsError("its worker died, perhaps for memory") from None
    finally:
        process.kill()
        process.join()
