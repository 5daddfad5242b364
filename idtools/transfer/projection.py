"""A sentence's spans moved whole onto its translation, by its links and by spelling."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from idtools.core.relabel import is_person
from idtools.core.spans import Span
from idtools.transfer.spelling import are_alike, is_capitalised

_LINKED, _SPELT_ALIKE, _SPELT_SAME = 1.0, 1.5, 2.0
_LONGEST_GAP = 3
_REACH = 200  # words each way from where a name should be, within which spelling is compared


class Projection:
    def __init__(
        self, source: list[str], target: list[str], links: Sequence[tuple[int, int]]
    ) -> None:
        self._source, self._target = source, target
        self._linked: dict[int, list[int]] = defaultdict(list)
        for own, other in links:
            self._linked[own].append(other)
        self._links = links
        self._is_taken = [False] * len(target)

    @cached_property
    def _claimed(self) -> set[int]:
        return {other for _, other in self._links}

    @cached_property
    def _has_case(self) -> bool:
        return any(map(is_capitalised, self._target))

    def _around(self, span: Span) -> range:
        middle = span.start * len(self._target) // len(self._source)
        return range(max(middle - _REACH, 0), min(middle + _REACH, len(self._target)))

    def _copy_of(self, span: Span) -> Span | None:
        """Where the name stands unchanged, unless its links lead to more of it or elsewhere."""
        words, target = self._source[span.start : span.stop], self._target
        linked = [other for own in range(span.start, span.stop) for other in self._linked[own]]
        if linked:
            starts = range(max(max(linked) - len(words) + 1, 0), min(linked) + 1)
        else:
            starts = self._around(span)
        for start in starts:
            stop = start + len(words)
            is_copy = target[start] == words[0] and target[start:stop] == words
            if is_copy and not any(self._is_taken[start:stop]):
                return Span(start, stop, span.type)
        return None

    def _evidence(self, span: Span, is_name: bool) -> dict[int, dict[int, float]]:
        """For each free target word, what ties it to each word of the span."""
        ties: dict[int, dict[int, float]] = defaultdict(dict)
        free = [
            (at, self._target[at].lower())
            for at in self._around(span)
            if not self._is_taken[at] and not self._is_ordinary(at, is_name)
        ]
        for own in range(span.start, span.stop):
            word = self._source[own].lower()
            if any(map(str.isalnum, word)):
                same = [at for at, other in free if other == word]
                for at in same or [at for at, other in free if are_alike(word, other)]:
                    ties[at][own] = _SPELT_SAME if same else _SPELT_ALIKE
            for at in self._linked[own]:
                if not self._is_taken[at]:
                    ties[at][own] = ties[at].get(own, 0) + _LINKED
        return ties

    def _is_ordinary(self, at: int, is_name: bool) -> bool:
        """Whether a word cannot start or end this span."""
        word = self._target[at]
        if not any(map(str.isalnum, word)):
            return True
        return is_name and word.islower() and self._has_case

    def _may_bridge(self, start: int, stop: int, ties: dict[int, dict[int, float]]) -> bool:
        """Whether the words between two parts of a span may belong to it: most are `dan`."""
        loose = [at for at in range(start, stop) if at not in ties]
        return (
            stop - start <= _LONGEST_GAP
            and not any(self._is_taken[start:stop])
            and not any(self._target[at] in '()[]",;' for at in loose)
            and sum(self._target[at].islower() for at in loose) <= 1
        )

    def _find(self, span: Span) -> Span | None:
        words = range(span.start, span.stop)
        is_name = (
            is_capitalised(self._source[span.start]) and not self._source[span.stop - 1].islower()
        )
        ties = self._evidence(span, is_name)
        runs: list[list[int]] = []
        for at in sorted(at for at in ties if not self._is_ordinary(at, is_name)):
            if runs and self._may_bridge(runs[-1][-1] + 1, at, ties):
                runs[-1].append(at)
            else:
                runs.append([at])

        def support(run: list[int]) -> dict[int, float]:
            found: dict[int, float] = {}
            for at in range(run[0], run[-1] + 1):
                for own, weight in ties.get(at, {}).items():
                    found[own] = max(found.get(own, 0), weight)
            return found

        if not runs:
            return None
        run = max(runs, key=lambda run: sum(support(run).values()))
        main = [own for own in words if is_capitalised(self._source[own])] or words
        found = support(run)
        missing = sum(own not in found for own in main)
        is_short_form = len(run) == 1 and self._target[run[0]].isupper()  # PBB, AS
        start, stop = run[0], run[-1] + 1
        if is_short_form:
            return Span(start, stop, span.type)
        # A word with no match is likely a spare one beside the rest, as Kabupaten is. Beside a
        # person it would be a title, and with one on each side there is no telling.
        while missing and not is_person(span.type):
            left, right = self._is_spare(start - 1), self._is_spare(stop)
            if left and right and missing < 2:
                return None
            if not (left or right):
                break
            start, stop, missing = start - left, stop + right, missing - left - right
        return Span(start, stop, span.type) if 2 * missing <= len(main) else None

    def _is_spare(self, at: int) -> bool:
        """A capitalised word within the sentence, which nothing has a claim on."""
        is_within = 0 < at < len(self._target)
        return (
            is_within
            and is_capitalised(self._target[at])
            and not (self._is_taken[at] or at in self._claimed)
        )

    def __call__(self, spans: Sequence[Span]) -> list[Span | None]:
        """Each span's place in the translation, or None if it is lost. The surest go first."""
        placed: dict[Span, Span] = {}
        by_length = sorted(spans, key=lambda span: span.start - span.stop)
        for find in self._copy_of, self._find:
            for span in by_length:
                if span not in placed and (found := find(span)):
                    placed[span] = found
                    self._is_taken[found.start : found.stop] = [True] * (found.stop - found.start)
        return list(map(placed.get, spans))

    def has_stray_name(self) -> bool:
        """After projecting: whether a capitalised word is in no span and stands for nothing."""
        spare = [at for at in range(len(self._target)) if self._is_spare(at)]
        return any(self._target[at] not in self._source for at in spare)
