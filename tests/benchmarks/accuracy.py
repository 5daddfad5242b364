"""Exact-span F1 on one split of idner-news-2k, as it is and with its case changed.

python tests/benchmarks/accuracy.py dev|test MODEL... [--fp32]
"""

import statistics
import sys

from measure import BENCHMARK, f1, ours, run

CASES = {"as is": str, "lower": str.lower, "upper": str.upper}


def main(split, *arguments):
    rows = [line.split() for line in (BENCHMARK / f"{split}.txt").read_text("utf-8").splitlines()]
    texts = {
        name: "".join(f"{change(row[0])} {row[-1]}\n" if row else "\n" for row in rows)
        for name, change in CASES.items()
    }
    columns = [(name, text, "int8") for name, text in texts.items()]
    if "--fp32" in arguments:
        columns.append(("fp32", texts["as is"], "fp32"))
    print(*(f"{name:>6}" for name, _, _ in columns))
    table = []
    for model in (argument for argument in arguments if argument != "--fp32"):
        tagged = (
            run(ours("tag", "-m", model, "--precision", precision), text)
            for _, text, precision in columns
        )
        table.append([f1(found.stdout) for found in tagged])
        print(*(f"{score:6.2f}" for score in table[-1]), model, flush=True)
    if len(table) > 1:
        print(*(f"{statistics.mean(scores):6.2f}" for scores in zip(*table, strict=True)), "mean")


if __name__ == "__main__":
    main(*sys.argv[1:])
