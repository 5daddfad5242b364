"""Soft labels: what teachers think of unlabelled text, worked out once and kept on disk."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import ModelError, listed
from idtools.core.machine import cache_folder
from idtools.engine.tagger import Tagger
from idtools.formats.sink import whole_file
from idtools.training.examples import digest

_LEAST_LOG_PROBABILITY = -60.0


def check_alike(teachers: Sequence[Tagger]) -> None:
    first = teachers[0]
    for teacher in teachers:
        if set(teacher.labels) != set(first.labels) or teacher.scheme != first.scheme:
            cause = f"its tags ({listed(teacher.labels)}) differ from the first teacher's"
            raise ModelError(f"{cause} ({listed(first.labels)})", teacher.folder.path)


def _cached(path: Path) -> Array | None:
    with suppress(OSError, ValueError, EOFError):
        return np.load(path, allow_pickle=False)
    return None


def _opinions(teacher: Tagger, blocks: Sequence[Block]) -> list[Array]:
    """A file for each block, so that a killed run or a grown corpus redoes only what is new."""
    name = f"{teacher.folder.fingerprint[:32]}-{teacher.precision}"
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


def soft_labels(
    teachers: Sequence[Tagger], blocks: Sequence[Block], labels: list[str]
) -> list[Array]:
    """For each block, the log of the teachers' mean probability of each label of each word."""
    orders = [[teacher.labels.index(label) for label in labels] for teacher in teachers]
    means = []
    for opinions in zip(*(_opinions(teacher, blocks) for teacher in teachers), strict=True):
        ordered = [opinion[:, order] for opinion, order in zip(opinions, orders, strict=True)]
        means.append(np.log(np.exp(np.array(ordered, np.float32)).mean(0)).astype(np.float16))
    return means
