"""Running text to tables of one column. A line break always ends a sentence."""

from collections.abc import Iterable, Iterator

import numpy as np

from idtools.core.arrays import bounds_of
from idtools.core.tokenizer import split_sentences
from idtools.formats.layout import Layout
from idtools.formats.lines import Lines
from idtools.formats.table import Table


def read_text(runs: Iterable[str], source: str) -> Iterator[Table]:
    line = 1
    for run in runs:
        paragraphs = [split_sentences(paragraph) for paragraph in run.split("\n")[:-1]]
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        text = "".join(["\n".join(sentence) + "\n\n" for sentence in sentences])
        lengths = list(map(len, sentences))
        sentence_of = np.repeat(np.arange(len(sentences)), lengths)
        rows = np.arange(len(sentence_of)) + sentence_of
        line_of = line + np.repeat(np.arange(len(paragraphs)), list(map(len, paragraphs)))
        yield Table(
            words=Lines(text, "\t").column(rows, 0),
            bounds=bounds_of(lengths),
            source=source,
            layout=Layout(),
            text=text,
            line_count=len(rows) + len(sentences),
            rows=rows,
            line_numbers=line_of[sentence_of],
        )
        line += len(paragraphs)
