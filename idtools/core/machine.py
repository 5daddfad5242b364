"""What this process may use: its cores, its memory, and a folder for caches."""

import atexit
import gc
import math
import os
import shutil
import signal
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NoReturn


def _terminate(number: int, frame: FrameType | None) -> NoReturn:
    raise SystemExit(128 + number)  # unwinds, so that output is marked or removed


def prepare_process() -> None:
    """For a process that is ours alone: a command, or one of its workers."""
    # numpy does only small products here, and its idle threads would spin on our cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Beside one busy process, torch's threads spin so long that training is ten times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    # A block is many strings in few lists: collecting often finds nothing, and takes long.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGTERM, _terminate)


def usable_cores() -> int:
    """The cores in this process's affinity, within the quota of its cgroup and those above it."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    quotas = cgroup_quotas(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    return min([len(os.sched_getaffinity(0)), *quotas])


def cgroup_quotas(membership: Path, root: Path) -> list[int]:
    """Each CPU quota in force, in cores. Libraries read the root alone, missing systemd's."""
    quotas = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        if not controllers:  # cgroup v2
            top, files = root, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            top, files = root / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                text = " ".join((top / group / file).read_text() for file in files)
                quota, period = map(int, text.split())
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return quotas


def keep_freed_memory() -> None:
    """Have glibc reuse freed arrays, where by default it would fault their pages in anew."""
    import ctypes

    trim_threshold, mmap_threshold = -1, -3
    with suppress(AttributeError):  # another C library
        set_option = ctypes.CDLL(None).mallopt
        set_option(trim_threshold, 1 << 30)
        set_option(mmap_threshold, 1 << 25)


@cache
def cache_folder() -> Path:
    """Where converted models and soft labels are kept: for this run only, if home is read-only."""
    with suppress(OSError, RuntimeError):
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = Path(os.environ.get("IDTOOLS_CACHE") or home / "idtools")
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    folder = Path(tempfile.mkdtemp(prefix="idtools-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
