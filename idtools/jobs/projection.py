"""What id-project does to each block of sentence pairs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from idtools.core.arrays import bounds_of
from idtools.core.links import Links
from idtools.core.spans import Span, Spans
from idtools.formats.fresh import render_columns
from idtools.formats.parallel import Pairs
from idtools.jobs.drops import Drops
from idtools.jobs.labels import Labels
from idtools.transfer.projection import Projection

_LOST, _ONE_SIDED = "where an entity was lost", "with an empty side"
_STRAY, _PLAIN = "with a name that the source lacks", "with no entity"


def first_filled(parallel: Iterable[Pairs]) -> tuple[Pairs | None, Iterator[Pairs]]:
    """The first block with a sentence, and all the blocks."""
    rest, seen = iter(parallel), []
    for pairs in rest:
        seen += [pairs] * bool(pairs.source.table.line_count)
        if pairs.targets:
            return pairs, chain(seen, rest)
    return None, iter(seen)


@dataclass
class Projector:
    labels: Labels
    drops_empty: bool
    drops_unmatched: bool
    drops: Drops = field(default_factory=Drops)

    def _project(
        self, source: list[str], target: list[str], links: list[tuple[int, int]], spans: list[Span]
    ) -> list[Span] | str:
        """Or why the pair is dropped."""
        if not (source and target):
            return _ONE_SIDED
        if not spans and (self.drops_empty or not self.drops_unmatched):
            return _PLAIN if self.drops_empty else []
        projection = Projection(source, target, links)
        found = list(filter(None, projection(spans)))
        if len(found) < len(spans):
            return _LOST
        return _STRAY if self.drops_unmatched and projection.has_stray_name() else sorted(found)

    def __call__(self, pairs: Pairs) -> str:
        side, count = pairs.source, len(pairs.targets)
        found = self.labels.read(side.table)
        spans = found.by_sentence(side.bounds) if isinstance(found, Spans) else [[]] * count
        links = (pairs.links or Links.of([])).by_pair(count)
        kept: list[list[Span]] = [[]] * count
        sentences, dropped = [own.tokens for own in pairs.targets], set()
        for pair, source in enumerate(side.sentences):
            moved = self._project(source.tokens, sentences[pair], links[pair], spans[pair])
            if isinstance(moved, str):
                self.drops.causes[moved] += 1
                sentences[pair] = []
                dropped.add(pair)
            else:
                kept[pair] = moved
        self.drops.sentences += count
        bounds = bounds_of(list(map(len, sentences)))
        tags = Spans.of(kept, bounds).write(self.labels.scheme)
        return render_columns(list(chain.from_iterable(sentences)), tags, bounds, side, dropped)
