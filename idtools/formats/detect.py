"""Telling columns from prose, and finding their layout, from the first lines of a file."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from idtools.core.errors import DataError
from idtools.formats.kinds import (
    TAG_KINDS,
    Kind,
    are_familiar,
    counts_up,
    is_number,
    kind_of,
    share,
)
from idtools.formats.layout import CONLLU, Layout, is_document_marker, is_metadata, unquote

_SAMPLE_LINES = 1000
_TITLE_LINES = 5
_JSON = re.compile(r'[\s\[]*\{\s*"[^"\n]*"\s*:|\s*\[[\s\[]*"[^"\n]+"\s*[,\]]')
_RECORD_FILE = re.compile(r"\.(csv|jsonl?|ndjson)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_RECORDS = "records (JSON, CSV) cannot be read: extract their text, or use --from text"
_TOKEN_HEADS = frozenset("token tokens word words form kata text teks".split())
_OTHER_HEAD = re.compile(
    r"(?:(?:gold|true|pred|predicted|ner|ne|pos|bio|iob|chunk|entity|sentence|sent|kalimat)[ _-]?)?"
    r"(?:tags?|labels?|id|no|#)|ner|[ux]?pos|lemma|chunk|entity|entitas|kelas|gold|pred|predicted"
    r"|prediction|index|sentence|kalimat"
)


@dataclass(frozen=True)
class _Sample:
    """The first lines, cut at one separator."""

    layout: Layout
    columns: list[list[str]]  # of the rows that have the usual width
    rows: list[list[str]]  # of every width

    @property
    def fit(self) -> float:
        return len(self.columns[0]) / max(len(self.rows), 1)

    @property
    def has_tags(self) -> bool:
        """Whether some column is plainly tags. A row or two prove it only if no prose is left."""
        kinds = self.layout.kinds
        words = kinds.count(Kind.WORDS)
        return (
            len(kinds) > 1
            and (any(kind in TAG_KINDS for kind in kinds[1:]) or kinds[0] is Kind.SPAN_TAGS)
            and (words <= 1 or len(self.columns[0]) > (1 if Kind.SPAN_TAGS in kinds else 2))
        )


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [field for field in line.strip(" \t").split(" ") if field]
    return [field.strip(" ") for field in line.rstrip(" \t").split("\t")]


def _is_header(fields: list[str]) -> bool:
    heads = [field.lower() for field in fields]
    return not _TOKEN_HEADS.isdisjoint(heads) and any(map(_OTHER_HEAD.fullmatch, heads))


def _sample(lines: list[str], separator: str, delimiter: str | None = None) -> _Sample:
    lines = [unquote(line, delimiter) for line in lines] if delimiter else lines
    numbered = [
        (number, _fields(line, separator))
        for number, line in enumerate(lines, 1)
        if line.strip(" \t") and not is_metadata(line) and not is_document_marker(line)
    ]
    header_line, names = 0, []
    for place, (number, fields) in enumerate(numbered[:_TITLE_LINES]):
        below = numbered[place + 1 :]
        as_wide = not below or len(below[0][1]) == len(fields)
        if as_wide and _is_header(fields) and (separator != " " or _all_heads(fields)):
            header_line, names, numbered = number, [field.lower() for field in fields], below
            break
    rows = [fields for _, fields in numbered]
    # A line that starts with `#` may be a comment, so it has no say while others have.
    rows = [fields for fields in rows if not fields[0].startswith("#")] or rows
    width = len(names) or Counter(map(len, rows) if rows else [1]).most_common(1)[0][0]
    usual = [fields for fields in rows if len(fields) == width]
    columns = [[fields[place] for fields in usual] for place in range(width)]
    layout = Layout(
        separator=separator if width > 1 else "\t",
        kinds=tuple(map(kind_of, columns)),
        names=tuple(names),
        header_line=header_line,
        delimiter=delimiter,
        last_values=frozenset(columns[-1]),
    )
    return _Sample(layout, columns, rows)


def _all_heads(fields: list[str]) -> bool:
    return all(
        head in _TOKEN_HEADS or _OTHER_HEAD.fullmatch(head) for head in map(str.lower, fields)
    )


def _best_sample(lines: list[str]) -> _Sample:
    content = [line.strip(" \t") for line in lines if not is_metadata(line)]
    has_tabs = any("\t" in line for line in content if not line.startswith("#")) or (
        all(line.startswith("#") for line in content if line) and "\t" in "".join(content)
    )
    plain = _sample(lines, "\t" if has_tabs else " ")
    if plain.has_tags:
        return plain
    for delimiter in "\t" if has_tabs else ",;|":
        if share(lambda line: not line or delimiter in line, content) >= 0.5:  # noqa: B023
            sheet = _sample(lines, "\t", delimiter)
            if sheet.has_tags and sheet.fit >= 0.5:
                return sheet
    return plain


def _token_column(sample: _Sample) -> int:
    layout, columns = sample.layout, sample.columns
    for place, name in enumerate(layout.names):
        if name in _TOKEN_HEADS:
            return place
    for place, (kind, values) in enumerate(zip(layout.kinds, columns, strict=True)):
        later = layout.kinds[place + 1 :]
        words_follow = Kind.WORDS in later or Kind.NUMBERS in later[:-1]
        if kind is Kind.NUMBERS and counts_up(values):
            # Repetitive words can pass for an unfamiliar tagset.
            repetitive = later[:1] == (Kind.OPAQUE_TAGS,) and not are_familiar(columns[place + 1])
            skip = words_follow or repetitive
        elif kind is Kind.WORDS:
            skip = Kind.WORDS in later and len(values) > 2 and _names_sentences(values)
        else:
            skip = Kind.WORDS in later and kind in (Kind.SPAN_TAGS, Kind.EMPTY)
        if not skip:
            return place
    return 0


def _names_sentences(values: list[str]) -> bool:
    """Whether a column repeats a sentence's or a document's name on each of its rows."""
    return sum(map(str.__eq__, values, values[1:])) >= len(values) / 2


def _is_prose(values: list[str]) -> bool:
    return share(lambda value: value.count(" ") >= 4, values) > 0.3


def _holds_columns(sample: _Sample, lines: list[str], source: str) -> bool:
    layout, rows = sample.layout, sample.rows
    if any(map(_is_prose, sample.columns)):
        if sample.fit > 0.9 and len(rows) > 1 and layout.width > 1:
            raise DataError(_RECORDS, source)
        return False
    if layout.width == 1:
        wide = _sample([" ".join(fields) for fields in rows if len(fields) > 1], " ")
        return not rows or sample.fit >= 0.9 or (wide.has_tags and wide.fit == 1)
    opening = next((line for line in lines if line.strip()), "")
    announced = is_metadata(opening) or is_document_marker(opening) or bool(layout.names)
    if sample.has_tags or layout.separator == "\t":
        return sample.fit >= 0.5 or not rows
    if announced and sample.fit > 0.9 and (len(rows) > 1 or layout.width < 4):
        return True
    if sample.fit < 1 or len(rows) < 3:
        return not rows
    if layout.width == 2 and layout.kinds[0] is Kind.NUMBERS and counts_up(sample.columns[0]):
        return True
    first, last = sample.columns[0], sample.columns[-1]
    ends_in_capitals = all(value == value.upper() for value in last) and any(map(str.isupper, last))
    if ends_in_capitals and any(value != value.upper() for value in first):
        raise DataError("is this text or columns? say --from text or --from conll", source)
    return False


def detect_layout(
    text: str, source: str, format_name: str | None, token_column: str | None
) -> Layout | None:
    """The layout of a file that starts with this text, or None if it is prose."""
    if format_name == "text":
        return None
    told = bool(format_name or token_column)
    if not told and _JSON.match(text):
        raise DataError(_RECORDS, source)
    lines = text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    sample = _best_sample([line[:10_000] for line in lines])
    layout = sample.layout
    if not told and _RECORD_FILE.search(source) and layout.width == 1 and sample.fit < 1:
        raise DataError(_RECORDS, source)
    if not told and not _holds_columns(sample, lines, source):
        if _RECORD_FILE.search(source):
            raise DataError(_RECORDS, source)
        return None
    looks_conllu = (
        layout.separator == "\t"
        and layout.width == CONLLU.width
        and all(map(is_number, sample.columns[0]))
    )
    if format_name == "conllu" or (looks_conllu and format_name is None):
        layout = replace(CONLLU, header_line=layout.header_line)
    else:
        layout = replace(layout, token_column=_token_column(sample))
    if token_column:
        layout = replace(layout, token_column=layout.find_column(token_column, source))
    return layout
