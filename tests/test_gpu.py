"""The CUDA back end: on the GPU, or without one under Triton's interpreter."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from support import ROOT, as_conll, as_jsonl, failure, invented_corpus, run, tiny_encoder, tree

import idtools
from idtools.core.block import Block
from idtools.core.errors import IdtoolsError
from idtools.engine.cuda.batches import PackedSubwords
from idtools.engine.cuda.loading import load_on_card
from idtools.engine.placement import Placement
from idtools.formats.model_folder import MANIFEST, WEIGHTS, Manifest, ModelFolder
from idtools.formats.model_writer import write_manifest
from idtools.formats.reader import Reader
from idtools.neural import device
from idtools.neural.pretrained import load_encoder, load_tokenizer
from idtools.training import loop
from idtools.training.corpus import read_corpus
from idtools.training.objectives import Tagging
from idtools.training.recipe import recipe_for
from idtools.training.train import Setting, train
from idtools.training.transformer_learner import transformer_learner

CORPUS = invented_corpus(12, 5)
SENTENCES = [[row[0] for row in sentence] for sentence in CORPUS]
# One word; more than a tile; more than a window; words with no subwords or a control's spelling.
AWKWARD = [["Sari"], ["dan"] * 40, ["hujan"] * 90 + ["Medan"], ["\u00ad", "<s>", "x" * 5000]]
NO_CARD = os.environ | {"TRITON_INTERPRET": "0", "CUDA_VISIBLE_DEVICES": ""}


def emissions(tagger, sentences):
    return next(tagger.emissions([Block.of(sentences)]))[1]


def random_model(folder, kind, **shape):
    """A model folder without a graph, in which every weight matters, biases and norms too."""
    encoder, labels = tiny_encoder(folder / "encoder", kind, **shape), ["A", "B", "C"]
    legal = torch.ones((4, 4), dtype=torch.bool)
    learner = transformer_learner(
        str(encoder), load_encoder(str(encoder), labels), load_tokenizer(str(encoder)), legal
    )
    for weight in learner.network.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    (folder / "model").mkdir()
    save_file(learner.network.stored(), folder / "model" / WEIGHTS)
    for name, text in learner.files.items():
        (folder / "model" / name).write_text(text, "utf-8")
    settings = learner.network.settings() | learner.settings
    write_manifest(folder / "model", Manifest("transformer", labels, None, settings))
    return folder / "model"


@pytest.mark.parametrize(
    ("kind", "shape", "is_packed"),
    [
        ("xlm-roberta", {"hidden_size": 128}, True),
        ("bert", {"hidden_size": 78, "num_attention_heads": 3}, True),
        ("bert", {"hidden_act": "relu"}, False),
        ("albert", {}, False),
    ],
)
def test_scores_follow_the_torch_network(tmp_path, card, kind, shape, is_packed):
    model = random_model(tmp_path, kind, **shape)
    tagger = idtools.load(model, device="cuda")
    assert isinstance(tagger._front_end, PackedSubwords) == is_packed
    exact = emissions(idtools.load(model, precision="fp32"), AWKWARD)
    np.testing.assert_allclose(emissions(tagger, AWKWARD), exact, atol=0.02 * exact.std())
    in_fp32 = idtools.load(model, device="cuda", precision="fp32")
    np.testing.assert_allclose(emissions(in_fp32, AWKWARD), exact, atol=1e-4)


@pytest.mark.parametrize("has_kernels", [True, False])
def test_tags_and_confidence_are_the_references(model, card, has_kernels):
    tagger = load_on_card(ModelFolder(model), replace(card, has_kernels=has_kernels), "fp16")
    expected = idtools.load(model, precision="fp32").entities(SENTENCES)
    assert sum(map(len, expected)) > 10
    for found, wanted in zip(tagger.entities(SENTENCES), expected, strict=True):
        assert [entity[:-1] for entity in found] == [entity[:-1] for entity in wanted]
        assert [e.confidence for e in found] == pytest.approx(
            [e.confidence for e in wanted], abs=0.01
        )


def test_a_pause_flushes_the_blocks_before_it(compact_model, card):
    def blocks():
        yield Block.of(SENTENCES[:1])
        yield Block.of([])
        pytest.fail("it read on past a pause")

    tagged = idtools.load(compact_model, device="cuda").tag_blocks(blocks(), confidence=True)
    assert [len(next(tagged)[1].tags) for _ in range(2)] == [len(SENTENCES[0]), 0]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the interpreter's, on the NaNs
def test_overflow_is_an_error_and_no_tags(tmp_path, transformer_model, card):
    model = shutil.copytree(transformer_model, tmp_path / "model")
    weights = load_file(model / WEIGHTS)
    weights["model.classifier.weight"] *= 1e7
    save_file(weights, model / WEIGHTS)
    with pytest.raises(IdtoolsError, match="overflow fp16: try --precision fp32"):
        idtools.load(model, device="cuda").tag(SENTENCES[:1])
    assert idtools.load(model, device="cuda", precision="fp32").tag([["Sari"]])


def test_the_command_and_its_workers(tmp_path, transformer_model, card):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conll").write_text(as_conll(CORPUS[:3]))
    (tmp_path / "in/b.jsonl").write_text(as_jsonl([{"text": "Sari tiba di Medan."}]))
    options = ["-m", transformer_model, "--stats", tmp_path / "stats", tmp_path / "in"]
    run("tag", "--out-dir", tmp_path / "cpu", *options)
    run("tag", "--out-dir", tmp_path / "gpu", "--device", "cuda", "--jobs", 2, *options)
    on_cpu, on_card = tree(tmp_path / "cpu"), tree(tmp_path / "gpu")
    assert [on_card[name] == on_cpu[name] for name in ("a.conll", "b.jsonl")] == [True, True]

    def redone(*more):
        run("tag", "--out-dir", tmp_path / "gpu", *more, *options)
        return json.loads((tmp_path / "stats").read_text())["files"]["tagged"]

    assert redone("--device", "cuda", "--precision", "fp16") == 0
    assert redone() == 2


def test_without_a_card_cuda_is_one_error_and_writes_nothing(tmp_path, corpus):
    files = corpus / "train.conll", corpus / "dev.conll"
    for name, *options in (["tag", "--out-dir", tmp_path], ["train", "-o", tmp_path / "model"]):
        assert "--device cuda " in failure(name, "--device", "cuda", *options, *files, env=NO_CARD)
    assert not list(tmp_path.glob("*.conll")) + list(tmp_path.glob("*model*"))


@pytest.mark.parametrize("wrong", [("cpu", "fp16"), ("cuda", "int8")])
def test_a_precision_that_the_device_lacks(wrong):
    run("tag", "--device", wrong[0], "--precision", wrong[1], status=2)
    with pytest.raises(ValueError, match="the precision on"):
        idtools.load(device=wrong[0], precision=wrong[1])


@pytest.mark.parametrize(
    ("placement", "is_heavy", "takes_card"),
    [
        (Placement(), True, False),
        (Placement("auto"), True, True),
        (Placement("auto", input_bytes=1 << 30), True, True),
        (Placement("auto", input_bytes=1000), True, False),
        (Placement("auto", "int8"), True, False),
        (Placement("auto", input_bytes=1 << 30), False, False),
        (Placement("cuda", input_bytes=10), False, True),
    ],
)
def test_who_takes_the_card(card, placement, is_heavy, takes_card):
    assert placement.card(is_heavy) == (card if takes_card else None)


def test_auto_without_a_card_is_the_cpu(transformer_model):
    options = {"stdin": as_conll(CORPUS), "env": NO_CARD}
    found = run("tag", "-m", transformer_model, "--device", "auto", **options)
    assert found.stdout == run("tag", "-m", transformer_model, **options).stdout


def test_workers_take_the_cards_in_turn():
    cuda = {
        "is_available": lambda: True,
        "device_count": lambda: 2,
        "get_device_capability": lambda card: [(9, 0), (6, 1)][card.index],
    }
    with mock.patch.multiple(torch.cuda, **cuda), mock.patch.dict(os.environ, NO_CARD, CC="cc"):
        cards = [device.find_card(worker) for worker in range(3)]
    assert [card.place.index for card in cards] == [0, 1, 0]
    assert not cards[1].has_kernels


def test_a_card_that_cannot_be_opened_is_one_line():
    with pytest.raises(IdtoolsError, match=r"failed: CUDA error: busy$"), device.CPU.in_use():
        raise torch.AcceleratorError("CUDA error: busy\nAdvice on debugging")


def test_fused_attention_is_for_the_card_alone(encoder):
    name, legal = str(encoder), torch.ones((3, 3), dtype=torch.bool)
    model = load_encoder(name, ["A", "B"])
    learner = transformer_learner(name, model, load_tokenizer(name), legal)
    with mock.patch.object(device.Device, "is_card", True):
        learner.on(device.CPU)
    assert model.config._attn_implementation == "sdpa"
    learner.on(device.CPU)
    assert model.config._attn_implementation == "eager"


def gold(path, sentences):
    path.write_text(as_conll(sentences))
    return read_corpus([(str(path), Reader().tables(str(path)))], None)


def trained(folder, placement):
    """The weights after a few steps, short of export."""
    recipe = recipe_for("compact", epochs=2, batch_size=64, dropout=0.0, forgetting=1e-9)
    corpus = gold(folder.with_suffix(".conll"), CORPUS)
    with mock.patch("idtools.training.export._trace"):
        train(folder, recipe, corpus, corpus, Setting(placement=placement))
    return load_file(folder / WEIGHTS)


@pytest.fixture
def in_fp32():
    """Adam would magnify the rounding of bf16."""
    with mock.patch.object(device.Device, "has_bf16", False):
        yield


def assert_alike(found, expected):
    assert expected["crf.transitions"].abs().max() > 1e-3
    for name in ("crf.transitions", "output.weight"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-4)


def test_training_with_the_kernels_takes_the_steps_that_torch_does(tmp_path, card, in_fp32):
    found = trained(tmp_path / "gpu", Placement("cuda"))
    assert_alike(found, trained(tmp_path / "cpu", Placement()))
    record = json.loads((tmp_path / "gpu" / MANIFEST).read_text())["training"]
    assert record["device"] == card.place.type


def test_out_of_memory_halves_the_batch_and_trains_the_same_model(tmp_path, in_fp32):
    sizes, loss_of = [], Tagging.loss

    def room_for(sentences):
        def limited(objective, part):
            sizes.append(len(part))
            loss = loss_of(objective, part)
            if len(part) > sentences or len(sizes) == 5:  # the fifth fails in mid-batch
                raise torch.OutOfMemoryError
            return loss

        return mock.patch.object(Tagging, "loss", limited)

    with room_for(2):
        found = trained(tmp_path / "tight", Placement())
    assert sizes[0] > 4 and sum(size > 2 for size in sizes) <= 2
    assert_alike(found, trained(tmp_path / "roomy", Placement()))
    with room_for(0), pytest.raises(IdtoolsError, match="the GPU is out of memory"):
        trained(tmp_path / "none", Placement())


def test_the_kernels_compile_for_an_h100_without_spilling(tmp_path, card):
    env = NO_CARD | {"TRITON_CACHE_DIR": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    script = [sys.executable, ROOT / "tests/compile_kernels.py", "90"]
    done = subprocess.run(script, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    kernels = [json.loads(line) for line in done.stdout.splitlines()]
    assert len({kernel["name"] for kernel in kernels}) == 5
    assert [kernel for kernel in kernels if kernel["spilled"]] == []


def test_the_benchmark_runs_and_without_a_card_prints_no_speed(tmp_path, encoder, card):
    pytest.importorskip("torchcrf")
    sentences = [[row[:1] for row in rows] for rows in invented_corpus(40, 1)]
    (tmp_path / "news.conll.gz").write_bytes(gzip.compress(as_conll(sentences).encode()))
    shutil.copy(encoder / "tokenizer.json", tmp_path)
    script = [sys.executable, ROOT / "tests/benchmarks/gpu.py", "--rehearse"]
    done = subprocess.run([*script, tmp_path, tmp_path / "work"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = [line for line in done.stdout.splitlines() if line.startswith("  ")]
    assert len(results) > 10
    assert all(line.endswith("not measured") for line in results)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA card")
class TestOnACard:
    CROWD = tuple([row[0] for row in sentence] for sentence in invented_corpus(6000, 6))

    def test_a_sentence_scores_alike_in_a_graph_of_any_size(self, tmp_path):
        shape = {"hidden_size": 768, "num_attention_heads": 12, "intermediate_size": 3072}
        tagger = idtools.load(random_model(tmp_path, "xlm-roberta", **shape), device="cuda")
        alone = emissions(tagger, SENTENCES)
        for others in range(1, len(self.CROWD), 111):
            among = emissions(tagger, [*self.CROWD[:others], *SENTENCES])
            np.testing.assert_array_equal(among[-len(alone) :], alone)

    def test_blocks_in_flight_and_threads_do_not_mix(self, model):
        tagger = idtools.load(model, device="cuda")
        parts = [self.CROWD[start:] * 4 for start in range(4)]
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(tagger.tag, parts))
        assert found == list(map(tagger.tag, parts))
        assert found[0] == idtools.load(model, precision="fp32").tag(self.CROWD) * 4

    def test_only_the_end_of_a_block_waits_for_the_card(self, transformer_model):
        tagger = idtools.load(transformer_model, device="cuda")
        tagger.entities(SENTENCES)
        torch.cuda.set_sync_debug_mode("error")  # waiting for an event is allowed
        try:
            assert all(tagger.tag(self.CROWD))
            assert any(tagger.entities(self.CROWD))
        finally:
            torch.cuda.set_sync_debug_mode("default")

    def test_training_resumes_and_serves_the_cpu(self, tmp_path, corpus, encoder):
        recipe = recipe_for(
            "transformer", encoder=str(encoder), epochs=20, learning_rate=5e-3, batch_size=128
        )
        given = tmp_path / "model", recipe, gold(tmp_path / "gold", invented_corpus(200, 1))
        stopped = mock.patch.object(loop.Trainer, "dev_score", side_effect=[1.0, KeyboardInterrupt])
        with stopped, pytest.raises(KeyboardInterrupt):
            train(*given, setting=Setting(placement=Placement("cuda")))
        train(*given, setting=Setting(placement=Placement("cuda")))
        facts = json.loads((tmp_path / "model" / MANIFEST).read_text())["training"]
        assert facts["dev_scores"][0] == 1.0
        tagged = run("tag", "-m", tmp_path / "model", corpus / "dev.conll").stdout
        assert json.loads(run("eval", "--json", stdin=tagged).stdout)["f1"] > 95
