"""A few corrected sentences teach a bundled model their names, and change nothing else."""

import json

import numpy as np
import pytest
from support import failure, invented_corpus, run, saved, tagged

import idtools
from idtools.core.block import Block

CORRECTIONS = tagged(
    "Mereka tiba di Zorvanta/B-ORG pada Senin , 17 Agustus 2025 .",
    "Hal itu dikatakan Quilbar/B-LOC Mentasi/I-LOC kemarin .",
    "Ia makan grompel/B-PER setiap pagi .",
)


def train(folder, *options, text=CORRECTIONS):
    run("train", "-o", folder / "model", *options, saved(folder / "corrections.conll", text))
    return folder / "model"


@pytest.fixture(scope="module", params=["ner-full", "ner"])
def models(request, tmp_path_factory):
    return request.param, train(tmp_path_factory.mktemp("corrected"), "--init", request.param)


def test_the_names_are_learnt_for_other_sentences_too(models):
    text = "Kantor Zorvanta tutup. Kami menuju Quilbar Mentasi. Ayah memanggil grompel."
    before, after = (
        {(found.text, found.type) for found in idtools.load(model).find([text])[0]}
        for model in models
    )
    assert after == {("Zorvanta", "ORG"), ("Quilbar Mentasi", "LOC"), ("grompel", "PER")} != before


def test_other_words_keep_their_scores_and_hidden_types_stay(models):
    sentences = [[row[0] for row in rows] for rows in invented_corpus(50, 4)]
    block = Block.of([*sentences, "Wrakso lahir pada Senin , 17 Agustus 2025 .".split()])
    before, after = (idtools.load(model, types="all") for model in models)
    assert np.array_equal(next(before.emissions([block]))[1], next(after.emissions([block]))[1])
    assert idtools.load(models[0]).labels == idtools.load(models[1]).labels


def test_corrections_add_up(models, tmp_path):
    again = train(tmp_path, "--init", models[1], text=tagged("Ia minum blurka/B-ORG dingin ."))
    [found] = idtools.load(again).find(["Kantor Zorvanta menjual blurka."])
    assert [(name.text, name.type) for name in found] == [("Zorvanta", "ORG"), ("blurka", "ORG")]


def test_a_new_type_trains_the_whole_network(tmp_path):
    text = CORRECTIONS + tagged("Ia sakit tifus/B-DISEASE .")
    done = run("train", "-o", tmp_path, "--init", "ner", "--epochs", 1, stdin=text * 5)
    assert "ner has no DISEASE" in done.stderr
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert "B-DISEASE" in manifest["labels"]
    assert not manifest["training"]["recipe"]["corrections"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--arch", "compact"], "need --init"),
        (["--init", "ner", "--head", "crf"], "head: not with"),
    ],
)
def test_options_that_do_not_go_with_corrections(options, cause, tmp_path):
    options = "-o", tmp_path, "--set", "corrections=true", *options
    assert cause in run("train", *options, stdin=CORRECTIONS, status=2).stderr


def test_a_type_that_was_hidden_is_not_unlearnt(tmp_path):
    shown = run("tag", "--types", "PER", stdin="Sari Dewi tiba di Bogor.\n" * 5).stdout
    assert "nothing to correct" in failure(
        "train", "-o", tmp_path, "--init", "ner-full", stdin=shown
    )
