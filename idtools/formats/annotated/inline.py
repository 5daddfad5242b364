"""Entities marked in running text: `<PERSON>Sari</PERSON>`, or as MUC's ENAMEX."""

import html
import re
from collections.abc import Iterable, Iterator

import numpy as np

from idtools.core.block import Block
from idtools.core.errors import DataError, quoted
from idtools.core.relabel import is_familiar_type
from idtools.core.spans import Span, Spans
from idtools.formats.annotated.texts import Marked

_NAME = r"[^\W\d][\w-]{0,60}+"
_TAG = re.compile(rf"<(/?) ?({_NAME})((?:\s++{_NAME} ?= ?(?:\"[^\"<]*+\"|[^\s\"<>]++))*+) ?(/?)>")
_TYPE = re.compile(r"""\btype ?= ?(?:"([^"]+)"|'([^']+)'|([^\s"']+))""", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_MUC = ("ENAMEX", "TIMEX", "NUMEX")
_LONGEST_BROKEN = 200  # characters of an entity, up to a line break inside it
_HINT = " (if it is no tag, escape it, or say --from text)"
_DOCUMENT = "DOC"
_STRUCTURE = frozenset(
    "DOC DOCID DOCNO TEXT HEADLINE HL SENTENCE SENT P S "
    "HTML BODY DIV SPAN BR A B I U EM STRONG FONT H1 H2 H3 UL OL LI".split()
)


def _unescaped(text: str) -> str:
    """Without its semicolon, as in `?a=1&copy=2`, a reference is text."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text


def _type_of(tag: re.Match[str], source: str, line: int) -> str:
    if named := _TYPE.search(tag[3]):
        return " ".join(_unescaped("".join(named.groups(""))).strip("\u201c\u201d").split())
    if tag[2].upper() in _MUC:
        raise DataError(f"{quoted(tag[0])} has no TYPE", source, line)
    return tag[2]


class _Passage:
    """A line; or a few, since a sentence splitter may have cut a name after an initial."""

    def __init__(self, source: str, line: int, opens_document: bool) -> None:
        self._source, self._line, self.opens_document = source, line, opens_document
        self._pieces: list[str] = []
        self._spans: list[Span] = []
        self.opened: list[tuple[re.Match[str], int, int]] = []  # each with its start and its line
        self._size = 0

    def _add_text(self, text: str) -> None:
        self._pieces.append(_unescaped(text))
        self._size += len(self._pieces[-1])

    def _close(self, tag: re.Match[str], line: int) -> None:
        if not self.opened:
            raise DataError(f"{quoted(tag[0])} closes nothing{_HINT}", self._source, line)
        opening, start, first_line = self.opened[-1]
        if opening[2].upper() != tag[2].upper():
            if first_line < line:
                self.refuse_open()
            raise DataError(
                f"{quoted(tag[0])} cannot close {quoted(opening[0])}", self._source, line
            )
        self.opened.pop()
        type_, inner = _type_of(opening, self._source, first_line), []
        while self._spans and self._spans[-1].start >= start:
            inner.append(self._spans.pop())
        # The outermost wins, unless it is some XML around the entities.
        is_wrapper = inner and type_.islower() and not is_familiar_type(type_)
        self._spans += reversed(inner) if is_wrapper else [Span(start, self._size, type_)]

    def add(self, text: str, line: int) -> None:
        done = 0
        for tag in _TAG.finditer(text) if "<" in text else ():
            self._add_text(text[done : tag.start()])
            done = tag.end()
            if tag[2].upper() in _STRUCTURE or tag[4]:
                self.opens_document |= tag[2].upper() == _DOCUMENT and not tag[1]
                self._add_text(" ")
            elif tag[1]:
                self._close(tag, line)
            else:
                self.opened.append((tag, self._size, line))
        self._add_text(text[done:] + " " * bool(self.opened))
        if self.opened and (not text.strip() or self._size - self.opened[0][1] > _LONGEST_BROKEN):
            self.refuse_open()

    def refuse_open(self) -> None:
        for tag, _, line in self.opened:
            raise DataError(f"{quoted(tag[0])} is not closed{_HINT}", self._source, line)

    def whole(self) -> Marked:
        return Marked(self._line, "".join(self._pieces), self._spans, self.opens_document)


def parse_inline(runs: Iterable[str], source: str) -> Iterator[Marked | None]:
    line, passage = 0, _Passage(source, 1, False)
    for run in runs:
        if not run:
            yield None
        for text in run.split("\n")[:-1]:
            line += 1
            passage.add(text, line)
            if not passage.opened:
                item = passage.whole()
                if is_filled := bool(item.spans or item.text.strip()):
                    yield item
                passage = _Passage(source, line + 1, item.opens_document and not is_filled)
    passage.refuse_open()


def _tags_for(type_: str, enamex: bool) -> tuple[str, str]:
    if enamex or not re.fullmatch(_NAME, type_) or type_.upper() in (*_STRUCTURE, *_MUC):
        return f'<ENAMEX TYPE="{html.escape(type_)}">', "</ENAMEX>"
    return f"<{type_}>", f"</{type_}>"


def render_inline(block: Block, spans: Spans, enamex: bool) -> str:
    """A sentence a line."""
    words = np.array(html.escape("\n".join(block.tokens), quote=False).split("\n"), object)
    tags = np.array([_tags_for(name, enamex) for name in spans.types.names], object).reshape(-1, 2)
    words[spans.starts] = tags[spans.types.ids, 0] + words[spans.starts]
    words[spans.stops - 1] += tags[spans.types.ids, 1]
    return "".join([" ".join(own) + "\n" for own in block.split(words.tolist())])
