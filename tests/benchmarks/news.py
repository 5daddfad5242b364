"""Exact-span F1 on news-10 from raw text, and on the corpora that people labelled.

    python tests/benchmarks/news.py dev|test MODEL...

Alfina's gold standard has no dev split, so only `test` scores it.
"""

import json
import sys

from measure import DATA, ours, run
from xopen import xopen

NAMES = {"PER", "ORG", "LOC"}
OTHERS = {"EVENT", "PRODUCT", "LAW", "DATE", "TIME", "MONEY", "PERCENT"}
RENAMED = "PERSON=PER,PLACE=LOC,ORGANISATION=ORG,Person=PER,Place=LOC,Organisation=ORG"
HUMAN_LABELLED = {
    "dev": {"NERGrit": "nergrit/valid_preprocess.txt", "idner-news-2k": "idner-news-2k/dev.txt"},
    "test": {
        "NERGrit": "nergrit/test_preprocess.txt",
        "Alfina": "alfina-gold/goldstandard-0811.txt",
        "idner-news-2k": "idner-news-2k/test.txt",
    },
}


def news_10(split):
    with xopen(DATA / f"ner/news-10/{split}.jsonl.gz", encoding="utf-8") as file:
        return list(map(json.loads, file))


def recased(text, change):
    """Change the case, except of the few letters for which that would move the offsets."""
    return "".join(new if len(new := change(letter)) == 1 else letter for letter in text)


def spans_of(records, types):
    return {
        (number, entity["start"], entity["end"], entity["type"])
        for number, record in enumerate(records)
        for entity in record["entities"]
        if entity["type"] in types
    }


def span_f1(gold, found, types):
    gold, found = spans_of(gold, types), spans_of(found, types)
    return 200 * len(gold & found) / (len(gold) + len(found))


def tagged(model, records, change=str):
    texts = "".join(json.dumps({"text": recased(r["text"], change)}) + "\n" for r in records)
    output = run(ours("tag", "-m", model, "--types", "all", "--field", "text"), texts).stdout
    return list(map(json.loads, output.split("\n")[:-1]))


def column_f1(model, path):
    gold = run(ours("convert", "--scheme", "bio", "--map", RENAMED, path)).stdout
    columns = run(ours("tag", "-m", model, "--types", "PER,ORG,LOC"), gold).stdout
    return json.loads(run(ours("eval", "--json"), columns).stdout)["f1"]


def scores(split, model):
    news, other = news_10(split), news_10("dev-other")
    found = tagged(model, news)
    return {
        "names": span_f1(news, found, NAMES),
        **{name: span_f1(news, found, {name}) for name in sorted(NAMES)},
        "seven others": span_f1(news, found, OTHERS),
        "lower": span_f1(news, tagged(model, news, str.lower), NAMES),
        "upper": span_f1(news, tagged(model, news, str.upper), NAMES),
        "dev-other": span_f1(other, tagged(model, other), NAMES),
        **{
            name: column_f1(model, DATA / "ner" / path)
            for name, path in HUMAN_LABELLED[split].items()
        },
    }


if __name__ == "__main__":
    for model in sys.argv[2:]:
        figures = (f"{name} {score:.2f}" for name, score in scores(sys.argv[1], model).items())
        print(model, ", ".join(figures), sep=": ", flush=True)
