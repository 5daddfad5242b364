"""Sentences beside their translations and links, from files that must stay in step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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

    def __init__(
        self, items: Iterator[Item], name: str, unit: str, is_filled: Callable[[Item], object]
    ) -> None:
        self._items, self.name, self._unit, self._is_filled = items, name, unit, is_filled
        self.taken = 0

    def take(self, count: int) -> list[Item]:
        items = list(islice(self._items, count))
        self.taken += len(items)
        return items

    def check_total(self, total: int, filled: int, source: str, hint: str = "") -> None:
        """The source's last sentence with words is number `filled`. Empty ones may trail."""
        own, has_more = self.taken, False
        for item in self._items:
            own, has_more = own + 1, has_more or bool(self._is_filled(item))
        if has_more or own < filled:
            cause = f"has {own:,} {self._unit}, but {source} has {total:,} sentences"
            raise DataError(cause + hint * (own == 1), self.name)


def _lengths(sentences: Iterable[list[str]]) -> Array:
    return np.fromiter(map(len, sentences), np.int64)


def _word_counts(sentences: list[Sentence]) -> Array:
    return _lengths(spaced_words(own.text) if own.text else own.tokens for own in sentences)


def _on_tokens(links: Links, targets: list[Sentence], counts: Array) -> Links:
    """Links to the spaced words of some texts, as links to each token of those words."""
    firsts, numbers = bounds_of(counts), chain.from_iterable(map(word_numbers, targets))
    words = np.repeat(firsts[:-1], _lengths(own.tokens for own in targets))
    words += np.fromiter(numbers, np.int64)
    wanted = firsts[links.pairs] + links.targets
    starts, stops = words.searchsorted(wanted), words.searchsorted(wanted, "right")
    pairs, sources = (np.repeat(own, stops - starts) for own in (links.pairs, links.sources))
    return Links(pairs, sources, ranges(starts, stops) - words.searchsorted(firsts)[pairs])


def _may_count_spaces(links: Links, sources: list[Sentence]) -> bool:
    """Whether links to tokens end just where the text's words do, and the two differ."""
    if not any(own.text for own in sources):
        return False
    lasts = _word_counts(sources)[links.pairs] - 1
    at_end = np.unique(links.pairs[links.sources == lasts]).tolist()
    return not (links.sources > lasts).any() and any(
        [*word_numbers(own)].index(last) != last
        for own in map(sources.__getitem__, at_end)
        if (last := max(word_numbers(own)))
    )


def _filled(side: Side) -> int:
    """How many sentences it has, down to the last with words."""
    return int(side.bounds.searchsorted(side.table.size))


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


class Parallel:
    """Translations come from `target`, else from comments. Links are read only if wanted."""

    def __init__(
        self,
        target: str | None,
        target_reader: Reader,
        alignments: str | None = None,
        wants_links: bool = False,
        links_count: str | None = None,
    ) -> None:
        """`links_count` says whether those of the file count `tokens` or `spaces`."""
        self._targets = self._alignments = None
        self._wants_links, self._links_count, self._is_text = wants_links, links_count, False
        self._origins = 0, 0
        self._has_links: bool | None = None  # in the comments of the first block
        if target:
            sentences = self._sentences(read_sides(target_reader, target))
            name = source_name(target)
            self._targets = _Follower(sentences, name, "sentences", lambda own: own.tokens)
        if alignments:
            lines = read_all_lines(alignments, "utf-8")
            self._alignments = _Follower(lines, source_name(alignments), "lines", str.strip)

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

    def _own_links(self, side: Side, targets: list[Sentence]) -> Links | None:
        lines = _noted(side, ALIGNMENT)
        for line, sentence in zip(lines, side.sentences, strict=True):
            self._has_links = line is not None if self._has_links is None else self._has_links
            if self._has_links == (line is None):
                has = "has no" if self._has_links else "has an"
                cause = f"this sentence {has} `# alignment =` comment, unlike the first"
                raise DataError(cause, side.table.source, sentence.line)
        if not self._has_links:
            return None

        def error(cause: str, pair: int) -> DataError:
            line = side.line_of(side.notes[pair][ALIGNMENT].place)
            return DataError(cause, side.table.source, line)

        lengths = _lengths(own.tokens for own in targets)
        return read_links([line or "" for line in lines], np.diff(side.bounds), lengths, error)

    def _file_links(
        self, side: Side, targets: list[Sentence], lines: list[str], first: int
    ) -> Links:
        """`first` is the number of the first of the lines."""
        assert self._alignments
        name = self._alignments.name

        def error(cause: str, pair: int) -> DataError:
            return DataError(cause, name, first + pair)

        told, sources = self._links_count, side.sentences
        by_spaces = told == "spaces" or (not told and (self._is_text or not self._targets))
        source_counts = _word_counts(sources) if told == "spaces" else np.diff(side.bounds)
        counts = _word_counts(targets) if by_spaces else _lengths(own.tokens for own in targets)
        links = read_links(lines, source_counts, counts, error)
        if first == 1 and not told and _may_count_spaces(links, sources):
            cause = "do these links count the source's tokens, or the words of its `# text`?"
            raise error(f"{cause} say --links-count tokens or --links-count spaces", 0)
        if told == "spaces":
            links = _on_tokens(links.turned(), sources, source_counts).turned()
        return _on_tokens(links, targets, counts) if by_spaces else links

    def _paired(self, side: Side, before: int) -> Pairs | None:
        """None if a file has run out. `before` counts the sentences so far."""
        count, needed = len(side.notes), _filled(side)
        targets = self._targets.take(count) if self._targets else _own_translations(side)
        lines = self._alignments.take(count) if self._alignments else [""] * count
        if self._targets:
            self._check_step(side, targets, self._targets.name)
        if min(len(targets), len(lines)) < needed:
            return None
        targets += [Sentence([], 0, None)] * (count - len(targets))
        links = None
        if self._alignments:
            links = self._file_links(side, targets, lines, before + 1)
        elif self._wants_links and not self._targets:  # a comment's links are not to --target
            links = self._own_links(side, targets)
        name = self._targets.name if self._targets else side.table.source
        return Pairs(side, targets, name, self._is_text, links)

    def pairs(self, reader: Reader, paths: Sequence[str]) -> Iterator[Pairs]:
        """Several source files run on, against the one target."""
        total = filled = 0
        has_run_out = False
        for side in chain.from_iterable(read_sides(reader, path) for path in paths):
            if not has_run_out and (pairs := self._paired(side, total)):
                yield pairs
            else:
                has_run_out = True
            filled = total + own if (own := _filled(side)) else filled
            total += len(side.notes)
        source = ", ".join(map(source_name, paths))
        if self._targets:
            hint = "" if self._is_text else " (if it is text, say --target-from text)"
            self._targets.check_total(total, filled, source, hint)
        if self._alignments:
            self._alignments.check_total(total, filled, source)
