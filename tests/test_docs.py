"""What the docs and examples show must run."""

import re
import subprocess

import pytest
from support import ROOT, run


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "language"),
    [("README.md", "text"), ("docs/dumps.md", "json"), ("docs/tokenizer.md", "text")],
)
def test_the_first_command_shows_real_output(page, language):
    text, call = re.fullmatch(r"echo '(.*)' \| id-(.*)\n", blocks(page, "sh")[0]).groups()
    assert run(*call.split(), stdin=text).stdout.strip() == blocks(page, language)[0].strip()


def test_the_python_example(capsys):
    exec(blocks("docs/tagging.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("Joko Widodo PER 0 2 ")


def test_the_bundled_recipe_shows_test_sentences_only_to_the_filters(tmp_path):
    recipe = ["make", "-ns", "-f", ROOT / "examples/bundled-ner.mk", f"WORK={tmp_path}"]
    steps = subprocess.run(recipe, capture_output=True, text=True, check=True).stdout
    steps = steps.replace("\\\n", "").splitlines()
    assert [step.split()[0] for step in steps if "test.txt" in step] == ["python3", "id-convert"]
    assert f"--unlabelled {tmp_path}/news.conll" in steps[-1]
