"""The cross-lingual commands, file to file. docs/results.md has the method.

python tests/benchmarks/transfer.py WORK MADE --peers PYTHON [PART...]

MADE is where examples/cross-lingual/Makefile has left its corpora.
"""

import gzip
import re
import sys
from pathlib import Path

import numpy as np
from measure import DATA, ROOT, ours, race, read_made_options, report, run, run_parts

sys.path.insert(0, str(ROOT))

ENCODERS = {"sentence-transformers/LaBSE": 6, "google-bert/bert-base-multilingual-cased": 8}


def saved(name, text):
    (options.work / name).write_text(text, "utf-8")
    return options.work / name


def show(commands, words):
    for name, seconds in race(commands, options.repeats).items():
        print(f"  {name:52} {seconds:7.3f} s {words / seconds:10,.0f} words/s")


def count_words(text):
    return sum(bool(line) and not line.startswith("# ") for line in text.split("\n"))


def dictionary():
    muse, freedict = (
        ["--dictionary", DATA / "dictionaries" / name]
        for name in ("muse.en-id.txt.gz", "freedict-eng-ind.index")
    )
    tagged = [path.read_text("utf-8") for path in sorted(options.made.glob("bppt-*.tagged"))]
    rows = re.sub(r"(?m)^# .*\n", "", "".join(tagged))
    output = "-o", options.work / "out"
    for text in rows[: rows.index("\n\n") + 2], rows * 2:
        source = saved("english.conll", text)
        print(f"  {count_words(text):,} words")
        commands = {
            "id-convert --scheme bioes": ours("convert", "--scheme", "bioes", source, *output),
            "id-translate, MUSE": ours("translate", *muse, source, *output),
            "id-translate, MUSE and FreeDict": ours("translate", *muse, *freedict, source, *output),
            "id-vote, three files": ours("vote", source, source, source, *output),
            "id-vote --by token": ours("vote", "--by", "token", source, source, source, *output),
        }
        show(commands, count_words(text))


def projection():
    paths = sorted(options.made.glob("bppt-*.aligned"))
    text = "".join(path.read_text("utf-8") for path in paths) * 2
    noted, output = saved("noted.conll", text), ("-o", options.work / "out")
    bare = saved("bare.conll", re.sub(r"(?m)^# .*\n", "", text))
    target, links = (
        saved(name, "".join(re.findall(rf"(?m)^# {name} = ?(.*\n)", text)))
        for name in ("translation", "alignment")
    )
    files = "--target", target, bare, *output
    commands = {
        "id-convert --scheme bioes": ours("convert", "--scheme", "bioes", noted, *output),
        "id-project, links in comments": ours("project", noted, *output),
        "id-project, links in a file": ours("project", "--alignments", links, *files),
        "id-project, by spelling": ours("project", "--method", "spelling", *files),
    }
    print(f"  {count_words(text):,} source words")
    show(commands, count_words(text))


def vectors():
    """Random spaces, of the size of MUSE's, in which the corpus's words lie among others."""
    from idtools.formats.vectors import Vectors, write_vectors

    source, random = options.made / "source-en.conll", np.random.default_rng(0)
    text = source.read_text("utf-8")
    known = dict.fromkeys(line.split(" ")[0].lower() for line in text.split("\n") if line)
    words = [*known, *(f"w{number}" for number in range(200_000 - len(known)))]
    table, paths = random.normal(size=(200_000, 300)), []
    for name in "source.vec", "target.vec":
        paths.append(options.work / name)
        write_vectors(paths[-1], Vectors(words, (table + random.normal(size=table.shape)).round(3)))
    done = run(ours("translate", "--vectors", *paths, source, "-o", options.work / "out"))
    print(f"  {count_words(text):,} words: {done.seconds:.1f} s, {done.megabytes:,.0f} MB")


def error_rate(found, gold):
    """Och and Ney's. The gold counts from 1, and writes a possible link as 1p2."""
    matched = total = 0
    for line, wanted in zip(found.splitlines(), gold.splitlines(), strict=True):
        links = {tuple(int(own) + 1 for own in link.split("-")) for link in line.split()}
        sure, possible = (
            {(int(a), int(b)) for a, b in re.findall(rf"(\d+){marks}(\d+)", wanted)}
            for marks in ("-", "[-p]")
        )
        matched += len(links & sure) + len(links & possible)
        total += len(links) + len(sure)
    return 100 * (1 - matched / total)


def aligners(encoder, source, target):
    peer = Path(__file__).parent / "peers/simalign_peer.py"
    settings = "--encoder", encoder, "--layer", ENCODERS[encoder], "--to", "pharaoh"
    return {
        f"id-align, {encoder}": ours("align", *settings, "--target", target, source),
        "SimAlign": [options.peers, peer, encoder, ENCODERS[encoder], source, target],
    }


def errors():
    lines = (DATA / "alignments/enfr.src-tgt").read_text("utf-8").splitlines()
    sides = zip(*(line.split("|||") for line in lines), strict=True)
    paths = [saved(name, "\n".join(own) + "\n") for name, own in zip("ef", sides, strict=True)]
    gold = (DATA / "alignments/enfr.gold").read_text()
    for encoder in ENCODERS:
        for name, command in aligners(encoder, *paths).items():
            done = run(command)
            print(f"  {name:52} {error_rate(done.stdout, gold):5.2f}% {done.seconds:6.1f} s")


def alignment():
    texts = [
        gzip.decompress((DATA / f"parallel/news-test.{language}.gz").read_bytes()).decode()
        for language in ("en", "id")
    ]
    paths = [saved(name, text) for name, text in zip(("en", "id"), texts, strict=True)]
    words = sum(len(text.split()) for text in texts)
    report(race(aligners(next(iter(ENCODERS)), *paths), 1), words)


PARTS = {part.__name__: part for part in (dictionary, projection, vectors, errors, alignment)}

if __name__ == "__main__":
    options = read_made_options(__doc__, "made", PARTS)
    run_parts(PARTS, options.parts)
