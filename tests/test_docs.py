"""What the docs and examples show must run."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from support import ROOT, run

from idtools.classic.templates import Templates
from idtools.cli import manual, pretrain, train
from idtools.training.recipe import Embedding, Recipe
from idtools.training.recipe_file import compose, read_recipe, read_settings


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "language"),
    [
        ("README.md", "text"),
        ("docs/dumps.md", "json"),
        ("docs/tokenizer.md", "text"),
        ("docs/tagging.md", "text"),
    ],
)
def test_the_first_command_shows_real_output(page, language):
    text, call = re.fullmatch(r"echo '(.*)' \| id-(.*)\n", blocks(page, "sh")[0]).groups()
    assert run(*call.split(), stdin=text).stdout.strip() == blocks(page, language)[0].strip()


def test_the_indonesian_page_shows_what_the_english_one_does():
    assert blocks("docs/tagging.md", "sh")[0] in blocks("docs/mulai-cepat.md", "sh")
    assert blocks("docs/mulai-cepat.md", "text") == blocks("docs/tagging.md", "text")[:1]


def test_the_python_example(capsys):
    exec(blocks("docs/python.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("Joko Widodo PER 0 2 ")


def test_the_recipe_example_is_valid(tmp_path):
    (tmp_path / "lstm.toml").write_text(blocks("docs/recipes.md", "toml")[0])
    assert len(compose(read_recipe(str(tmp_path / "lstm.toml"))).embeddings) == 2
    assert Templates.parse(blocks("docs/recipes.md", "text")[0].split("\n"), "docs").has_bigram


def test_every_key_of_a_recipe_is_documented():
    page = (ROOT / "docs/recipes.md").read_text()
    assert [
        key for key in vars(Recipe()) | vars(Embedding("words")) if f"`{key}`" not in page
    ] == []


def test_every_run_of_the_papers_parses_and_trains_on_no_test_file(tmp_path):
    recipe = ["make", "-ns", "-f", ROOT / "examples/papers/Makefile", f"WORK={tmp_path}"]
    papers = ["khairunnisa", "fu", "ikhwantri", "pisceldo"]
    steps = subprocess.run([*recipe, *papers], capture_output=True, text=True, check=True).stdout
    runs = re.findall(r"id-(train|pretrain) ([^>\n]*)", steps.replace("\\\n", ""))
    assert len(runs) > 45
    for name, line in runs:
        given = {"train": train, "pretrain": pretrain}[name].main.make_context(name, line.split())
        assert not [path for path in given.params["files"] if "test." in path or "dev." in path]
        if name == "train" and not given.params["init"]:
            choices = read_recipe(own) if (own := given.params["recipe_name"]) else {}
            choices |= {"architecture": own} if (own := given.params["architecture"]) else {}
            compose(choices | read_settings(given.params["settings"]), given.params["embed"])


def test_the_bundled_recipe_shows_test_sentences_only_to_the_filters(tmp_path):
    recipe = ["make", "-ns", "-f", ROOT / "examples/bundled-ner.mk", f"WORK={tmp_path}"]
    steps = subprocess.run(recipe, capture_output=True, text=True, check=True).stdout
    steps = steps.replace("\\\n", "").splitlines()
    assert [step.split()[0] for step in steps if "test.txt" in step] == ["python3", "id-convert"]
    assert f"--unlabelled {tmp_path}/news.conll" in steps[-1]


@pytest.mark.parametrize("name", ["best.mk", "ner-full/Makefile"])
def test_a_recipe_parses_and_trains_on_no_test_file(name, tmp_path):
    recipe = ["make", "-ns", "-f", ROOT / f"examples/{name}", f"WORK={tmp_path}"]
    steps = subprocess.run(recipe, capture_output=True, text=True, check=True).stdout
    runs = re.findall(r"id-train (.*)", steps.replace("\\\n", ""))
    assert len(runs) >= 3
    for line in runs:
        given = train.main.make_context("train", line.split()).params
        assert not re.search(r"test\.|test_pre|alfina", line)
        if given["recipe_name"] and not given["recipe_name"].endswith("frozen.toml"):
            compose(read_recipe(given["recipe_name"]), distilled=bool(given["teachers"]))


def test_the_cross_lingual_recipes_parse_and_learn_from_no_indonesian_label(tmp_path):
    makefile, folders = ROOT / "examples/cross-lingual/Makefile", [f"WORK={tmp_path}/work"]
    recipe = ["make", "-ns", "-f", makefile, *folders, f"IDTOOLS_DATA={tmp_path}/data"]
    goals = ["table-6.3", "table-6.4", "best", "bleu"]
    steps = subprocess.run([*recipe, *goals], capture_output=True, text=True, check=True).stdout
    commands = {command.name: command for command in manual.COMMANDS}
    runs = re.findall(r"(?:^|\|)\s*(id-[a-z]+) ([^|<>\n]*)", steps.replace("\\\n", ""), re.M)
    assert sum(name == "id-train" for name, _ in runs) > 35
    for name, line in runs:
        given = commands[name].make_context(name, line.split()).params
        labelled = [own for own in line.split() if "idner-news-2k" in own]
        if name in ("id-train", "id-pretrain"):
            assert set(labelled) <= set(given.get("exclude", ()))
            assert "ner" not in given.get("teachers", ())
        assert name != "id-tag" or "ner" not in given["models"]
    assert "cut -d ' ' -f 1" in next(line for line in steps.split("\n") if "train.txt |" in line)


def test_the_corpus_building_recipes_parse_and_their_silver_data_needs_no_gold(tmp_path):
    recipe = ["make", "-ns", "-f", ROOT / "examples/corpus-building/Makefile", f"WORK={tmp_path}"]
    goals = ["loop", "table-4", "table-5"]
    steps = subprocess.run([*recipe, *goals], capture_output=True, text=True, check=True).stdout
    runs = re.findall(r"id-train ([^|<>\n]*)", steps.replace("\\\n", ""))
    assert len(runs) > 55
    for line in runs:
        given = train.main.make_context("train", line.split()).params
        assert not given["dev"]
        assert all(path == "-" or path.startswith(str(tmp_path)) for path in given["files"])


def test_the_picture_shows_real_output():
    picture = ElementTree.parse(ROOT / "docs/tagged.svg")
    _, *lines = ("".join(line.itertext()) for line in picture.iterfind("{*}text"))
    text = re.sub(r"\[| [A-Z]{3}\]", "", "\n".join(lines))
    assert run("tag", "--to", "pretty", stdin=text).stdout.splitlines() == lines
