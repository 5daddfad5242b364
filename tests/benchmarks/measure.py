"""Running and timing whole processes, for the benchmarks."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("IDTOOLS_DATA", ROOT.parent / "shared/data"))
BENCHMARK = DATA / "ner/idner-news-2k"
_PATHS = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(_PATHS)}


class Run(NamedTuple):
    seconds: float
    megabytes: float | None  # peak resident memory, where there is GNU time
    stdout: str
    stderr: str


def ours(name, *arguments):
    return [sys.executable, ROOT / "bin" / f"id-{name}", *arguments]


def peer_script(python, name, *arguments):
    return [python, Path(__file__).parent / f"peers/{name}_peer.py", *arguments]


def run(command, stdin=""):
    """GNU time reads the peak memory, which in a direct child would start from this process's."""
    with tempfile.NamedTemporaryFile("r") as memory:
        timer = ["time", "-f", "%M", "-o", memory.name] if shutil.which("time") else []
        timed = [*timer, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, input=stdin, capture_output=True, text=True, env=ENVIRONMENT)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr}")
        megabytes = int(memory.read()) * 1024 / 1e6 if timer else None
        return Run(seconds, megabytes, done.stdout, done.stderr)


def race(commands, repeats, stdin=""):
    """Each command's median seconds. They take turns, so that a slow spell hits them all."""
    rounds = [{name: run(line, stdin) for name, line in commands.items()} for _ in range(repeats)]
    return {name: statistics.median(found[name].seconds for found in rounds) for name in commands}


def report(seconds, words):
    best_peer = min(own for name, own in seconds.items() if not name.startswith("id-"))
    for name, own in seconds.items():
        print(f"  {name:52} {own:7.3f} s {words / own:10,.0f} words/s {best_peer / own:6.2f}x")


def f1(tagged):
    return json.loads(run(ours("eval", "--json"), tagged).stdout)["f1"]


def read_options(description, parts, *arguments):
    """Each further argument is a name and argparse's settings for it."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="a folder for inputs and models")
    for name, settings in arguments:
        parser.add_argument(name, **settings)
    parser.add_argument("parts", nargs="*", help=f"some of: {' '.join(parts)}")
    parser.add_argument("--peers", default=sys.executable, help="a Python that has the peers")
    options = parser.parse_intermixed_args()
    options.work.mkdir(parents=True, exist_ok=True)
    return options


def read_made_options(description, folder, parts):
    """For a benchmark over what a Makefile has left in a folder."""
    repeats = "--repeats", {"type": int, "default": 3}
    return read_options(description, parts, (folder, {"type": Path}), repeats)


def run_parts(parts, chosen):
    """None chosen means all."""
    for name in chosen or parts:
        print(name, flush=True)
        parts[name]()
