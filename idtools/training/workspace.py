"""A run's hidden folder beside its output."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from idtools.core.errors import ModelError

CHECKPOINT = "checkpoint.safetensors"


@contextmanager
def workspace_for(output: Path) -> Iterator[Path]:
    """Held by one run at a time. It outlives a failed run that left a checkpoint."""
    workspace = output.with_name(f".{output.name}.training")
    workspace.mkdir(parents=True, exist_ok=True)
    with (workspace / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ModelError("another run is writing this model", output) from None
        if (workspace / "old").exists() and not output.exists():  # killed between two renames
            (workspace / "old").rename(output)
        for leftover in workspace.glob(".*"):
            leftover.unlink()
        finished = False
        try:
            yield workspace
            finished = True
        finally:
            if finished or not (workspace / CHECKPOINT).exists():
                shutil.rmtree(workspace)
