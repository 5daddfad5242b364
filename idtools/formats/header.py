"""Header rows, and what their names say of a column. Names are compared in lower case."""

import re

from idtools.formats.kinds import are_familiar, is_span_tag

TOKEN_HEADS = frozenset("token tokens word words form kata text teks".split())
GOLD_HEAD = re.compile(r"gold|true|truth|actual")
PREDICTED_HEAD = re.compile(r"pred|guess")
SENTENCE_HEAD = re.compile(r"(?:sent|sentence|kalimat)(?:[ _-]?(?:id|no|#))?")
_OTHER_WORDS = frozenset(
    "actual bio chunk class entitas entity gold guess id index iob jenis kalimat kategori kelas "
    "label labels lemma ne ner no pos pred predicted prediction prediksi sent sentence tag tags "
    "tipe true truth type upos xpos y # confidence".split()
)
_ROWS_TO_SHOW_A_STRANGER = 20


def _is_other_head(name: str) -> bool:
    return _OTHER_WORDS.issuperset(re.split(r"[ _-]", name))


def is_header(fields: list[str], below: list[list[str]], spaced: bool) -> bool:
    """`spaced` says that spaces separate the fields, so that a line of prose could be taken."""
    names = [field.lower() for field in fields]
    others = [place for place, name in enumerate(names) if name not in TOKEN_HEADS]
    if names[1:] == list(map(str, range(len(names) - 1))) and not names[0]:  # as pandas writes it
        return len(names) > 2
    if not others or len(others) == len(names):
        return False
    if (all if spaced else any)(_is_other_head(names[place]) for place in others):
        return True
    # `kata` is a common word, but a tag beside it would come up again.
    rows = [row for row in below if len(row) == len(fields)]
    if (
        rows
        and len(others) > 1
        and all(
            names[place][:2].isalpha()
            and not is_span_tag(fields[place])
            and all(is_span_tag(row[place]) for row in rows)
            for place in others
        )
    ):
        return True  # a column for each annotator
    return len(rows) >= max(_ROWS_TO_SHOW_A_STRANGER, 0.9 * len(below)) and not any(
        is_span_tag(fields[place])
        or are_familiar([fields[place]])
        or any(row[place] == fields[place] for row in rows)
        for place in others
    )
