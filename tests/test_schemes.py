from itertools import pairwise, product

import numpy as np
import pytest

from idtools.core.arrays import bounds_of
from idtools.core.schemes import SCHEMES, detect_scheme
from idtools.core.spans import Spans, count_shapes
from idtools.core.tags import Tags

SPELLINGS = {
    "bio": "B-PER I-PER I-PER B-PER O B-LOC B-ORG I-ORG",
    "iob1": "I-PER I-PER I-PER B-PER O I-LOC I-ORG I-ORG",
    "bioes": "B-PER I-PER E-PER S-PER O S-LOC B-ORG E-ORG",
    "bilou": "B-PER I-PER L-PER U-PER O U-LOC B-ORG L-ORG",
}
SPANS = [(0, 3, "PER"), (3, 4, "PER"), (5, 6, "LOC"), (6, 8, "ORG")]


def read(text, lengths=None):
    return Spans.read(Tags.of(text.split()), bounds_of(lengths or [len(text.split())]))


def listed(spans):
    return list(zip(spans.starts, spans.stops, spans.types.strings(), strict=True))


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_scheme_is_read_written_and_detected(name):
    assert listed(read(SPELLINGS[name])) == SPANS
    assert listed(read(SPELLINGS[name].lower())) == SPANS
    assert read(SPELLINGS["bio"]).write(SCHEMES[name]).strings() == SPELLINGS[name].split()
    assert (
        detect_scheme(count_shapes(Tags.of(SPELLINGS[name].split()), bounds_of([8]))).name == name
    )


def test_prefixes_may_come_last():
    assert listed(read("PER-B PER-I PER-B O")) == [(0, 2, "PER"), (2, 3, "PER")]


def test_bare_types():
    assert listed(read("Person Person O Place Person")) == [
        (0, 2, "Person"),
        (3, 4, "Place"),
        (4, 5, "Person"),
    ]


def test_a_span_ends_with_its_sentence():
    spans = read("I-PER I-PER I-PER", [2, 1])
    assert listed(spans) == [(0, 2, "PER"), (2, 3, "PER")]
    assert spans.write(SCHEMES["iob1"]).strings() == ["I-PER"] * 3


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
def test_the_legal_sequences_are_those_that_the_scheme_writes(scheme):
    labels = scheme.labels(["X", "Y"])
    for path in product(range(len(labels)), repeat=3):
        tags = Tags(labels, np.array(path))
        legal = all(scheme.allows(*step) for step in pairwise(["O", *tags.strings(), "O"]))
        assert legal == (Spans.read(tags, bounds_of([3])).write(scheme).strings() == tags.strings())


@pytest.mark.parametrize(
    ("text", "expected"),
    [("PRP$ VB NN", False), ("B-- NSD VSA S-- Z--", False), ("Person O", True), ("o o", True)],
)
def test_pos_tags_are_opaque(text, expected):
    assert Tags.of(text.split()).mark_spans() == expected
