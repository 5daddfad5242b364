"""id-tag --out-dir: what is redone, and what survives kills, overlaps and lost workers."""

import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import ROOT, as_jsonl, command, failure, from_jsonl, run, tree, wait_for, write_dumps

from idtools.jobs.batch.state import Entry

GOOD = as_jsonl([{"title": "Sari tiba.", "content": "Joko Widodo tiba di Bogor."}])


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / f"in/{name}.jsonl").write_text(GOOD)
    return tmp_path


def statuses(*arguments, status=0):
    """What became of each input."""
    run("tag", "--out-dir", "out", "--stats", "stats", *arguments, status=status)
    with open("stats") as stats:
        return {own["input"]: own["status"] for own in json.load(stats)["inputs"]}


def tagged(*arguments):
    return sorted(name for name, status in statuses(*arguments).items() if status == "tagged")


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".idtools")


def test_only_what_is_stale_is_redone(home, compact_model):
    both, path = ["in/a.jsonl", "in/b.jsonl"], home / "in/a.jsonl"
    assert tagged("in") == both
    assert (home / "out/a.jsonl").read_text() == run("tag", path).stdout
    assert tagged(*both, "--threads", 1, "--to", "jsonl") == []
    path.touch()
    assert tagged(path) == []

    before = path.stat()
    path.write_text(GOOD.replace("Bogor", "Medan"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert tagged("in") == both[:1]
    assert from_jsonl((home / "out/a.jsonl").read_text())[0]["entities"][1]["text"] == "Medan"

    (home / "out/a.jsonl").unlink()
    (home / "out/b.jsonl").write_text("{")
    assert tagged("in") == both
    for options in (["--field", "title"], ["--confidence"], ["-m", compact_model], ["--to", "csv"]):
        assert (tagged("in", *options), tagged("in", *options)) == (both, [])
    assert names(home / "out") == ["a.csv", "a.jsonl", "b.csv", "b.jsonl"]


def test_inputs_of_one_name_keep_their_own_outputs(home):
    for night, (name, place) in enumerate(
        [("2/x.json", "Medan"), ("1/x.json", "Depok"), ("1/x.json.gz", "Padang")]
    ):
        content = GOOD.replace("Bogor", place).encode()
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
        assert tagged(name) == [name]
        if not night:
            shutil.rmtree(home / "2")  # its output must outlive it
    places = {name: (home / "out" / name).read_text() for name in names(home / "out")}
    assert len(places) == 3
    assert "Medan" in places["x.jsonl"]
    assert "Depok" in places["x.1.jsonl"]
    assert tagged("1") == []


def test_the_folders_can_move(home):
    tagged("in")
    (home / "new").mkdir()
    for name in ("in", "out"):
        shutil.copytree(home / name, home / "new" / name)
    os.chdir("new")
    assert tagged("in") == []


def test_the_output_folder_can_move_alone_beside_inputs_of_the_same_name(home):
    tagged("in")
    (home / "new/in").mkdir(parents=True)
    (home / "new/in/a.jsonl").write_text(GOOD.replace("Bogor", "Medan"))
    (home / "out").rename("new/out")
    os.chdir("new")
    assert tagged("in", "../in") == ["in/a.jsonl"]
    assert names(home / "new/out") == ["a.in.jsonl", "a.jsonl", "b.jsonl"]


def test_an_input_that_is_compressed_or_filled_later_has_one_output(home):
    (home / "in/c").touch()
    tagged("in")
    (home / "in/c").write_text(GOOD)
    (home / "in/a.jsonl.gz").write_bytes(gzip.compress(GOOD.encode()))
    (home / "in/a.jsonl").unlink()
    assert (tagged("in"), tagged("in")) == (["in/a.jsonl.gz", "in/c"], [])
    assert names(home / "out") == ["a.jsonl", "b.jsonl", "c.jsonl"]


def test_a_bad_file_does_not_stop_the_rest(home):
    (home / "in/a.jsonl").write_text(GOOD + "{rusak\n")
    assert statuses("in", status=1) == {"in/a.jsonl": "failed", "in/b.jsonl": "tagged"}
    assert "in/a.jsonl:2: JSON" in failure("tag", "--out-dir", "out", "in")
    assert "absent: No such file" in failure("tag", "--out-dir", "out", "absent", "in/b.jsonl")
    assert names(home / "out") == ["b.jsonl"]

    skipping = ["--out-dir", "out", "--on-error", "skip", "in"]
    assert "1 bad record saved in" in run("tag", *skipping).stderr
    assert from_jsonl((home / "out/a.jsonl.rejects").read_text())[0]["record"] == "{rusak"
    assert not run("tag", *skipping).stderr
    (home / "in/a.jsonl").write_text(GOOD)
    run("tag", *skipping)
    assert names(home / "out") == ["a.jsonl", "b.jsonl"]


def test_no_file_of_the_user_is_overwritten(home):
    assert "left alone" in failure("tag", "--out-dir", "in", "in/a.jsonl")
    assert "leaves it alone" in failure("tag", "--stats", "in/a.jsonl", "in/b.jsonl")
    tagged("in/b.jsonl")
    (home / "out/b.jsonl").unlink()
    (home / "out/b.jsonl").symlink_to(home / "in/a.jsonl")
    (home / "out/a.jsonl.rejects").write_text("mine")
    for name in "ab":
        assert "left alone" in failure("tag", "--out-dir", "out", f"in/{name}.jsonl")
    assert (home / "in/a.jsonl").read_text() == GOOD
    assert (home / "out/a.jsonl.rejects").read_text() == "mine"


def test_outputs_are_not_taken_for_inputs(home):
    (home / "c.txt").write_text("Sari tiba.")
    for _ in range(2):
        run("tag", "--out-dir", ".", *home.glob("c.*"))
        run("tag", "--out-dir", "in/tagged", "in")
    assert names(home) == ["c.conll", "c.txt", "in"]
    assert names(home / "in/tagged") == ["a.jsonl", "b.jsonl"]


def test_state_of_format_1_is_read_and_a_newer_one_refused(home):
    shutil.copytree(ROOT / "tests/stored/batch-1", home, dirs_exist_ok=True)
    receipts = home / "out/.idtools/a.done"
    assert statuses("-m", "ner", "--field", "content", "in/a.jsonl") == {"in/a.jsonl": "skipped"}
    every_option = (
        "-m ner --from jsonl --encoding cp1252 --token-column 1 --field title --field content "
        "--to csv --confidence --precision fp32 --on-error skip --device auto"
    )
    assert statuses(*every_option.split(), "in/b.jsonl") == {"in/b.jsonl": "skipped"}
    assert statuses("--field", "content", "in/a.jsonl") == {"in/a.jsonl": "tagged"}  # a new model
    receipts.write_text('{"format_version": 2}')
    assert "newer idtools" in failure("tag", "--out-dir", "out", "in/a.jsonl")


def start(*arguments):
    return subprocess.Popen(
        command("tag", *arguments), stderr=subprocess.PIPE, start_new_session=True
    )


def test_a_file_that_another_run_has_is_left_for_last_and_waited_for(home):
    tagged("in")
    for name in "ab":
        (home / f"out/{name}.jsonl").unlink()
    with Entry(home / "out", "a").locked(waits=True):
        process = start("--out-dir", "out", "in")
        wait_for((home / "out/b.jsonl").exists)
        assert process.poll() is None
        assert not (home / "out/a.jsonl").exists()
    assert (process.communicate()[1], process.returncode) == (b"", 0)
    assert names(home / "out") == ["a.jsonl", "b.jsonl"]


@pytest.fixture
def dumps(home):
    """Some inputs under `in`, and what an undisturbed run makes of them."""
    write_dumps(home / "in", files=4, records=1500)
    with (home / "in/0.jsonl").open("a") as file:
        file.write("{rusak\n")
    run("tag", "--out-dir", "calm", "--on-error", "skip", "in")
    return tree(home / "calm")


def test_overlapping_runs_share_the_work(home, dumps):
    options = ["--out-dir", "out", "--on-error", "skip", "in", "--stats"]
    processes = [start(*options, "0"), start(*options, "1"), start(*options, "2", "--jobs", 2)]
    for process in processes:
        process.communicate()
        assert process.returncode == 0
    counts = [json.loads((home / name).read_text())["files"] for name in "012"]
    assert sum(count["tagged"] for count in counts) == 6
    assert tree(home / "out") == dumps


def test_fifty_kills(home, dumps):
    """Of the whole group or of the parent alone, at any point of a run."""
    draw = random.Random(0)
    options = ["--out-dir", "out", "--on-error", "skip", "--stats", "out/stats", "in"]
    spans = {}
    for jobs in (1, 2):
        shutil.rmtree(home / "out", ignore_errors=True)
        (home / "out").mkdir()
        began = time.time()
        run("tag", *options, "--jobs", jobs)
        spans[jobs] = time.time() - began
    kills = partials = 0
    while kills < 50:
        jobs = draw.choice([1, 1, 2])
        shutil.rmtree(home / "out")
        (home / "out").mkdir()
        with start(*options, "--jobs", jobs) as process:
            time.sleep(draw.uniform(0.2, 1) * spans[jobs])
            with suppress(ProcessLookupError):
                draw.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            process.communicate(timeout=60)  # workers hold this pipe, so they have died too
        kills += process.returncode == -signal.SIGKILL
        for path in (home / "out").glob("[!.]*.jsonl"):
            assert path.read_bytes() == dumps[path.name]
        partials += any((home / "out").glob(".partial*.jsonl"))
        run("tag", *options)
        (home / "out/stats").unlink()
        assert tree(home / "out") == dumps
    assert partials, "no kill came in the middle of a file"


def children(process):
    found = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [int(own) for own in found if b"spawn_main" in Path(f"/proc/{own}/cmdline").read_bytes()]


def test_a_lost_worker_s_file_is_redone(home, dumps):
    options = ["--out-dir", "out", "--on-error", "skip", "--jobs", 2, "--stats", "stats", "in"]
    with start(*options) as process:
        wait_for(lambda: any(home.glob("out/.partial*")))
        workers = children(process)
        assert len(workers) == 2
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        assert process.wait(120) == 0
    assert tree(home / "out") == dumps


def test_ctrl_c_leaves_nothing_behind(home, dumps):
    with start("--out-dir", "out", "--on-error", "skip", "--jobs", 2, "in") as process:
        wait_for(lambda: any(home.glob("out/.partial*")))
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
    assert tree(home / "out").keys() <= dumps.keys()
