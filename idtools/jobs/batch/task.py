"""The work on one input. It is the same in this process, in another, and on another machine."""

import hashlib
import os
import socket
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from idtools.core.errors import DataError, IdtoolsError, ModelError, describe
from idtools.core.version import VERSION
from idtools.engine.placement import Placement
from idtools.engine.tagger import Tagger
from idtools.formats.records.rejects import open_rejects
from idtools.formats.sink import open_output
from idtools.jobs.batch.state import Entry
from idtools.jobs.choice import Choice
from idtools.jobs.outcomes import Outcome, Status
from idtools.jobs.tagging import Settings, TaggedOutput

_loading = Lock()  # a Dask worker runs tasks in threads


@dataclass(frozen=True)
class Model:
    choice: Choice
    fingerprint: str
    version: str  # of the idtools that asks


@lru_cache(1)
def _load(model: Model, placement: Placement) -> Tagger:
    if model.version != VERSION:
        raise IdtoolsError(f"a worker has idtools {VERSION}, not {model.version}")
    tagger = model.choice.load(placement)
    if model.choice.fingerprint() != model.fingerprint:
        cause = "is not the model that this run started with"
        raise ModelError(cause, ", ".join(map(str, model.choice.names)))
    return tagger


def _receipt_options(settings: Settings) -> dict[str, Any]:
    """Return the options under their keys in the batch state format, which must never change."""
    reader = settings.reader
    return {
        "format_name": reader.format_name,
        "encoding": reader.encoding,
        "token_column": reader.token_column,
        "fields": list(reader.fields),
        "confidence": settings.confidence,
        "precision": settings.precision,
        "skips": settings.skips,
        "device": settings.device,
    }


@dataclass(frozen=True)
class Task:
    source: str  # as the user wrote it
    path: Path
    entry: Entry
    model: Model
    settings: Settings
    threads: int | None = None
    worker: int = 0  # among those of this run on one machine
    waits: bool = False  # for another run that has this input

    def failed(self, cause: str) -> Outcome:
        return Outcome(self.source, Status.FAILED, error=f"{self.source}: {cause}")

    def _recipe(self) -> dict[str, Any]:
        # Defaults are left out, so that a release with one more option makes nothing stale.
        given, defaults = _receipt_options(self.settings), _receipt_options(Settings())
        options = {key: value for key, value in given.items() if value != defaults[key]}
        return {"model": self.model.fingerprint, "options": options}

    def _signature(self) -> list[int]:
        """Unlike the time of modification, that of change cannot be set back."""
        facts = self.path.stat()
        return [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino]

    def _receipt(self, **evidence: Any) -> tuple[str, dict[str, Any]] | None:
        """That of an intact output, made as this task would make it, from an input that was so."""
        wanted = self._recipe() | evidence
        for name, receipt in self.entry.receipts().items():
            if (
                all(receipt.get(key) == value for key, value in wanted.items())
                and name == self.settings.output_format(receipt["input_format"])
                and self.entry.is_intact(name, receipt)
            ):
                return name, receipt
        return None

    def if_done(self) -> Outcome | None:
        """A quick check, which needs no lock."""
        found = self._receipt(signature=self._signature())
        return found and Outcome(self.source, Status.SKIPPED, str(self.entry.output(found[0])))

    def run(self) -> Outcome:
        outcome = Outcome(self.source, worker=f"{socket.gethostname()}:{os.getpid()}")
        try:
            with outcome.watching(), self.entry.locked(self.waits) as is_had:
                if is_had:
                    self._run_locked(outcome)
                else:
                    outcome.status = Status.BUSY
        except IdtoolsError:
            pass
        except Exception as error:  # whatever it is, the other files must go on
            outcome.error = f"{self.source}: {describe(error) or repr(error)}"
        return outcome

    def _run_locked(self, outcome: Outcome) -> None:
        # The signature comes first: an input that grows from here on is stale the next time.
        entry, signature = self.entry, self._signature()
        found = self._receipt(signature=signature)
        if not found:
            with self.path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if found := self._receipt(sha256=digest):  # touched or copied, but the same
                entry.record(found[0], found[1] | {"signature": signature})
        if found:
            outcome.status, outcome.output = Status.SKIPPED, str(entry.output(found[0]))
            return

        placement = Placement(
            self.settings.device, self.settings.precision, self.threads, self.worker
        )
        with _loading:
            tagger = _load(self.model, placement)
        input_format = self._tag(tagger, outcome)
        name = self.settings.output_format(input_format)
        outcome.output = str(entry.output(name))
        facts = {"signature": signature, "sha256": digest, "input_format": input_format}
        size = entry.output(name).stat().st_size
        entry.record(name, self._recipe() | facts | {"output_bytes": size})

    def _tag(self, tagger: Tagger, outcome: Outcome) -> str:
        """Gives the input's format."""
        opened = self.settings.reader.open(str(self.path), self.source)
        name = self.settings.output_format(opened.format_name)
        output = self.entry.output(name)
        receipts = self.entry.receipts()
        for own in (output, self.entry.rejects(name)):
            if own.is_symlink() or (name not in receipts and own.exists()):
                raise DataError(
                    f"{own} is not from an earlier run, so it is left alone", self.source
                )
        with (
            open_output(str(output)) as write,
            open_rejects(self.entry.rejects(name), appends=False) as rejects,
        ):
            tagged = TaggedOutput(tagger, self.settings, write)
            tagged.add(opened, outcome.counts, rejects)
            tagged.finish()
            outcome.rejects = str(rejects.path) if rejects.count else None
            self.entry.record(name, {})  # no old receipt may vouch for the new output
        for other, receipt in receipts.items():  # of an input that was empty, and so seemed text
            if (
                other != name
                and receipt.get("output_bytes") == 0
                and self.entry.is_intact(other, receipt)
            ):
                self.entry.output(other).unlink()
        return opened.format_name
