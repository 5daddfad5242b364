"""Dictionaries, combined and chained, and the choice among a word's translations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from idtools.formats.dictionaries import WordPair
from idtools.transfer.evidence import Evidence

_UNSEEN = 0.5  # the count of a word that the evidence lacks
_CHAINED = 0.5  # a way through a pivot has two chances to go wrong
_SAME = 0.1  # lists that were made by machine pair most words with themselves


class Sense(NamedTuple):
    source: str  # as the dictionary writes it
    target: str
    weight: float


def direct(pairs: Iterable[WordPair]) -> list[Sense]:
    return [Sense(source, target, 1.0) for source, target in dict.fromkeys(pairs)]


def chained(
    first: Iterable[WordPair], second: Iterable[WordPair], evidence: Evidence
) -> list[Sense]:
    """Through a pivot language. A word that would only stay in that language is left out."""
    onward = defaultdict(list)
    for pivot, target in dict.fromkeys(second):
        is_stuck = pivot.lower() == target.lower()
        if not is_stuck or evidence.ordinary(target) or evidence.as_name(target):
            onward[pivot.lower()].append((target, _CHAINED * (_SAME if is_stuck else 1)))
    return [
        Sense(source, target, weight)
        for source, pivot in dict.fromkeys(first)
        for target, weight in onward.get(pivot.lower(), ())
    ]


class Lexicon:
    def __init__(self, senses: Sequence[Sense], evidence: Evidence) -> None:
        self._evidence = evidence
        self._senses: dict[str, list[Sense]] = defaultdict(list)
        for sense in senses:
            self._senses[sense.source.lower()].append(sense)
        self._claims = Counter([sense.target.lower() for sense in senses])

    def _best(self, senses: Sequence[Sense], is_capitalised: bool) -> str | None:
        """The commonest, sharing a word's count among all the words that it translates."""
        weights: dict[str, float] = defaultdict(float)
        for source, target, weight in senses:
            weights[target.lower()] += weight * (_SAME if source.lower() == target.lower() else 1)

        def score(sense: Sense) -> tuple[float, str]:
            key, evidence = sense.target.lower(), self._evidence
            count = evidence.ordinary(key) + is_capitalised * evidence.as_name(key)
            return weights[key] ** 2 * (count or _UNSEEN ** len(key.split())) / self._claims[
                key
            ] ** 0.5, sense.target

        return max(senses, key=score).target if senses else None

    def word(self, word: str, is_capitalised: bool) -> str | None:
        """The translation of an ordinary word."""
        return self._best(self._senses.get(word.lower(), ()), is_capitalised)

    def name(self, name: str, is_place: bool) -> str | None:
        """A translation that is itself a name: Jerman for Germany, but not semak for Bush."""
        evidence, key = self._evidence, name.lower()
        senses = self._senses.get(key, ())
        others = [sense for sense in senses if sense.target.lower() != key]
        # With nothing to go by, a place is likelier to have a translation than to be a word.
        may_stay = len(others) < len(senses)
        trusts = is_place and not may_stay and not evidence.as_name(name)

        def is_name(sense: Sense) -> bool:
            if sense.source[0].isupper() and sense.target[0].isupper():
                return True
            if " " in name and " " in sense.target:  # no one ordinary word is meant
                return True
            return evidence.is_name(sense.target) or (
                trusts and not evidence.ordinary(sense.target)
            )

        best = self._best(list(filter(is_name, others)), is_capitalised=True)
        return None if best and may_stay and not evidence.prefers(best, name) else best

    def has_real(self, word: str) -> bool:
        """Whether it has a translation other than itself, or is a word of the target too."""
        key = word.lower()
        senses = self._senses.get(key, ())
        return any(own.target.lower() != key or self._evidence.ordinary(key) for own in senses)
