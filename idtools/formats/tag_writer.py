"""A table as it came, plus a model's tags. Nothing in it is overwritten."""

from functools import cache
from itertools import chain, count

import numpy as np

from idtools.core.arrays import Array
from idtools.core.tags import OUTSIDE, Tags
from idtools.formats.editing import with_column
from idtools.formats.table import ABSENT, NER, Table
from idtools.formats.tag_columns import PREDICTED, UPOS, attribute_names, late_attribute
from idtools.formats.writer import delimited

_CONFIDENCE_STEPS = 10_000
_SEAM = "\0"  # between MISC and an attribute that is added to it; no input has one


@cache
def _probability_names() -> list[str]:
    return [f"{step / _CONFIDENCE_STEPS:.4f}" for step in range(_CONFIDENCE_STEPS + 1)]


def _with_endings(table: Table, endings: Array) -> str:
    return table.text.replace("%", "%%").replace("\n", "%s") % tuple(endings.tolist())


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
    return delimited(table, _with_endings(table, endings))


class TagWriter:
    """Writes the tables of one file, so that in CoNLL-U they all use the same attribute."""

    def __init__(self, marks_spans: bool, is_untagged: bool = False) -> None:
        """`is_untagged` spares it a search of MISC for earlier tags."""
        self._marks_spans, self._is_untagged = marks_spans, is_untagged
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
        taken = set() if self._is_untagged else set(map(str.upper, attribute_names(table)))
        stem = PREDICTED + (NER if self._marks_spans else "UPOS")
        names = chain([NER] * self._marks_spans, [stem], (f"{stem}{n}" for n in count(2)))
        self._attribute = self._attribute or next(n for n in names if n.upper() not in taken)
        name = self._attribute
        if name.upper() in taken:
            spellings = {own for own in attribute_names(table) if own.upper() == name.upper()}
            raise late_attribute(table, name, spellings, "tags were written under that name")
        return name

    def _in_conllu(self, table: Table, added: list[Tags]) -> str:
        (tags, *confidence), attribute = added, self._free_attribute(table)
        names = np.full(table.size, f"{_SEAM}{attribute}", object)
        extras = tags.spread([f"{_SEAM}{attribute}={name}" for name in tags.names], object)
        if not self._marks_spans:
            upos = np.array(table.column(UPOS), object)
            empty = upos == ABSENT
            upos[empty] = tags.spread(tags.names, object)[empty]
            names[empty], extras[empty] = f"{_SEAM}UPOS", ""
            table = with_column(table, UPOS, upos.tolist())
        for column in confidence:
            extras += names + "Confidence=" + column.spread(column.names, object)
        endings = np.full(table.line_count, "\n", object)
        endings[table.rows] = extras + "\n"
        return _with_endings(table, endings).replace(f"\t{ABSENT}{_SEAM}", "\t").replace(_SEAM, "|")
