"""What a column holds, judged from its values."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import pairwise

from idtools.core.tags import BARE, Tags, split_tag

PLACEHOLDERS = frozenset(("", "_", "-", "--", "*"))
# UD's tags, and the Penn-like ones of the Indonesian corpora: proof of a column in a few rows.
_FAMILIAR_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X "
    "CC CD DT FW IN JJ MD NEG NN NND NNP NNS OD PR PRP PRP$ RB RP SC TO UH VB VBD VBG VBI VBN "
    "VBP VBT VBZ WH WP Z".split()
)
_NUMBER = re.compile(r"\d+(?:[-.,]\d+)?")
_IDENTIFIER = re.compile(r"[A-Za-z]{0,4}[-_]?\d+(?:[-.,_:]\d+)*[.):]?")  # 7, 7., 1-7, w7
_ROWS_TO_SHOW_A_TAGSET = 20


class Kind(Enum):
    WORDS = auto()
    SPAN_TAGS = auto()
    OPAQUE_TAGS = auto()
    NUMBERS = auto()  # and identifiers
    EMPTY = auto()


TAG_KINDS = (Kind.SPAN_TAGS, Kind.OPAQUE_TAGS)


def share(test: Callable[[str], object], values: Sequence[str]) -> float:
    return sum(map(bool, map(test, values))) / max(len(values), 1)


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def is_span_tag(value: str) -> bool:
    prefix, type_ = split_tag(value)
    return prefix != BARE and not type_[:1].isdigit()


def are_familiar(values: Sequence[str]) -> bool:
    lettered = [value.upper() for value in values if value[:1].isalpha()]
    return share(_FAMILIAR_TAGS.__contains__, lettered) > 0.5


def kind_of(values: Sequence[str]) -> Kind:
    if share(PLACEHOLDERS.__contains__, values) > 0.5 and not any(map(is_span_tag, values)):
        return Kind.EMPTY
    tags = Tags.of(values)
    # Words keep coming up new; a tagset soon repeats itself.
    closed = len(tags.names) <= 3 * len(values) ** 0.5
    # `e-KTP` is spelt as the end of a span, but no column has only those.
    opens = (is_span_tag(name) and split_tag(name)[0] not in "EL" for name in tags.names)
    could_be_spans = tags.mark_spans() and any(opens)
    if could_be_spans and (closed or share(is_span_tag, values) >= 0.5):
        return Kind.SPAN_TAGS
    if all(map(_IDENTIFIER.fullmatch, values)):
        return Kind.NUMBERS
    if are_familiar(values):
        return Kind.OPAQUE_TAGS
    repeats = len(values) >= max(_ROWS_TO_SHOW_A_TAGSET, 2 * len(tags.names))
    short = all(len(name) <= 30 and " " not in name for name in tags.names)
    lettered = share(lambda value: value[:1].isalpha(), values) > 0.5
    if closed and repeats and short and lettered and len(tags.names) > 1:
        return Kind.OPAQUE_TAGS
    return Kind.WORDS


def counts_up(values: Sequence[str]) -> bool:
    """Whether numbers go as those of words or sentences do: up by one, level, or back to 1."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 19]
    if len(numbers) < 2:
        return numbers in ([0], [1])
    orderly = sum(after - before in (0, 1) or after <= 1 for before, after in pairwise(numbers))
    return orderly >= 0.8 * (len(numbers) - 1)
