"""The default model's ten types, and choosing among any model's."""

import json

import numpy as np
import pytest
from support import ROOT, as_jsonl, failure, from_jsonl, run, saved

import idtools
from idtools.core.block import Block

TEN = "DATE EVENT LAW LOC MONEY ORG PER PERCENT PRODUCT TIME".split()
TEXT = (
    "Sri Mulyani membeli iPhone 16 seharga Rp 20 juta di Bandung pada 17 Agustus 2025 pukul 08.30 "
    "WIB. Menjelang Piala Dunia 2026, KPK menyebut pelanggaran UU ITE naik 5,2 persen."
)
ENTITIES = [
    ("Sri Mulyani", "PER"),
    ("iPhone 16", "PRODUCT"),
    ("Rp 20 juta", "MONEY"),
    ("Bandung", "LOC"),
    ("17 Agustus 2025", "DATE"),
    ("08.30 WIB", "TIME"),
    ("Piala Dunia 2026", "EVENT"),
    ("KPK", "ORG"),
    ("UU ITE", "LAW"),
    ("5,2 persen", "PERCENT"),
]


def entities(text, *options, key="entities"):
    [record] = from_jsonl(run("tag", *options, stdin=as_jsonl([{"text": text}])).stdout)
    assert all(text[found["start"] : found["end"]] == found["text"] for found in record[key])
    return [(found["text"], found["type"]) for found in record[key]]


@pytest.mark.parametrize(
    ("options", "types"),
    [
        ([], ["PER", "ORG", "LOC"]),
        (["--types", "all"], TEN),
        (["--types", "ALL"], TEN),
        (["--types", "per, Date,"], ["PER", "DATE"]),
        (["--types", "LAW", "--types", "MONEY"], ["LAW", "MONEY"]),
    ],
)
def test_the_types_that_are_shown(options, types):
    assert entities(TEXT, *options) == [entity for entity in ENTITIES if entity[1] in types]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("China menolak usulan Amerika Serikat.", "China/LOC|Amerika Serikat/LOC"),
        ("Tiket Piala Asia sudah habis.", ""),
        ("PresidenPrabowo Subiantomenegaskan hal itu.", "Prabowo Subianto/PER"),
        ("Harga naik akibat konflik Rusia-Ukraina.", "Rusia/LOC|Ukraina/LOC"),
        ("Ia mendarat di Bandara Soekarno-Hatta.", "Bandara Soekarno-Hatta/LOC"),
        ("Iuran <b>BPJS-nya</b> belum dibayar.", "BPJS/ORG"),
        ("Hal itu dikatakan I Wayan Sudira kemarin.", "I Wayan Sudira/PER"),
        ("Korban bernama Ni Luh Sariani.", "Ni Luh Sariani/PER"),
        ("Kapolres Bogor AKBP Budi Hartono tiba.", "Bogor/LOC|Budi Hartono/PER"),
        ("Hal itu kata Kombes Pol Agus Salim.", "Agus Salim/PER"),
        ("CONTOH.CO.ID - JAKARTA. Harga beras naik.", "CONTOH.CO.ID/ORG|JAKARTA/LOC"),
    ],
)
def test_names_as_a_reader_would_mark_them(text, expected):
    assert "|".join(map("/".join, entities(text))) == expected


def test_it_writes_bio():
    assert idtools.load().labels == ["O", "B-LOC", "I-LOC", "B-ORG", "I-ORG", "B-PER", "I-PER"]


@pytest.mark.parametrize("types", ["date,per", ["DATE", "PER"]])
def test_in_python(types):
    tagger = idtools.load(types=types)
    assert tagger.types == ["DATE", "PER"]
    assert [found.text for found in tagger.find([TEXT])[0]] == ["Sri Mulyani", "17 Agustus 2025"]
    assert tagger.tag([["Sari", "tiba", "di", "Bogor"]]) == [["B-PER", "O", "O", "O"]]


def test_any_model_takes_them():
    text = "Sari tiba di Bogor."
    assert entities(text, "-m", "ner", "--types", "LOC") == [("Bogor", "LOC")]
    assert entities(text, "-m", "ner", "-m", "ner-full", "--types", "LOC") == [("Bogor", "LOC")]
    assert entities(text, "-m", "pos", "--types", "verb", key="tokens") == [("tiba", "VERB")]
    columns = run("tag", "-m", "pos", "--types", "VERB", stdin="Sari tiba").stdout
    assert columns == "Sari\t_\ntiba\tVERB\n\n"


@pytest.mark.parametrize("types", ["PER,ORANG", ",", ""])
def test_an_unknown_type_lists_the_model_s(types, tmp_path):
    done = run("tag", "--types", types, "-o", tmp_path / "out", stdin="Ya", status=2)
    assert ", ".join(TEN) in done.stderr
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match=r"LOC, ORG, PER$"):
        idtools.load("ner", types=types)


def test_a_hidden_entity_is_surely_outside():
    block = Block.of([["Ia", "lahir", "17", "Agustus", "2025", "di", "Zorvan"]])
    tagger = idtools.load()
    [(_, shown)] = tagger.tag_blocks([block], confidence=True)
    [(_, every)] = idtools.load(types="all").tag_blocks([block], confidence=True)
    [(_, log_probabilities)] = tagger.emissions([block])
    assert shown.confidence[:6] == pytest.approx(np.exp(log_probabilities[:6, 0]), abs=1e-5)
    assert shown.confidence[6] == every.confidence[6]


def test_a_batch_is_stale_when_other_types_are_shown(tmp_path):
    text, stats = saved(tmp_path / "text.txt", "Sari tiba.\n"), tmp_path / "stats"

    def is_tagged(*options):
        run("tag", *options, "--out-dir", tmp_path / "out", "--stats", stats, text)
        return json.loads(stats.read_text())["words"] > 0

    runs = [], ["--types", "loc,org,per"], ["--types", "all"], ["--types", ",".join(TEN)]
    assert [is_tagged(*options) for options in runs] == [True, False, True, False]


def test_a_recipe_chooses_what_its_model_shows(corpus, tmp_path):
    options = "-o", tmp_path, "--arch", "crf", "--scheme", "bioes", corpus / "train.conll"
    assert "LOC, ORG, PER" in failure("train", *options, "--set", "default_types=['DATE']")
    run("train", *options, "--set", "default_types=['per']", "--set", "bio_output=true")
    sentence = ["Budi", "Santoso", "tiba", "di", "Bogor", "."]
    assert idtools.load(tmp_path).tag([sentence]) == [["B-PER", "I-PER", "O", "O", "O", "O"]]
    assert idtools.load(tmp_path, types="all").tag([sentence])[0][4] == "B-LOC"


def test_the_default_model_is_small():
    files = (ROOT / "idtools/models/ner-full").iterdir()
    assert sum(file.stat().st_size for file in files) <= 25_000_000
