"""Accuracy on idner-news-2k against speed, beside the peers. docs/results.md has the method.

    python tests/benchmarks/frontier.py WORK MADE --peers PYTHON [PART...]

MADE is where examples/best.mk has left its models and news.conll. It needs ctranslate2.
"""

import statistics
import sys

from measure import BENCHMARK, DATA, f1, ours, peer_script, race, read_made_options, run, run_parts

from idtools.formats.reader import Reader

SCREEN = "--screen", "ner"


def bases():
    return [options.made / f"base-{seed}" for seed in (1, 2, 3)]


def sample(source, words):
    """About that many words, spread evenly over a file, and the exact number."""
    sentences = [own for table in Reader().tables(str(source)) for own in table.sentences()]
    chosen = sentences[:: round(sum(map(len, sentences)) / words)]
    path = options.work / f"{source.name}-{words}.conll"
    lines = ("".join(f"{token} X O\n" for token in sentence) + "\n" for sentence in chosen)
    path.write_text("".join(lines), "utf-8")
    return path, sum(map(len, chosen))


def id_tag(*arguments):
    return lambda source, output: ours("tag", *arguments, source, "-o", output)


def peer(python, name, call, model, *settings):
    script = ["env", "OMP_NUM_THREADS=1", *peer_script(python, name, call, options.work / model)]
    return lambda source, output: [*script, source, output, *settings]


def score(tagger, split):
    run(tagger(BENCHMARK / f"{split}.txt", options.work / "out"))
    return f1((options.work / "out").read_text("utf-8"))


def rates(taggers, text, repeats):
    source, words = text
    commands = {name: own(source, options.work / "out") for name, own in taggers.items()}
    return {name: words / seconds for name, seconds in race(commands, repeats).items()}


def train():
    """The peers. It times nothing."""
    corpus, work = BENCHMARK / "train.txt", options.work
    run(peer_script(options.peers, "crfsuite", "train", corpus, work / "crfsuite"))
    run(peer_script(options.peers, "spacy", "train", corpus, work / "spacy", 20))
    run(peer_script(sys.executable, "ctranslate2", "convert", bases()[0], work / "ctranslate2"))


def screening():
    for name, more in ("fp32", ["--precision", "fp32"]), ("int8", []), ("screened", SCREEN):
        for split in "dev", "test":
            found = [score(id_tag("-m", model, *more), split) for model in bases()]
            print(
                f"  {name}, {split}:", *(f"{own:.2f}" for own in (*found, statistics.mean(found)))
            )


def speed():
    news, treebank = options.made / "news.conll", DATA / "pos/ud-gsd-2.5/train.tsv.gz"
    # CTranslate2's best workers, threads and batch size are found on a smaller file.
    choices = {
        own: peer(sys.executable, "ctranslate2", "tag", "ctranslate2", *own)
        for own in [(2, 1, 128), (2, 1, 256), (2, 1, 1024), (1, 2, 1024)]
    }
    trials = rates(choices, sample(news, 10_000), 1)
    quick = {
        "bundled ner": id_tag("-m", "ner"),
        "CRFsuite": peer(options.peers, "crfsuite", "tag", "crfsuite", 2),
    }
    encoders = {
        "XLM-R base": id_tag("-m", bases()[0]),
        "XLM-R base, screened": id_tag("-m", bases()[0], *SCREEN),
        "CTranslate2": choices[max(trials, key=trials.get)],
    }
    spacy = {"spaCy": peer(options.peers, "spacy", "columns", "spacy", 2, "--no-torch")}
    members = *bases(), options.made / "frozen-1", "ner"
    best = {"best": id_tag(*(own for model in members for own in ("-m", model)))}
    found = rates(quick, sample(news, 1_000_000), options.repeats)
    found |= rates(spacy, sample(news, 500_000), 1) | rates(best, sample(news, 30_000), 1)
    found |= rates(encoders, sample(news, 50_000), options.repeats)
    taggers = quick | encoders | spacy | best
    points = {name: (found[name], score(own, "test")) for name, own in taggers.items()}
    for name, (rate, test) in points.items():
        print(f"  {name:24} {rate:10,.0f} words/s, test F1 {test:.2f}")
    for name, rate in rates(encoders, sample(treebank, 50_000), options.repeats).items():
        print(f"  {name:24} {rate:10,.0f} words/s on the treebank")


PARTS = {part.__name__: part for part in (train, screening, speed)}

if __name__ == "__main__":
    options = read_made_options(__doc__, "made", PARTS)
    run_parts(PARTS, options.parts)
