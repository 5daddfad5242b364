"""id-eval beside its peers, id-match, and what the audit finds. docs/results.md has the method.

python tests/benchmarks/corpus_tools.py WORK MADE [PART...]

MADE is where examples/papers/Makefile has left news.conll.
"""

import json
import re
import sys
from pathlib import Path

from measure import (
    BENCHMARK,
    DATA,
    ROOT,
    ours,
    peer_script,
    race,
    read_made_options,
    report,
    run,
    run_parts,
)

sys.path[:0] = str(ROOT), str(ROOT / "tests")


def news(words):
    text = "\n".join(
        (options.made / "news.conll").read_text("utf-8").split("\n")[: words + words // 20]
    )
    path = options.work / f"news-{words}.conll"
    path.write_text(text[: text.rindex("\n\n") + 2], "utf-8")
    return path, sum(map(bool, path.read_text("utf-8").split("\n")))


def scoring():
    """The gold is one bundled model's view, and the predictions are the other's."""
    text, words = news(1_000_000)
    gold, guess, both = (options.work / name for name in ("gold", "guess", "both"))
    run(ours("tag", "-m", "ner", "-o", gold, text))
    run(ours("tag", "-o", guess, text))
    run(ours("tag", "-o", both, gold))
    seqscore = [
        Path(options.peers).with_name("seqscore"),
        "score",
        "--labels",
        "BIO",
        "--reference",
    ]
    page = options.work / "page.html"
    commands = {
        "id-eval, one file": ours("eval", both),
        "id-eval, two files": ours("eval", gold, guess),
        "id-eval --errors --bootstrap": ours("eval", "--errors", "--bootstrap", gold, guess),
        "id-eval --html": ours("eval", "--html", page, gold, guess),
        "id-check --agreement": ours("check", "--agreement", gold, guess),
        "id-check": ours("check", gold),
        "seqeval, one file": peer_script(options.peers, "seqeval", both),
        "SeqScore, two files": [*seqscore, gold, guess],
    }
    print(f"  {words:,} words")
    report(race(commands, options.repeats), words)
    own = json.loads(run(ours("eval", "--json", both)).stdout)["f1"]
    print(f"  F1 {own:.4f}; seqeval {run(commands['seqeval, one file']).stdout.strip()}")
    print(run(commands["SeqScore, two files"]).stdout)


def matching():
    folder, kinds = DATA / "gazetteers", {"person": "PER", "organization": "ORG"}
    lists = [f"--gazetteer-encoding={folder / name}=cp1252" for name in ("dbpedia", "mdee")]
    lists += [f"-g{kinds.get(own.name.split('.')[0], 'LOC')}={own}" for own in folder.glob("*/*")]
    for size in 100, 1_000_000, 3_600_000:
        text, words = news(size)
        commands = {
            " ".join(["id-match", *more]): ours(
                "match", *lists, *more, text, "-o", options.work / "out"
            )
            for more in ([], ["--expand", "--unknown"])
        }
        for name, seconds in race(commands, options.repeats).items():
            memory = run(commands[name]).megabytes
            rate = f"{words / seconds:10,.0f} words/s"
            print(f"  {name:30} {words:10,} words {seconds:6.2f} s {rate} {memory:.0f} MB")


def audit():
    """The seeds are not those on which the audit's model was chosen."""
    from corruption import corrupted

    for name, model in ("the default", []), ("--arch crf", ["--arch", "crf"]):
        for seed in range(11, 11 + options.repeats):
            text, spoilt = corrupted(BENCHMARK / "train.txt", 0.05, seed)
            done = run(ours("check", "--audit", "--top", "10%", *model), text)
            top = set(map(int, re.findall(r"^# sentence = (\d+)", done.stdout, re.MULTILINE)))
            found = f"{len(top & spoilt)} of {len(spoilt)} in the first {len(top)}"
            print(f"  {name}: {found}, {len(top & spoilt) / len(spoilt):.1%}, {done.seconds:.0f} s")


PARTS = {part.__name__: part for part in (scoring, matching, audit)}

if __name__ == "__main__":
    options = read_made_options(__doc__, "made", PARTS)
    run_parts(PARTS, options.parts)
