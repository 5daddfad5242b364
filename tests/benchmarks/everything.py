"""Every command, format and architecture, in the shell and in Python, at three sizes.

    python tests/benchmarks/everything.py WORK [--peers PYTHON] [--only PATTERN] [PART...]

The sizes are one sentence, a usual input, and ten times that. docs/speed.md has the figures.
"""

import re
import shutil
import statistics
import sys
from functools import cache
from typing import NamedTuple

from inputs import Inputs
from measure import BENCHMARK, DATA, ours, peer_script, read_options, run

GAZETTEERS = " ".join(
    f"-g {type_}={path} --gazetteer-encoding {path}=cp1252"
    for name, type_ in (("person", "PER"), ("organization", "ORG"), ("place", "LOC"))
    for path in sorted(DATA.glob(f"gazetteers/*/{name}.*"))
) + "".join(f" -g LOC={path}" for path in sorted(DATA.glob("gazetteers/regions/*")))
MUSE = DATA / "dictionaries/muse.en-id.txt.gz"
ARCHITECTURES = "crf", "maxent", "compact", "bilstm-crf", "hsa", "transformer"
COLUMNS = "Usual words;One sentence, s;Usual, s;Ten times, s;Growth;Words/s;MB;Peer, s".split(";")
API = (
    "import sys, idtools; lines = open(sys.argv[2], encoding='utf-8').read().splitlines();"
    "tagger = idtools.load(sys.argv[1]); tagger.{}"
)
CALLS = {
    "tag": "tag(line.split() for line in lines)",
    "entities": "entities(line.split() for line in lines)",
    "find": "find(lines)",
}


class Case(NamedTuple):
    """In a command line, `{form}` is one of the inputs, and `@name` a place in WORK."""

    line: str
    usual: int = 80_000
    peer: str | None = None
    repeats: int = 3


def text():
    for line in (
        "convert {gold}",
        "convert --scheme bioes {gold}",
        f"convert --exclude {BENCHMARK}/dev.txt {{gold}}",
        "convert --split @a=9,@b=1 @dev {gold}",
        *(f"convert --to {name} {{gold}}" for name in ("conllu", "text", "inline", "jsonl")),
        "convert --to gazetteer {gold}",
        "convert --to conll {conllu}",
        "convert --from inline {inline}",
        "convert {spans.jsonl}",
        "convert --onto {words} {gold}",
        *(f"tokenize {own} {{dump.jsonl}}" for own in ("--offsets", "--to conllu")),
        "eval {gold} {other}",
        "eval --errors --bootstrap {both}",
        "eval --html @page.html {both}",
        "check {gold}",
        "check --agreement {gold} {other}",
        "check --merge {other} {gold}",
        "vote {gold} {other} {gold}",
        "match -g LOC=" + str(DATA / "gazetteers/regions/regencies.csv") + " {words}",
        f"match {GAZETTEERS} --expand --unknown {{words}}",
        f"translate --dictionary {MUSE} {{english-tagged}}",
        "project --target {text} --alignments {links} --links-count tokens {english-tagged}",
        "project --target {text} --method spelling {english-tagged}",
    ):
        yield Case(line)
    yield Case("eval {both}", peer="seqeval {both}")
    yield Case("tokenize {dump.jsonl}", peer="spacy tokenize {dump.jsonl} @out 2 --no-torch")


def bundled():
    run(
        peer_script(
            options.peers, "crfsuite", "train", BENCHMARK / "train.txt", options.work / "peer"
        )
    )
    yield Case("tag {words}", peer="crfsuite tag @peer {words} @out 2")
    for form in "conllu", "text", "dump.jsonl", "dump.jsonl.gz", "dump.json", "dump.csv":
        yield Case(f"tag {{{form}}}")
    for name in "csv", "conll", "conllu", "pretty":
        yield Case(f"tag --to {name} {{dump.jsonl}}")
    for option in "--confidence", "--types all", "-m ner", "-m pos":
        yield Case(f"tag {option} {{words}}")
    yield from (Case(f"Tagger.{name} ner-full {{tokens}}") for name in CALLS)


