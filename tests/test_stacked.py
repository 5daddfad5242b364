"""The BiLSTM-CRF and HSA, the language models under them, and starting from another model."""

import json
import os
import pickle
import shutil
import sys
import types
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support import as_conll, failure, invented_corpus, run, tiny_encoder

import idtools
from idtools.core.block import Block
from idtools.core.errors import IdtoolsError
from idtools.core.keys import KeyIndex, keys_of
from idtools.engine.stacked.feeders import FEEDERS
from idtools.engine.stacked.front_end import grid_of
from idtools.formats.model_folder import WEIGHTS, ModelFolder
from idtools.formats.reader import Reader
from idtools.jobs.models import find_model
from idtools.neural.pretrained import load_encoder
from idtools.neural.stacked.network import embedder_for
from idtools.training import loop
from idtools.training.corpus import read_corpus
from idtools.training.pretraining.pretrain import pretrain
from idtools.training.recipe import Embedding, recipe_for
from idtools.training.recipe_file import compose
from idtools.training.stacked import flair_files, memory
from idtools.training.stacked.learner import load_part
from idtools.training.stacked.parts import parts_of
from idtools.training.train import Setting, train

SENTENCES = [[row[0] for row in rows] for rows in invented_corpus(60, 5)]
AWKWARD = [["Sari"], ["dan"] * 300 + ["Medan"], ["\u00ad", "", "<s>", "x" * 5000, "\U0001f600 a"]]
TEXT = [Block.of([row[0] for row in rows] for rows in invented_corpus(400, 3))]
EAGER = ["--batch-size", 64, "--learning-rate", 0.02, "--set", "dropout=0.1"]
QUICK = {"architecture": "bilstm-crf", "hidden": 16, "epochs": 2, "batch_size": 128}


def emissions(tagger, sentences):
    return next(tagger.emissions([Block.of(sentences)]))[1]


def record(folder):
    return ModelFolder(folder).manifest.training


@pytest.fixture
def trained(tmp_path, corpus):
    """Train without making the graph, which takes longest, and give the folder."""

    def trained(name, *added, column=None, **choices):
        path = corpus / "train.conll"
        gold = read_corpus([(str(path), Reader().tables(str(path)))], column)
        earlier = ModelFolder(find_model(choices["init"])) if "init" in choices else None
        recipe = compose(choices, added, earlier=earlier and earlier.manifest)
        with mock.patch("idtools.training.export._trace"):
            train(tmp_path / name, recipe, gold, setting=Setting(earlier=earlier))
        return tmp_path / name

    return trained


def pretrained(folder, kind, text=TEXT, earlier=None, **choices):
    recipe = recipe_for(kind, **{"hidden": 16, "epochs": 3, "batch_size": 256} | choices)
    pretrain(folder, recipe, Setting(unlabelled=text, earlier=earlier and ModelFolder(earlier)))
    return folder


@pytest.fixture(scope="module")
def language_models(tmp_path_factory):
    return {kind: pretrained(tmp_path_factory.mktemp(kind), kind) for kind in ("charlm", "bilm")}


@pytest.fixture(scope="module")
def everything(tmp_path_factory, corpus, encoder, fasttext_file, language_models):
    """HSA over every kind of embedding, whose sources are then gone."""
    sources = tmp_path_factory.mktemp("sources")
    options = ["--embed", f"vectors={shutil.copy(fasttext_file, sources)}"]
    for kind, path in (language_models | {"transformer": encoder}).items():
        options += ["--embed", f"{kind}={shutil.copytree(path, sources / kind)}"]
    options += ["--embed", "words", "--embed", "char-cnn", "--embed", "char-lstm", "--arch", "hsa"]
    options += ["--set", "hidden=32", "--set", "layers=2", "--set", "lm_weight=0.1", "--epochs", 8]
    folder = tmp_path_factory.mktemp("everything")
    done = run("train", "-o", folder, *options, *EAGER, corpus / "train.conll")
    assert done.stderr == ""
    shutil.rmtree(sources)
    return folder


