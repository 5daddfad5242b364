import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from support import (
    as_conll,
    assert_same_without_vnni,
    command,
    failure,
    invented_corpus,
    lines,
    run,
    tiny_encoder,
)

import idtools
from idtools.core.errors import IdtoolsError
from idtools.engine.placement import Placement
from idtools.formats.model_folder import MANIFEST, WEIGHTS
from idtools.formats.reader import Reader
from idtools.training import fitting, loop
from idtools.training import train as training
from idtools.training.corpus import read_corpus
from idtools.training.recipe import recipe_for
from idtools.training.workspace import workspace_for

QUICK = recipe_for("compact", epochs=3, batch_size=128)
ONE_CORE = training.Setting(placement=Placement(threads=1))
TINY = {"epochs": 20, "learning_rate": 5e-3, "batch_size": 128}


def read(path, tag_column=None):
    return read_corpus([(str(path), Reader().tables(str(path)))], tag_column)


def record(model):
    return json.loads((model / MANIFEST).read_text())["training"]


def score(model, path):
    return json.loads(run("eval", "--json", stdin=run("tag", "-m", model, path).stdout).stdout)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_trained_model_tags_as_well_as_its_best_epoch(model, corpus):
    facts = record(model)
    assert (
        facts["dev_score"]
        == max(facts["dev_scores"])
        == facts["dev_scores"][facts["best_epoch"] - 1]
    )
    assert facts["dev_score"] > 95
    assert score(model, corpus / "dev.conll")["f1"] == pytest.approx(facts["dev_score"], abs=1)


def test_pos_with_an_uncased_albert_that_comes_as_indobert_lite_does(tmp_path, corpus):
    encoder = tiny_encoder(tmp_path / "encoder", "albert")
    torch.save(load_file(encoder / "model.safetensors"), encoder / "pytorch_model.bin")
    (encoder / "model.safetensors").unlink()
    recipe = recipe_for("transformer", encoder=str(encoder), head="softmax", **TINY)
    training.train(tmp_path / "pos", recipe, read(corpus / "train.conll", "2"))
    assert score(tmp_path / "pos", corpus / "dev.conll")["accuracy"] > 95
    assert not load_file(tmp_path / "pos" / WEIGHTS)["crf.transitions"].any()
    assert_same_without_vnni(tmp_path / "pos")  # its layers share their weights

    word = "1\tBogor\t_\t{}\t_\t_\t_\t_\t_\t{}\n"
    text = word.format("_", "_") + "\n" + word.format("X", "_")
    [[tag]] = idtools.load(tmp_path / "pos").tag([["Bogor"]])
    expected = word.format(tag, "_") + "\n" + word.format("X", f"PredUPOS={tag}")
    assert run("tag", "-m", tmp_path / "pos", stdin=text).stdout == expected


def test_invisible_words_long_sentences_and_bioes_in_training(tmp_path, encoder):
    sentences = [[("\u00ad", "X", "O"), *rows] for rows in invented_corpus(200, 1)]
    sentences.append([row for rows in sentences[:60] for row in rows])
    (tmp_path / "train").write_text(
        run("convert", "--scheme", "bioes", stdin=as_conll(sentences)).stdout
    )
    recipe = recipe_for("transformer", encoder=str(encoder), **TINY)
    training.train(tmp_path / "model", recipe, read(tmp_path / "train"))
    found = idtools.load(tmp_path / "model").tag(
        [["\u00ad", "Budi", "Santoso", "tiba", "di", "Medan", "."]]
    )
    assert found == [["O", "B-PER", "E-PER", "O", "O", "S-LOC", "O"]]


def test_a_killed_run_resumes_to_the_same_bytes_and_spares_the_old_model(
    tmp_path, corpus, compact_model
):
    options = ["--arch", "compact", "--epochs", 30, "--threads", 1, corpus / "train.conll"]
    assert run("train", "-o", tmp_path / "calm", *options).stderr == ""
    output = shutil.copytree(compact_model, tmp_path / "killed")
    with subprocess.Popen(
        command("train", "-v", "-o", output, *options), stderr=subprocess.PIPE
    ) as process:
        assert process.stderr.readline().startswith(b"epoch 1 of 30: dev F1")
        process.kill()
    assert contents(output) == contents(compact_model)
    (output / "notes.txt").write_text("mine")
    assert run("train", "-v", "-o", output, *options).stderr.startswith("resuming")
    assert contents(output) == contents(tmp_path / "calm") | {"notes.txt": b"mine"}
    assert sorted(os.listdir(tmp_path)) == ["calm", "killed"]


class Stop(Exception):
    pass


