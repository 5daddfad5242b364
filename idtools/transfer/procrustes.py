"""One space of word vectors turned into another's, by Procrustes with refinement."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from idtools.core.arrays import Array
from idtools.core.errors import DataError
from idtools.formats.dictionaries import WordPair
from idtools.formats.vectors import Vectors
from idtools.transfer.spaces import Csls, unit

REFINEMENTS = 5
_COMMON = 15_000  # rarer words have vectors too poor to find pairs with
_HELD_OUT_SHARE, _MOST_HELD_OUT, _LEAST_HELD_OUT = 0.1, 1000, 50


def _places(words: Sequence[str]) -> dict[str, int]:
    """Of each word as written, or else in any case. The commonest comes first."""
    backwards = list(enumerate(words))[::-1]
    return {word.lower(): at for at, word in backwards} | {word: at for at, word in backwards}


def _seeds(source: Vectors, target: Vectors, pairs: Sequence[WordPair]) -> Array:
    own, other = _places(source.words), _places(target.words)
    wanted: Iterable[WordPair] = pairs or zip(source.words, source.words, strict=True)
    places = (
        (own.get(a, own.get(a.lower())), other.get(b, other.get(b.lower()))) for a, b in wanted
    )
    found = {pair for pair in places if None not in pair}
    if len(found) < 2:
        what = "of the dictionary has a vector on both sides" if pairs else "is in both files"
        raise DataError(f"hardly any word {what}: see --dictionary, and the files' order")
    return np.array(sorted(found))


def _rotation(sources: Array, targets: Array, pairs: Array) -> Array:
    left, _, right = np.linalg.svd(sources[pairs[:, 0]].T @ targets[pairs[:, 1]])
    return left @ right


def _mutual(sources: Array, targets: Array, threads: int) -> Array:
    forward = Csls(sources, targets, threads).nearest(sources)
    backward = Csls(targets, sources, threads).nearest(targets)
    agreed = np.flatnonzero(backward[forward] == np.arange(len(sources)))
    return np.stack([agreed, forward[agreed]], 1)


def _precision(sources: Array, targets: Array, pairs: Array, threads: int) -> float:
    """The share of the pairs' source words whose nearest word is one of their translations."""
    words, right = np.unique(pairs[:, 0]), set(map(tuple, pairs.tolist()))
    nearest = Csls(sources, targets, threads).nearest(sources[words])
    return float(
        np.mean([pair in right for pair in zip(words.tolist(), nearest.tolist(), strict=True)])
    )


def map_space(
    source: Vectors,
    target: Vectors,
    pairs: Sequence[WordPair],
    refinements: int,
    threads: int,
    report: Callable[[str], None],
) -> Array:
    """The source's vectors in the target's space. Without pairs, those of identical strings.

    Given enough seeds, some are held out, and the round that translates them best is kept.
    """
    sources, targets = unit(source.table), unit(target.table)
    centre = targets.mean(0)
    sources -= sources.mean(0)
    targets -= centre
    scale = np.linalg.norm(targets[:_COMMON]) / np.linalg.norm(sources[:_COMMON]).clip(min=1e-12)
    scale *= (len(sources[:_COMMON]) / len(targets[:_COMMON])) ** 0.5
    seeds = _seeds(source, target, pairs)
    common = np.unique(seeds[(seeds < _COMMON).all(1), 0])
    size = min(int(_HELD_OUT_SHARE * len(common)), _MOST_HELD_OUT)
    chosen = np.random.default_rng(0).permutation(common)[: size * (size >= _LEAST_HELD_OUT)]
    is_held = np.isin(seeds[:, 0], chosen)
    seeds, held_out = seeds[~is_held], seeds[is_held]

    others, rounds, known = unit(targets[:_COMMON]), [], seeds
    for number in range(refinements + 1):
        rotation = _rotation(sources, targets, known)
        moved = unit(sources[:_COMMON] @ rotation)
        score = _precision(moved, others, held_out, threads) if len(held_out) else 0.0
        rounds.append((score, number, rotation))
        judged = f"; {score:.1%} of {len(chosen):,} held-out words right" * bool(len(held_out))
        report(f"round {number}: {len(known):,} pairs{judged}")
        if number < refinements:
            known = np.concatenate([seeds, _mutual(moved, others, threads)])
    return sources @ (scale * max(rounds)[2]) + centre
