"""Model folders, whole and broken, and Hugging Face's."""

import json
import os
import pickle
import shutil

import pytest
import torch
import transformers
from support import failure, invented_corpus, run, tiny_encoder

import idtools
from idtools.core.block import Block
from idtools.core.errors import ModelError
from idtools.formats.model_folder import GRAPH, MANIFEST, WEIGHTS

SENTENCES = [[row[0] for row in sentence] for sentence in invented_corpus(20, 3)]


@pytest.fixture
def copy(compact_model, tmp_path):
    return shutil.copytree(compact_model, tmp_path / "copy")


def test_a_copied_folder_needs_nothing_else(model, tmp_path):
    shutil.copytree(model, tmp_path / "copy")
    environment = {"HOME": str(tmp_path / "absent"), "HF_HUB_OFFLINE": "1"}
    assert run(
        "tag", "-m", "copy", stdin="Sari tiba di Bogor.", cwd=tmp_path, env=environment
    ).stdout.startswith("Sari\tB-PER\n")
    assert os.listdir(tmp_path) == ["copy"]
    assert b"site-packages" not in (model / GRAPH).read_bytes()


@pytest.mark.parametrize("name", [WEIGHTS, GRAPH, MANIFEST])
def test_a_truncated_file(copy, name):
    os.truncate(copy / name, 100)
    assert f"{name}: is truncated" in failure("tag", "-m", copy)


@pytest.mark.parametrize("name", [WEIGHTS, GRAPH])
def test_a_damaged_or_missing_file(copy, name):
    (copy / name).write_bytes(b"\xff" * (copy / name).stat().st_size)
    assert f"{name}: is damaged" in failure("tag", "-m", copy)
    (copy / name).unlink()
    assert f"{name}: is missing" in failure("tag", "-m", copy)


def test_a_newer_format(copy):
    (copy / MANIFEST).write_text(json.dumps({"format_version": 99, "anything": "else"}))
    assert "format 99, newer" in failure("tag", "-m", copy)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("place", ["file", "folder", "weights", "hub folder"])
def test_a_pickle_is_refused_unopened(copy, tmp_path, place):
    trap = pickle.dumps(Trap(tmp_path / "sprung"))
    (tmp_path / "flair").mkdir()
    (tmp_path / "flair/final-model.pt").write_bytes(trap)
    (copy / WEIGHTS).write_bytes(trap)
    if place == "hub folder":
        (tmp_path / "flair/config.json").write_text("{}")
    name = {"file": "flair/final-model.pt", "weights": "copy"}.get(place, "flair")
    assert "is a pickle" in failure("tag", "-m", tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_a_mistyped_folder_is_not_sought_on_the_hub(tmp_path):
    (tmp_path / "models").mkdir()
    assert "no such model folder" in failure("tag", "-m", "models/typo", cwd=tmp_path)
    assert "no such model folder" in failure("tag", "-m", "typo", cwd=tmp_path)


def test_a_hugging_face_model_scores_as_it_does_in_transformers(tmp_path):
    labels = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    folder = tiny_encoder(tmp_path / "hub", "bert", labels)
    theirs = transformers.AutoModelForTokenClassification.from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    for precision, tolerance in (("fp32", 1e-4), ("int8", 0.05)):
        ours = idtools.load(folder, precision=precision)
        for words in [*SENTENCES, ["Sarinah", "(", "x-1", ")"]]:
            encoded = tokenizer(words, is_split_into_words=True, return_tensors="pt")
            firsts = [encoded.word_ids().index(word) for word in range(len(words))]
            found = torch.from_numpy(next(ours.emissions([Block.of([words])]))[1])
            torch.testing.assert_close(
                found, theirs(**encoded).logits[0, firsts], atol=tolerance, rtol=0
            )
    report = run(
        "tag", "-m", folder, stdin="Ya", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert " torch\n" not in report, "once converted, it is cached"


def test_a_model_trained_on_iob1_may_start_a_name_with_i(tmp_path):
    folder = tiny_encoder(tmp_path / "hub", "bert", ["O", "B-PER", "I-PER"])
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    model.classifier.bias.data[2] = 20
    model.save_pretrained(folder)
    assert idtools.load(folder).tag([["Sari", "Dewi"]]) == [["I-PER", "I-PER"]]


def test_a_bare_encoder_is_no_tagger(encoder):
    with pytest.raises(ModelError, match="no token-classification model"):
        idtools.load(encoder)
