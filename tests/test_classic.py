"""The CRF and the maximum-entropy tagger, their templates, and experiments over them."""

import json
import os
import statistics
import subprocess
import sys
from itertools import product

import numpy as np
import pycrfsuite
import pytest
from support import as_conll, command, failure, invented_corpus, lines, run

import idtools
from idtools.classic.templates import Templates
from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.engine.cpu import CpuTagger

SENTENCES = [[row[0] for row in rows] for rows in invented_corpus(30, 5)]
SENTENCES += [["baru"], ["kata", "baru", "di", "sini", "."]]


def emissions(tagger, sentences):
    return next(tagger.emissions([Block.of(sentences)]))[1]


@pytest.fixture(scope="module")
def maxent(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("maxent")
    options = ["--arch", "maxent", "--template", "window", "--set", "l2=3", "--tag-column", 2]
    run("train", "-o", folder, *options, corpus / "train.conll")
    return folder


def test_the_papers_preset_is_crfsuite_on_its_features(tmp_path, corpus):
    def features(words):
        padded = ["_B-2", "_B-1", *words, "_B+1", "_B+2"]
        return [[f"U{n}:{padded[at + n]}" for n in range(5)] for at in range(len(words))]

    settings = {"c2": 0.5, "max_iterations": 200, "feature.possible_transitions": True}
    trainer, theirs = pycrfsuite.Trainer(params=settings, verbose=False), pycrfsuite.Tagger()
    for rows in invented_corpus(200, 1):
        trainer.append(features([row[0] for row in rows]), [row[1] for row in rows])
    trainer.train(str(tmp_path / "theirs"))
    theirs.open(str(tmp_path / "theirs"))
    options = ["--recipe", "pisceldo", "--tag-column", 2, corpus / "train.conll"]
    run("train", "-o", tmp_path / "ours", *options)
    ours = idtools.load(tmp_path / "ours")
    for words in SENTENCES:
        assert ours.tag([words]) == [theirs.tag(features(words))]
        found = ours.decoder.log_marginals(emissions(ours, [words]), np.array([0, len(words)]))
        expected = [[theirs.marginal(tag, at) for tag in ours.labels] for at in range(len(words))]
        np.testing.assert_allclose(np.exp(found), expected, atol=1e-3)


def test_maxent_gives_each_path_the_product_of_its_left_to_right_choices(maxent):
    tagger, words = idtools.load(maxent), ["kata", "baru", "di"]
    [((rows, _), _, _)] = tagger._front_end.batches(Block.of([words]))
    scores, history = tagger.folder.tensor("table")[rows].sum(0), tagger.decoder.transitions[:, :-1]
    assert np.abs(history).max() > 0.1
    weights = np.exp(scores[:, None] + history)  # by word, tag before, and tag
    local = weights / weights.sum(2, keepdims=True)
    paths = {
        path: local[range(3), [-1, *path[:-1]], path].prod()
        for path in product(range(len(tagger.labels)), repeat=3)
    }
    assert tagger.tag([words]) == [[tagger.labels[at] for at in max(paths, key=paths.get)]]
    expected = np.zeros(scores.shape)
    for path, probability in paths.items():
        expected[range(3), path] += probability
    found = tagger.decoder.log_marginals(emissions(tagger, [words]), np.array([0, 3]))
    np.testing.assert_allclose(np.exp(found), expected, atol=1e-5)


def test_maxent_scores_alike_across_batches_and_on_the_card(maxent, card):
    tagger = idtools.load(maxent)
    whole = emissions(tagger, SENTENCES)
    tagger._front_end._size = 7
    assert isinstance(tagger, CpuTagger)
    np.testing.assert_allclose(emissions(tagger, SENTENCES), whole, atol=1e-5)
    on_card = emissions(idtools.load(maxent, device="cuda"), SENTENCES)
    np.testing.assert_allclose(on_card, whole, atol=1e-4)


@pytest.mark.parametrize("architecture", ["crf", "maxent"])
def test_entities_without_torch_and_no_label_that_the_corpus_lacks(tmp_path, architecture):
    sentences = [rows for rows in invented_corpus(300, 1) if "I-LOC" not in [r[2] for r in rows]]
    (tmp_path / "train").write_text(as_conll(sentences))
    line = command("train", "-o", tmp_path / "m", "--arch", architecture, tmp_path / "train")
    traced = subprocess.run([sys.executable, "-X", "importtime", *line[1:]], capture_output=True)
    assert traced.returncode == 0 and b" torch" not in traced.stderr
    tagger = idtools.load(tmp_path / "m")
    assert tagger.tag([["Budi", "Santoso", "tiba", "di", "Medan", "."]]) == [
        ["B-PER", "I-PER", "O", "O", "B-LOC", "O"]
    ]
    assert tagger.decoder.transitions[:, tagger.labels.index("I-LOC")].max() < -1000


def test_a_template_file_as_people_save_it(tmp_path, corpus):
    text = "# Unigram \u00e9\r\n\r\nU00:%x[-1,0]/%x[0,0] \r\n  u01:%x[ +1, Lower ]\r\n"
    (tmp_path / "t").write_bytes(text.encode("cp1252"))
    options = ["--arch", "crf", "--template", tmp_path / "t", "--tag-column", 2]
    run("train", "-o", tmp_path / "m", *options, corpus / "train.conll")
    tagger = idtools.load(tmp_path / "m")
    assert tagger.tag([["Sari", "tiba", "di", "Medan", "."]])[0][:3] == ["PROPN", "VERB", "ADP"]
    assert not tagger.decoder.transitions.any()  # there is no B


def test_features_stop_at_the_sentence_and_tell_their_order():
    templates = Templates.parse(["U:%x[-1,0]/%x[1,0]"], "t")
    block = Block.of([list("axb"), list("bya"), list("azb"), list("q"), list("r")])
    [keys] = templates.features(templates.describe(block.tokens), block.bounds)
    assert keys[1] == keys[7] != keys[4]
    assert keys[9] == keys[10]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("U01:%x[0,1]", "t:2: there is no column '1'"),
        ("U01:%x[0]", "t:2: .* is no template"),
        ("U01:x[0,0]", "t:2: .* is no template"),
        ("word", "t:2: .* is no template"),
        ("U01:%x[99,0]", "t:2: the offset 99"),
        ("B01:%x[0,0]", "t:2: .*only B itself"),
        ("B", "has 0 U templates"),
    ],
)
def test_bad_templates(line, message):
    with pytest.raises(DataError, match=message):
        Templates.parse(["# title", line], "t")