def test_it_learns_and_tags_without_its_sources_or_torch(everything, corpus, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    tagged = run("tag", "-m", everything, corpus / "dev.conll", env=env).stdout
    assert json.loads(run("eval", "--json", stdin=tagged).stdout)["f1"] > 95


def test_the_graph_and_the_card_follow_the_torch_network(everything, card):
    sentences = SENTENCES + AWKWARD
    exact = emissions(idtools.load(everything, precision="fp32"), sentences)
    assert exact.std() > 0.5
    np.testing.assert_allclose(emissions(idtools.load(everything), sentences), exact, atol=0.05)
    on_card = idtools.load(everything, device="cuda")
    np.testing.assert_allclose(emissions(on_card, sentences), exact, atol=0.05)


def test_a_sentence_scores_alike_alone_and_among_others(everything):
    tagger, sentences = idtools.load(everything), SENTENCES + AWKWARD
    among = Block.of(sentences).split(list(emissions(tagger, sentences)))
    for sentence, scores in list(zip(sentences, among, strict=True))[::3]:
        np.testing.assert_allclose(emissions(tagger, [sentence]), scores, atol=1e-4)


def test_it_can_teach_and_a_student_can_be_one(everything, corpus, tmp_path):
    options = ["--arch", "bilstm-crf", "--set", "hidden=16", "--epochs", 4, *EAGER]
    options += ["--teacher", everything, "--unlabelled", corpus / "train.conll"]
    run("train", "-o", tmp_path / "student", *options, corpus / "dev.conll")
    assert idtools.load(tmp_path / "student").tag([["Sari", "tiba", "di", "Medan", "."]]) == [
        ["B-PER", "O", "O", "B-LOC", "O"]
    ]


def embedded(embedding, sentences):
    """For each of its embedders, [T, B, width]."""
    block, found = Block.of(sentences), []
    for part in parts_of(embedding, mock.Mock()):
        load_part(embedder := embedder_for(part.settings()).eval(), part)
        inputs = FEEDERS[part.kind](part.shape, part.tables)(block, grid_of(block))
        found.append(embedder(*map(torch.from_numpy, inputs)).detach())
    return found


@pytest.mark.parametrize("kind", ["charlm", "bilm"])
def test_a_language_model_learns_and_each_direction_sees_one_side(language_models, kind):
    scores = record(language_models[kind])["dev_scores"]
    assert scores[-1] > scores[0] + 0.05
    sentences = [s.split() for s in ("Sari tiba di", "Sari tiba untuk KPK", "hujan tiba di")]
    embedding = Embedding(kind, str(language_models[kind]))
    onward, backward = torch.cat(embedded(embedding, sentences), 2)[1].chunk(2, 1)
    assert onward[0].allclose(onward[1], atol=1e-6) and not onward[0].allclose(onward[2])
    assert backward[0].allclose(backward[2], atol=1e-6) and not backward[0].allclose(backward[1])
    assert "--embed" in failure("tag", "-m", language_models[kind])


def test_a_bilm_goes_on_in_another_language(language_models, tmp_path):
    english = [Block.of([["the", "rain", "fell", "."], ["it", "fell", "."]] * 20)]
    given = tmp_path / "m", "bilm", english, language_models["bilm"]
    old, new = load_file(given[3] / WEIGHTS), load_file(pretrained(*given, hidden=99) / WEIGHTS)
    changes = [float((new[name] - old[name]).abs().max()) for name in old]
    assert min(changes) > 0 and max(changes) < 0.02
    with pytest.raises(IdtoolsError, match="is a bilm model, so it is left alone"):
        pretrained(tmp_path / "m", "charlm")
    with pytest.raises(IdtoolsError, match="no folder that id-pretrain charlm made"):
        pretrained(tmp_path / "x", "charlm", earlier=language_models["bilm"])


@pytest.mark.parametrize("kind", ["bert", "albert"])
def test_mlm_learns_and_gives_an_encoder(tmp_path, kind):
    encoder = tiny_encoder(tmp_path / "encoder", kind)
    folder = pretrained(tmp_path / "m", "mlm", encoder=str(encoder), learning_rate=5e-3)
    scores = record(folder)["dev_scores"]
    assert scores[-1] > scores[0] + 0.02
    before, after = (
        embedded(Embedding("transformer", str(own)), SENTENCES) for own in (encoder, folder)
    )
    assert before[0].shape == after[0].shape and not before[0].allclose(after[0], atol=0.01)


@pytest.mark.parametrize("pooling", ["first", "mean"])
def test_a_frozen_transformer_gives_its_chosen_layers(encoder, pooling):
    import transformers

    words = ["Sari", "xyz", "tiba"]
    tokens = transformers.AutoTokenizer.from_pretrained(encoder)(words, is_split_into_words=True)
    model = load_encoder(str(encoder), ["A", "B"]).base_model.eval()
    layers = model(torch.tensor([tokens["input_ids"]]), output_hidden_states=True).hidden_states
    own = [at for at, word in enumerate(tokens.word_ids()) if word == 1]
    assert len(own) > 1
    chosen = torch.cat(layers[:2])[:, own[:1] if pooling == "first" else own].mean(1)
    embedding = Embedding("transformer", str(encoder), layers=(0, -2), pooling=pooling)
    for averages, expected in ((False, chosen.flatten()), (True, chosen.mean(0))):
        [found] = embedded(replace(embedding, average_layers=averages), [["di"] * 9, words])
        assert found[1, 1].allclose(expected, atol=5e-3)


def test_frozen_embeddings_are_computed_once_and_tuned_ones_change(trained, language_models):
    source = language_models["bilm"]
    name = "embedders.0.onward.0.lstm.weight_hh_l0"
    with mock.patch.object(
        memory.Memory, "_embedded", autospec=True, side_effect=memory.Memory._embedded
    ) as spy:
        frozen = trained("frozen", f"bilm={source}", **QUICK)
    assert sum(len(call.args[1].bounds) - 1 for call in spy.call_args_list) == 200
    tuned = trained("tuned", **QUICK, embeddings=[Embedding("bilm", str(source), tune=True)])
    original = load_file(source / WEIGHTS)[name]
    assert [load_file(own / WEIGHTS)[name].equal(original) for own in (frozen, tuned)] == [1, 0]


def test_how_a_transformer_is_read_is_inherited_and_never_ignored(trained, encoder):
    chosen = Embedding("transformer", str(encoder), layers=(1,), pooling="first")
    earlier = str(trained("a", **QUICK | {"epochs": 1}, embeddings=[chosen]))
    swapped = trained("b", f"transformer={encoder}", init=earlier, epochs=1)
    shape = ModelFolder(swapped).manifest.network["embedders"][0]["shape"]
    assert (shape["layers"], shape["pooling"]) == ([1], "first")
    with pytest.raises(IdtoolsError, match="with other layers"):
        trained("c", **QUICK, embeddings=[replace(chosen, source=earlier, layers=(0, 2))])


def flair_file(path, state=None, **saving):
    """Laid out as Flair's `LanguageModel.save` does. Gives the network, and its letters."""
    letters = ["<unk>", "\n", " ", *"abdiSrt\u00e9"]
    model = torch.nn.ModuleDict(
        {
            "encoder": torch.nn.Embedding(len(letters), 5),
            "rnn": torch.nn.LSTM(5, 7, 2),
            "proj": torch.nn.Linear(7, 6),
            "decoder": torch.nn.Linear(6, len(letters)),
        }
    )
    dictionary = type("Dictionary", (), {"__module__": "flair.data"})()
    dictionary.idx2item = [letter.encode() for letter in letters]
    facts = {"state_dict": model.state_dict(), "dictionary": dictionary, "is_forward_lm": True}
    facts |= {"hidden_size": 7, "nlayers": 2, "embedding_size": 5, "nout": 6, "dropout": 0.1}
    module = types.SimpleNamespace(Dictionary=type(dictionary))
    with mock.patch.dict(sys.modules, {"flair": module, "flair.data": module}):
        torch.save(facts | (state or {}), path, **saving)
    return model, letters


@pytest.mark.parametrize(
    ("is_forward", "saving", "read"),
    [
        (True, {"pickle_protocol": 4}, "\nSari ti\u00e9X "),
        (False, {"_use_new_zipfile_serialization": False}, "\nX\u00e9it iraS "),
    ],
)
def test_flairs_files(tmp_path, is_forward, saving, read):
    model, letters = flair_file(tmp_path / "lm.pt", {"is_forward_lm": is_forward}, **saving)
    ids = torch.tensor([letters.index(letter) if letter in letters else 0 for letter in read])
    states = model["proj"](model["rnn"](model["encoder"](ids))[0])[[5, 10]]
    embedding = Embedding("charlm", str(tmp_path / "lm.pt"))
    [found] = embedded(embedding, [["di"] * 7, ["Sari", "ti\u00e9X"]])
    assert found[:2, 1].allclose(states if is_forward else states.flip(0), atol=1e-6)


def test_flairs_names_are_fetched_once_into_its_cache(tmp_path, monkeypatch):
    flair_file(published := tmp_path / "lm-id-opus-large-forward-v0.1.pt")
    monkeypatch.setattr(flair_files, "_HOME", tmp_path.as_uri())
    monkeypatch.setenv("FLAIR_CACHE_ROOT", str(tmp_path / "cache"))
    shape = flair_files.read_flair("id-forward")[0]
    published.unlink()
    assert flair_files.read_flair("id-forward")[0] == shape
    with pytest.raises(IdtoolsError, match="id-backward: cannot be downloaded"):
        flair_files.read_flair("id-backward")


@pytest.mark.parametrize("form", ["zip", "old", "bare"])
def test_nothing_in_a_pickle_is_run(tmp_path, form):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    flair_file(tmp_path / "lm.pt", {"x": Trap()}, _use_new_zipfile_serialization=form == "zip")
    if form == "bare":
        (tmp_path / "lm.pt").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(IdtoolsError, match=r"it would call posix\.mkdir"):
        flair_files.read_flair(str(tmp_path / "lm.pt"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("switch", "weight"),
    [("character_global", "reader"), ("character_local", "residual"), ("word_local", None)],
)
def test_each_path_of_hsa_can_be_switched_off(trained, switch, weight):
    folder = trained("m", **QUICK | {"architecture": "hsa", "epochs": 1, switch: False})
    weights = load_file(folder / WEIGHTS)
    assert weights["output.weight"].shape[1] == 32 * (3 if weight else 2)
    kept = {part for part in ("reader", "residual") if any(part in name for name in weights)}
    assert kept == {"reader", "residual"} - {weight}


def test_without_the_mask_any_tag_may_follow_any(trained):
    tagger = idtools.load(trained("m", **QUICK, mask=False), precision="fp32")
    scores = 100 * np.eye(len(tagger.labels))[[0, tagger.labels.index("I-LOC")]]
    path = tagger.decoder.best_paths(scores, np.array([0, 2]))
    assert [tagger.labels[label] for label in path] == ["O", "I-LOC"]


def test_a_plateau_halves_the_rate_and_then_stops(trained):
    rates = []

    def flat(trainer):
        rates.append(trainer._optimiser.param_groups[-1]["lr"])
        return 50.0

    choices = {"schedule": "plateau", "patience": 2, "halvings": 1, "learning_rate": 0.4}
    with mock.patch.object(loop.Trainer, "dev_score", flat):
        trained("m", **QUICK | choices | {"epochs": 99, "optimiser": "sgd"})
    assert rates == [0.4, 0.4, 0.4, 0.2, 0.2]


STILL = {"epochs": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9}


@pytest.mark.parametrize("source", ["compact_model", "transformer_model", "everything"])
def test_init_keeps_all_for_the_same_labels_and_all_but_the_head_for_others(
    request, trained, source
):
    earlier = request.getfixturevalue(source)
    same = idtools.load(trained("same", init=str(earlier), **STILL), precision="fp32")
    known = [["Sari", "tiba", "di", "Medan", "."]]
    expected = emissions(idtools.load(earlier, precision="fp32"), known)
    np.testing.assert_allclose(emissions(same, known), expected, atol=0.05)

    old = load_file(earlier / WEIGHTS)
    new = load_file(trained("pos", column="2", init=str(earlier), **STILL) / WEIGHTS)
    body = [name for name in old if name.startswith(("layers.", "encoder.", "model.roberta."))]
    assert body and all(new[name].allclose(old[name], atol=1e-6) for name in body)
    assert new["crf.transitions"].abs().max() < 1e-6 < old["crf.transitions"].abs().max()


def test_init_keeps_the_words_of_another_language_and_frozen_parts(trained, tmp_path, corpus):
    earlier = trained("first", **QUICK)
    shutil.copytree(corpus, moved := tmp_path / "corpus")
    (moved / "train.conll").write_text(as_conll([[("Mary", "B-PER"), ("left", "O")]] * 20))
    gold = read_corpus([("x", Reader().tables(str(moved / "train.conll")))], None)
    choices = {"init": str(earlier), "frozen": ("encoder.0.onward", "table"), "epochs": 2}
    setting = Setting(earlier=ModelFolder(earlier))
    with mock.patch("idtools.training.export._trace"):
        train(
            tmp_path / "m", compose(choices, earlier=setting.earlier.manifest), gold, None, setting
        )

    def vector(folder):
        [row] = KeyIndex(ModelFolder(folder).tables("0.")["keys"]).rows(keys_of(["Bogor"]))
        return row and load_file(folder / WEIGHTS)["embedders.0.table.weight"][row].tolist()

    assert vector(tmp_path / "m") == vector(earlier) != 0
    old, new = load_file(earlier / WEIGHTS), load_file(tmp_path / "m" / WEIGHTS)
    names = [f"encoder.0.{way}.lstm.weight_hh_l0" for way in ("onward", "backward")]
    assert [new[name].equal(old[name]) for name in names] == [True, False]


def test_what_does_not_fit_is_named_and_spares_the_earlier_model(trained, tmp_path, encoder):
    (narrow := tmp_path / "narrow.vec").write_text(". 1 2\n")
    (foreign := tmp_path / "foreign.vec").write_text("the 1 2\n")
    (wide := tmp_path / "wide.vec").write_text(". 1 2 3\n")
    earlier = str(trained("m", f"vectors={narrow}", **QUICK))
    before = (tmp_path / "m" / WEIGHTS).read_bytes()
    for added, choices, message in [
        ([f"vectors={wide}"], {"init": earlier}, "are vectors of 2, but these are vectors of 3"),
        ([], {"init": earlier, "hidden": 8}, "the hidden of the --init model is 16, not 8"),
        ([], {"init": earlier, "frozen": ["lstm2"]}, "no part is called 'lstm2'; see .*encoder.0"),
        ([], QUICK | {"embeddings": [Embedding("vectors", str(wide), 300)]}, "are 3 wide"),
        ([f"vectors={foreign}"], QUICK, "only 0% of the training words"),
        ([], QUICK | {"learning_rate": 1e38, "batch_size": 10**6, "epochs": 1}, "no longer a"),
        ([f"charlm={earlier}"], QUICK, "holds no charlm"),
        ([], QUICK | {"embeddings": [Embedding("transformer", str(encoder), layers=(3,))]}, "to 2"),
        ([], QUICK | {"learning_rate": 1e30}, "no longer a number"),
    ]:
        with pytest.raises(IdtoolsError, match=message):
            trained("m", *added, **choices)
    assert (tmp_path / "m" / WEIGHTS).read_bytes() == before
