"""Running text to tables of one column. A line break always ends a sentence."""

from collections.abc import Iterable, Iterator

import numpy as np

from idtools.core.block import Block
from idtools.core.tokenizer import split_sentences
from idtools.formats.layout import Layout
from idtools.formats.table import Table


def read_text(runs: Iterable[str], source: str) -> Iterator[Table]:
    line = 1
    for run in runs:
        paragraphs = [split_sentences(paragraph) for paragraph in run.split("\n")[:-1]]
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        block = Block.of(sentences)
        sentence_of = np.repeat(np.arange(len(sentences)), np.diff(block.bounds))
        line_of = line + np.repeat(np.arange(len(paragraphs)), list(map(len, paragraphs)))
        yield Table(
            tokens=block.tokens,
            bounds=block.bounds,
            source=source,
            layout=Layout(),
            text="".join(["\n".join(sentence) + "\n\n" for sentence in sentences]),
            size=len(block.tokens) + len(sentences),
            rows=np.arange(len(block.tokens)) + sentence_of,
            line_numbers=line_of[sentence_of],
        )
        line += len(paragraphs)
