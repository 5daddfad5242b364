"""The crontab, the Makefile and the jq pipeline, run as their users would."""

import gzip
import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, as_jsonl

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
