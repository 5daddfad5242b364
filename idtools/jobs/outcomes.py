"""How each input fared, and the statistics of a run."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from xopen import xopen

from idtools.core.errors import DataError, describe
from idtools.formats.sink import is_stream, open_output
from idtools.jobs.tagging import Counts


class Status(StrEnum):
    TAGGED = "tagged"
    SKIPPED = "skipped"  # its output was up to date
    FAILED = "failed"
    BUSY = "busy"  # another run has it


@dataclass
class Outcome:
    input: str
    status: Status = Status.TAGGED
    output: str | None = None
    rejects: str | None = None
    error: str | None = None
    worker: str | None = None
    seconds: float = 0.0
    counts: Counts = field(default_factory=Counts)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note how long some work takes, and how it fails."""
        start = time.perf_counter()
        try:
            yield
        except Exception as error:
            self.status, self.error = Status.FAILED, describe(error)
            raise
        finally:
            self.seconds = round(time.perf_counter() - start, 3)

    def notice(self) -> str | None:
        """What its user must hear."""
        if not self.error and (count := self.counts.rejected_records):
            return f"{self.input}: {count:,} bad record{'s' * (count > 1)} saved in {self.rejects}"
        return self.error


def _stats(outcomes: Sequence[Outcome], seconds: float) -> str:
    total, inputs = Counts(), []
    for outcome in outcomes:
        total.add(outcome.counts)
        facts = asdict(outcome)
        inputs.append(facts | facts.pop("counts"))
    statuses = [outcome.status for outcome in outcomes]
    files = {status: statuses.count(status) for status in Status if status != Status.BUSY}
    times = {"seconds": round(seconds, 3), "words_per_second": round(total.words / seconds)}
    return json.dumps({"files": files, **asdict(total), **times, "inputs": inputs}, indent=1) + "\n"


def _refuse_other_file(path: str) -> None:
    """In `--stats dumps/*`, with its own name forgotten, the first dump would be lost."""
    if not is_stream(path) and os.path.exists(path):
        with xopen(path, "rb", threads=0) as file:
            if not re.match(rb'\s*(\{\s*("files"|\})|$)', file.read(100)):
                raise DataError("holds no statistics, so --stats leaves it alone", path)


@contextmanager
def keeping_stats(path: str | None) -> Iterator[list[Outcome]]:
    """A list to fill. It is written however the run ends, so that no old figures pass for new."""
    outcomes: list[Outcome] = []
    if not path:
        yield outcomes
        return
    _refuse_other_file(path)
    start, failure = time.perf_counter(), None
    with open_output(path) as write:  # now, so that a bad path is known before the work
        try:
            yield outcomes
        except BaseException as error:
            failure = error
        write(_stats(outcomes, time.perf_counter() - start))
    if failure:
        raise failure
