"""What every command does alike."""

import gzip
import json
import os
import select
import signal
import subprocess
import sys

import pytest
from support import ROOT, as_conll, command, failure, invented_corpus, run

from idtools.cli import manual, options
from idtools.core.schemes import SCHEMES
from idtools.formats.source import FAILURE_MARKER

COMMANDS = [command.name.removeprefix("id-") for command in manual.COMMANDS]
FILTERS = ["tag", "convert"]
SENTENCE = b"Sari B-PER\npergi O\n\n"
LONG = as_conll(invented_corpus(20_000, 0))


def start(name, *arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command(name, *arguments), bufsize=0, **pipes)


def answer(process, text):
    process.stdin.write(text)
    assert select.select([process.stdout], [], [], 60)[0], "it holds its output back"
    return process.stdout.read(1 << 16)


def imported(name, *arguments, stdin=""):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    report = run(name, *arguments, stdin=stdin, env=environment).stderr
    return {line.split("|")[-1].strip() for line in report.splitlines()}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_and_imports_nothing_heavy(name):
    examples = run(name, "--help").stdout.partition("\nExamples:\n")[2]
    assert f"id-{name}" in examples.splitlines()[-1]
    modules = imported(name, "--help")
    assert "click" in modules
    assert "numpy" not in modules


@pytest.mark.parametrize("name", COMMANDS)
def test_bad_usage(name):
    assert "no text encoding" in run(name, "--encoding", "rot13", status=2).stderr


def test_tagging_needs_no_torch(model):
    modules = imported("tag", "-m", model, stdin="Sari pergi")
    assert "onnxruntime" in modules
    assert not {"torch", "transformers"} & modules


def test_a_missing_extra_is_named():
    hide = "import sys; sys.modules['torch'] = None; from idtools.cli.train import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", hide, "-o", "m"], cwd=ROOT, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "pip install '.[neural]'" in done.stderr


def test_the_man_pages_are_up_to_date():
    pages = {page.name: page.read_text() for page in (ROOT / "man").iterdir()}
    assert pages == manual.pages(), "run: python -m idtools.cli.manual man"


def test_the_options_name_every_scheme():
    assert tuple(SCHEMES) == options.SCHEME_NAMES


@pytest.mark.parametrize("name", FILTERS)
def test_a_failure_midway_stops_the_rest_of_the_pipeline(name, tmp_path):
    half = run(name, stdin=LONG + "rusak\n", status=1).stdout
    assert half.endswith(f"\n{FAILURE_MARKER}\n")
    assert len(half) > len(LONG) / 3
    for following in (["tag"], ["convert"], ["train", "--tag-column", 3, "-o", tmp_path / "model"]):
        assert "failed midway" in failure(*following, stdin=half)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", FILTERS)
def test_output_appears_only_when_whole(name, tmp_path):
    output = tmp_path / "out.gz"
    run(name, "-o", output, stdin=SENTENCE)
    whole = output.read_bytes()
    assert gzip.decompress(whole).decode() == run(name, stdin=SENTENCE).stdout
    failure(name, "-o", output, stdin=LONG + "rusak\n")
    assert (list(tmp_path.iterdir()), output.read_bytes()) == ([output], whole)


def test_a_file_can_be_rewritten_in_place_through_a_link(tmp_path):
    (tmp_path / "file").write_bytes(SENTENCE)
    (tmp_path / "file").chmod(0o600)
    (tmp_path / "link").symlink_to("file")
    run("convert", "--scheme", "io", "-o", tmp_path / "link", tmp_path / "link")
    assert (tmp_path / "file").read_bytes() == SENTENCE.replace(b"B-", b"I-")
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", [*FILTERS, "eval"])
def test_files_that_cannot_be_read_or_written(name, tmp_path):
    assert failure(name, tmp_path / "absent").endswith("absent: No such file or directory")
    assert failure(name, tmp_path).endswith("Is a directory")
    if os.path.exists("/dev/full"):
        assert "No space left" in failure(name, "-o", "/dev/full", stdin="Sari B-PER B-PER\n")


@pytest.mark.parametrize("name", FILTERS)
def test_a_closed_pipe_is_quiet(name, tmp_path):
    (tmp_path / "long").write_text(LONG)
    with start(name, tmp_path / "long") as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_it_answers_at_each_pause_and_stops_cleanly(name, number, status):
    with start(name) as process:
        assert answer(process, SENTENCE).startswith(b"Sari B-PER")
        assert answer(process, b"Ya O\n\nTidak O\n").count(b"\n") == 2
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (status, b"")
        assert process.stdout.read().decode().strip() == FAILURE_MARKER


def test_text_is_answered_line_by_line():
    with start("tag") as process:
        assert answer(process, b"Ia pergi\n") == b"Ia\tO\npergi\tO\n\n"
        assert answer(process, b"Ya\n") == b"Ya\tO\n\n"


@pytest.mark.parametrize(
    ("opening", "record"),
    [
        (b"", b'{"text": "Sari tiba."}\n'),
        (b"[\n", b'{"text": "Sari tiba."},\n'),
        (b"id,content\n", b'1,"Sari\ntiba."\n'),
    ],
)
def test_records_are_answered_one_by_one(opening, record):
    with start("tag") as process:
        process.stdin.write(opening)
        assert not select.select([process.stdout], [], [], 1)[0]
        for _ in range(2):
            assert json.loads(answer(process, record))["entities"][0]["text"] == "Sari"


def test_a_bare_environment_gives_the_same_bytes(model):
    text = "José tiba di Bogor \u2600\ufe0f\n"
    bare = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        run("tag", "-m", model, stdin=text, env=bare).stdout
        == run("tag", "-m", model, stdin=text).stdout
    )
