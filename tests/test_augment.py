from random import Random

import numpy as np
import pytest
from support import NAMES, invented_corpus

from idtools.core.block import Block
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.training.augment import (
    Word,
    augment,
    drop_address_commas,
    glue_brackets,
    split_brackets,
)
from idtools.training.examples import Examples, Targets
from idtools.training.headlines import Verbs, headline
from idtools.training.recipe import Recipe

ALWAYS = Recipe(case_rate=1, punctuation_rate=1, swap_rate=0.5)


def words(text):
    """`a/1` is the word `a`, in span 1."""
    return [Word(word.split("/")[0], 0, int((word + "/-1").split("/")[1])) for word in text.split()]


@pytest.mark.parametrize(
    ("glued", "split"),
    [
        ("Komisi/1 (KPK)/1 tiba", "Komisi/1 (/1 KPK/1 )/1 tiba"),
        ("Joko/1 (Jokowi)/2 tiba", "Joko/1 ( Jokowi/2 ) tiba"),
        ("(di Bogor)/1", "( di Bogor/1 )"),
        ("PT/1 (Persero)/1 Tbk/1", "PT/1 (/1 Persero/1 )/1 Tbk/1"),
    ],
)
def test_brackets(glued, split):
    assert split_brackets(words(glued)) == words(split)
    assert glue_brackets(words(split)) == words(glued)


def examples_in(scheme, column=2):
    corpus = invented_corpus(300, 0)
    block = Block.of([[row[0] for row in rows] for rows in corpus])
    tags = Tags.of([row[column] for rows in corpus for row in rows])
    tags = Spans.read(tags, block.bounds).write(scheme) if scheme else tags
    targets = Targets.of(list(tags.names), scheme)
    return Examples(block.tokens, block.bounds, tags.ids), targets


@pytest.mark.parametrize("scheme", ["bio", "bioes"])
def test_names_keep_their_labels_whatever_changes(scheme):
    examples, targets = examples_in(SCHEMES[scheme])
    varied = augment(examples, targets, ALWAYS, Random(0))
    spans = varied.spans(targets)
    assert spans.types.counts() == examples.spans(targets).types.counts()
    assert targets.ids_of(spans.write(targets.scheme)).tolist() == varied.rows.tolist()
    for start, stop, type_ in zip(spans.starts, spans.stops, spans.types.strings(), strict=True):
        assert " ".join(varied.tokens[start:stop]).lower() in map(str.lower, NAMES[type_])
    assert {"TIBA", "Tiba", "bogor", '"'} <= set(varied.tokens)


def test_pos_tags_stay_with_their_words():
    examples, targets = examples_in(None, column=1)
    varied = augment(examples, targets, ALWAYS, Random(0))
    pairs = [
        set(zip(map(str.lower, found.tokens), found.rows, strict=True))
        for found in (examples, varied)
    ]
    assert pairs[1] <= pairs[0]
    assert varied.tokens != examples.tokens


def test_a_teachers_doubts_survive():
    scheme = SCHEMES["bio"]
    soft = np.log([[0.3, 0.6, 0.1], [0.8, 0.1, 0.1]]).astype(np.float16)
    targets = Targets.of(scheme.labels(["PER"]), scheme, [soft])
    examples = Examples(["Sari", "tiba"], np.array([0, 2]), np.array([3, 4]))
    varied = augment(examples, targets, ALWAYS, Random(0))
    assert [row for row in varied.rows if row] == [3, 4]


def test_a_sentence_as_a_headline():
    words = "Banjir telah merendam ratusan rumah di Kota Bekasi , kata warga .".split()
    verbs = Verbs({*words, "direndam", "menyapukan", "disapukan", "mention", "mereka"})
    assert verbs.roots == {"merendam": "rendam", "menyapukan": "sapukan"}
    in_name = [word in ("Kota", "Bekasi") for word in words]
    found = headline(words, in_name, verbs, Random(0))
    assert found == [(0, "Banjir"), (2, "rendam"), (6, "Kota"), (7, "Bekasi")]
    assert headline(words, in_name, Verbs(set()), Random(0)) == []


def test_only_an_address_loses_its_commas():
    found = drop_address_commas(words("Sari/1 , Budi/2 di Depok/3 , Bogor/4 , kata Ani/5 , Agus/6"))
    assert found == words("Sari/1 , Budi/2 di Depok/3 Bogor/4 , kata Ani/5 , Agus/6")
