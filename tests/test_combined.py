"""Ensembles, and a quick model before a slow one."""

import json

import numpy as np
import pytest
from support import failure, invented_corpus, run, saved

import idtools
from idtools.core.block import Block
from idtools.engine.combined import Screened

SENTENCES = [[row[0] for row in rows] for rows in invented_corpus(60, 5)]
STRANGE = [["kata", "Zaki", "di", "Bank", "Medan", *["dan"] * 12, "Sari", "Barat"]]


def path_scores(tagger, block):
    """Of one arbitrary legal path, transitions and all."""
    [(_, emissions)] = tagger.emissions([block])
    path = [tagger.labels.index(tag) for tag in ("B-PER", "I-PER", "O")]
    steps = tagger.decoder.transitions[[-1, *path], [*path, -1]]
    return emissions[range(3), path].sum() + steps.sum()


def test_an_ensemble_takes_the_mean(compact_model, transformer_model):
    block, paths = Block.of([["kata", "Zaki", "di"]]), (compact_model, transformer_model, "ner")
    mean = np.mean([path_scores(idtools.load(path), block) for path in paths])
    assert path_scores(idtools.load(*paths), block) == pytest.approx(mean, abs=1e-4)


def test_one_opinion_stays_as_it_is(model, transformer_model):
    alone = idtools.load(model).entities(SENTENCES + STRANGE)
    assert idtools.load(model, model).entities(SENTENCES + STRANGE) == alone
    screened = idtools.load(transformer_model, screen=model, screen_confidence=0)
    assert screened.entities(SENTENCES + STRANGE) == alone


def test_the_model_overrules_a_screen_in_doubt(transformer_model):
    screen = idtools.load("ner")
    screen.emissions = lambda blocks: ((own, np.zeros((own.size, 7))) for own in blocks)
    model = idtools.load(transformer_model)
    assert Screened(model, screen, 0.8).tag(SENTENCES) == model.tag(SENTENCES)


@pytest.mark.parametrize(("screen", "confidence"), [("ner", 80), ("ner", -1), (None, 0.5)])
def test_a_confidence_that_means_nothing(screen, confidence):
    with pytest.raises(ValueError, match="screen_confidence"):
        idtools.load(screen=screen, screen_confidence=confidence)


def test_only_the_words_around_a_doubt_go_on(transformer_model):
    model, screen, sent = idtools.load(transformer_model), idtools.load("ner"), []
    own_emissions = model.emissions
    model.emissions = lambda blocks: own_emissions(sent.extend(b.sentences()) or b for b in blocks)
    screen.decoder.confidence = lambda emissions, *_: 1.0 * (np.arange(len(emissions)) != 9)
    words = list("abcdefghijklmnopqrstuvwxyz")
    Screened(model, screen, 0.8).tag([words[:12], words[12:]])
    assert sent == [words[4:12]]


def test_a_screened_sentence_does_not_depend_on_the_others(transformer_model):
    tagger = idtools.load(transformer_model, screen="ner")
    assert tagger.tag(SENTENCES + STRANGE) == [tagger.tag([own])[0] for own in SENTENCES + STRANGE]


def test_they_must_have_the_same_tags():
    assert "differ from those of" in failure("tag", "-m", "pos", "--screen", "ner", stdin="Ya")
    assert "needs --screen" in run("tag", "--screen-confidence", 0.5, status=2).stderr


def test_a_batch_knows_its_screen(transformer_model, tmp_path):
    text = saved(tmp_path / "text.txt", "Sari tiba di Bogor.\n")

    def words_tagged(*options):
        stats = tmp_path / "stats"
        run(
            "tag",
            "-m",
            transformer_model,
            *options,
            "--out-dir",
            tmp_path / "out",
            "--stats",
            stats,
            text,
        )
        return json.loads(stats.read_text())["words"]

    assert [words_tagged(*own) for own in ([], ["--screen", "ner"], ["--screen", "ner"])] == [
        5,
        5,
        0,
    ]


def test_a_student_learns_what_the_screened_teacher_says(transformer_model, corpus, tmp_path):
    def student(name, *teaching):
        options = "--arch", "crf", "--epochs", 3, "--unlabelled", corpus / "dev.conll"
        run("train", "-o", tmp_path / name, *options, *teaching)
        return (tmp_path / name / "weights.safetensors").read_bytes()

    screened = "--teacher", transformer_model, "--screen", "ner"
    kept = student("kept", *screened, "--screen-confidence", 0)
    assert kept == student("screen", "--teacher", "ner")
    assert kept != student("teacher", "--teacher", transformer_model)
