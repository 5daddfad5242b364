"""What a few dozen corrected sentences teach `ner-full`, and what they cost it on news-10's dev.

python tests/benchmarks/corrections.py WORK
"""

import random
import sys
from pathlib import Path

from measure import DATA, ours, run
from news import NAMES, news_10, span_f1, tagged

SENTENCES = 38


def sentences_of(columns):
    groups = (group.split("\n") for group in columns.strip().split("\n\n"))
    return [[line.split("\t") for line in lines if "\t" in line] for lines in groups]


def is_wrong(rows):
    return any(gold != predicted for _, gold, predicted in rows)


def main(work):
    work.mkdir(parents=True, exist_ok=True)
    dev, other = news_10("dev"), DATA / "ner/news-10/dev-other.jsonl.gz"
    gold = run(ours("convert", "--keep", ",".join(NAMES), other)).stdout
    wrong = list(filter(is_wrong, sentences_of(run(ours("tag"), gold).stdout)))
    print(f"before: dev F1 {span_f1(dev, tagged('ner-full', dev), NAMES):.2f}")
    for seed in 1, 2, 3:
        chosen = random.Random(seed).sample(wrong, SENTENCES)
        text = "".join("".join(f"{row[0]}\t{row[1]}\n" for row in rows) + "\n" for rows in chosen)
        seconds = run(ours("train", "-o", work / "corrected", "--init", "ner-full"), text).seconds
        after = sentences_of(run(ours("tag", "-m", work / "corrected"), text).stdout)
        fixed = SENTENCES - sum(map(is_wrong, after))
        score = span_f1(dev, tagged(work / "corrected", dev), NAMES)
        print(f"draw {seed}: {fixed} sentences now right, dev F1 {score:.2f}, {seconds:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
