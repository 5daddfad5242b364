"""Word-by-word translation of tagged sentences. Each word type is looked up once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.core.relabel import is_person, is_place
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats.vectors import Vectors
from idtools.transfer.evidence import Evidence
from idtools.transfer.lexicon import Lexicon
from idtools.transfer.spaces import Csls, unit
from idtools.transfer.spelling import are_alike

_CACHED = 1 << 18
_SMALL_WORD = 3  # letters; within a name these stay in lower case, as `dan` and `of` do


def _is_word(token: str) -> bool:
    """Not a number, a mark, or a code such as A320."""
    return token[:1].isalpha() and (token.islower() or not any(map(str.isdigit, token)))


def _cased_like(source: str, translation: str, is_name: bool = False) -> list[str]:
    words = translation.split()
    if source.isupper() and len(source) > (2 if is_name else 1):
        return translation.upper().split()
    if not source[0].isupper():
        return translation.lower().split() if is_name else words
    if is_name and translation.islower():
        rest = [word.title() if len(word) > _SMALL_WORD else word for word in words[1:]]
        return [words[0].title(), *rest]
    return [words[0][0].upper() + words[0][1:], *words[1:]]


class Neighbours:
    """Each word's nearest in another language's space."""

    def __init__(self, source: Vectors, target: Vectors, threads: int) -> None:
        self._rows = {word: row for row, word in reversed(list(enumerate(source.words)))}
        self._ngrams, self._table = source.ngrams, unit(source.table)
        kept = [row for row, word in enumerate(target.words) if word[:1].isalpha()]
        if not kept:
            raise DataError("the target's vectors have no word that starts with a letter")
        self._words = [target.words[row] for row in kept]
        self._search = Csls(self._table, unit(target.table[kept]), threads)
        self._known: dict[int, str] = {}

    def _row(self, word: str) -> int | None:
        return self._rows.get(word, self._rows.get(word.lower(), self._rows.get(word.title())))

    def _nearest(self, vectors: Array) -> list[str]:
        return [self._words[row] for row in self._search.nearest(vectors).tolist()]

    def __call__(self, words: Sequence[str]) -> dict[str, str]:
        """For those that have a vector."""
        rows = {word: self._row(word) for word in words}
        new = sorted({row for row in rows.values() if row is not None} - self._known.keys())
        self._known |= zip(new, self._nearest(self._table[new]), strict=True)
        found = {word: self._known[row] for word, row in rows.items() if row is not None}
        if self._ngrams and (unknown := [word for word in words if word not in found]):
            vectors = unit(np.array(list(map(self._ngrams.vector, unknown))))
            found |= zip(unknown, self._nearest(vectors), strict=True)
        return found


@dataclass
class Coverage:
    """Of the ordinary words: those that are no name, number or punctuation."""

    words: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        share = 1 - self.unchanged / self.words
        left = f"{self.unchanged:,} of {self.words:,} ordinary words are unchanged"
        return f"coverage {share:.1%}: {left}"


class WordTranslator:
    """By the dictionaries, and where they have nothing, by the vectors."""

    def __init__(self, lexicon: Lexicon, evidence: Evidence, neighbours: Neighbours | None) -> None:
        self._lexicon, self._evidence = lexicon, evidence
        self._neighbours: Callable[[Sequence[str]], dict[str, str]] = neighbours or (lambda _: {})
        self._ordinary: dict[str, list[str]] = {}
        self._name = lru_cache(_CACHED)(lexicon.name)
        self.coverage = Coverage()

    def _learn(self, words: Sequence[str]) -> None:
        if len(self._ordinary) > _CACHED:
            self._ordinary.clear()
        new = [word for word in words if word not in self._ordinary]
        lacking = [word for word in new if _is_word(word) and not self._lexicon.has_real(word)]
        nearest = self._neighbours(lacking)
        for word in new:
            found = nearest.get(word, "").lower()
            found = found or (_is_word(word) and self._lexicon.word(word, word[0].isupper())) or ""
            is_same = not found.strip() or found.lower() == word.lower()
            self._ordinary[word] = [word] if is_same else _cased_like(word, found)

    def names(self, names: Sequence[str], types: Sequence[str]) -> list[list[str] | None]:
        """The words of each name's translation, if it has a real one. A person's has none."""
        found = [
            None if is_person(type_) else self._name(name, is_place(type_))
            for name, type_ in zip(names, types, strict=True)
        ]
        # In vectors, one name is as near to another as to its translation: only places are tried.
        unknown = {
            name
            for name, type_, own in zip(names, types, found, strict=True)
            if not own and is_place(type_) and " " not in name
        }
        nearest = self._neighbours(sorted(unknown))
        real = {name: own for name, own in nearest.items() if self._may_rename(name, own)}
        return [
            _cased_like(name, own, is_name=True) if (own := best or real.get(name)) else None
            for name, best in zip(names, found, strict=True)
        ]

    def _may_rename(self, name: str, nearest: str) -> bool:
        is_usual = self._evidence.is_name(nearest) and self._evidence.prefers(nearest, name)
        return is_usual and are_alike(name.lower(), nearest.lower())

    def __call__(self, block: Block, spans: Spans | None) -> tuple[list[str], Array]:
        """The translation's tokens, and how many each word became. A name's all go to its first.

        Without spans, a capitalised word within a sentence is taken for a name.
        """
        types = Tags.of(block.tokens)
        if spans:
            starts, stops, kinds = spans.starts, spans.stops, spans.types.strings()
        else:
            starts, stops = _capitalised_runs(types, block.bounds, self._evidence)
            kinds = [""] * len(starts)
        is_ordinary = np.ones(block.size, bool)
        is_ordinary[ranges(starts, stops)] = False
        used = np.bincount(types.ids[is_ordinary], minlength=len(types.names)).tolist()
        self._learn([word for word, count in zip(types.names, used, strict=True) if count])
        for word, count in zip(types.names, used, strict=True):
            if count and _is_word(word):
                self.coverage.words += count
                self.coverage.unchanged += count * (self._ordinary[word] == [word])

        choices = [self._ordinary.get(word, []) for word in types.names]
        choices += [*([word] for word in types.names), []]
        picks = np.where(is_ordinary, types.ids, types.ids + len(types.names))
        extents = list(zip(starts.tolist(), stops.tolist(), strict=True))
        names = [" ".join(block.tokens[start:stop]) for start, stop in extents]
        for (start, stop), words in zip(extents, self.names(names, kinds), strict=True):
            if words:
                picks[start], picks[start + 1 : stop] = len(choices), 2 * len(types.names)
                choices.append(words)
        tokens = list(chain.from_iterable(map(choices.__getitem__, picks.tolist())))
        return tokens, np.fromiter(map(len, choices), np.int64)[picks]


def _capitalised_runs(types: Tags, bounds: Array, evidence: Evidence) -> tuple[Array, Array]:
    """A sentence's first word counts if the next does, or if it is known as a name."""
    is_name = types.spread([word[0].isupper() and len(word) > 1 for word in types.names], bool)
    firsts, has_more = bounds[:-1], np.diff(bounds) > 1
    is_known = types.spread(list(map(evidence.is_name, types.names)), bool)[firsts]
    is_name[firsts] &= is_known | (has_more & np.append(is_name, False)[firsts + 1])
    joins = np.append(False, is_name[1:] & is_name[:-1])
    joins[firsts] = False
    return np.flatnonzero(is_name & ~joins), np.flatnonzero(is_name & ~np.roll(joins, -1)) + 1


def carried(spans: Spans, counts: Array) -> Spans:
    """The same spans, over words that became `counts` tokens each."""
    offsets = bounds_of(counts)
    return Spans(offsets[spans.starts], offsets[spans.stops], spans.types, offsets[spans.bounds])