@pytest.fixture
def trained_weights(monkeypatch, tmp_path, corpus):
    """Train as far as export, and give the weights that would have been exported."""

    def stop(learner, *_):
        raise Stop(learner.network.output.weight.detach())

    def weights(recipe, name):
        with pytest.raises(Stop) as stopped:
            training.train(tmp_path / name, recipe, read(corpus / "train.conll"), setting=ONE_CORE)
        return stopped.value.args[0]

    monkeypatch.setattr(fitting, "export", stop)
    return weights


def test_the_seed_decides_and_another_runs_checkpoint_is_ignored(trained_weights):
    first = trained_weights(QUICK, "a")
    other = trained_weights(replace(QUICK, seed=2), "a")
    assert not first.equal(other)
    assert other.equal(trained_weights(replace(QUICK, seed=2), "b"))


@pytest.mark.parametrize(("unsettled", "best"), [(0, 1), (0.75, 2)])
def test_the_best_settled_epoch_is_kept(trained_weights, monkeypatch, unsettled, best):
    seen, scores = [], iter([50.0, 90.0, 70.0])

    def scripted(trainer):
        seen.append(trainer._trainee.network.output.weight.detach().clone())
        return next(scores)

    monkeypatch.setattr(loop.Trainer, "dev_score", scripted)
    kept = trained_weights(replace(QUICK, unsettled_share=unsettled), "a")
    assert [epoch for epoch, weights in enumerate(seen) if kept.equal(weights)] == [best]


def test_a_loss_that_is_no_number_leaves_the_old_model(tmp_path, corpus, compact_model):
    output = shutil.copytree(compact_model, tmp_path / "model")
    with pytest.raises(IdtoolsError, match="--learning-rate"):
        training.train(output, replace(QUICK, learning_rate=1e20), read(corpus / "train.conll"))
    assert contents(output) == contents(compact_model)


def test_only_a_model_is_ever_replaced_and_by_one_run(tmp_path, corpus):
    (tmp_path / MANIFEST).write_text('{"name": "my web app"}')
    with pytest.raises(IdtoolsError, match="left alone"):
        training.train(tmp_path, QUICK, read(corpus / "train.conll"))
    with workspace_for(tmp_path / "model"), pytest.raises(IdtoolsError, match="another run"):
        training.train(tmp_path / "model", QUICK, read(corpus / "train.conll"))


@pytest.mark.parametrize(
    ("train", "dev", "message"),
    [
        ("a O / / b O", None, "nothing to learn"),
        ("Sari B-PER / pergi O", None, "give --dev"),
        ("Sari B-PER / pergi O", "Sari B-PERSON", "B-PERSON.*--map"),
        ("Sari B-PER / pergi O", "Sari PROPN", "span tags"),
        ("Sari B-PER / pergi O", "pergi O", "no entities"),
    ],
)
def test_data_that_cannot_train(tmp_path, train, dev, message):
    (tmp_path / "train").write_text(lines(train))
    (tmp_path / "dev").write_text(lines(dev or ""))
    with pytest.raises(IdtoolsError, match=message):
        training.train(
            tmp_path / "model", QUICK, read(tmp_path / "train"), dev and read(tmp_path / "dev")
        )
    assert sorted(os.listdir(tmp_path)) == ["dev", "train"]


def test_an_encoder_that_is_not_there(tmp_path, corpus):
    message = failure(
        "train", "-o", tmp_path / "model", "--encoder", tmp_path / "typo", corpus / "train.conll"
    )
    assert "typo: cannot be loaded" in message


def test_a_student_learns_from_its_teacher_what_the_gold_lacks(tmp_path, corpus, transformer_model):
    (tmp_path / "gold").write_text(lines("Sari B-PER / datang O / . O"))
    text = "".join(" ".join(row[0] for row in rows) + "\n" for rows in invented_corpus(600, 7))
    (tmp_path / "news.txt").write_text(text)
    held_out = [rows for rows in invented_corpus(40, 2) if len({row[2] for row in rows}) > 2][:4]
    (tmp_path / "dev").write_text(as_conll(held_out))
    options = ["--arch", "compact", "--batch-size", 128, "--dev", tmp_path / "dev"]
    options += ["--teacher", transformer_model, "--unlabelled", tmp_path / "news.txt"]
    run("train", "-o", tmp_path / "student", *options, tmp_path / "gold")
    assert score(tmp_path / "student", corpus / "dev.conll")["f1"] > 90
    dev = {tuple(row[0] for row in rows) for rows in held_out}
    unseen = [line.split() for line in text.splitlines() if tuple(line.split()) not in dev]
    assert record(tmp_path / "student")["words"] == 3 + sum(map(len, unseen))
    assert list(Path(os.environ["IDTOOLS_CACHE"]).glob("soft-labels/*/*.npy"))
