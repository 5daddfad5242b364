"""The first lines of a file, cut at the separator that suits them best."""

from collections import Counter
from dataclasses import dataclass

from idtools.formats.header import is_header
from idtools.formats.kinds import Kind, kind_of, share
from idtools.formats.layout import Layout, is_document_marker, is_metadata, unquote

_TITLE_LINES = 5
_QUOTED_QUOTE = '""""'
# Familiar tags that also end headlines: "Kerjakan PR", "Samsung X".
_WORD_LIKE_TAGS = frozenset("CD DT FW IN MD OD PR RP SC TO UH WP X Z".split())


@dataclass(frozen=True)
class Sample:
    layout: Layout
    columns: list[list[str]]  # of the rows that have the usual width
    rows: list[list[str]]  # of every width

    @property
    def fit(self) -> float:
        return len(self.columns[0]) / max(len(self.rows), 1)

    @property
    def has_tags(self) -> bool:
        """Whether some column is plainly tags. A row or two prove it only if no prose is left."""
        kinds, size = self.layout.kinds, len(self.columns[0])
        no_prose = kinds.count(Kind.WORDS) <= 1
        if Kind.SPAN_TAGS in kinds:
            return len(kinds) > 1 and (no_prose or size > 1)
        tags = {
            value.upper()
            for kind, values in zip(kinds[1:], self.columns[1:], strict=True)
            if kind is Kind.OPAQUE_TAGS
            for value in values
        }
        return bool(tags) and (size > 2 or (no_prose and not tags <= _WORD_LIKE_TAGS))


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [field for field in line.strip(" \t").split(" ") if field]
    return [field.strip(" ") for field in line.rstrip(" \t").split("\t")]


def cut_sample(lines: list[str], separator: str, delimiter: str | None = None) -> Sample:
    lines = [unquote(line, delimiter) for line in lines] if delimiter else lines
    numbers = [
        number
        for number, line in enumerate(lines, 1)
        if line.strip(" \t") and not is_metadata(line) and not is_document_marker(line)
    ]
    rows = [_fields(lines[number - 1], separator) for number in numbers]
    header_line, names = 0, []
    for place, fields in enumerate(rows[:_TITLE_LINES]):
        below = rows[place + 1 :]
        as_wide = not below or len(below[0]) == len(fields)
        if as_wide and is_header(fields, below, spaced=separator == " "):
            header_line, names, rows = numbers[place], [field.lower() for field in fields], below
            break
    # A line that starts with `#` may be a comment, so it has no say while others have.
    sure = [fields for fields in rows if not fields[0].startswith("#")] or rows
    width = len(names) or Counter(map(len, sure) if sure else [1]).most_common(1)[0][0]
    usual = [fields for fields in sure if len(fields) == width]
    columns = [[fields[place] for fields in usual] for place in range(width)]
    # With one column there is no tag to say that `#Banjir meluas lagi` is a comment and no tweet.
    if width == 1 and sure is not rows:
        sure += [row for row in rows if row[0].startswith("#") and row[0][1:] and row[1:]]
    layout = Layout(
        separator=separator if width > 1 else "\t",
        kinds=tuple(map(kind_of, columns)),
        names=tuple(names),
        header_line=header_line,
        delimiter=delimiter,
        last_values=frozenset(columns[-1]),
    )
    return Sample(layout, columns, sure)


def best_sample(lines: list[str]) -> Sample:
    content = [line.strip(" \t") for line in lines if line.strip(" \t") and not is_metadata(line)]
    sure = [line for line in content if not line.startswith("#")] or content
    has_tabs = any("\t" in line for line in sure)
    plain = cut_sample(lines, "\t" if has_tabs else " ")
    is_quoted = has_tabs and any(_QUOTED_QUOTE in values for values in plain.columns)
    if plain.has_tags and not is_quoted:
        return plain
    for delimiter in "\t" if has_tabs else ",;|":
        if share(lambda line: delimiter in line, sure) >= 0.5:  # noqa: B023
            sheet = cut_sample(lines, "\t", delimiter)
            if sheet.has_tags and sheet.fit >= 0.5:
                return sheet
    return plain
