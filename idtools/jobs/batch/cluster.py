"""Workers on a Dask cluster, whose scheduler gives a lost worker's task to another."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from idtools.core.errors import IdtoolsError, first_line, require_extra
from idtools.jobs.batch.task import Task
from idtools.jobs.outcomes import Outcome

IDLE_SECONDS = 600  # without any worker. A cluster that scales from none needs some minutes.
_CHECKS = 20


def _run(task: Task) -> Outcome:
    if not task.entry.claim.exists():
        return task.failed(f"a worker cannot see {task.entry.folder}: all need the same paths")
    return task.run()


def _next_done(done: SimpleQueue[Any], client: Any) -> Any:
    """A cron job must end, even if every worker is gone."""
    idle_checks = 0
    while idle_checks < _CHECKS:
        with suppress(Empty):
            return done.get(timeout=IDLE_SECONDS / _CHECKS)
        idle_checks = 0 if client.nthreads() else idle_checks + 1
    raise IdtoolsError(f"the cluster has had no worker for {IDLE_SECONDS} seconds")


def run_on_cluster(tasks: Sequence[Task], address: str) -> Iterator[tuple[Task, Outcome]]:
    require_extra("dask", ["distributed"], "--scheduler")
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    # Cron mails whatever reaches stderr, and what matters of this shows as a failed task.
    logging.disable()
    warnings.simplefilter("ignore", VersionMismatchWarning)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IdtoolsError(f"no Dask scheduler answers: {first_line(error)}", address) from None
    with client:
        done: SimpleQueue[Any] = SimpleQueue()
        futures = dict(zip(client.map(_run, tasks, key="id-tag", pure=False), tasks, strict=True))
        for future in futures:
            future.add_done_callback(done.put)
        while futures:
            future = _next_done(done, client)
            task = futures.pop(future)
            try:
                outcome = future.result()
            except Exception as error:  # too many workers died on it, or the scheduler did
                outcome = task.failed(first_line(error))
            yield task, outcome
