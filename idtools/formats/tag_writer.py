"""A table as it came, plus a model's tags. Nothing in it is overwritten."""

from functools import cache
from itertools import chain, count

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tags import OUTSIDE, Tags
from idtools.formats.table import ABSENT, NER, Table
from idtools.formats.tag_columns import PREDICTED, UPOS, attribute_names
from idtools.formats.writer import as_text, delimited

_CONFIDENCE_STEPS = 10_000


@cache
def _probability_names() -> list[str]:
    return [f"{step / _CONFIDENCE_STEPS:.4f}" for step in range(_CONFIDENCE_STEPS + 1)]


def add_attribute(misc: str, name: str, value: str) -> str:
    return f"{name}={value}" if misc == ABSENT else f"{misc}|{name}={value}"


def _with_columns(table: Table, added: list[Tags]) -> str:
    separator = table.layout.separator

    def ending(*fields: str) -> str:
        return separator.join(["", *fields[: len(added)]]) + "\n"

    *earlier, last = added
    row_endings = last.spread([f"{separator}{name}\n" for name in last.names], object)
    for tags in earlier:
        row_endings = tags.spread([separator + name for name in tags.names], object) + row_endings
    endings = np.full(table.line_count, "\n", object)
    endings[table.rows] = row_endings
    endings[list(table.document_markers)] = ending(OUTSIDE, ABSENT)  # conlleval wants one width
    endings[list(table.headers)] = ending("predicted", "confidence")
    template = table.text.replace("%", "%%").replace("\n", "%s")
    return delimited(table, template % tuple(endings.tolist()))


class TagWriter:
    """Writes the tables of one file, so that in CoNLL-U they all use the same attribute."""

    def __init__(self, marks_spans: bool) -> None:
        self._marks_spans = marks_spans
        self._attribute: str | None = None

    def render(self, table: Table, tags: Tags, confidence: Array | None) -> str:
        added = [tags]
        if confidence is not None:
            steps = np.rint(confidence * _CONFIDENCE_STEPS).astype(int)
            added.append(Tags(_probability_names(), steps))
        if table.layout.is_conllu and table.size:
            return self._in_conllu(table, added)
        return _with_columns(table, added)

    def _free_attribute(self, table: Table) -> str:
        taken = {name.upper() for name in attribute_names(table)}
        stem = PREDICTED + (NER if self._marks_spans else "UPOS")
        names = chain([NER] * self._marks_spans, [stem], (f"{stem}{n}" for n in count(2)))
        self._attribute = self._attribute or next(n for n in names if n.upper() not in taken)
        if self._attribute.upper() in taken:
            token = [self._attribute.upper() in map(str.upper, own) for own in table.misc].index(
                True
            )
            cause = (
                f"{self._attribute}= is first used here, after tags were written under that name"
            )
            raise table.error(f"{cause}: put {self._attribute}=O on the file's first word", token)
        return self._attribute

    def _in_conllu(self, table: Table, added: list[Tags]) -> str:
        lines, attribute = list(table.lines), self._free_attribute(table)
        values = zip(*(column.strings() for column in added), strict=True)
        for place, (tag, *confidence) in zip(table.rows.tolist(), values, strict=True):
            fields = lines[place].split("\t")
            if not self._marks_spans and fields[UPOS] == ABSENT:
                name, fields[UPOS] = "UPOS", tag
            else:
                name, fields[-1] = attribute, add_attribute(fields[-1], attribute, tag)
            if confidence:
                fields[-1] = add_attribute(fields[-1], name + "Confidence", confidence[0])
            lines[place] = "\t".join(fields)
        return as_text(lines)
