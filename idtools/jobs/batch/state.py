"""What an output folder remembers, in `.idtools/`. Later releases must go on reading it.

Each input has a *claim*, `STEM.input`, which reserves a name for its outputs and is the lock on
them. It never changes. `STEM.done` has a *receipt* for each output, which says what it was made of.
"""

import fcntl
import glob
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from idtools.core.errors import DataError
from idtools.formats.records.rejects import SUFFIX
from idtools.formats.sink import PARTIAL, remove_if_abandoned, whole_file
from idtools.formats.source import COMPRESSED, split_name

FORMAT_VERSION = 1
STATE = ".idtools"
_STEM_BYTES = 150


def _load(path: Path) -> dict[str, Any] | None:
    try:
        text = path.read_bytes()
        facts = json.loads(text) if text else None
        if facts and facts["format_version"] > FORMAT_VERSION:
            raise DataError("was written by a newer idtools: upgrade this one", path)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise DataError("is damaged: delete it and the output of that name", path) from None
    return facts


def _dump(**facts: Any) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, **facts}, sort_keys=True).encode() + b"\n"


def _shortened(name: str, size: int) -> str:
    return os.fsencode(name)[:size].decode(errors="ignore")


@dataclass(frozen=True)
class Entry:
    """One input's place in an output folder. Change it only inside `locked`."""

    folder: Path
    stem: str

    @property
    def claim(self) -> Path:
        return self.folder / STATE / f"{self.stem}.input"

    def output(self, format_name: str) -> Path:
        return self.folder / f"{self.stem}.{format_name}"

    def rejects(self, format_name: str) -> Path:
        return self.folder / f"{self.stem}.{format_name}{SUFFIX}"

    @contextmanager
    def locked(self, waits: bool) -> Iterator[bool]:
        """Whether the lock was had. The kernel frees it when its process dies."""
        with self.claim.open("r+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            except BlockingIOError:
                is_had = False
            else:
                is_had = True
            yield is_had

    def receipts(self) -> dict[str, dict[str, Any]]:
        """By format. An empty one says that the output is ours, but may be of anything."""
        return (_load(self.claim.with_suffix(".done")) or {}).get("outputs", {})

    def record(self, format_name: str, receipt: dict[str, Any]) -> None:
        with whole_file(self.claim.with_suffix(".done")) as partial:
            partial.write_bytes(_dump(outputs=self.receipts() | {format_name: receipt}))

    def is_intact(self, format_name: str, receipt: dict[str, Any]) -> bool:
        with suppress(FileNotFoundError):
            return self.output(format_name).stat().st_size == receipt["output_bytes"]
        return False


def _owner(entry: Entry, places: dict[str, str]) -> dict[str, Any]:
    """Who has a claim: we do, if no one had."""
    if facts := _load(entry.claim):
        return facts
    with entry.claim.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not os.fstat(file.fileno()).st_size:
            file.write(_dump(**places))
            file.flush()
            os.fsync(file.fileno())
    return _load(entry.claim) or {}


def _has_become(owner: dict[str, Any], entry: Entry, path: Path) -> bool:
    """Whether the input of a claim is now at `path`: moved with the folder, or compressed."""
    old = Path(owner["absolute"])
    # A folder that is gone from beside its input was moved alone, and not copied with it.
    originals = Path(owner["home"]).glob(f"*/{STATE}/{glob.escape(entry.claim.name)}")
    is_alone = old.exists() and not any(originals)
    moved = old if is_alone else Path(os.path.normpath(entry.folder / owner["relative"]))
    return path == moved or any(
        path.with_suffix("") == own and path.suffix[1:] in COMPRESSED and not own.exists()
        for own in (old, moved)
    )


def claim(folder: Path, path: Path) -> Entry:
    """The entry of an input, under its own stem unless another input has had that first.

    A name is never given again, since the input that had it may be gone and its output wanted.
    """
    relative = os.path.relpath(path, folder)
    places = {"absolute": str(path), "relative": relative, "home": str(folder.parent)}
    stem = _shortened(split_name(path.name)[0], _STEM_BYTES).lstrip(".") or "input"
    digest = hashlib.sha256(os.fsencode(relative)).hexdigest()
    parent = _shortened(path.parent.name, 40) or "root"
    names = (stem, f"{stem}.{parent}", f"{stem}.{digest[:8]}", f"{stem}.{digest[:32]}")
    entries = [Entry(folder, name) for name in names]
    for entry in entries:
        if (_load(entry.claim) or {}).get("absolute") == str(path):
            return entry
    for entry in entries:
        owner = _owner(entry, places)
        if owner["absolute"] == str(path) or _has_become(owner, entry, path):
            return entry
    raise DataError("every name for its output is taken", path)


def is_output(folder: Path, path: Path) -> bool:
    name = Path(path.name.removesuffix(SUFFIX))
    return path.parent == folder and name.suffix[1:] in Entry(folder, name.stem).receipts()


def sweep(folder: Path) -> None:
    """Remove what killed runs left."""
    for partial in [*folder.glob(f"{PARTIAL}*"), *(folder / STATE).glob(f"{PARTIAL}*")]:
        remove_if_abandoned(partial)