def architectures():
    """Each tags with what its largest training run has left."""
    for name in ARCHITECTURES:
        is_heavy, epochs = name == "transformer", 20 if name in ("crf", "maxent") else 1
        taught = f"--epochs {epochs} --dev @dev @dev"
        yield Case(
            f"train --arch {name} -o @{name} {taught} {{gold}}",
            1000 if is_heavy else 10_000,
            None,
            1,
        )
        usual = 2000 if is_heavy else 20_000
        yield Case(f"tag -m @{name} {{words}}", usual, None, 1)
        yield Case(f"Tagger.tag @{name} {{tokens}}", usual, None, 1)
    yield Case("check --audit --arch crf @dev {gold}", 2000, None, 1)


def neural():
    yield Case("pretrain vectors --epochs 1 -o @id.bin @dev {words}", 80_000, None, 1)
    for kind in "charlm", "bilm":
        yield Case(f"pretrain {kind} -o @{kind} @dev {{words}}", 4000, None, 1)
    yield Case("pretrain mlm -o @mlm @dev {words}", 500, None, 1)
    yield Case("pretrain translator --epochs 1 -o @en-id --target {text} {english}", 4000, None, 1)
    yield Case("translate --model google-t5/t5-small {english-words}", 200, None, 1)
    yield Case("translate --vectors @id.bin @id.bin {gold}", 8000, None, 1)
    yield Case(
        "align --encoder FacebookAI/xlm-roberta-base --target {text} {english}", 1000, None, 1
    )


@cache
def inputs_of(size):
    return Inputs(options.work / str(size), size)


def filled(line, inputs):
    line = re.sub(r"\{(.*?)\}", lambda found: str(inputs[found[1]]), line)
    return line.replace("@", f"{options.work}/").split()


def command_of(line, inputs):
    name, *arguments = filled(line, inputs)
    if name.startswith("Tagger."):
        return [sys.executable, "-c", API.format(CALLS[name.partition(".")[2]]), *arguments]
    has_output = {"-o", "--split"} & set(arguments)
    return ours(name, *arguments, *([] if has_output else ["-o", options.work / "out"]))


def shown(line):
    line = line.replace(GAZETTEERS, "-g EVERY-LIST").replace(" --dev @dev @dev", "")
    line = line.replace(" @dev", "")
    line = re.sub(r"(?<![^ =])/\S*/|[{}@]", "", line)
    return line if line.startswith("Tagger") else "id-" + line


def measure(case):
    sizes = [
        inputs_of(size)
        for size in (
            case.usual // 100 if "translator" in case.line else 1,
            case.usual,
            10 * case.usual,
        )
    ]
    runs = [[run(command_of(case.line, own)) for _ in range(case.repeats)] for own in sizes]
    one, usual, large = (statistics.median(own.seconds for own in found) for found in runs)
    rate = sizes[2].words / large
    # Without the start. 1.0 is a cost in step with the input.
    growth = (large - one) / max(usual - one, 1e-3) * sizes[1].words / sizes[2].words
    peer = ""
    if case.peer:
        seconds = run(peer_script(options.peers, *filled(case.peer, sizes[2]))).seconds
        peer = f"{case.peer.split()[0]}: {seconds:.2f}"
    cells = (
        f"`{shown(case.line)}`",
        f"{case.usual:,}",
        *(f"{seconds:.2f}" for seconds in (one, usual, large)),
        f"{growth:.1f}" if usual > 1.1 * one else "",  # else it is noise over noise
        f"{float(f'{rate:.2g}'):,.0f}",
        f"{runs[2][0].megabytes or 0:.0f}",
        peer,
    )
    print("|", " | ".join(cells), "|", flush=True)


PARTS = {part.__name__: part for part in (text, bundled, architectures, neural)}

if __name__ == "__main__":
    only = "--only", {"default": "", "help": "the commands in which this is found"}
    options = read_options(__doc__, PARTS, only)
    options.work = options.work.resolve()
    shutil.copy(inputs_of(200)["gold"], options.work / "dev")  # so that one sentence can train
    for part in options.parts or PARTS:
        print(f"\n{part}\n\n| | {' | '.join(COLUMNS)} |\n|" + "---|" * (len(COLUMNS) + 1))
        for case in PARTS[part]():
            if re.search(options.only, shown(case.line)):
                measure(case)