def table(*options):
    return [line.split("\t") for line in run("train", *options).stdout.splitlines()]


def test_folds_test_each_sentence_once_on_a_model_that_never_saw_it(tmp_path):
    text = "".join(f"di\tADP\nw{n}\tNOUN\n\n" for n in range(6))
    (tmp_path / "pos").write_text(text)
    rows = table("-o", tmp_path / "runs", "--arch", "crf", "--folds", 3, tmp_path / "pos")
    assert rows[0] == ["fraction", "fold", "seed", "accuracy", "known", "unknown"]
    assert [row[1] for row in rows[1:]] == ["1", "2", "3", "mean", "sd"]
    assert rows[4][3:] == ["100.00"] * 3  # there would be no unknown word, had it seen the fold
    manifests = sorted((tmp_path / "runs").glob("*/manifest.json"))
    records = [json.loads(path.read_text())["training"] for path in manifests]
    assert [record["words"] for record in records] == [8, 8, 8]
    assert len({record["data"]["train"] for record in records}) == 3


def test_a_learning_curve_is_scored_as_id_eval_does_and_redoes_only_what_changed(tmp_path, corpus):
    options = ["-o", tmp_path, "--arch", "crf", "--test", corpus / "dev.conll"]
    options += [corpus / "train.conll", "--fraction", "0.01,1", "--seeds"]
    rows = table(*options, 3)
    small = [float(row[3]) for row in rows[1:4]]
    assert max(small) < float(rows[-2][3]) == 100
    assert len(set(small)) > 1
    expected = [statistics.mean(small), statistics.stdev(small)]
    assert [float(row[3]) for row in rows[4:6]] == pytest.approx(expected, abs=0.02)
    model = tmp_path / "fraction-0.01-seed-2"
    tagged = run("tag", "-m", model, corpus / "dev.conll").stdout
    assert small[1] == round(json.loads(run("eval", "--json", stdin=tagged).stdout)["f1"], 2)

    made = os.stat(model).st_ino, os.stat(model).st_mtime_ns
    assert table(*options, 2)[1:3] == rows[1:3]
    assert (os.stat(model).st_ino, os.stat(model).st_mtime_ns) == made
    table(*options, 2, "--set", "l2=5")
    assert (os.stat(model).st_ino, os.stat(model).st_mtime_ns) != made
    assert "is a model" in failure("train", *options, 1, "-o", model)


