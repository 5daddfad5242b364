"""Soft labels: what teachers think of unlabelled text, worked out once and kept on disk."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.decoder import Decoder
from idtools.core.machine import cache_folder
from idtools.core.schemes import Scheme
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.engine.tagger import Tagger
from idtools.formats.sink import whole_file
from idtools.training.examples import Targets, digest
from idtools.transfer.votes import vote_by_token, vote_on_tags

_LEAST_LOG_PROBABILITY = -60.0


def _cached(path: Path) -> Array | None:
    with suppress(OSError, ValueError, EOFError):
        return np.load(path, allow_pickle=False)
    return None


def _opinions(teacher: Tagger, blocks: Sequence[Block]) -> list[Array]:
    """A file for each block, so that a killed run or a grown corpus redoes only what is new."""
    name = f"{teacher.fingerprint[:32]}-{teacher.precision}"
    folder = cache_folder() / "soft-labels" / name
    folder.mkdir(parents=True, exist_ok=True)
    paths = {block: folder / f"{digest(block)[:32]}.npy" for block in blocks}
    known = {block: found for block, path in paths.items() if (found := _cached(path)) is not None}
    missing = [block for block in blocks if block not in known]
    words = sum(block.size for block in missing)
    with tqdm(
        total=words, desc="labelling", unit="word", unit_scale=True, disable=None, leave=False
    ) as bar:
        for block, emissions in teacher.emissions(missing):
            marginals = teacher.decoder.log_marginals(emissions, block.bounds)
            known[block] = marginals.clip(min=_LEAST_LOG_PROBABILITY).astype(np.float16)
            with whole_file(paths[block]) as partial:
                np.save(partial, known[block])
            bar.update(block.size)
    return [known[block] for block in blocks]


class Verdict(NamedTuple):
    log_probabilities: Array  # of each label of each word
    confidence: Array  # the teachers' mean probability of each word's likeliest label


def _majority(opinions: Array, bounds: Array, labels: list[str], scheme: Scheme | None) -> Array:
    """Each teacher votes, word by word, with the legal sequence that it is surest of."""
    decoder = Decoder.of_scheme(labels, scheme)
    ballots = [Tags(labels, decoder.best_paths(own, bounds)) for own in opinions]
    if scheme:
        won = vote_by_token([Spans.read(tags, bounds) for tags in ballots]).write(scheme)
    else:
        won = vote_on_tags(ballots)
    return Targets.of(labels, scheme).ids_of(won)


def verdicts(teachers: Sequence[Tagger], blocks: Sequence[Block], vote: bool) -> list[Verdict]:
    """For each block, in the first teacher's labels: their mean, or with `vote` their majority."""
    labels, scheme = teachers[0].labels, teachers[0].scheme
    orders = [[teacher.labels.index(label) for label in labels] for teacher in teachers]
    found = []
    for block, *own in zip(blocks, *(_opinions(each, blocks) for each in teachers), strict=True):
        opinions = np.array([a[:, order] for a, order in zip(own, orders, strict=True)], np.float32)
        mean = np.exp(opinions).mean(0)
        if vote:
            won = _majority(opinions, block.bounds, labels, scheme)
            certain = Targets.of(labels, scheme).log_probabilities
            found.append(Verdict(certain[won], mean[np.arange(block.size), won]))
        else:
            found.append(Verdict(np.log(mean).astype(np.float16), mean.max(1)))
    return found
