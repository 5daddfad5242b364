"""Any number of words, in every form that a command reads. No model or rule was tuned on them."""

import csv
import gzip
import json
import random
import re
from functools import cached_property

from measure import DATA, ours, run

SOURCES = "ted", "odb", "smeru"
WORDS_PER_TOKEN = 0.87
LINES_IN_AN_ARTICLE = 15
# Each form's command, and the form that it is made from.
RECIPES = {
    "tokens": ("tokenize --lines --to text", "text"),
    "words": ("convert --lines --from text", "text"),
    "gold": ("tag -m ner", "words"),
    "other": ("tag", "words"),
    "both": ("tag", "gold"),
    "pos": ("tag -m pos", "words"),
    "conllu": ("convert --to conllu", "gold"),
    "inline": ("convert --to inline", "gold"),
    "spans.jsonl": ("convert --to jsonl", "gold"),
    "english-words": ("tokenize --lines", "english"),
    "english-tagged": ("tag", "english-words"),
}


def sentence_pairs():
    pairs = []
    for name in SOURCES:
        sides = ((DATA / f"parallel/{name}.{own}.gz").read_bytes() for own in ("id", "en"))
        pairs += zip(*(gzip.decompress(own).decode().split("\n") for own in sides), strict=True)
    pairs = [pair for pair in pairs if all(4 < len(side.split()) < 80 for side in pair)]
    random.Random(0).shuffle(pairs)
    return pairs


class Inputs:
    """`inputs[form]` is a file, made when it is first asked for."""

    def __init__(self, folder, size):
        self.folder, self.pairs, words = folder, [], 0
        folder.mkdir(parents=True, exist_ok=True)
        for pair in sentence_pairs():
            self.pairs.append(pair)
            if (words := words + len(pair[0].split())) >= size * WORDS_PER_TOKEN:
                break

    @cached_property
    def words(self):
        return len(self["tokens"].read_text("utf-8").split())

    def __getitem__(self, form):
        path = self.folder / form
        if not path.exists() and form in RECIPES:
            call, source = RECIPES[form]
            run(ours(*call.split(), self[source], "-o", path))
        elif not path.exists():
            with (gzip.open if form.endswith(".gz") else open)(
                path, "wt", encoding="utf-8"
            ) as file:
                self._write(form, file)
        return path

    def _write(self, form, file):
        lines, step = [pair[form == "english"] for pair in self.pairs], LINES_IN_AN_ARTICLE
        records = [
            {"id": at, "content": " ".join(lines[at : at + step])}
            for at in range(0, len(lines), step)
        ]
        if form in ("text", "english"):
            file.writelines(line + "\n" for line in lines)
        elif form == "links":
            file.writelines(self._diagonals())
        elif form == "dump.json":
            json.dump(records, file)
        elif form == "dump.csv":
            rows = csv.DictWriter(file, records[0])
            rows.writeheader()
            rows.writerows(records)
        else:
            file.writelines(json.dumps(own, ensure_ascii=False) + "\n" for own in records)

    def _diagonals(self):
        """As many links as an aligner gives, without its hours."""
        english = re.sub(r"(?m)^# .*\n", "", self["english-words"].read_text("utf-8"))
        for source, (target, _) in zip(english.strip().split("\n\n"), self.pairs, strict=True):
            own, other = source.count("\n") + 1, len(re.findall(r"[^ \t]+", target))
            yield " ".join(f"{at}-{at * other // own}" for at in range(own)) + "\n"
