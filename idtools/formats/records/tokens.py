"""Articles as CoNLL or CoNLL-U, with comments that lead back to the original."""

import re
from itertools import pairwise

import numpy as np

from idtools.core.arrays import bounds_of
from idtools.core.located import CONTEXTS
from idtools.core.tokenizer import Tokenized
from idtools.formats.kinds import Kind
from idtools.formats.layout import CONLLU, Layout
from idtools.formats.records.articles import Articles, labels_of
from idtools.formats.table import Table
from idtools.formats.writer import as_text

_WITH_OFFSETS = Layout(kinds=(Kind.WORDS, Kind.NUMBERS, Kind.NUMBERS))
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def _on_one_line(text: str) -> str:
    """A space for each character that could end a comment, so that offsets still hold."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


class TokenTables:
    """Turns one file's blocks into tables."""

    def __init__(self, conllu: bool = False, comments: bool = False, offsets: bool = False) -> None:
        self._conllu, self._comments, self._offsets = conllu, comments or conllu, offsets
        self._layout = CONLLU if conllu else _WITH_OFFSETS if offsets else Layout()
        self._sentences = 0
        self._is_started = False

    def __call__(self, articles: Articles) -> Table:
        located = articles.located
        assert isinstance(located, Tokenized)
        lengths = np.diff(articles.bounds)
        heads = self._heads(articles) if self._comments else [""] * (len(lengths) + 1)
        parts = [""] * (2 * len(lengths) + 1)
        parts[::2], parts[1::2] = [heads[0], *map("\n".__add__, heads[1:])], self._rows(located)
        other_lines = np.cumsum([part.count("\n") for part in parts[::2]])
        lines = np.array([record.line for record in articles.records], int)
        return Table(
            words=located.encoded,
            bounds=articles.bounds,
            source=articles.source,
            layout=self._layout,
            text="".join(parts),
            line_count=articles.size + int(other_lines[-1]),
            rows=np.arange(articles.size) + np.repeat(other_lines[:-1], lengths),
            line_numbers=np.repeat(np.repeat(lines, np.diff(articles.sentence_bounds)), lengths),
            record_bounds=articles.document_bounds,
        )

    def _rows(self, located: Tokenized) -> list[str]:
        """Those of each sentence."""
        if not (self._conllu or self._offsets):
            data, cuts = located.encoded.lines(), bounds_of(located.encoded.lengths + 1)
            return [data[a:b].decode() for a, b in pairwise(cuts[located.bounds].tolist())]
        places = np.arange(located.size)
        _, starts, ends = located.locate(places, places + 1)
        columns = located.tokens, starts.tolist(), ends.tolist()
        if self._conllu:
            blanks, glues = "\t_" * 7, ("SpaceAfter=No|", "")
            rows = [
                f"{number}\t{token}{blanks}\t{glues[spaced]}TokenRange={start}:{end}\n"
                for number, spaced, token, start, end in zip(
                    located.word_numbers(), located.spaced().tolist(), *columns, strict=True
                )
            ]
        else:
            rows = [
                f"{token}\t{start}\t{end}\n" for token, start, end in zip(*columns, strict=True)
            ]
        return list(map("".join, located.split(rows)))

    def _heads(self, articles: Articles) -> list[str]:
        """The comments before each sentence, and those after the last."""
        located, source = articles.located, _on_one_line(articles.source)
        firsts = articles.bounds[:-1]
        owners, starts, ends = located.locate(firsts, articles.bounds[1:])
        if articles.is_lines:
            homes = [f"# line = {record.line}\n" for record in articles.records]
        else:
            homes = [f"# field = {_on_one_line(field)}\n" for field in articles.fields]
        contexts = [f"# context = {name}\n" if name else "" for name in (*CONTEXTS[:-1], None)]
        heads = [
            f"{homes[owner]}# offset = {start}\n{contexts[aside]}"
            f"# text = {_on_one_line(located.texts[owner][start:end])}\n"
            for owner, start, end, aside in zip(
                *(column.tolist() for column in (owners, starts, ends, located.asides[firsts])),
                strict=True,
            )
        ]
        if self._conllu:
            numbered = enumerate(heads, self._sentences + 1)
            heads = [f"# sent_id = {number}\n{head}" for number, head in numbered]
        self._sentences += len(heads)

        openings: list[list[str]] = [[] for _ in range(len(heads) + 1)]
        if articles.is_lines and articles.records and not self._is_started:
            openings[0].append(f"# newdoc id = {source}\n")
            self._is_started = True
        places = articles.sentence_bounds.tolist()
        if not articles.is_lines:
            for record, number, place in zip(
                articles.records, articles.numbers, places, strict=False
            ):
                openings[place].append(f"# newdoc id = {source}:{number}\n")
                for label, value in labels_of(record).items():
                    if value:
                        openings[place].append(f"# record_{label} = {_on_one_line(value)}\n")
        elif not self._conllu:  # CoNLL-U has no empty sentence
            for empty in np.flatnonzero(np.diff(articles.sentence_bounds) == 0).tolist():
                openings[places[empty]].append(f"{homes[empty]}# text =\n\n")
        return [
            "".join([*opening, head]) if opening else head
            for opening, head in zip(openings, [*heads, ""], strict=True)
        ]


def sentence_lines(articles: Articles, keeps_empty: bool) -> str:
    """A sentence a line. With `keeps_empty`, a text without tokens is an empty line."""
    lines = list(map(" ".join, articles.sentences()))
    if keeps_empty:
        lines = ["".join(lines[a:b]) for a, b in pairwise(articles.located.text_bounds.tolist())]
    return as_text(lines)
