"""id-tag --scheduler, on a real scheduler and two workers on this machine."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from support import ROOT, command, failure, run, tree, wait_for, write_dumps

from idtools.core.errors import IdtoolsError
from idtools.jobs.batch.run import Batch
from idtools.jobs.choice import Choice
from idtools.jobs.tagging import Settings

distributed = pytest.importorskip("distributed")
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """Its address and its workers. They start in another folder than the command does."""
    home, processes = tmp_path / "cluster", []
    home.mkdir()

    def start(*arguments):
        dask = [sys.executable, "-m", "dask", *arguments, *LOCAL, "--scheduler-file", "address"]
        environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(home)}
        processes.append(subprocess.Popen(dask, cwd=home, env=environment))

    def address():
        with suppress(OSError, ValueError):
            return json.loads((home / "address").read_text())["address"]

    try:
        start("scheduler", "--port", "0")
        wait_for(address)
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1")
        with distributed.Client(address()) as client:
            client.wait_for_workers(2, timeout=120)
        yield address(), processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bytes_even_when_it_loses_workers(cluster, tmp_path, monkeypatch):
    address, (scheduler, *workers) = cluster
    monkeypatch.chdir(tmp_path)
    write_dumps(tmp_path / "in", files=6, records=5000)
    run("tag", "--out-dir", "calm", "in")
    done = run("tag", "--out-dir", "out", "--scheduler", address, "--stats", "stats", "in")
    assert not done.stderr
    assert tree(tmp_path / "out") == tree(tmp_path / "calm")
    inputs = json.loads((tmp_path / "stats").read_text())["inputs"]
    assert {int(own["worker"].split(":")[1]) for own in inputs} == {own.pid for own in workers}

    def loads():
        from idtools.jobs.batch.task import _load

        return _load.cache_info().misses

    with distributed.Client(address) as client:
        assert list(client.run(loads).values()) == [1, 1]

    (tmp_path / "bad.json").write_text('[{"text": ')
    assert "bad.json:1: JSON cut off" in failure(
        "tag", "--out-dir", "bad", "--scheduler", address, "bad.json"
    )

    with subprocess.Popen(command("tag", "--out-dir", "lost", "--scheduler", address, "in")) as tag:
        wait_for(lambda: len(list(tmp_path.glob("lost/.partial*"))) == 2)  # both are in mid-file
        workers[0].send_signal(signal.SIGKILL)
        assert tag.wait(120) == 0
    assert tree(tmp_path / "lost") == tree(tmp_path / "calm")

    workers[1].kill()
    monkeypatch.setattr("idtools.jobs.batch.cluster.IDLE_SECONDS", 1)
    with pytest.raises(IdtoolsError, match="no worker for 1 seconds"):
        list(Batch(tmp_path / "none", Choice(("ner",)), Settings(), scheduler=address).run(["in"]))

    hurried = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    orphan = command("tag", "--out-dir", "none", "--scheduler", address, "in")
    with distributed.Client(address) as client:
        wait_for(
            lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
        tag = subprocess.Popen(orphan, stderr=subprocess.PIPE, text=True, env=hurried)
        wait_for(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    scheduler.terminate()
    complaints = tag.communicate(timeout=120)[1].splitlines()
    assert tag.returncode == 1
    assert [line[:11] for line in complaints] == ["id-tag: in/"] * 6


def test_a_scheduler_that_is_not_there(tmp_path):
    (tmp_path / "a").write_text("Sari tiba.")
    hurried = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = ["--out-dir", "out", "--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}"]
        assert "no Dask scheduler" in failure("tag", *options, "a", cwd=tmp_path, env=hurried)
