"""How a file of columns is laid out, and which of its lines are rows."""

import csv
import re
from dataclasses import dataclass

from idtools.core.errors import DataError, listed, quoted
from idtools.formats.kinds import Kind, are_familiar, is_number, is_span_tag

DOCUMENT_MARKER = "-DOCSTART-"
CONLLU_NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_METADATA = re.compile(r"# ?\w[\w.:-]*(?: [\w.:-]+){0,3} =(?:\s|$)|# ?new(?:doc|par)$")


def is_metadata(line: str) -> bool:
    """Whether a line is a comment in any file: `# key = value`, or CoNLL-U's `# newdoc`."""
    return bool(_METADATA.match(line))


def is_document_marker(line: str) -> bool:
    return line.startswith(DOCUMENT_MARKER) and not line[len(DOCUMENT_MARKER) :][:1].strip()


def is_new_document(line: str) -> bool:
    return line.startswith(("# newdoc", "#newdoc")) and is_metadata(line)


def unquote(line: str, delimiter: str) -> str:
    """A line as a spreadsheet saved it, as fields with tabs between them."""
    if is_metadata(line):
        return line
    try:
        return "\t".join(next(csv.reader([line], delimiter=delimiter, strict=True)))
    except csv.Error:  # a quotation mark that is a token, written without quoting
        return line.replace(delimiter, "\t")


@dataclass(frozen=True)
class Layout:
    separator: str = "\t"
    kinds: tuple[Kind, ...] = (Kind.WORDS,)
    token_column: int = 0
    is_conllu: bool = False
    names: tuple[str, ...] = ()  # from the header, in lower case
    header_line: int = 0  # the lines down to this one are a title and a header
    delimiter: str | None = None  # a spreadsheet's, which is a tab while in memory
    sentence_columns: tuple[int, ...] = ()  # without blank lines, a new value starts a sentence
    last_values: frozenset[str] = frozenset()  # those met in the last column, when it was detected
    is_derived: bool = False  # from inline tags or records, whose lines these are not
    may_be_prose: bool = True  # if it has one column, and a space in it

    @property
    def width(self) -> int:
        return len(self.kinds)

    def preamble(self, first_line: int) -> int:
        """How many lines of title and header there are from this line on."""
        return max(self.header_line - first_line + 1, 0)

    def is_comment(self, line: str) -> bool:
        """Whether a line that starts with `#` is metadata, or cannot be a row of this file."""
        fields = line.split(self.separator)
        if is_metadata(line) or self.is_conllu or (self.width == 1 and " " in line):
            return True
        if len(fields) != self.width:
            return True
        if self.token_column and self.kinds[0] is Kind.NUMBERS and not is_number(fields[0]):
            return True
        # `# catatan penting` is as wide as a row of three columns, but ends in no tag.
        may_be_remark = self.separator == " " and fields[0] == "#" and len(fields) > 1
        return may_be_remark and not (fields[-1] in self.last_values or _is_tag_like(fields[-1]))

    def find_column(self, wanted: str, source: str) -> int:
        """The index of a column named by its number, from 1 or back from -1, or by its header."""
        if wanted.lower() in self.names:
            return self.names.index(wanted.lower())
        if re.fullmatch(r"-?[0-9]{1,9}", wanted) and 1 <= abs(int(wanted)) <= self.width:
            return int(wanted) - 1 if int(wanted) > 0 else self.width + int(wanted)
        named = f", named {listed(self.names)}" if self.names else ""
        cause = f"no column {quoted(wanted)}: there are {self.width}, counted from 1{named}"
        raise DataError(cause, source)


CONLLU = Layout(
    kinds=(Kind.NUMBERS, *[Kind.WORDS] * 9), token_column=1, is_conllu=True, names=CONLLU_NAMES
)


def _is_tag_like(field: str) -> bool:
    return is_span_tag(field) or field == field.upper() or are_familiar([field])
