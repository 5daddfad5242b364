"""A run over many inputs: name their outputs, and hand out those that are not done."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from idtools.core.errors import DataError, IdtoolsError, describe
from idtools.core.machine import usable_cores
from idtools.core.version import VERSION
from idtools.engine.placement import Placement
from idtools.jobs.batch.state import STATE, Entry, claim, is_output, sweep
from idtools.jobs.batch.task import Model, Task
from idtools.jobs.choice import Choice
from idtools.jobs.outcomes import Outcome, Status
from idtools.jobs.tagging import Settings

_UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", "~")


def _inputs(names: Sequence[str], folder: Path) -> dict[Path, str]:
    """Each file once, with its name as given. A folder stands for the files under it."""

    def files_in(name: str) -> Iterator[str]:
        try:
            entries = list(os.scandir(name))
        except OSError:  # a file, or something that will fail in its turn
            yield name
            return
        for entry in entries:
            is_passed = entry.name.startswith(".") or entry.name.endswith(_UNFINISHED)
            if entry.is_dir():
                is_passed |= entry.is_symlink() or Path(entry.path).resolve() == folder
            if not is_passed:
                yield from files_in(entry.path)

    found = {Path(n).parent.resolve() / Path(n).name: n for name in names for n in files_in(name)}
    return dict(sorted(found.items()))  # so that names are claimed in one order


@dataclass(frozen=True)
class Batch:
    folder: Path
    choice: Choice
    settings: Settings
    threads: int | None = None
    jobs: int = 1
    scheduler: str | None = None

    def _task(self, path: Path, source: str, model: Model) -> Task:
        if not os.path.isfile(path):
            cause = "is no regular file" if path.exists() else os.strerror(errno.ENOENT)
            raise DataError(cause, source)
        return Task(source, path, claim(self.folder, path), model, self.settings)

    def _dispatch(self, tasks: list[Task]) -> Iterator[tuple[Task, Outcome]]:
        workers = min(self.jobs, len(tasks))
        if self.scheduler and tasks:
            from idtools.jobs.batch.cluster import run_on_cluster

            yield from run_on_cluster(tasks, self.scheduler)
        elif workers > 1:
            from idtools.jobs.batch.processes import run_in_processes

            yield from run_in_processes(tasks, workers)
        else:
            yield from ((task, task.run()) for task in tasks)

    def run(self, names: Sequence[str]) -> Iterator[Outcome]:
        """Each input's outcome, as it comes."""
        model = Model(self.choice.for_workers(), self.choice.fingerprint(), VERSION)
        (self.folder / STATE).mkdir(parents=True, exist_ok=True)
        owners: dict[Entry, str] = {}
        sizes: dict[Task, int] = {}
        for path, source in _inputs(names, self.folder).items():
            try:
                if not is_output(self.folder, path):
                    task = self._task(path, source, model)
                    if (other := owners.setdefault(task.entry, source)) != source:
                        raise DataError(f"its output's name is also that of {other}", source)
                    if done := task.if_done():
                        yield done
                    else:
                        sizes[task] = path.stat().st_size
            except (IdtoolsError, OSError) as error:
                yield Outcome(source, Status.FAILED, error=describe(error))

        share = 1 if self.scheduler else usable_cores() // min(self.jobs, len(sizes) or 1)
        threads = self.threads or max(share, 1)
        if sizes and not self.scheduler:  # a missing card is one error, not one for each file
            Placement(self.settings.device, self.settings.precision).card(is_heavy=False)
        # The largest go first, so that no worker starts one when the others are nearly done.
        tasks = [replace(task, threads=threads) for task in sorted(sizes, key=lambda t: -sizes[t])]
        # What another run has is left for last, then waited for: it may fail, or be killed.
        while tasks:
            busy = []
            with closing(self._dispatch(tasks)) as results:  # type: ignore[type-var]
                for task, outcome in results:
                    if outcome.status == Status.BUSY:
                        busy.append(replace(task, waits=True))
                    else:
                        yield outcome
            tasks = busy
        sweep(self.folder)
