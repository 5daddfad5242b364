"""Renaming, dropping and respelling tags."""

from collections import Counter
from collections.abc import Collection, Mapping

from idtools.core.arrays import Array
from idtools.core.schemes import Scheme, Shape, detect_scheme
from idtools.core.spans import Spans
from idtools.core.tags import OUTSIDE, Tags, join_tag, split_tag


def are_related(first: str, second: str) -> bool:
    """Whether one name may be short for the other, as PER is for Person."""
    short, long = sorted((first.casefold(), second.casefold()), key=len)
    return long.startswith(short)


def is_person(type_: str) -> bool:
    return type_.upper() in ("PER", "PERS", "PERSON", "PEOPLE", "NAME", "ORANG", "NAMA")


def is_place(type_: str) -> bool:
    return type_.upper() in ("LOC", "LOCATION", "GPE", "PLACE", "LOKASI", "TEMPAT")


def is_organisation(type_: str) -> bool:
    return type_.upper() in ("ORG", "ORGANIZATION", "ORGANISATION", "ORGANISASI")


_FAMILIES = (is_person, is_place, is_organisation)


def is_familiar_type(type_: str) -> bool:
    return any(is_of(type_) for is_of in _FAMILIES)


def type_key(type_: str) -> str:
    """The same for names that surely mean one type, as PLACE and LOC do."""
    return next((is_of.__name__ for is_of in _FAMILIES if is_of(type_)), type_.upper())


def are_synonyms(first: str, second: str) -> bool:
    return type_key(first) == type_key(second)


class Relabeller:
    """Applies `--map`, then `--keep`, then `--scheme` to the blocks of one column, in order."""

    def __init__(
        self,
        mapping: Mapping[str, str],
        keep: Collection[str] = (),
        scheme: Scheme | None = None,
        discards: bool = False,  # ill-formed spans, which are otherwise mended
    ) -> None:
        self._discards = discards
        self._mapping = mapping
        self._type_mapping = {old.casefold(): new for old, new in mapping.items()}
        self._keep = {name.casefold() for name in keep}
        self._scheme = scheme
        self._shapes: Counter[Shape] = Counter()

    def renamed(self, old: str) -> str:
        return self._type_mapping.get(old.casefold(), old)

    def _new_type(self, old: str) -> str:
        new = self.renamed(old)
        unwanted = self._keep and new.casefold() not in self._keep
        return "" if unwanted or new.upper() == OUTSIDE else new

    def retype(self, spans: Spans) -> Spans:
        return spans.retyped([self._new_type(name) for name in spans.types.names])

    def span_tags(self, tags: Tags, bounds: Array) -> Tags:
        # By way of spans, so that neighbours which come to share a type stay apart.
        spans = Spans.read(tags, bounds)
        if self._discards or not self._scheme:
            self._shapes.update(spans.shapes(tags).counts())
        if self._discards:
            spans = spans.well_formed(tags, detect_scheme(self._shapes))
        written = self.retype(spans).write(self._scheme or detect_scheme(self._shapes))
        return written.with_unknown(tags.unknown())

    def respelt(self, tags: Tags) -> Tags:
        """Span tags renamed one by one and in upper case, for comparing them word by word."""
        parts = [
            (prefix, self._new_type(type_)) for prefix, type_ in map(split_tag, tags.known().names)
        ]
        return Tags([join_tag(*part).upper() if part[1] else OUTSIDE for part in parts], tags.ids)

    def opaque_tags(self, tags: Tags) -> Tags:
        return Tags([self._mapping.get(name, name) for name in tags.names], tags.ids)
