"""What id-pretrain map does: two files of vectors to a third."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from idtools.core.errors import DataError
from idtools.core.machine import usable_cores
from idtools.formats.dictionaries import WordPair
from idtools.formats.sink import whole_file
from idtools.formats.vectors import Vectors, check_replaceable, read_two_spaces, write_vectors
from idtools.transfer.procrustes import REFINEMENTS, map_space
from idtools.transfer.spaces import VOCABULARY


def map_files(
    output: Path,
    paths: tuple[Path, Path],
    seeds: Sequence[WordPair],
    refinements: int | None,
    vocabulary: int | None,
    threads: int | None,
    report: Callable[[str], None],
) -> None:
    check_replaceable(output)
    if output.suffix.lower() == ".bin":
        raise DataError("mapped vectors are text: name them .vec", output)
    if output.exists() and any(os.path.samefile(output, path) for path in paths):
        raise DataError("is one of the inputs, so it is left alone", output)
    with whole_file(output) as partial:
        source, target = read_two_spaces(*paths, vocabulary or VOCABULARY)
        rounds = REFINEMENTS if refinements is None else refinements
        table = map_space(source, target, seeds, rounds, threads or usable_cores(), report)
        write_vectors(partial, Vectors(source.words, table))
