"""Recipes in TOML, presets and options."""

import pytest
from support import ROOT, failure, run

from idtools.core.errors import IdtoolsError
from idtools.training.checkpoint import Progress
from idtools.training.recipe import Embedding
from idtools.training.recipe_file import compose, read_recipe, read_settings

PRESETS = sorted(path.stem for path in (ROOT / "idtools/presets").glob("*.toml"))


def read(tmp_path, text):
    (tmp_path / "r.toml").write_text(text)
    return read_recipe(str(tmp_path / "r.toml"))


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_is_a_recipe_that_the_help_names(name):
    sources = {"pisceldo": [], "audit": ["transformer=encoder"]}.get(name, ["vectors=id.vec"])
    recipe = compose(read_recipe(name), sources)
    assert recipe.architecture in ("crf", "bilstm-crf")
    assert name in "".join(run("train", "--help").stdout.split())


def test_options_go_over_the_file_and_that_over_the_defaults(tmp_path):
    (tmp_path / "id.vec").touch()
    choices = read(
        tmp_path,
        '\ufeffarchitecture = "hsa"\r\nhidden = 8\r\nlayers = 2\r\nlm_weight = 1\r\n'
        '[[embeddings]]\nkind = "vectors"\nsource = "id.vec"\n'
        '[[embeddings]]\nkind = "transformer"\nlayers = [1, -1]\n',
    )
    choices |= read_settings(["layers=3", "head = softmax"])
    recipe = compose(choices, ["transformer=some/name", "Words"])
    assert (recipe.hidden, recipe.layers, recipe.head, recipe.dropout) == (8, 3, "softmax", 0.35)
    assert recipe.embeddings == (
        Embedding("vectors", str(tmp_path / "id.vec")),
        Embedding("transformer", "some/name", layers=(1, -1)),
        Embedding("words"),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning-rate = 0.1", "r.toml: there is no key 'learning-rate': did you mean learning_r"),
        ("Epochs = 3", "did you mean epochs"),
        ('[[embeddings]]\nkind = "words"\nwidht = 3', "no key 'widht': did you mean width"),
        ('[[embeddings]]\nkind = "vector"', "did you mean vectors"),
        ('[[embeddings]]\nkind = "words"\npooling = "mean"', "pooling does not go with a words"),
        ("[[embeddings]]\nwidth = 3", "kind"),
        ('embeddings = ["words"]', r"embeddings\[0\]"),
        ('epochs = "3"', "epochs: expected `int`"),
        ("dropout = 1.5", "dropout: expected `float` < 1"),
        ("learning_rate = nan", "learning_rate: "),
        ('head = "svm"', "head: .*svm"),
        ('architecture = "lstm"', "no architecture 'lstm'"),
        ("epochs 3", "is no TOML.*line 1"),
        ("hidden = 3", "hidden: not for the architecture transformer"),
        ('architecture = "crf"\ndropout = 0.1', "dropout: not for the architecture crf"),
        ('architecture = "hsa"\n[[embeddings]]\nkind = "bilm"', "--embed bilm=SOURCE"),
    ],
)
def test_a_bad_recipe_is_named(tmp_path, text, message):
    with pytest.raises(IdtoolsError, match=message):
        compose(read(tmp_path, text))


def test_a_bad_recipe_stops_the_command_before_any_data(tmp_path):
    assert "the presets: audit, fu-" in failure("train", "-o", tmp_path / "m", "--recipe", "typo")
    assert "did you mean epochs" in failure("train", "-o", tmp_path / "m", "--set", "epoch=1")
    assert "--arch" in run("train", "-o", tmp_path / "m", "--embed", "words", status=2).stderr
    assert (
        "--init" in run("pretrain", "bilm", "-o", "m", "--init", "x", "--width", 3, status=2).stderr
    )


def test_plateaus():
    counts = [
        Progress(dev_scores=[1, 2, 2, 1, 0, 3, 3, 3, 1, 1][:n]).plateaus(2) for n in range(11)
    ]
    assert counts == [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3]
