"""`ner-full` beside `ner`, and beside peers that are trained on news-10.

    python tests/benchmarks/news_peers.py WORK MADE --peers PYTHON [PART...]

MADE is where examples/ner-full/Makefile has left its files. The README's plot needs matplotlib.
"""

import json
import re
import statistics

from dumps import write_dump
from measure import ours, peer_script, race, read_made_options, run, run_parts
from news import NAMES, news_10, span_f1, tagged

from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.core.tokenizer import Tokenized

SPACY_EPOCHS = 8
OURS = ("ner-full", "ner")


def write_columns(path, sentences):
    lines = ("".join(f"{token} X O\n" for token in tokens) + "\n" for tokens in sentences)
    path.write_text("".join(lines), "utf-8")
    return path


def peer(name, source):
    call, *more = {"crfsuite": ("tag",), "spacy": ("columns", "--no-torch")}[name]
    arguments = call, options.work / name, source, options.work / "out", 2, *more
    return ["env", "OMP_NUM_THREADS=1", *peer_script(options.peers, name, *arguments)]


def train():
    """Train CRFsuite and spaCy on the file that XLM-R learnt from."""
    corpus = options.work / "train.conll"
    text = re.sub(r"(?m)^# .*\n", "", (options.made / "news-10.conll").read_text("utf-8"))
    corpus.write_text(text.replace("\t", " "), "utf-8")
    run(peer_script(options.peers, "crfsuite", "train", corpus, options.work / "crfsuite"))
    run(peer_script(options.peers, "spacy", "train", corpus, options.work / "spacy", SPACY_EPOCHS))


def tagged_by_peer(name, records):
    """The peers get our tokens, so that they too can find the names that a scraper glued."""
    block = Tokenized([record["text"] for record in records])
    run(peer(name, write_columns(options.work / "test.conll", block.sentences())))
    rows = (options.work / "out").read_text("utf-8").split("\n")
    spans = Spans.read(Tags.of([row.rpartition(" ")[2] for row in rows if row]), block.bounds)
    found = [{"entities": []} for _ in records]
    located = block.locate(spans.starts, spans.stops)
    for number, start, end, type_ in zip(*located, spans.types.strings(), strict=True):
        found[number]["entities"].append({"start": start, "end": end, "type": type_})
    return found


def words_a_second(commands, words, repeats):
    """Each command takes a file of about that many words, in columns."""
    dump, size = write_dump(options.work / "news.jsonl", words)
    texts = [json.loads(line)["content"] for line in dump.read_text("utf-8").split("\n")[:-1]]
    source = write_columns(options.work / "news.conll", Tokenized(texts).sentences())
    seconds = race({name: command(source) for name, command in commands.items()}, repeats)
    return {name: size / median for name, median in seconds.items()}


def id_tag(model):
    return lambda source: ours("tag", "-m", model, source, "-o", options.work / "out")


def frontier():
    xlm_r, test = options.made / "teacher-1", news_10("test")
    quick = {name: id_tag(name) for name in OURS} | {
        "CRFsuite": lambda path: peer("crfsuite", path)
    }
    rates = words_a_second(quick, 1_000_000, options.repeats)
    rates |= words_a_second({"spaCy": lambda path: peer("spacy", path)}, 500_000, 1)
    rates |= words_a_second({"XLM-R base": id_tag(xlm_r)}, 50_000, 1)
    found = {name: tagged(name, test) for name in OURS} | {"XLM-R base": tagged(xlm_r, test)}
    found |= {name: tagged_by_peer(name.lower(), test) for name in ("CRFsuite", "spaCy")}
    points = {name: (rate, span_f1(test, found[name], NAMES)) for name, rate in rates.items()}
    (options.work / "frontier.json").write_text(json.dumps(points))
    for name, (rate, score) in points.items():
        print(f"  {name:12} {rate:10,.0f} words/s, test F1 {score:.2f}")


def against_ner():
    """Compare speed and peak memory on raw JSONL, and the time for one sentence."""
    dump, words = write_dump(options.work / "news.jsonl", 1_000_000)
    variants = [*OURS, "ner-full --types all", "ner-full --confidence"]
    for threads in 2, 1:
        commands = {
            name: ours(
                "tag", "-m", *name.split(), "--threads", threads, dump, "-o", options.work / "out"
            )
            for name in variants
        }
        rounds = [{name: run(line) for name, line in commands.items()} for _ in range(9)]
        for name in commands:
            rate = words / statistics.median(found[name].seconds for found in rounds)
            peak = max(found[name].megabytes for found in rounds)
            print(f"  {name:24} {threads} threads {rate:10,.0f} words/s {peak:4.0f} MB")
    one = race({name: ours("tag", "-m", name) for name in OURS}, 15, "Sari tiba di Bogor.")
    print("  one sentence:", *(f"{name} {seconds:.3f} s" for name, seconds in one.items()))


def plot():
    from matplotlib import pyplot

    pyplot.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "", "font.family": "sans-serif"}
    )
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for name, point in json.loads((options.work / "frontier.json").read_text()).items():
        is_peer = name not in OURS
        colour = "#777777" if is_peer else "#c2410c"
        axes.plot(*point, "s" if is_peer else "o", color=colour)
        label = {"xytext": (0, 7), "textcoords": "offset points"}
        axes.annotate(name, point, ha="center", color=colour, **label)
    axes.set(
        xscale="log", xlim=(1000, 3_000_000), ylim=(70, 98), ylabel="F1 for names, news-10 test"
    )
    axes.set(xlabel="Words a second on two cores (circles: idtools; squares: peers)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(options.work / "frontier.svg", metadata={"Date": None, "Creator": None})


PARTS = {part.__name__: part for part in (train, frontier, against_ner, plot)}

if __name__ == "__main__":
    options = read_made_options(__doc__, "made", PARTS)
    run_parts(PARTS, options.parts)
