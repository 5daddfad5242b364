"""Finding a gazetteer's names in a block: on token boundaries, and the longest first."""

from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.core.phrases import PhraseFinder
from idtools.core.relabel import is_person, is_place
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.transfer.evidence import Evidence
from idtools.transfer.matching.capitals import Capitals, Describer, Trait
from idtools.transfer.matching.gazetteer import (
    IN_DOUBT,
    LONGEST_INITIALS,
    NO_NAME,
    Gazetteer,
    Rules,
)

_LONGEST_HEADED = 5


class Matches(NamedTuple):
    starts: Array
    stops: Array
    types: Array  # as the gazetteer numbers them

    def where(self, chosen: Array) -> "Matches":
        return Matches(self.starts[chosen], self.stops[chosen], self.types[chosen])

    def cover(self, size: int) -> Array:
        covered = np.zeros(size, bool)
        covered[ranges(self.starts, self.stops)] = True
        return covered

    def all_are(self, marked: Array) -> Array:
        totals = bounds_of(marked)
        return totals[self.stops] - totals[self.starts] == self.stops - self.starts


def _longest(found: Matches, size: int) -> Matches:
    """Those that no longer one overlaps, in order. Of equals, the leftmost, then the earliest."""
    found = found.where(np.lexsort((found.starts, found.starts - found.stops)))
    taken, kept = bytearray(size), []
    for place, (start, stop) in enumerate(
        zip(found.starts.tolist(), found.stops.tolist(), strict=True)
    ):
        if not (taken[start] or taken[stop - 1]):  # those before it are no shorter
            taken[start:stop] = b"\1" * (stop - start)
            kept.append(place)
    found = found.where(np.array(kept, int))
    return found.where(found.starts.argsort())


def _without_common(found: Matches, words: Capitals, people: list[int]) -> Matches:
    """Ordinary words make a name only where capitals show it, and one of them only alone."""
    is_lone = ~(words.after(words.telling) | words.before(words.capital) | words.upper)
    is_lone &= ~words.after(found.where(found.types == NO_NAME).cover(len(is_lone)))
    is_shown = words.telling[found.stops - 1] & (
        (found.stops - found.starts > 1) | (is_lone & ~words.has(Trait.PLAIN))[found.starts]
    )
    is_ordinary = found.all_are(words.has(Trait.COMMON) | words.has(Trait.NUMBER))
    lengths = words.keys.spread(list(map(len, words.keys.names)), int)
    # RI is no Mr Ri. A listed acronym is looked up apart.
    is_initials = words.upper & words.in_prose & (lengths <= LONGEST_INITIALS)
    is_short = (lengths[found.starts] == 1) | is_initials[found.starts] & np.isin(
        found.types, people
    )
    is_short &= found.stops - found.starts == 1
    is_safe = (is_shown | ~is_ordinary) & ~is_short
    return found.where(is_safe | (found.types == NO_NAME))


