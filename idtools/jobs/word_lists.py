"""A word-by-word translator, from the files that its options name."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from idtools.core.errors import DataError
from idtools.core.machine import usable_cores
from idtools.formats.dictionaries import read_dictionary
from idtools.formats.reader import Reader
from idtools.formats.source import side_file
from idtools.formats.vectors import read_two_spaces
from idtools.transfer.evidence import Evidence
from idtools.transfer.lexicon import Lexicon, chained, direct
from idtools.transfer.spaces import VOCABULARY
from idtools.transfer.words import Neighbours, WordTranslator


def load_words(
    dictionaries: Sequence[str],
    pivots: Sequence[tuple[str, str]],
    dictionary_encoding: str,
    vectors: tuple[str, str] | None,
    vocabulary: int | None,
    evidence: Sequence[str],
    evidence_encoding: str,
    threads: int | None,
) -> WordTranslator:
    read = cache(partial(read_dictionary, encoding=dictionary_encoding))
    text = (table for path in evidence for table in Reader(encoding=evidence_encoding).tables(path))
    with side_file("evidence"):
        usage = Evidence.of(text) if evidence else Evidence.bundled()
    senses = [sense for path in dictionaries for sense in direct(read(path))]
    for first, second in pivots:
        if not (found := chained(read(first), read(second), usage)):
            raise DataError(f"none of its translations is a word that {second} translates", first)
        senses += found
    neighbours = None
    if vectors:
        spaces = read_two_spaces(Path(vectors[0]), Path(vectors[1]), vocabulary or VOCABULARY)
        neighbours = Neighbours(*spaces, threads or usable_cores())
    return WordTranslator(Lexicon(senses, usage), usage, neighbours)
