"""Each pipeline in the docs or a --help is parsed, and run unless it needs a network or torch."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, as_conll, as_jsonl, invented_corpus, saved

from idtools.cli import manual

COMMANDS = {command.name: command for command in manual.COMMANDS}
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Training a network takes seconds each time, and has tests of its own.
NOT_RUN = re.compile(
    r"id-train(?!.*--arch crf)|id-(pretrain|align)|--(audit|vectors|scheduler|device)"
    r"|(--model|-m) (\S+/\S|en-id|english)|sacrebleu|jq "
)


def pipelines():
    shown = [line for command in manual.COMMANDS for _, line in command.examples]
    for page in PAGES:
        for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            shown += block.replace("\\\n", "").splitlines()
    shown = [re.sub(r" +# .*", "", line) for line in shown]
    return sorted({line for line in shown if re.match(r"(echo .* \| )?id-", line)})


@pytest.mark.parametrize("line", pipelines())
def test_its_options_exist(line):
    for stage in re.findall(r"(?:^|\| )(id-[^|<>]*)", line):
        name, *arguments = shlex.split(stage)
        COMMANDS[name].make_context(name, arguments)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Those that the examples name."""
    folder = tmp_path_factory.mktemp("docs")
    corpus, held_out = (
        invented_corpus(30, 1),
        [[("Zaki", "PROPN", "B-PER"), ("pergi", "VERB", "O")]],
    )
    lines = [" ".join(row[0] for row in rows) for rows in corpus]
    dump = as_jsonl({"title": "Kabar", "content": line} for line in lines)
    names = "train dev corpus first second a b c ani budi citra en look pos news".split()
    contents = {
        **{f"{name}.conll": as_conll(corpus) for name in names},
        **dict.fromkeys(["news.txt", "news.id", "news.en"], "\n".join(lines) + "\n"),
        **dict.fromkeys(["places.txt", "places.csv", "regions.csv"], "Bogor\nMedan\n"),
        "test.conll": as_conll(corpus),
        "eng.train": as_conll(held_out),
        "tagged.conll": as_conll([(*row, row[2]) for row in rows] for rows in corpus),
        "corpus.txt": "<PERSON>Sari</PERSON> tiba di <PLACE>Bogor</PLACE>.\n",
        "people.txt": "Budi Santoso\n",
        "companies.txt": "Bank Contoh\n",
        "en-id.txt": "rain hujan\nrice beras\n",
        "es-en.txt": "lluvia rain\n",
        "es.conll": "lluvia O\nen O\nMedan B-LOC\n",
        "links": "0-0\n" * len(corpus),
        "dump.jsonl": dump,
        "dump.csv.gz": gzip.compress(b'id,content\n1,"Sari tiba di Bogor."\n'),
        "dumps/a.jsonl.gz": gzip.compress(dump.encode()),
    }
    (folder / "dumps").mkdir()
    for name, content in contents.items():
        saved(folder / name, content)
    for name in "model", "first", "second", "third":
        (folder / name).symlink_to(ROOT / "tests/stored/models-1/crf")
    return folder


@pytest.mark.parametrize("line", [line for line in pipelines() if not NOT_RUN.search(line)])
def test_it_runs(line, files, tmp_path):
    shutil.copytree(files, tmp_path, symlinks=True, dirs_exist_ok=True)
    path = os.pathsep.join([str(ROOT / "bin"), os.path.dirname(sys.executable), os.defpath])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    finds_leaks = "--fail-on leaks" in line
    assert done.returncode == finds_leaks, done.stderr
    assert "id-check: leaks" in done.stderr or not finds_leaks


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
        slugs = [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]
        assert anchor in slugs, f"{name}#{anchor}"