class Matcher:
    scheme = SCHEMES["bio"]

    def __init__(self, gazetteer: Gazetteer, rules: Rules) -> None:
        self._gazetteer, self._rules = gazetteer, rules
        self._describer = Describer(Evidence.bundled(), rules.case == "exact")
        names = sorted(gazetteer.names)  # so that their automaton is built sooner
        self._types = np.array(list(map(gazetteer.names.get, names)), int)
        self._finder = PhraseFinder(names)
        self._people = [place for place, name in enumerate(gazetteer.types) if is_person(name)]
        self._places = [place for place, name in enumerate(gazetteer.types) if is_place(name)]

    def _candidates(self, words: Capitals, bounds: Array) -> Matches:
        names, starts, stops = self._finder.find(words.keys, bounds)
        found = Matches(starts, stops, self._types[names])
        if self._rules.case == "capitals":
            lower = words.has(Trait.LOWER)
            is_lower = lower[found.starts] | lower[found.stops - 1] | found.all_are(~words.capital)
            found = found.where(~is_lower)
        if self._rules.guards:
            found = _without_common(found, words, self._people)
        acronyms = self._gazetteer.acronyms
        types = words.keys.spread([acronyms.get(key, NO_NAME) for key in words.keys.names], int)
        is_safe = words.in_prose | ~words.has(Trait.COMMON) | (not self._rules.guards)
        places = np.flatnonzero(words.upper & (types != NO_NAME) & is_safe)
        both = zip((places, places + 1, types[places]), found, strict=True)
        return Matches(*map(np.concatenate, both))

    def _joined_people(self, found: Matches, words: Capitals) -> Matches:
        """A part of a person's name beside another is one person."""
        is_part = found.stops - found.starts == 1
        goes_on = np.zeros(len(is_part), bool)
        goes_on[1:] = (
            (found.starts[1:] == found.stops[:-1])
            & (found.types[1:] == found.types[:-1])
            & (is_part[1:] | is_part[:-1])
        )
        goes_on &= np.isin(found.types, self._people) & words.after(words.capital)[found.starts]
        return Matches(
            found.starts[~goes_on], found.stops[~np.roll(goes_on, -1)], found.types[~goes_on]
        )

    def _with_headed(self, found: Matches, words: Capitals, barred: Array) -> Matches:
        """Adds the runs of capitals that start with a head, up to any person or organisation."""
        size, heads = len(barred), self._gazetteer.heads
        types = words.keys.spread([heads.get(key, NO_NAME) for key in words.keys.names], int)
        is_whole = (found.stops - found.starts > 1) & ~np.isin(found.types, self._places)
        free = words.capital & words.in_prose & ~barred & ~found.where(is_whole).cover(size)
        goes_on = free & words.after(free) & ~words.has(Trait.BRACKET)
        is_head = free & (types >= 0) & words.before(goes_on)
        is_head &= words.telling | ~words.has(Trait.PLAIN)
        is_head[ranges(found.starts + 1, found.stops)] = False
        # A given name or a rare word is a head only at the start of its run.
        is_noun = words.has(Trait.NOUN) & ~np.isin(types, self._people)
        starts = np.flatnonzero(is_head & (is_noun | ~words.after(words.suspects(barred))))

        def first(marked: Array, places: Array) -> Array:
            ends = np.append(np.flatnonzero(marked), size)
            return ends[ends.searchsorted(places)]

        # In `Partai Hanura Miryam`, a person follows the party.
        is_personal = found.where(np.isin(found.types, self._people)).cover(size)
        person = first(is_personal & ~words.has(Trait.NOUN), starts + 2)
        stops = np.minimum(first(~goes_on, starts + 1), np.where(is_noun[starts], person, size))
        headed = Matches(starts, stops, types[starts]).where(stops - starts <= _LONGEST_HEADED)
        return _longest(Matches(*map(np.concatenate, zip(found, headed, strict=True))), size)

    def _doubted(self, found: Matches, words: Capitals, barred: Array) -> tuple[Matches, Array]:
        """Without those that may be part of a longer name; and the words left unknown."""
        size = len(barred)
        suspects = words.suspects(barred) | found.cover(size)
        is_part = found.stops - found.starts == 1
        is_person = np.isin(found.types, self._people)
        loose = suspects & ~found.where(~is_part).cover(size)
        follows, precedes = words.after(loose)[found.starts], words.before(loose)[found.stops - 1]
        touches = words.after(suspects)[found.starts] | words.before(suspects)[found.stops - 1]
        is_doubted = np.where(is_part, touches, (follows & ~is_person) | (precedes & is_person))
        found = found.where(~is_doubted & (found.types != IN_DOUBT))
        covered = found.cover(size)
        unknown = suspects & ~covered
        links = words.has(Trait.LINK) & words.after(unknown) & words.before(suspects)
        numbers = words.has(Trait.NUMBER) & words.after(unknown)
        return found, unknown | ((links | numbers) & ~covered)

    def __call__(self, block: Block) -> Tags:
        if not block.size:
            return Tags.of([])
        words = Capitals(block, self._describer)
        found = _longest(self._candidates(words, block.bounds), block.size)
        barred = found.where(found.types == NO_NAME).cover(block.size)
        found = found.where(found.types != NO_NAME)
        if self._rules.expands:
            found = self._with_headed(self._joined_people(found, words), words, barred)
        unknown = np.zeros(block.size, bool)
        if self._rules.marks_unknown:
            found, unknown = self._doubted(found, words, barred)
        starts, stops, types = found.where(found.types != IN_DOUBT)
        spans = Spans(starts, stops, Tags(self._gazetteer.types, types), block.bounds)
        return spans.write(self.scheme).with_unknown(unknown)
