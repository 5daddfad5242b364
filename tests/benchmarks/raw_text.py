"""The tokenizer against two treebanks, and entities from raw text against those from gold tokens.

python tests/benchmarks/raw_text.py dev|test [MODEL]
"""

import itertools
import json
import re
import string
import sys
from collections import Counter

import conllu
from measure import BENCHMARK, DATA, ours, run
from xopen import xopen

# CSUI has no dev split.
SPLITS = {
    "dev": ("dev.conllu.gz", "id_csui-ud-train.conllu.gz", "data_train.txt"),
    "test": ("test.conllu.gz", "id_csui-ud-test.conllu", "data_test.txt"),
}


def f1(gold, found):
    gold, found = Counter(gold), Counter(found)
    return 200 * (gold & found).total() / (gold.total() + found.total())


def offsets(text, pieces):
    end = 0
    for piece in pieces:
        start = text.index(piece, end)
        end = start + len(piece)
        yield start, end


def treebank(path):
    with xopen(path) as file:
        return conllu.parse(file.read())


def tokenized(texts):
    """The sentences of each text, as the offsets of their tokens."""
    records = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    for document in run(ours("tokenize", "--offsets"), records).stdout.split("# newdoc id")[1:]:
        yield [
            [(int(start), int(end)) for start, end in re.findall(r"\t(\d+)\t(\d+)", rows)]
            for rows in document.strip().split("\n\n")
        ]


def token_f1(path):
    sentences = treebank(path)
    gold, found = [], []
    texts = [sentence.metadata["text"] for sentence in sentences]
    for number, (sentence, ours_) in enumerate(zip(sentences, tokenized(texts), strict=True)):
        forms = [word["form"] for word in sentence]
        gold += [(number, place) for place in offsets(texts[number], forms)]
        found += [(number, place) for place in itertools.chain(*ours_)]
    return f1(gold, found)


def sentence_f1(path):
    texts = [sentence.metadata["text"] for sentence in treebank(path)]
    [found] = tokenized([" ".join(texts)])
    return f1(offsets(" ".join(texts), texts), [(tokens[0][0], tokens[-1][1]) for tokens in found])


def name(text):
    return "".join(text.split()).strip(string.punctuation + "\u201c\u201d")


def tagged_names(sentences, column):
    for number, rows in enumerate(sentences):
        tags = " ".join(f"{row[column]}:{at}" for at, row in enumerate(rows)) + " "
        for span in re.finditer(r"[BI]-(\w+):\d+ (?:I-\1:\d+ )*", tags):
            words = [rows[int(at)][0] for at in re.findall(r":(\d+)", span[0])]
            yield number, span[1], name("".join(words))


def entity_f1s(split, raw_file, model):
    """Of names, sentence by sentence: from the gold tokens, and from the untokenised text."""
    tagged = run(ours("tag", "-m", model, BENCHMARK / f"{split}.txt")).stdout
    sentences = [[row.split() for row in rows.split("\n")] for rows in tagged.strip().split("\n\n")]
    raw = re.sub(r"</?[A-Z]+>", "", (DATA / "ner/syaifudin" / raw_file).read_text("utf-8"))
    lines = [(line, set(re.findall(r"\w+", line))) for line in raw.splitlines()]

    def raw_form(rows):
        words = set(re.findall(r"\w+", " ".join(row[0] for row in rows)))
        return max(lines, key=lambda line: len(words & line[1]) / len(words | line[1]))[0]

    records = "".join(json.dumps({"text": raw_form(rows)}) + "\n" for rows in sentences)
    found = [
        (number, entity["type"], name(entity["text"]))
        for number, line in enumerate(run(ours("tag", "-m", model), records).stdout.splitlines())
        for entity in json.loads(line)["entities"]
    ]
    gold = list(tagged_names(sentences, 2))
    return f1(gold, tagged_names(sentences, 3)), f1(gold, found)


def scores(split, model="ner"):
    gsd, csui, raw_file = SPLITS[split]
    from_tokens, from_text = entity_f1s(split, raw_file, model)
    return {
        "tokens": token_f1(DATA / "pos/ud-gsd-2.5" / gsd),
        "sentences": sentence_f1(DATA / "pos/ud-csui" / csui),
        "entities from gold tokens": from_tokens,
        "entities from raw text": from_text,
    }


if __name__ == "__main__":
    for measure, score in scores(*sys.argv[1:]).items():
        print(f"{measure:28} F1 {score:.2f}")
