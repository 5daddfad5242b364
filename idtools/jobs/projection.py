"""What id-project does to each block of sentence pairs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from idtools.core.arrays import bounds_of
from idtools.core.links import Links
from idtools.core.spans import Span, Spans
from idtools.formats.fresh import render_columns
from idtools.formats.parallel import Pairs
from idtools.jobs.labels import Labels
from idtools.transfer.projection import Projection

_LOST, _ONE_SIDED = "where an entity was lost", "with an empty side"
_STRAY, _PLAIN = "with a name that the source lacks", "with no entity"


def first_filled(parallel: Iterable[Pairs]) -> tuple[Pairs | None, Iterator[Pairs]]:
    """The first block with a sentence, and all the blocks from that one on."""
    rest = iter(parallel)
    first = next((pairs for pairs in rest if pairs.targets), None)
    return first, chain([first] if first else [], rest)


@dataclass
class Projector:
    labels: Labels
    drops_empty: bool
    drops_unmatched: bool
    sentences: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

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
        kept, sentences, origins = [], [], []
        for pair, (source, target) in enumerate(zip(side.sentences, pairs.targets, strict=True)):
            moved = self._project(source.tokens, target.tokens, links[pair], spans[pair])
            if isinstance(moved, str):
                self.dropped[moved] += 1
            else:
                kept.append(moved)
                sentences.append(target.tokens)
                origins.append(target.origin or source.origin)
        self.sentences += count
        bounds = bounds_of(list(map(len, sentences)))
        tags = Spans.of(kept, bounds).write(self.labels.scheme)
        return render_columns(list(chain.from_iterable(sentences)), tags, bounds, origins)

    def report(self) -> str | None:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in self.dropped.most_common())
        total = f"dropped {self.dropped.total():,} of {self.sentences:,} sentences"
        return f"{total}: {causes}" if causes else None
