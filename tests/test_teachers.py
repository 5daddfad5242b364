import numpy as np
import pytest
from support import invented_corpus, run, saved

import idtools
from idtools.core.block import Block
from idtools.training.corpus import Corpus
from idtools.training.lessons import gold_lessons, with_soft_labels
from idtools.training.recipe import recipe_for
from idtools.training.teachers import verdicts


def probabilities(teachers, blocks):
    return np.exp(verdicts(teachers, blocks, vote=False)[0].log_probabilities)


def test_soft_labels_are_the_teachers_mean_and_are_worked_out_once(
    compact_model, transformer_model
):
    teachers = [idtools.load(compact_model), idtools.load(transformer_model)]
    blocks = [Block.of([["Wati", "ke", "Contoh"], ["Maju"]]), Block.of([["Barat", "Santoso"]])]
    each = [probabilities([teacher], blocks) for teacher in teachers]
    for teacher, found in zip(teachers, each, strict=True):
        emissions = next(teacher.emissions(blocks))[1]
        expected = np.exp(teacher.decoder.log_marginals(emissions, blocks[0].bounds))
        np.testing.assert_allclose(found, expected, atol=2e-3)
        teacher.decoder = None  # any further labelling would fail
    np.testing.assert_allclose(probabilities(teachers, blocks), np.mean(each, 0), atol=2e-3)


def test_a_vote_is_the_majority_s_tags_with_the_teachers_confidence(compact_model):
    ours, other = idtools.load(compact_model), idtools.load("ner")
    blocks = [Block.of([["Kemarin", "Megawati", "ke", "Makassar", "dengan", "Golkar"], ["Ya"]])]
    expected = [tag for tags in other.tag(blocks[0].sentences()) for tag in tags]
    assert expected != [tag for tags in ours.tag(blocks[0].sentences()) for tag in tags]
    [voted] = verdicts([ours, other, other], blocks, vote=True)
    won = voted.log_probabilities.argmax(1)
    assert [ours.labels[label] for label in won] == expected
    assert (voted.log_probabilities.max(1) == 0).all()
    mean = probabilities([ours, other, other], blocks)
    np.testing.assert_allclose(voted.confidence, mean[np.arange(7), won], atol=2e-3)


@pytest.mark.parametrize(
    "options", [["--arch", "compact", "--batch-size", 128], ["--arch", "crf", "--vote"]]
)
def test_a_student_needs_no_labels(compact_model, corpus, tmp_path, options):
    text = "".join(" ".join(row[0] for row in own) + "\n" for own in invented_corpus(200, 5))
    lessons = "--teacher", compact_model, "--unlabelled", saved(tmp_path / "text.txt", text)
    assert "stdin is empty" in run("train", "-o", tmp_path / "student", *lessons, *options).stderr
    guesses = run("tag", "-m", tmp_path / "student", corpus / "dev.conll").stdout
    assert float(run("eval", stdin=guesses).stdout.split("overall")[1].split()[2]) > 90


def test_unsure_sentences_are_left_out(compact_model):
    teacher = idtools.load(compact_model)
    block = Block.of(
        [[row[0] for row in own] for own in invented_corpus(30, 5)] + [["Maju", "Wati"]]
    )
    least = np.minimum.reduceat(probabilities([teacher], [block]).max(1), block.bounds[:-1])
    bar = (least[-1] + least[:-1].min()) / 2
    assert least[-1] < bar

    def learnt(confidence):
        recipe = recipe_for("crf", True, min_confidence=confidence)
        gold = gold_lessons(Corpus.empty(True), None, recipe, [teacher])
        return with_soft_labels(gold, recipe, [teacher], [block]).examples.sentences()

    assert learnt(0) == block.sentences()
    assert learnt(bar) == block.sentences()[:-1]
