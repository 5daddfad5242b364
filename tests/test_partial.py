"""Learning from corpora in which some labels are unknown."""

import json
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from support import as_conll, failure, from_jsonl, invented_corpus, run, tagged, untagged

from idtools.core.schemes import SCHEMES, legal_transitions
from idtools.neural.crf import CRF
from idtools.neural.device import CPU

LABELS = SCHEMES["bio"].labels(["PER", "LOC"])


@pytest.mark.parametrize("on_card", [False, True])
def test_the_partial_loss_sums_over_every_path_that_fits(on_card, request):
    device = request.getfixturevalue("card") if on_card else CPU
    torch.manual_seed(0)
    crf = CRF(torch.from_numpy(legal_transitions(LABELS, SCHEMES["bio"])))
    crf.transitions.data.normal_()
    emissions = torch.randn(4, len(LABELS), requires_grad=True)
    labels, is_unknown = torch.tensor([1, 0, 0, 0]), torch.tensor([False, True, False, True])
    paths = torch.tensor([[1, a, 0, b] for a, b in product(range(len(LABELS)), repeat=2)])
    mask = torch.ones(paths.shape, dtype=torch.bool)
    wanted = -crf.log_likelihood(emissions.expand(len(paths), -1, -1), paths, mask).logsumexp(0)
    inputs = (own.to(device.place) for own in (emissions, labels, is_unknown))
    loss = crf.to(device.place).partial_loss(*inputs, np.array([0, 4]), device)
    assert loss.item() == pytest.approx(wanted.item(), abs=1e-4)
    gradients = (torch.autograd.grad(own, emissions)[0] for own in (loss, wanted))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


def with_most_names(hidden_as):
    return as_conll(
        [(word, hidden_as if number % 4 and tag != "O" else tag) for word, _, tag in rows]
        for number, rows in enumerate(invented_corpus(300, 3))
    )


@pytest.mark.parametrize(
    ("hidden_as", "head", "recalls"),
    [("?", "crf", True), ("?", "softmax", True), ("O", "crf", False)],
)
def test_unknown_labels_do_not_teach_that_names_are_none(
    hidden_as, head, recalls, corpus, tmp_path
):
    options = "--arch", "compact", "--epochs", 8, "--batch-size", 128, "--head", head
    run("train", "-o", tmp_path, *options, stdin=with_most_names(hidden_as))
    output = run("tag", "-m", tmp_path, corpus / "dev.conll").stdout
    recall = json.loads(run("eval", "--json", stdin=output).stdout)["recall"]
    assert recall > 90 if recalls else recall < 40
    assert "?" not in json.loads((tmp_path / "manifest.json").read_text())["labels"]


def test_what_needs_known_labels_says_so(tmp_path):
    partial = tagged("Sari/B-PER dan Zaki/? pergi")
    assert "cannot learn from unknown" in failure(
        "train", "--arch", "crf", "-o", tmp_path, stdin=partial
    )
    assert ":3: " in failure("convert", "--to", "inline", stdin=partial)
    assert "every label known" in failure("eval", stdin="Sari B-PER B-PER\nZaki ? O\nke O O\n")


def test_they_survive_conversion_and_predict_nothing():
    done = run("convert", "--scheme", "bioes", stdin=tagged("Sari/B-PER dan Zaki/? pergi"))
    assert untagged(done.stdout) == ["Sari/S-PER dan Zaki/? pergi"]
    scores = run("eval", "--json", stdin="Sari B-PER B-PER\ndan O ?\nZaki B-PER ?\n").stdout
    assert [json.loads(scores)[key] for key in ("precision", "recall")] == [100, 50]


def test_a_model_has_its_learning_curve(model):
    curve = from_jsonl((model / "curve.jsonl").read_text())
    manifest = json.loads((model / "manifest.json").read_text())
    assert [own["dev_f1"] for own in curve] == manifest["training"]["dev_scores"]
    assert [own["epoch"] for own in curve if own["kept"]] == [manifest["training"]["best_epoch"]]
    assert 0 < curve[-1]["loss"] < curve[0]["loss"] / 2
    drawn = ElementTree.parse(model / "curve.svg").findall(".//{*}polyline")
    assert [len(line.get("points").split()) for line in drawn] == [len(curve)] * 2
    assert not [name for name in manifest["files"] if name.startswith("curve")]


def test_so_has_a_crf(corpus, tmp_path):
    run("train", "--arch", "crf", "--epochs", 9, "-o", tmp_path, corpus / "train.conll")
    losses = [own["loss"] for own in from_jsonl((tmp_path / "curve.jsonl").read_text())]
    assert (len(losses), sorted(losses, reverse=True)) == (9, losses)
