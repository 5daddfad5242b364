"""Many lists as one table, in which a name has one type, or is in doubt."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from idtools.core.relabel import type_key
from idtools.core.tags import OUTSIDE
from idtools.formats.gazetteers import NameList
from idtools.transfer.matching.expansion import variants, without_remarks
from idtools.transfer.matching.folding import bundled_phrases, fold_names

NO_NAME, IN_DOUBT = -1, -2  # beside the places of the types
_CLEAR_LEAD = 2
_LONGEST_ACRONYM, LONGEST_INITIALS = 6, 3
# A head starts this many names, this share of its type's, and this many times those of others.
_HEAD_NAMES, _HEAD_SHARE, _HEAD_LEAD = 5, 0.0004, 4


@dataclass(frozen=True)
class Rules:
    case: str = "capitals"  # or exact, or any
    expands: bool = False
    guards: bool = True
    marks_unknown: bool = False


def _settle(lists: Iterable[tuple[int, Iterable[str]]], guards: bool) -> dict[str, int]:
    """A name of several types goes to the one that has it in twice as many lists as any other."""
    by_type: dict[int, Counter[str]] = {}
    for type_, keys in lists:
        by_type.setdefault(type_, Counter()).update(set(keys))
    settled: dict[str, int] = {}
    disputed: set[str] = set()
    for type_, own in reversed(by_type.items()):
        disputed |= settled.keys() & own.keys()
        settled |= dict.fromkeys(own, type_)
    for key in disputed if guards else ():
        (most, best), (next_most, _), *_ = sorted(
            ((own[key], type_) for type_, own in by_type.items()), reverse=True
        )
        settled[key] = best if most >= _CLEAR_LEAD * next_most else IN_DOUBT
    return settled


def _heads(names: Mapping[str, int]) -> dict[str, int]:
    """The words that start many names, nearly all of one type, as `partai` and `pulau` do."""
    pairs = Counter((key.partition(" ")[0], type_) for key, type_ in names.items() if " " in key)
    totals: Counter[str] = Counter()
    for (head, _), count in pairs.items():
        totals[head] += count
    least = {type_: _HEAD_SHARE * size for type_, size in Counter(names.values()).items()}
    return {
        head: type_
        for (head, type_), count in pairs.items()
        if type_ >= 0
        and count >= max(_HEAD_NAMES, least[type_], _HEAD_LEAD * (totals[head] - count))
    }


class Gazetteer:
    """`names`, `acronyms` and `heads` are folded. An acronym matches only in capitals."""

    def __init__(self, lists: Sequence[NameList], rules: Rules) -> None:
        self._rules = rules
        listed = [own for own in lists if own.type.upper() != OUTSIDE]
        firsts = {type_key(own.type): own.type for own in reversed(listed)}
        self.types = sorted(firsts.values())
        self._places = {type_key(name): place for place, name in enumerate(self.types)}
        self.names: dict[str, int] = {}
        self.acronyms: dict[str, int] = {}
        if rules.expands:
            listed = [NameList(type_, without_remarks(names)) for type_, names in listed]
            self._add([NameList(type_, variants(names, type_)) for type_, names in listed])
        self._add(listed)
        barred = [name for own in lists if own.type.upper() == OUTSIDE for name in own.names]
        if rules.guards:
            barred += bundled_phrases(".titles") + bundled_phrases(".capitalised")
        for key in fold_names(barred, rules.case == "exact"):
            self.names[key] = NO_NAME
            self.acronyms.pop(key, None)
        self.names.pop("", None)
        self.heads = _heads(self.names) if rules.expands else {}

    def _add(self, lists: Sequence[NameList]) -> None:
        """These overrule those that came before."""
        parted = [(self._places[type_key(type_)], self._parted(names)) for type_, names in lists]
        guards = self._rules.guards
        names = _settle(((type_, own[False]) for type_, own in parted), guards)
        self.acronyms = {key: own for key, own in self.acronyms.items() if key not in names}
        self.acronyms |= _settle(((type_, own[True]) for type_, own in parted), guards)
        self.names |= names

    def _parted(self, names: list[str]) -> Mapping[bool, list[str]]:
        """By whether they are acronyms. In a list in capitals, the shortest may be either."""
        names = list(dict.fromkeys(names))
        capitals = list(filter(str.isupper, names)) if self._rules.case == "capitals" else []
        is_mixed = len(capitals) < len(names) / 2
        longest = _LONGEST_ACRONYM if is_mixed else LONGEST_INITIALS
        short = {own for own in capitals if len(own) <= longest and own.isalpha()}
        others = [name for name in names if name not in short] if is_mixed else names
        keeps_case = self._rules.case == "exact"
        return {False: fold_names(others, keeps_case), True: fold_names(list(short), keeps_case)}
