"""Workers on this machine. Each has a pipe of its own, so one's death costs only its own task."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from idtools.core.children import start_child
from idtools.core.machine import prepare_process
from idtools.jobs.batch.task import Task
from idtools.jobs.outcomes import Outcome

ATTEMPTS = 3


def _serve(pipe: Connection) -> None:
    prepare_process()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(pipe.recv().run())


def run_in_processes(tasks: Sequence[Task], jobs: int) -> Iterator[tuple[Task, Outcome]]:
    waiting, losses = deque(tasks), Counter[Task]()
    processes: dict[Connection, BaseProcess] = {}
    numbers: dict[Connection, int] = {}  # a new worker takes a dead one's, and so its card
    busy: dict[Connection, Task] = {}
    try:
        while waiting or busy:
            while len(processes) < min(jobs, len(waiting) + len(busy)):
                pipe, process = start_child(_serve)
                numbers[pipe] = min(set(range(jobs)) - {numbers[own] for own in processes})
                processes[pipe] = process
            for pipe in [pipe for pipe in processes if pipe not in busy][: len(waiting)]:
                busy[pipe] = waiting.popleft()
                with suppress(OSError):  # a dead worker shows when it is read from
                    pipe.send(replace(busy[pipe], worker=numbers[pipe]))
            for pipe in cast(list[Connection], wait(list(busy))):
                task = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                except (EOFError, OSError):
                    processes.pop(pipe).join()
                    losses[task] += 1
                    if losses[task] < ATTEMPTS:
                        waiting.append(task)
                        continue
                    outcome = task.failed(f"{ATTEMPTS} workers died on it, perhaps for memory")
                yield task, outcome
    finally:
        for pipe, process in processes.items():
            process.terminate()
            pipe.close()  # Python drops a signal's exception if it lands in a finaliser
        for process in processes.values():
            process.join()
