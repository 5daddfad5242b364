"""What id-vote does: several tagged files, side by side, to the first with one more column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

import numpy as np

from idtools.core.errors import DataError, listed
from idtools.core.relabel import Relabeller, are_related, are_synonyms
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.evaluate.pairing import Predictions
from idtools.formats.editing import without_sentences
from idtools.formats.table import Table
from idtools.formats.tag_columns import TagColumn, predicted_column
from idtools.formats.tag_writer import TagWriter
from idtools.jobs.drops import Drops
from idtools.jobs.labels import Labels
from idtools.transfer.votes import vote_by_span, vote_by_token, vote_on_tags


@dataclass
class Election:
    tag_column: str | None
    relabeller: Relabeller
    by: str | None
    least_votes: int | None
    least_agreeing: int | None
    drops: Drops = field(default_factory=Drops)
    _types: dict[str, set[str]] = field(default_factory=dict)  # of each file, so far

    def _check_types(self, names: Sequence[str], voters: Sequence[Spans]) -> None:
        """PER and PERSON would split their vote in silence."""
        for name, spans in zip(names, voters, strict=True):
            self._types.setdefault(name, set()).update(map(str.upper, spans.types.counts()))
        for (name, own), (other_name, other) in combinations(self._types.items(), 2):
            pairs = product(own - other, other - own)
            if any(are_related(*pair) or are_synonyms(*pair) for pair in pairs):
                cause = f"has {listed(other)}, but {name} has {listed(own)}: see --map"
                raise DataError(cause, other_name)

    def _merge(
        self, table: Table, names: Sequence[str], columns: Sequence[Tags], labels: Labels
    ) -> tuple[Tags, list[Tags]]:
        """The winning tags, and each voter's in the same spelling."""
        if not isinstance(labels.read(table), Spans):
            if self.by == "span" or self.least_votes:
                raise table.error("--by span and --min-votes are for span tags, and these are not")
            columns = list(map(self.relabeller.opaque_tags, columns))
            return vote_on_tags(columns), columns
        voters = [self.relabeller.retype(Spans.read(tags, table.bounds)) for tags in columns]
        self._check_types(names, voters)
        won = (
            vote_by_token(voters) if self.by == "token" else vote_by_span(voters, self.least_votes)
        )
        return won.write(labels.scheme), [spans.write(labels.scheme) for spans in voters]

    def _agreed(self, table: Table, won: Tags, ballots: list[Tags]) -> tuple[Table, Tags]:
        """Without the sentences that too few voters tag just as the result does."""
        spelt = [own.spread([name.upper() for name in own.names], str) for own in (won, *ballots)]
        agree = [np.logical_and.reduceat(own == spelt[0], table.bounds[:-1]) for own in spelt[1:]]
        is_dropped = np.sum(agree, 0) < self.least_agreeing
        self.drops.sentences += len(is_dropped)
        self.drops.causes["on which too few files agree"] += int(is_dropped.sum())
        kept = won.ids[np.repeat(~is_dropped, np.diff(table.bounds))]
        return without_sentences(table, is_dropped), Tags(won.names, kept)

    def __call__(self, files: Sequence[tuple[str, Iterable[Table]]]) -> Iterator[str]:
        """`files` has each one's name and tables."""
        (_, tables), *rest = files
        others = [Predictions(own, self.tag_column, name, files[0][0]) for name, own in rest]
        names, labels = [name for name, _ in files], Labels(self.tag_column, find=predicted_column)
        writer: TagWriter | None = None
        for table in tables:
            won = Tags.of([])
            if table.size:
                column = labels.column(table) or predicted_column(table, None)  # which says why
                columns = [column.read(table), *(_ballot(own, table, column) for own in others)]
                won, ballots = self._merge(table, names, columns, labels)
                if self.least_agreeing:
                    table, won = self._agreed(table, won, ballots)
                writer = writer or TagWriter(column.marks_spans)
            yield (writer or TagWriter(True)).render(table, won, None)
        for other in others:
            other.finish()


def _ballot(voter: Predictions, table: Table, like: TagColumn) -> Tags:
    tags, bounds = voter.of_kind(table, like)
    # Two spans that its own sentences part must not run together in the first file's.
    return Spans.read(tags, bounds).write(SCHEMES["bio"]) if like.marks_spans else tags
