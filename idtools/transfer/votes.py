"""Several taggers' or annotators' tags for the same words, merged. A tie goes to the earliest."""

from collections.abc import Sequence

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.decoder import Decoder
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import Tags


def _together(columns: Sequence[Tags], fold: bool = False) -> tuple[list[str], list[Array]]:
    """The names that any of them has, and each one's ids among those."""
    spellings: dict[str, str] = {}
    own_names = [
        [spellings.setdefault(name.casefold() if fold else name, name) for name in tags.names]
        for tags in columns
    ]
    index = {name: place for place, name in enumerate(spellings.values())}
    return list(index), [
        tags.spread([index[name] for name in names], np.int64)
        for tags, names in zip(columns, own_names, strict=True)
    ]


def _tally(ballots: Sequence[Array], labels: int) -> Array:
    """Votes for each label of each word. What breaks a tie adds up to less than one vote."""
    votes = np.zeros((len(ballots[0]), labels))
    for rank, ids in enumerate(ballots):
        votes[np.arange(len(ids)), ids] += 1 + 0.5**rank / 1024
    return votes


def vote_on_tags(columns: Sequence[Tags]) -> Tags:
    """Opaque ones, such as POS tags."""
    names, ballots = _together(columns)
    return Tags(names, _tally(ballots, len(names)).argmax(1))


def _with_same_types(voters: Sequence[Spans]) -> list[Spans]:
    names, types = _together([spans.types for spans in voters], fold=True)
    return [
        Spans(spans.starts, spans.stops, Tags(names, ids), spans.bounds)
        for spans, ids in zip(voters, types, strict=True)
    ]


def vote_by_token(voters: Sequence[Spans]) -> Spans:
    """The legal sequence that has the most votes, word by word."""
    bio, bounds = SCHEMES["bio"], voters[0].bounds
    ballots = [spans.write(bio) for spans in _with_same_types(voters)]
    labels = ballots[0].names
    votes = _tally([tags.ids for tags in ballots], len(labels))
    path = Decoder.of_scheme(labels, bio).best_paths(votes, bounds)
    return Spans.read(Tags(labels, path), bounds)


def vote_by_span(voters: Sequence[Spans], least: int | None = None) -> Spans:
    """Spans from the most votes down, each unless it overlaps one before it.

    A span needs `least` votes, or else to outvote those who see nothing at all in its words.
    """
    voters, bounds = _with_same_types(voters), voters[0].bounds
    pooled = np.concatenate([np.stack([own.starts, own.stops, own.types.ids], 1) for own in voters])
    ranks = np.repeat(np.arange(len(voters)), [len(own.starts) for own in voters])
    spans, firsts, votes = np.unique(pooled, axis=0, return_index=True, return_counts=True)
    starts, stops, types = spans.T
    if least:
        wins = votes >= least
    else:
        marked = (bounds_of(own.write(SCHEMES["io"]).ids > 0) for own in voters)
        sees_nothing = np.array([counts[stops] == counts[starts] for counts in marked])
        margins = votes - sees_nothing.sum(0)
        wins = (margins > 0) | ((margins == 0) & (ranks[firsts] < sees_nothing.argmax(0)))
    is_taken, kept = bytearray(int(bounds[-1])), np.zeros(len(spans), bool)
    order = np.lexsort((firsts, -votes))
    order = order[wins[order]]
    for place, (start, stop, _) in zip(order.tolist(), spans[order].tolist(), strict=True):
        if not any(is_taken[start:stop]):
            kept[place], is_taken[start:stop] = True, b"\1" * (stop - start)
    return Spans(starts[kept], stops[kept], Tags(voters[0].types.names, types[kept]), bounds)
