"""Sentences beside their translations and links, from files that must stay in step."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Generic, TypeVar

import numpy as np

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.errors import DataError
from idtools.core.links import Links
from idtools.core.tokenizer import Tokenized
from idtools.formats.pharaoh import read_links
from idtools.formats.reader import Reader
from idtools.formats.sides import (
    ALIGNMENT,
    TRANSLATION,
    Sentence,
    Side,
    read_sides,
    spaced_words,
    split_tokens,
    word_numbers,
)
from idtools.formats.source import read_all_lines, side_file, source_name

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Pairs:
    source: Side
    targets: list[Sentence]
    target_name: str
    is_target_text: bool  # so a Pharaoh file counts its words by their spaces
    links: Links | None = None


class _Follower(Generic[Item]):
    """A file that has an item for each of the source's sentences."""

    def __init__(self, items: Iterator[Item], name: str, unit: str) -> None:
        self._items, self.name, self._unit = items, name, unit
        self.taken = 0

    def take(self, count: int) -> list[Item]:
        items = list(islice(self._items, count))
        self.taken += len(items)
        return items

    def check_total(self, total: int, source: str) -> None:
        if (own := self.taken + sum(1 for _ in self._items)) != total:
            cause = f"has {own:,} {self._unit}, but {source} has {total:,} sentences"
            raise DataError(cause, self.name)


def _lengths(sentences: Iterable[list[str]]) -> Array:
    return np.fromiter(map(len, sentences), np.int64)


def _on_tokens(links: Links, targets: list[Sentence]) -> Links:
    """Links to the spaced words of some lines, as links to each token of those words."""
    texts = [own.text or "" for own in targets]
    firsts = bounds_of([len(text) for text in texts])  # more than it has words
    words = np.repeat(firsts[:-1], _lengths(own.tokens for own in targets)) + word_numbers(texts)
    wanted = firsts[links.pairs] + links.targets
    starts, stops = words.searchsorted(wanted), words.searchsorted(wanted, "right")
    pairs, sources = (np.repeat(own, stops - starts) for own in (links.pairs, links.sources))
    return Links(pairs, sources, ranges(starts, stops) - words.searchsorted(firsts)[pairs])


def _noted(side: Side, name: str) -> list[str | None]:
    return [notes[name].value if name in notes else None for notes in side.notes]


def _own_translations(side: Side) -> list[Sentence]:
    """Those with links are tokens already. The others are text."""
    texts = []
    for sentence, text in zip(side.sentences, _noted(side, TRANSLATION), strict=True):
        if text is None:
            cause = "this sentence has no `# translation =` comment: give --target"
            raise DataError(cause, side.table.source, sentence.line)
        texts.append(text)
    are_split = [ALIGNMENT in notes for notes in side.notes]
    raw = [text for text, is_split in zip(texts, are_split, strict=True) if not is_split]
    tokenised = iter(Tokenized(raw, whole_lines=True).tokens_by_text())
    return [
        Sentence(split_tokens(text) if is_split else next(tokenised), own.line, None, text)
        for own, text, is_split in zip(side.sentences, texts, are_split, strict=True)
    ]


def _own_links(side: Side, targets: list[Sentence]) -> Links | None:
    lines = _noted(side, ALIGNMENT)
    if all(line is None for line in lines):
        return None

    def error(cause: str, pair: int) -> DataError:
        return DataError(cause, side.table.source, side.line_of(side.notes[pair][ALIGNMENT].place))

    if None in lines:
        cause = "this sentence has no `# alignment =` comment, though others have"
        raise DataError(cause, side.table.source, side.sentences[lines.index(None)].line)
    lengths = _lengths(own.tokens for own in targets)
    return read_links([line or "" for line in lines], np.diff(side.bounds), lengths, error)


class Parallel:
    """Translations come from `target`, else from comments. Links are read only if wanted."""

    def __init__(
        self,
        target: str | None,
        target_reader: Reader,
        alignments: str | None = None,
        wants_links: bool = False,
    ) -> None:
        self._targets = self._alignments = None
        self._wants_links, self._is_text = wants_links, False
        self._origins = 0, 0
        if target:
            sentences = self._sentences(read_sides(target_reader, target))
            self._targets = _Follower(sentences, source_name(target), "sentences")
        if alignments:
            self._alignments = _Follower(
                read_all_lines(alignments, "utf-8"), source_name(alignments), "lines"
            )

    def _sentences(self, sides: Iterable[Side]) -> Iterator[Sentence]:
        with side_file("target"):
            for side in sides:
                self._is_text = side.texts is not None
                yield from side.sentences

    def _check_step(self, side: Side, targets: list[Sentence], target_name: str) -> None:
        """Lines go up by one, or start again with another file, or both sides skip alike."""
        for own, other in zip(side.sentences, targets, strict=False):
            if own.origin is None or other.origin is None:
                continue
            (last, other_last), self._origins = self._origins, (own.origin, other.origin)
            is_next = own.origin in (1, last + 1) and other.origin in (1, other_last + 1)
            if not is_next and own.origin - last != other.origin - other_last:
                hint = "tokenize with --lines" if own.origin == last else "one lacks a sentence"
                raise DataError(
                    f"this is line {own.origin} of its text, but {target_name}:{other.line} is "
                    f"line {other.origin} of its own: the files are out of step ({hint})",
                    side.table.source,
                    own.line,
                )

    def _links(self, side: Side, targets: list[Sentence], lines: list[str]) -> Links | None:
        if not (file := self._alignments):
            # A comment's links are to the comment's translation, not to that of --target.
            return _own_links(side, targets) if self._wants_links and not self._targets else None

        def error(cause: str, pair: int) -> DataError:
            return DataError(cause, file.name, file.taken - len(lines) + pair + 1)

        words = (spaced_words(own.text or "") if self._is_text else own.tokens for own in targets)
        links = read_links(lines, np.diff(side.bounds), _lengths(words), error)
        return _on_tokens(links, targets) if self._is_text else links

    def pairs(self, reader: Reader, paths: Iterable[str]) -> Iterator[Pairs]:
        """Several source files run on, against the one target."""
        paths = list(paths)
        sides = chain.from_iterable(read_sides(reader, path) for path in paths)
        total = 0
        for side in sides:
            total += (count := len(side.notes))
            targets = self._targets.take(count) if self._targets else _own_translations(side)
            lines = self._alignments.take(count) if self._alignments else [""] * count
            if self._targets:
                self._check_step(side, targets, self._targets.name)
            if min(len(targets), len(lines)) < count:
                total += sum(len(rest.notes) for rest in sides)
                break
            name = self._targets.name if self._targets else side.table.source
            yield Pairs(side, targets, name, self._is_text, self._links(side, targets, lines))
        for file in self._targets, self._alignments:
            if file:
                file.check_total(total, ", ".join(map(source_name, paths)))
