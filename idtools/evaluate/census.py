"""id-check's report on some files."""

from collections.abc import Sequence
from typing import Any

from idtools.core.errors import DataError
from idtools.core.schemes import Scheme, detect_scheme
from idtools.core.spans import count_shapes
from idtools.evaluate.grids import Cell, Grid
from idtools.evaluate.repeats import conflicts, copies, overlaps
from idtools.evaluate.validation import tag_faults
from idtools.formats.annotation import Annotation

_SHOWN_CHARACTERS = 60


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 3] + "..."


class Census:
    """`faults` are those met in reading each file."""

    def __init__(
        self, files: Sequence[Annotation], faults: Sequence[list[DataError]], scheme: Scheme | None
    ) -> None:
        self._files = files
        self._schemes = [
            scheme or detect_scheme(count_shapes(own.labels(), own.bounds))
            if own.marks_spans
            else None
            for own in files
        ]
        self._faults = [
            sorted(
                [*met, *(tag_faults(file, own) if own else ())], key=lambda fault: fault.line or 0
            )
            for file, met, own in zip(files, faults, self._schemes, strict=True)
        ]
        self.errors = [fault for own in self._faults for fault in own]
        found = list(copies(files))
        self.leaks = [copy for copy in found if copy.is_leak]
        self.duplicates = [copy for copy in found if not copy.is_leak]
        self.conflicts = conflicts(files)
        self._overlaps = list(overlaps(files)) if files[1:] else []

    def _counts(self, number: int) -> dict[str, Cell]:
        file, scheme = self._files[number], self._schemes[number]
        return {
            "scheme": scheme.name if scheme else "opaque" if file.tags else "no tags",
            "documents": file.documents,
            "sentences": len(file.bounds) - 1,
            "tokens": len(file.words),
            "vocabulary": len(file.words.names),
            "entities": len(file.spans.starts) if scheme else None,
            "unknown": int(file.labels().unknown().sum()) if scheme else None,
            "errors": len(self._faults[number]),
            "duplicates": sum(copy.file == number for copy in self.duplicates),
            "leaks": sum(copy.file == number for copy in self.leaks),
        }

    def _classes(self, file: Annotation) -> dict[str, int]:
        return dict(sorted(file.spans.types.counts().items())) if file.tags else {}

    def facts(self) -> dict[str, Any]:
        files: list[dict[str, Any]] = [
            {"file": file.source, **self._counts(number), "types": self._classes(file)}
            for number, file in enumerate(self._files)
        ]
        for facts, shares in zip(files[1:], self._overlaps, strict=True):
            by_type = {name: share for name, share in shares.items() if name}
            facts["overlap"] = {"vocabulary": shares.get(""), "types": by_type}
        errors = [
            {"file": file.source, "line": fault.line, "cause": fault.cause}
            for file, own in zip(self._files, self._faults, strict=True)
            for fault in own
        ]
        repeated = {
            kind: [{"place": own.place, "first": own.first, "text": own.text} for own in found]
            for kind, found in (("duplicates", self.duplicates), ("leaks", self.leaks))
        }
        disputed = [
            {"phrase": phrase, "uses": [use._asdict() for use in uses]}
            for phrase, uses in self.conflicts
        ]
        return {"files": files, "errors": errors, **repeated, "conflicts": disputed}

    def grids(self, limit: int) -> list[Grid]:
        """With the first `limit` of each list."""
        sources = [file.source for file in self._files]

        def by_file(
            title: str, names: Sequence[str], columns: Sequence[dict[str, Any]], absent: Cell
        ) -> Grid:
            keys = dict.fromkeys(key for own in columns for key in own)
            rows = [[key or "all", *(own.get(key, absent) for own in columns)] for key in keys]
            return Grid(title, [["", *names], *rows])

        def listing(title: str, header: list[Cell], rows: Sequence[Sequence[Cell]]) -> Grid:
            cut = f", the first {limit}" if len(rows) > limit else ""
            return Grid(f"{title}: {len(rows):,}{cut}", [header, *rows[:limit]])

        grids = [
            by_file("", sources, list(map(self._counts, range(len(sources)))), None),
            by_file("By type or tag", sources, list(map(self._classes, self._files)), 0),
            by_file(
                f"Words that {sources[0]} has too, and with the same label (%)",
                sources[1:],
                self._overlaps,
                None,
            ),
        ]
        for title, found in (("Leaks", self.leaks), ("Duplicates", self.duplicates)):
            rows = [[own.place, own.first, _short(own.text)] for own in found]
            grids.append(listing(title, ["sentence", "first at", "text"], rows))
        disputed = [
            [_short(phrase), ", ".join(f"{own.label} {own.times} ({own.first})" for own in uses)]
            for phrase, uses in self.conflicts
        ]
        grids.append(listing("Phrases labelled in several ways", ["phrase", "labels"], disputed))
        return [grid for grid in grids if len(grid.rows) > 1]
