"""The crontab, the Makefile and the jq pipeline, run as their users would."""

import gzip
import io
import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from support import ROOT, as_jsonl, tagged, untagged

ARTICLES = [
    "JAKARTA, CONTOH.com - Joko Widodo tiba di Bogor.\nBaca juga: Budi Santoso Tiba di Medan",
    "Sari bertemu Joko&nbsp;Widodo di Bogor. Joko Widodo senang.",
]


@pytest.fixture
def news(tmp_path):
    """A home folder with two days of dumps, and idtools where the README puts it."""
    (tmp_path / "news/dumps").mkdir(parents=True)
    for day, texts in {"2027-01-01": ["Ani tiba di Depok."], "2027-01-02": ARTICLES}.items():
        content = as_jsonl({"content": text} for text in texts).encode()
        (tmp_path / f"news/dumps/{day}.jsonl.gz").write_bytes(gzip.compress(content))
    script = tmp_path / "idtools/.venv/bin/id-tag"
    script.parent.mkdir(parents=True)
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/bin/id-tag" "$@"\n')
    script.chmod(0o755)
    return tmp_path / "news"


def test_the_crontab_is_silent_until_something_is_wrong(news):
    [line] = [
        own for own in (ROOT / "examples/crontab").read_text().splitlines() if own[:1].isdigit()
    ]
    assert "%" not in line  # cron would cut the command there

    def night():
        bare = {"HOME": str(news.parent), "PATH": "/usr/bin:/bin"}
        done = subprocess.run(
            ["/bin/sh", "-c", line.split(None, 5)[5]], env=bare, capture_output=True
        )
        return done.returncode, (done.stdout + done.stderr).decode()

    assert night() == night() == (0, "")
    assert len(list(news.glob("tagged/*.jsonl"))) == 2
    (news / "dumps/cut.json").write_text('[{"content": ')
    assert night() == (1, "id-tag: dumps/cut.json:1: JSON cut off at column 14: expecting value\n")


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
def test_the_makefile_counts_the_day_s_names(news):
    path = f"{news.parent}/idtools/.venv/bin:{os.environ['PATH']}"
    make = ["make", "-f", ROOT / "examples/Makefile", "DAY=2027-01-02"]
    subprocess.run(make, cwd=news, env=os.environ | {"PATH": path}, check=True)
    report = (news / "names-2027-01-02.tsv").read_text()
    assert report == "3\tPER\tJoko Widodo\n2\tLOC\tBogor\n1\tPER\tSari\n"


def packed(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def test_a_corpus_is_fetched_from_an_archive_within_its_home_s(tmp_path):
    home = tmp_path / "github.com/prasastoadi/parallel-corpora-en-id/archive/HEAD.tar.gz"
    home.parent.mkdir(parents=True)
    inner = packed(
        {"PANL-BPPT-ECO-EN-150Kw.txt": b"Up.\n", "PANL-BPPT-ECO-ID-150Kw.txt": b"Naik.\n"}
    )
    home.write_bytes(packed({"corpora/eco.tgz": inner}))

    def fetch(name):
        line = [sys.executable, ROOT / "examples/cross-lingual/fetch.py", tmp_path / "data", name]
        environment = os.environ | {"MIRROR": tmp_path.as_uri(), "PYTHONPATH": str(ROOT)}
        return subprocess.run(line, env=environment, capture_output=True, text=True).stderr

    assert fetch("parallel/bppt-eco.id.gz") == ""
    assert gzip.decompress((tmp_path / "data/parallel/bppt-eco.id.gz").read_bytes()) == b"Naik.\n"
    assert "no longer has it" in fetch("parallel/bppt-sci.id.gz")


def test_the_guideline_s_rule_keeps_only_locations():
    sentence = "Gubernur Bali/B-LOC tiba di Kota/B-LOC Bogor/I-LOC , Jawa/B-LOC Barat/I-LOC"
    line = [sys.executable, ROOT / "examples/cross-lingual/located.py"]
    done = subprocess.run(line, input=tagged(sentence), capture_output=True, text=True, check=True)
    assert untagged(done.stdout) == [sentence.replace("Bali/B-LOC", "Bali")]