def test_no_test_sentence_is_labelled_for_a_student(tmp_path, maxent):
    (tmp_path / "gold").write_text("tiba\tVERB\ndi\tADP\n")
    (tmp_path / "test").write_text("Sari\tPROPN\ntiba\tVERB\n")
    (tmp_path / "text").write_text("SARI tiba.\nharga beras naik\n")
    options = ["--arch", "crf", "--teacher", maxent, "--unlabelled", tmp_path / "text"]
    table("-o", tmp_path / "runs", *options, "--test", tmp_path / "test", tmp_path / "gold")
    assert idtools.load(tmp_path / "runs/seed-1").folder.manifest.training["words"] == 2 + 3


def test_a_rare_dev_tag_that_training_lacks_is_named(tmp_path, corpus):
    (tmp_path / "dev").write_text((corpus / "dev.conll").read_text() + "Natal PROPN B-EVENT\n")
    options = ["--arch", "crf", "--dev", tmp_path / "dev", corpus / "train.conll"]
    assert "never shows B-EVENT" in run("train", "-o", tmp_path / "m", *options).stderr


def test_known_and_unknown_words(tmp_path):
    (tmp_path / "train").write_text(lines("ia PRP / makan VB"))
    tagged = lines("ia PRP PRP / makan VB NN / Makan VB VB / nasi NN NN / ia PRP PRP")
    found = json.loads(run("eval", "--json", "--train", tmp_path / "train", stdin=tagged).stdout)
    assert found["known"] == {"accuracy": pytest.approx(200 / 3), "tokens": 3}
    assert found["unknown"] == {"accuracy": 100, "tokens": 2}
    report = run("eval", "--train", tmp_path / "train", stdin=tagged).stdout
    assert "unknown words: accuracy 100.00, over 2 tokens" in report


PISCELDO = "buku\tNNC\nair\tNNU\nmakan\tVBT\n,\t,\ndua\tCDP\n"


def test_the_papers_merges():
    found = run("convert", "--map", "pisceldo", stdin=PISCELDO).stdout
    assert found.split()[1::2] == ["NN", "NN", "VB", ",", "CD"]


@pytest.mark.parametrize(
    "text",
    [
        "NNC\tNN\n,\tZ\n",
        "\ufeff# merges\r\n\r\nNNC NN\r\n,   Z \r\n",
        "NNC=NN\n,=Z",
        "NNC = NN\n, -> Z\n",
        'old,new\nNNC,NN\n,\n",",Z\n',
        "NNC=NN, ,=Z\n",
        'NNC= NN  # nouns\n"," = "Z"\n',
        "NNC =NN\n,: Z\n",
        '"NNC"\t"NN"\n,\tZ\n',
        "NNC; NN\n,;Z\n",
    ],
)
def test_a_map_file_as_people_write_it(tmp_path, text):
    (tmp_path / "map").write_text(text)
    found = run("convert", "--map", tmp_path / "map", stdin=PISCELDO).stdout
    assert found.split()[1::2] == ["NN", "NNU", "VBT", "Z", "CDP"]


def test_an_empty_map_renames_nothing():
    assert run("convert", "--map", "", stdin=PISCELDO).stdout == PISCELDO


def test_bad_map_files(tmp_path):
    for line in ("NNU", "NNU,NNG NN", "NNU NN VB", "NNU="):
        (tmp_path / "map").write_text(f"NNC NN\n{line}\n")
        assert "map:2: expected an old tag" in failure("convert", "--map", tmp_path / "map")
    assert "the presets: pisceldo" in failure("convert", "--map", tmp_path / "typo")
