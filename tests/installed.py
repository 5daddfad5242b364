"""The plain install, as a user makes it. It needs a package index: `make test-install` runs it."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, as_conll, invented_corpus, saved

from idtools.cli import manual


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """With a commit of the working tree, a wheel and an sdist of that, and an empty environment."""
    home = tmp_path_factory.mktemp("home")
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), names.split("\0")):
        (home / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, home / "clone" / name)
    for step in "init", "add .", "-c user.name=test -c user.email=test@example.com commit -m all":
        call("git", *step.split(), cwd=home / "clone")
    call(sys.executable, "-m", "build", "--outdir", home / "dist", home / "clone")
    call(sys.executable, "-m", "venv", home / "venv")
    saved(home / "train.conll", as_conll(invented_corpus(100, 1)))
    return home


@pytest.fixture(scope="module")
def shell(home):
    """It has only what the last install has put on its path."""
    environment = {key: own for key, own in os.environ.items() if key != "PYTHONPATH"}
    environment["PATH"] = f"{home}/venv/bin:{os.defpath}"
    return lambda line: call("bash", "-eo", "pipefail", "-c", line, cwd=home, env=environment)


@pytest.mark.parametrize("source", ["dist/*.tar.gz", 'git+file://"$PWD"/clone', "dist/*.whl"])
def test_it_tags_text(source, shell):
    shell(f"pip uninstall --yes idtools && pip install --no-compile {source}")
    tag = "echo 'Kemarin pemerintah Jepang menemui Joko Widodo.' | id-tag --to pretty"
    assert shell(tag) == "Kemarin pemerintah [Jepang LOC] menemui [Joko Widodo PER].\n"
    assert shell(f"{tag} -m ner") == "Kemarin pemerintah Jepang menemui [Joko Widodo PER].\n"
    assert "menemui/VERB" in shell(f"{tag} -m pos")


def test_all_but_neural_training_works_without_torch(shell):
    assert "torch" not in shell("pip list")
    shell("id-train --arch crf -o crf train.conll; id-tag -m crf -o tagged train.conll")
    assert "100.00" in shell("id-eval --errors --html page.html tagged")
    assert "# doubt" in shell("id-check --audit --arch crf --folds 2 train.conll")
    assert "B-LOC" in shell(
        "id-convert --to gazetteer train.conll | id-match -g - <(echo ke Medan)"
    )
    for model in (ROOT / "tests/stored").glob("models-*/*/"):
        assert shell(f"echo Sari pergi | id-tag -m {model}").startswith("Sari\t")
    assert "[neural]" in shell("! id-train -o model train.conll 2>&1")


def test_each_command_has_a_man_page(shell):
    for command in manual.COMMANDS:
        assert "EXAMPLES" in shell(f"man {command.name}")


@pytest.mark.parametrize(
    ("typed", "offered"), [("--ty", "--types"), ("--to pr", "pretty"), ("-m p", "pos")]
)
def test_bash_completes(typed, offered, shell):
    script = f"""
        eval "$(_ID_TAG_COMPLETE=bash_source id-tag)"
        compopt() {{ :; }}  # it works only at a prompt
        COMP_WORDS=(id-tag {typed}) COMP_CWORD={len(typed.split())}
        $(complete -p id-tag | sed 's/.*-F \\([^ ]*\\).*/\\1/') id-tag
        echo "${{COMPREPLY[@]}}"
    """
    assert shell(script) == offered + "\n"
