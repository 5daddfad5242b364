"""The public corpora, read as they are."""

import csv
import json
import re
import subprocess
import sys

import pytest
from support import ROOT, failure, from_jsonl, run
from xopen import xopen

from idtools.formats.reader import Reader
from idtools.training.corpus import read_corpus

CONLL = "LOC MISC ORG PER"
GERMAN = " ".join(
    sorted(t + s for t in ("LOC", "ORG", "OTH", "PER") for s in ("", "deriv", "part"))
)


@pytest.mark.parametrize(
    ("name", "tokens", "classes"),
    [
        ("ner/idner-news-2k/train.txt", 30248, "LOC ORG PER"),
        ("ner/idner-news-2k/dev.txt", 7863, "LOC ORG PER"),
        ("ner/nergrit/train_preprocess.txt", 56210, "ORGANISATION PERSON PLACE"),
        ("ner/alfina-gold/goldstandard-0811.txt", 14430, "Organisation Person Place"),
        ("ner/wikiann-id/train-id.tsv.gz", 124125, "LOC ORG PER"),
        ("source/conll2003-en/eng.train.gz", 203621, CONLL),
        ("source/conll2002/esp.train.gz", 264715, CONLL),
        ("source/conll2002/ned.train.gz", 202644, CONLL),
        ("source/germeval2014/NER-de-test.tsv.gz", 96499, GERMAN),
        ("source/wikigold/wikigold.conll.txt", 39007, CONLL),
        ("source/uner-en/en_ewt-ud-dev.iob2", 25149, "LOC ORG PER"),
        ("source/wikineural-en/val.conllu.gz", 267839, CONLL),
        ("pos/idn-tagged-corpus/train.01.tsv.gz", 188091, 23),
        ("pos/ud-gsd-2.5/train.tsv.gz", 97531, 16),
        ("pos/ud-gsd-2.5/test.conllu.gz", 11780, 16),
    ],
)
def test_tokens_and_tags_are_found(data, name, tokens, classes):
    corpus = read_corpus([(name, Reader().tables(str(data / name)))], None)
    assert len(corpus.block.tokens) == tokens
    assert classes in (" ".join(corpus.classes()), len(corpus.classes()))


def test_every_labelled_file_reads(data):
    paths = [path for part in ("ner", "source", "pos") for path in (data / part).glob("*/*")]
    notes = ("license", "readme")
    paths = [p for p in paths if p.stem.lower() not in notes and p.parent.name != "syaifudin"]
    assert len(paths) > 30
    for path in paths:
        corpus = read_corpus([(path.name, Reader().tables(str(path)))], None)
        assert corpus.marks_spans == (path.parts[-3] != "pos"), path
        assert 3 <= len(corpus.classes()) <= 23, path
        assert len(set(corpus.block.tokens)) > 1000, path


def test_the_conlleval_report_is_the_scripts(data):
    report = run("eval", "--conlleval", data / "conlleval/output.txt").stdout
    assert report == (data / "conlleval/result.txt").read_text()


@pytest.mark.parametrize(
    "name",
    [
        "source/germeval2014/NER-de-dev.tsv.gz",
        "source/uner-en/en_ewt-ud-dev.iob2",
        "source/conll2003-en/eng.testa.gz",
        "ner/idner-news-2k/dev.txt",
    ],
)
def test_only_a_tagged_corpus_gets_a_score(data, name):
    assert "-column" in failure("eval", data / name)
    gold = read_corpus([(name, Reader().tables(str(data / name)))], None)
    scores = json.loads(run("eval", "--json", stdin=run("tag", data / name).stdout).stdout)
    assert scores["gold"] == len(gold.spans().starts)


@pytest.mark.parametrize(("change", "least"), [(str, 87), (str.lower, 80), (str.upper, 80)])
def test_the_benchmark_s_model_keeps_its_dev_score(data, change, least):
    rows = [line.split() for line in (data / "ner/idner-news-2k/dev.txt").read_text().splitlines()]
    text = "".join(f"{change(row[0])} {row[2]}\n" if row else "\n" for row in rows)
    tagged = run("tag", "-m", "ner", stdin=text).stdout
    assert json.loads(run("eval", "--json", stdin=tagged).stdout)["f1"] >= least


def test_the_default_model_keeps_its_dev_scores(data):
    script = [sys.executable, ROOT / "tests/benchmarks/news.py", "dev", "ner-full"]
    report = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    scores = {name: float(f1) for name, f1 in re.findall(r"[:,] ([\w -]+) ([\d.]+)", report)}
    least = {
        "names": 92.5,
        "ORG": 90,
        "seven others": 89,
        "lower": 86,
        "upper": 86,
        "dev-other": 84,
    }
    assert {name: scores[name] for name in least if scores[name] < least[name]} == {}


def test_every_dump_keeps_its_records_and_has_true_offsets(data, tmp_path):
    dumps = data / "news/dumps"
    assert "cut-off.json:1: JSON cut off" in failure("tag", "--out-dir", tmp_path, dumps)
    for path in set(dumps.iterdir()) - {dumps / "cut-off.json"}:
        with xopen(path, encoding="utf-8-sig", newline="") as file:
            originals = json.load(file) if ".json" in path.suffixes else list(csv.DictReader(file))
        records = from_jsonl((tmp_path / f"{path.name.split('.')[0]}.jsonl").read_text("utf-8"))
        entities = [(record, own) for record in records for own in record.pop("entities")]
        assert records == originals
        assert entities
        for record, entity in entities:
            assert record[entity["field"]][entity["start"] : entity["end"]] == entity["text"]
            assert not re.search(r"&\w+;|nbsp|[<>]", entity["text"])


def test_raw_text_keeps_its_dev_scores(data):
    script = [sys.executable, ROOT / "tests/benchmarks/raw_text.py", "dev"]
    report = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    tokens, sentences, from_tokens, from_text = map(float, re.findall(r"F1 (.*)", report))
    assert tokens >= 99.5
    assert sentences >= 97
    # The raw text is not quite the same, and the benchmark has `Jokowi-JK` as one name.
    assert from_text >= from_tokens - 1.7


def test_the_bundled_pos_model_on_dev(data):
    tagged = run("tag", "-m", "pos", data / "pos/ud-gsd-2.5/dev.conllu.gz").stdout
    assert json.loads(run("eval", "--json", stdin=tagged).stdout)["accuracy"] > 93.4
