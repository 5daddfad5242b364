"""One side of a parallel corpus: text with a sentence a line, or columns. Empty lines count."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.errors import DataError, quoted
from idtools.formats.reader import Reader
from idtools.formats.records.articles import Articles
from idtools.formats.records.tokens import TokenTables
from idtools.formats.table import Table
from idtools.formats.writer import as_text, delimited

LINE, TEXT, TRANSLATION, ALIGNMENT = "line", "text", "translation", "alignment"
_NOTE = re.compile(rf"# ?({LINE}|{TEXT}|{TRANSLATION}|{ALIGNMENT}) =\s*(.*)", re.IGNORECASE)
_OWN_COMMENT = re.compile("#(?! ?newdoc)")
_LONGEST_MARKUP = 1000  # that lies between two tokens
# Spaces part the tokens of a comment, so one within a token travels as this.
_INNER_SPACE = "\u00a0"
_LOOSE_SPACE = re.compile(
    r" (?=[,.;:!?%)\]](?: |$)|(?:['\u2019](?:s|re|ve|ll|d|m)|n't)(?: |$))|(?<=[(\[]) "
)


class Note(NamedTuple):
    place: int  # its line in the table
    value: str


class Sentence(NamedTuple):
    tokens: list[str]
    line: int  # in its own file
    origin: int | None  # the line of text that it is, or was
    text: str | None = None  # as it was written, where that is known

    @property
    def written(self) -> str:
        return self.text or untokenised(self.tokens)


def joined_tokens(tokens: list[str]) -> str:
    return " ".join([token.replace(" ", _INNER_SPACE) for token in tokens])


def spaced_words(text: str) -> list[str]:
    """As other aligners count them: only spaces and tabs separate."""
    return list(filter(None, text.replace("\t", " ").split(" ")))


def split_tokens(text: str) -> list[str]:
    tokens = spaced_words(text)
    return [own.replace(_INNER_SPACE, " ") for own in tokens] if _INNER_SPACE in text else tokens


def untokenised(tokens: list[str]) -> str:
    """With punctuation put back against its word, as a translation model expects."""
    return _LOOSE_SPACE.sub("", " ".join(tokens))


def word_numbers(sentence: Sentence) -> Iterable[int]:
    """For each token, which of its text's `spaced_words` it starts in."""
    words = spaced_words(sentence.text or "")
    if not words or words == sentence.tokens:
        return range(len(sentence.tokens))
    text, numbers, number, start, end = " ".join(words), [], 0, 0, 0
    for token in sentence.tokens:
        if (found := text.find(token, end, end + len(token) + _LONGEST_MARKUP)) >= 0:
            number += text.count(" ", start, found)
            start, end = found, found + len(token)
        numbers.append(number)
    return numbers


@dataclass(frozen=True, eq=False)
class Side:
    """A table's sentences, with an empty one for each `# line` comment that has no rows."""

    table: Table
    texts: list[str] | None = None  # if it was read from text

    @cached_property
    def _entries(self) -> tuple[list[int], list[dict[str, Note]], list[int]]:
        """Each sentence's first row, or the line after an empty one; its comments; its length."""
        table = self.table
        is_other = np.ones(table.line_count, bool)
        is_other[table.rows] = False
        others = np.flatnonzero(is_other)
        firsts, lengths = table.rows[table.bounds[:-1]], np.diff(table.bounds).tolist()
        if table.layout.is_conllu:  # a range of words, such as 1-2, may come before the first
            firsts -= np.array([table.lines[at - 1][:1].isdigit() for at in firsts], bool) & (
                firsts > 0
            )
        notes: list[dict[str, Note]] = [{} for _ in range(len(firsts) + 1)]
        entries = list(zip(firsts.tolist(), notes, lengths, strict=False))
        if "#" in table.text:
            lines, owners = [*table.lines, ""], firsts.searchsorted(others).tolist()
            for place, owner in zip([*others.tolist(), -1], [*owners, -1], strict=True):
                own = notes[owner]
                if found := _NOTE.match(lines[place]):
                    own[found[1].lower()] = Note(place, found[2])
                elif not lines[place] and LINE in own:
                    entries.append((place % len(lines), dict(own), 0))
                    own.clear()
            entries.sort(key=lambda entry: entry[0])
        return [e[0] for e in entries], [e[1] for e in entries], [e[2] for e in entries]

    @property
    def notes(self) -> list[dict[str, Note]]:
        return self._entries[1]

    @cached_property
    def bounds(self) -> Array:
        return bounds_of(self._entries[2])

    def line_of(self, place: int) -> int:
        return self.table.first_line + place

    def _origin(self, note: Note) -> int:
        if not (note.value.isdecimal() and len(note.value) < 19):
            cause = f"{quoted(note.value)} is no line number"
            raise DataError(cause, self.table.source, self.line_of(note.place))
        return int(note.value)

    @cached_property
    def origins(self) -> list[int | None]:
        return [self._origin(notes[LINE]) if LINE in notes else None for notes in self.notes]

    @property
    def documents(self) -> set[int]:
        """The sentences that follow a -DOCSTART-. The last may be in the next block."""
        return set(np.searchsorted(self._entries[0], self.table.document_markers).tolist())

    @cached_property
    def sentences(self) -> list[Sentence]:
        places, tokens, sentences = self._entries[0], self.table.tokens, []
        cuts = pairwise(self.bounds.tolist())
        for number, (start, stop) in enumerate(cuts):
            notes, origin = self.notes[number], self.origins[number]
            if self.texts is not None and origin:
                line, text = origin, self.texts[number]
            else:
                line, text = (
                    self.line_of(places[number]),
                    notes[TEXT].value if TEXT in notes else "",
                )
            sentences.append(Sentence(tokens[start:stop], line, origin, text or None))
        return sentences

    def _lines_of(self, number: int) -> range:
        """Those of a sentence with rows: its own comments, down to the blank line after it."""
        lines, rows = self.table.lines, self.table.rows
        start, stop = self._entries[0][number], int(rows[self.bounds[number + 1] - 1]) + 1
        earliest = int(rows[self.bounds[number] - 1]) + 1 if self.bounds[number] else 0
        while start > earliest and _OWN_COMMENT.match(lines[start - 1]):
            start -= 1
        return range(start, stop + (lines[stop : stop + 1] == [""]))

    def with_notes(self, dropped: Collection[int] = (), **values: list[str] | None) -> str:
        """As it came, with these comments on each sentence in place of any of the same names."""
        lines: list[str | None] = [*self.table.lines, None]
        for number, (place, notes) in enumerate(zip(self._entries[0], self.notes, strict=True)):
            for name in notes.keys() & values.keys():
                # Spaces aside, since links need the same translation in tokens.
                old, given = notes[name], own[number] if (own := values[name]) else ""
                is_lost = name == TRANSLATION and "".join(old.value.split()) != "".join(
                    given.split()
                )
                lines[old.place] = f"# earlier_{name} = {old.value}" if is_lost else None
            new = [f"# {name} = {own[number]}".rstrip(" ") for name, own in values.items() if own]
            lines[place] = "\n".join([*new, lines[place] or ""])
        for number in dropped:
            for place in self._lines_of(number):
                lines[place] = None
        return delimited(self.table, as_text([line for line in lines if line is not None]))


def read_sides(reader: Reader, path: str) -> Iterator[Side]:
    """One without sentences may say that the input pauses."""
    tables = TokenTables(comments=True)
    for block in replace(reader, whole_lines=True).open(path).read(None):
        if isinstance(block, Articles):
            yield Side(tables(block), list(block.located.texts) if block.is_lines else None)
        else:
            yield Side(block)
