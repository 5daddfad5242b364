"""Telling columns from prose, and finding their layout, from the first lines of a file."""

from dataclasses import replace
from itertools import pairwise

from idtools.core.errors import DataError
from idtools.formats.header import SENTENCE_HEAD, TOKEN_HEADS
from idtools.formats.kinds import TAG_KINDS, Kind, are_familiar, counts_up, is_number, share
from idtools.formats.layout import CONLLU, Layout, is_document_marker, is_metadata
from idtools.formats.sample import Sample, best_sample, cut_sample
from idtools.formats.source import split_name

_SAMPLE_LINES = 1000


def _token_column(sample: Sample) -> int:
    layout, columns = sample.layout, sample.columns
    for place, name in enumerate(layout.names):
        if name in TOKEN_HEADS:
            return place
    # In a small vocabulary, words can pass for an unfamiliar tagset.
    wordy = [
        kind is Kind.WORDS or (kind is Kind.OPAQUE_TAGS and not are_familiar(values))
        for kind, values in zip(layout.kinds, columns, strict=True)
    ]
    for place, (kind, values) in enumerate(zip(layout.kinds, columns, strict=True)):
        later = layout.kinds[place + 1 :]
        if kind is Kind.NUMBERS:
            skip = any(wordy[place + 1 :]) or (counts_up(values) and Kind.NUMBERS in later[:-1])
        elif wordy[place]:
            skip = Kind.WORDS in later and _names_sentences(values)
        else:
            skip = Kind.WORDS in later
        if not skip:
            return place
    return 0


def _names_sentences(values: list[str]) -> bool:
    """Whether a column names each row's sentence or document, or only the first row's."""
    repeats = sum(not name or name == last for last, name in pairwise(values))
    return len(values) > 2 and repeats >= len(values) / 2


def _sentence_columns(sample: Sample, token_column: int) -> tuple[int, ...]:
    names = sample.layout.names or [""] * sample.layout.width
    return tuple(
        place
        for place, values in enumerate(sample.columns[:token_column])
        if SENTENCE_HEAD.fullmatch(names[place])
        or (_names_sentences(values) and sample.layout.kinds[place] not in TAG_KINDS)
    )


def _holds_prose(sample: Sample) -> bool:
    """Tokens may have spaces, but few have several."""
    spaces = 4 if sample.has_tags else 2
    return any(
        share(lambda text: text.count(" ") >= spaces, texts) > 0.3 for texts in sample.columns
    )


def _holds_columns(sample: Sample, lines: list[str], source: str) -> bool:
    layout, rows = sample.layout, sample.rows
    if layout.width == 1:
        wide = cut_sample([" ".join(fields) for fields in rows if len(fields) > 1], " ")
        return not rows or sample.fit >= 0.9 or (wide.has_tags and wide.fit == 1)
    opening = next((line for line in lines if line.strip()), "")
    announced = is_metadata(opening) or is_document_marker(opening) or bool(layout.names)
    if sample.has_tags or layout.separator == "\t":
        return sample.fit >= 0.5 or not rows
    if announced and sample.fit > 0.9 and (len(rows) > 1 or layout.width < 4):
        return True
    if sample.fit < 1 or len(rows) < 2:
        return not rows
    if (
        layout.width == 2
        and all(map(str.isdecimal, sample.columns[0]))
        and counts_up(sample.columns[0])
    ):
        return True
    first, last = sample.columns[0], sample.columns[-1]
    ends_in_capitals = all(value == value.upper() for value in last) and any(map(str.isupper, last))
    if ends_in_capitals and any(value != value.upper() for value in first):
        raise DataError("is this text or columns? say --from text or --from conll", source)
    return False


def detect_layout(
    text: str, source: str, format_name: str | None, token_column: str | None
) -> Layout | str:
    """The layout of a file that starts with these lines, or else `text` or `csv`."""
    told = bool(format_name or token_column)
    lines = [line[:10_000] for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    sample = best_sample(lines)
    layout = sample.layout
    named_csv = split_name(source)[1] == "csv"
    if not told and _holds_prose(sample):
        is_regular = sample.fit > 0.9 and len(sample.rows) > 1 and layout.width > 1
        return "csv" if named_csv or is_regular else "text"
    if not told and named_csv and layout.width == 1 and sample.fit < 1:
        return "csv"
    if not told and not _holds_columns(sample, lines, source):
        return "csv" if named_csv else "text"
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
    body = "\n".join(line.strip(" \t,;|") for line in lines[layout.header_line :]).strip()
    if not layout.is_conllu and "\n\n" not in body:
        layout = replace(layout, sentence_columns=_sentence_columns(sample, layout.token_column))
    return layout
