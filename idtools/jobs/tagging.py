"""What id-tag does to one file, whichever stream, process or machine it does it in."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from idtools.core.errors import DataError
from idtools.core.spans import Spans
from idtools.engine.tagger import AnyBlock, Labeller, Prediction
from idtools.formats.convert import Converter
from idtools.formats.reader import COLUMN_FORMATS, Input, Reader
from idtools.formats.records.record import BadRecord
from idtools.formats.records.rejects import Rejects
from idtools.formats.sink import Write
from idtools.formats.table import Table
from idtools.formats.tag_writer import TagWriter
from idtools.formats.writer import Joiner

if TYPE_CHECKING:
    from idtools.formats.records.articles import Articles


@dataclass(frozen=True)
class Settings:
    """All that decides an output, other than its input and the model."""

    reader: Reader = field(default_factory=Reader)
    to: str | None = None
    confidence: bool = False
    precision: str | None = None  # where it is not the device's own
    skips: bool = False  # bad records
    device: str = "cpu"

    def output_format(self, input_format: str) -> str:
        usual = {"text": "conll", "conll": "conll", "conllu": "conllu"}
        return self.to or usual.get(input_format, "jsonl")


@dataclass
class Counts:
    records: int = 0
    empty_records: int = 0
    rejected_records: int = 0
    sentences: int = 0
    words: int = 0
    entities: int = 0
    entity_types: dict[str, int] = field(default_factory=dict)

    def add(self, other: "Counts") -> None:
        for name, value in vars(other).items():
            if isinstance(value, int):
                setattr(self, name, getattr(self, name) + value)
        types = Counter(self.entity_types) + Counter(other.entity_types)
        self.entity_types = dict(sorted(types.items()))

    def add_entities(self, types: dict[str, int]) -> None:
        self.add(Counts(entities=sum(types.values()), entity_types=types))


class TaggedOutput:
    """One output, to which any number of inputs are added."""

    def __init__(
        self, tagger: Labeller, settings: Settings, write: Write, has_colour: bool = False
    ) -> None:
        self._has_colour = has_colour
        self._tagger, self._settings, self._write = tagger, settings, write
        self._joiner = Joiner(write)
        self._format: str | None = None
        self._separator = "\n"  # before a JSON array's next item

    def add(self, opened: Input, counts: Counts, rejects: Rejects) -> None:
        """`counts` grows as the work goes, so that it holds after a failure too."""
        format_name = self._settings.output_format(opened.format_name)
        is_columns = format_name in COLUMN_FORMATS
        if not self._format:
            self._format = format_name
            if format_name == "json":
                self._write("[")
            elif format_name == "csv":
                from idtools.formats.records.entities import CSV_COLUMNS

                self._write(",".join(CSV_COLUMNS) + "\n")
        elif is_columns != (self._format in COLUMN_FORMATS):
            cause = f"would come out as {format_name} after {self._format}: choose one with --to"
            raise DataError(cause, opened.source)

        def reject(source: str, bad: BadRecord) -> None:
            rejects(source, bad)
            counts.rejected_records += 1

        blocks: Iterator[Any] = opened.read(reject if self._settings.skips else None)
        if opened.format_name not in COLUMN_FORMATS:
            blocks = _counting_records(blocks, counts)
        if is_columns:
            self._add_columns(blocks, opened.format_name, counts)
        elif format_name == "pretty":
            self._add_pretty(blocks, counts)
        else:
            self._add_records(blocks, counts)

    def finish(self) -> None:
        if self._format == "json":
            self._write("\n]\n")

    def _tagged(
        self, blocks: Iterator[AnyBlock], counts: Counts
    ) -> Iterator[tuple[AnyBlock, Prediction]]:
        for block, guess in self._tagger.tag_blocks(blocks, self._settings.confidence):
            counts.sentences += len(block.bounds) - 1
            counts.words += block.size
            yield block, guess

    def _add_columns(self, blocks: Iterator[Any], input_format: str, counts: Counts) -> None:
        if input_format in COLUMN_FORMATS:
            tables = map(Converter(self._settings.to), blocks)
        else:
            from idtools.formats.records.tokens import TokenTables

            conllu = self._settings.to == "conllu"
            tables = map(TokenTables(conllu, comments=input_format != "text"), blocks)
        writer = TagWriter(bool(self._tagger.scheme), input_format not in COLUMN_FORMATS)

        def render(table: Table, guess: Prediction) -> str:
            if self._tagger.scheme:
                counts.add_entities(Spans.read(guess.tags, table.bounds).types.counts())
            return writer.render(table, *guess)

        self._joiner.add_file(starmap(render, self._tagged(tables, counts)))

    def _add_pretty(self, blocks: Iterator[Any], counts: Counts) -> None:
        from idtools.formats.pretty import render_pretty

        for block, guess in self._tagged(blocks, counts):
            words = block if isinstance(block, Table) else block.located
            spans = self._tagger.spans(words, guess)
            if are_spans := bool(self._tagger.scheme):
                counts.add_entities(spans.types.counts())
            self._write(render_pretty(words, spans, are_spans, guess.confidence, self._has_colour))

    def _add_records(self, blocks: Iterator[Any], counts: Counts) -> None:
        from idtools.formats.records.articles import Articles
        from idtools.formats.records.entities import as_csv, as_json

        key = "entities" if self._tagger.scheme else "tokens"
        blocks = (Articles.of_table(own) if isinstance(own, Table) else own for own in blocks)
        for articles, guess in self._tagged(blocks, counts):
            if not articles.records:
                continue
            mentions = self._tagger.mentions(articles.located, guess)
            if self._tagger.scheme:
                counts.add_entities(mentions.type_counts)
            if self._format == "csv":
                self._write(as_csv(articles, mentions))
            elif self._format == "json":
                self._write(self._separator + ",\n".join(as_json(articles, mentions, key)))
                self._separator = ",\n"
            else:
                self._write("\n".join([*as_json(articles, mentions, key), ""]))


def _counting_records(blocks: Iterator["Articles"], counts: Counts) -> Iterator["Articles"]:
    for articles in blocks:
        counts.records += len(articles.records)
        counts.empty_records += int(np.sum(np.diff(articles.sentence_bounds) == 0))
        yield articles
