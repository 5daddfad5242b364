"""Labelled files to a corpus, a label set, and a dev slice where none is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.errors import DataError, listed
from idtools.core.overlap import sentence_key
from idtools.core.schemes import SCHEMES, Scheme, scheme_to_write
from idtools.core.spans import Spans, count_shapes
from idtools.core.tags import Tags
from idtools.formats.annotation import Annotation, read_annotation
from idtools.formats.table import Table
from idtools.training.examples import Examples, Targets, joined

MAX_LABELS = 500
_DEV_SHARE = 0.1
_MAX_DEV_SENTENCES = 2000


class NoSentences(DataError):
    pass


@dataclass(frozen=True, eq=False)
class Corpus:
    source: str
    block: Block
    tags: Tags
    marks_spans: bool

    @staticmethod
    def empty(marks_spans: bool) -> "Corpus":
        return Corpus("nothing", Block.of([]), Tags.of([]), marks_spans)

    @staticmethod
    def of(files: Sequence[Annotation]) -> "Corpus":
        for file in files:
            if not len(file.words):
                raise NoSentences("has no sentences", file.source)
            if file.labels() and file.marks_spans != files[0].marks_spans:
                cause = f"one has span tags and the other POS tags: this file and {files[0].source}"
                raise DataError(cause, file.source)
        return Corpus(
            ", ".join(file.source for file in files),
            joined([file.block for file in files]),
            Tags.joined([file.labels() for file in files]).pruned(),
            files[0].marks_spans,
        )

    def spans(self) -> Spans:
        return Spans.read(self.tags, self.block.bounds)

    @cached_property
    def sentence_keys(self) -> set[str]:
        return set(map(sentence_key, self.block.sentences()))

    def take(self, sentences: Array) -> "Corpus":
        part = Examples(self.block.tokens, self.block.bounds, self.tags.ids).take(sentences)
        return Corpus(self.source, part, Tags(self.tags.names, part.rows), self.marks_spans)

    def classes(self) -> list[str]:
        """Its span types, or its opaque tags."""
        return sorted((self.spans().types if self.marks_spans else self.tags).counts())

    def classes_not_in(self, known: Iterable[str]) -> list[str]:
        """Span types match in any case, and opaque tags exactly."""
        fold = str.casefold if self.marks_spans else str
        folded = set(map(fold, known))
        return [name for name in self.classes() if fold(name) not in folded]


def read_corpus(files: Iterable[tuple[str, Iterable[Table]]], tag_column: str | None) -> Corpus:
    """`files` has each file's name and tables."""
    return Corpus.of([read_annotation(tables, name, tag_column) for name, tables in files])


def choose_labels(corpus: Corpus, scheme_name: str | None) -> tuple[list[str], Scheme | None]:
    classes = corpus.classes()
    scheme = None
    if corpus.marks_spans:
        found = scheme_to_write(count_shapes(corpus.tags, corpus.block.bounds))
        scheme = SCHEMES[scheme_name or found.name]
    elif scheme_name:
        raise DataError("--scheme is for span tags, and these are not", corpus.source)
    labels = scheme.labels(classes) if scheme else classes
    if len(labels) < 2:
        raise DataError(
            f"every word has the tag {labels[0]}: there is nothing to learn", corpus.source
        )
    if len(labels) > MAX_LABELS:
        cause = f"{len(labels):,} different tags, over the limit of {MAX_LABELS}: see --tag-column"
        raise DataError(cause, corpus.source)
    return labels, scheme


def unseen_tags(dev: Corpus, targets: Targets) -> dict[str, int]:
    """How often it has each tag that the model will lack."""
    tags = dev.spans().write(targets.scheme) if targets.scheme else dev.tags
    return Tags(tags.names, tags.ids[targets.ids_of(tags) < 0]).counts()


def check_dev(dev: Corpus, targets: Targets) -> None:
    """Refuse a dev set whose score could not tell epochs apart."""
    if dev.marks_spans != bool(targets.scheme):
        raise DataError("one of the dev and training sets has span tags, the other not", dev.source)
    if not dev.classes():
        raise DataError("has no entities to score", dev.source)
    unknown, spans = unseen_tags(dev, targets), dev.spans()
    tagged = np.sum(spans.stops - spans.starts) if targets.scheme else dev.block.size
    # A rare tag that training happens to lack only costs its few points.
    if sum(unknown.values()) > 0.2 * tagged:
        raise DataError(
            f"has tags ({listed(unknown)}) that the training set ({listed(targets.labels)}) lacks: "
            "rename them with id-convert --map",
            dev.source,
        )


def gold_examples(corpus: Corpus, targets: Targets) -> Examples:
    """The corpus in the model's scheme, with any illegal sequence repaired."""
    tags = corpus.spans().write(targets.scheme) if targets.scheme else corpus.tags
    rows = targets.ids_of(tags)
    if corpus.marks_spans != bool(targets.scheme) or (rows < 0).any():
        raise DataError(
            f"its tags ({listed(corpus.classes())}) are not all the teacher's "
            f"({listed(targets.labels)}): rename them with id-convert --map",
            corpus.source,
        )
    if corpus.marks_spans:
        rows[corpus.tags.unknown()] = targets.unknown
    return Examples(corpus.block.tokens, corpus.block.bounds, rows)


def as_corpus(examples: Examples, targets: Targets, source: str) -> Corpus:
    tags = Tags(targets.labels, targets.likeliest[examples.rows])
    known = tags.with_unknown(examples.rows == targets.unknown)
    return Corpus(source, examples, known, bool(targets.scheme))


def hold_out(
    examples: Examples, targets: Targets, source: str, limit: int = _MAX_DEV_SENTENCES
) -> tuple[Examples, Corpus]:
    """The examples less a tenth, and that tenth as a dev set: the same one for every seed."""
    if len(examples) < 2:
        raise DataError("one sentence is too few to set some aside: give --dev", source)
    order = np.random.default_rng(0).permutation(len(examples))
    size = min(max(round(_DEV_SHARE * len(order)), 1), limit)
    dev = as_corpus(examples.take(np.sort(order[:size])), targets, source)
    return examples.take(np.sort(order[size:])), dev
