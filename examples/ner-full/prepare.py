"""Write the text that `ner-full` learns from, without any sentence of a dev or test set.

    python prepare.py DATA WORK HELD_OUT...

WORK/labels-1.jsonl and WORK/labels-2.jsonl have the sentences that a language model labelled.
WORK/written.jsonl has the sentences that it wrote itself, in the style of an encyclopedia.
WORK/varied.jsonl has labelled sentences again, with other names or other spacing.
WORK/text.conll has the sentences that have no labels.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

from corpus_text import NEWS_PAIRS, Leaks, articles_in, dumps
from xopen import xopen

from idtools.core.overlap import sentence_key
from idtools.core.tokenizer import Tokenized

HERE = Path(__file__).parent
DBPEDIA = {"PER": "person.txt", "ORG": "organization.txt", "LOC": "place.txt.gz"}
VILLAGES, ISLANDS = 1000, 300


def read_jsonl(path: Path) -> list[dict]:
    with xopen(path, encoding="utf-8") as file:
        return list(map(json.loads, file))


def write_labelled(path: Path, records: Iterable[dict]) -> None:
    """Write each entity with its text, which lets `id-convert` trust an offset inside a word."""
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            for entity in record["entities"]:
                entity["text"] = record["text"][entity["start"] : entity["end"]]
            file.write(json.dumps(record) + "\n")


def read_articles(data: Path) -> dict[str, list[str]]:
    """Return the texts of each file, under the file's path in the corpus folder."""
    paths = [
        data / "news/scrapes.jsonl.xz",
        *sorted(data.glob("text/*")),
        *dumps(data),
        *sorted(data.glob("news/indosum/*")),
        *(data / f"parallel/{name}.id.gz" for name in NEWS_PAIRS if name != "ausaid"),
    ]
    return {path.relative_to(data).as_posix(): list(articles_in(path)) for path in paths}


def model_labelled(path: Path, articles: dict[str, list[str]]) -> Iterator[dict]:
    """Yield the sentences of a file of labels, which has their offsets and not their text."""
    with xopen(path, encoding="utf-8") as file:
        for line in file:
            name, number, start, end, spans = line.rstrip("\n").split("\t")
            entities = [
                {"start": int(first), "end": int(last), "type": type_}
                for first, last, type_ in re.findall(r"(\d+)-(\d+):(\w+)", spans)
            ]
            yield {"text": articles[name][int(number)][int(start) : int(end)], "entities": entities}


def written() -> Iterator[dict]:
    """Yield the sentences that a language model wrote, in which `{PER Sari}` marks an entity."""
    with xopen(HERE / "written.txt.xz", encoding="utf-8") as file:
        for line in file:
            text, *marked = re.split(r"\{([A-Z]+) (.+?)\}", line.strip())
            entities = []
            for type_, name, after in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
                entities.append({"start": len(text), "end": len(text + name), "type": type_})
                text += name + after
            yield {"text": text, "entities": entities}


def unlabelled(texts: list[str], leaks: Leaks, seen: set[str]) -> Iterator[list[str]]:
    """Yield the tokens of each sentence that is new and leaks nothing."""
    for first in range(0, len(texts), 500):
        block = Tokenized(texts[first : first + 500])
        sentences = block.sentences()
        for start, stop in zip(block.text_bounds, block.text_bounds[1:], strict=False):
            for tokens in leaks.safe_sentences(sentences[start:stop]):
                if (key := sentence_key(tokens)) not in seen:
                    seen.add(key)
                    yield tokens


def listed_names(data: Path, random: Random) -> Iterator[tuple[str, str]]:
    """Yield names with their types: from the official lists, and from the lists in names/."""
    for path in sorted((HERE / "names").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line and not line.startswith("#"):
                yield from ((name.strip(), path.stem) for name in line.split(",") if name.strip())
    with xopen(data / "names/listed-companies.json.gz", encoding="utf-8") as file:
        for company in json.load(file)["data"]:
            yield company["NamaEmiten"].rstrip(". "), "ORG"
    for institution in read_jsonl(data / "names/institutions.jsonl.gz"):
        yield institution["names"][0], "ORG"

    def places(file_name: str) -> list[tuple[str, str]]:
        with xopen(data / "names" / file_name, encoding="utf-8") as file:
            return re.findall(r"^\('([\d.]+)','([^']+)'[,)]", file.read(), re.MULTILINE)

    by_level = defaultdict(list)
    for code, name in places("regions.sql.gz"):
        by_level[code.count(".")].append(name)
    regencies = by_level[1] + [name.split(maxsplit=1)[1] for name in by_level[1]]
    districts = [random.choice(("", "Kecamatan ")) + name for name in by_level[2][::2]]
    villages = [f"Desa {name}" for name in random.sample(by_level[3], VILLAGES)]
    islands = [name for _, name in random.sample(places("islands.sql.gz"), ISLANDS)]
    yield from ((name, "LOC") for name in regencies + districts + villages + islands)


def swapped(labelled: list[dict], names: list[tuple[str, str]], random: Random) -> Iterator[dict]:
    """Yield short labelled sentences in which each name is replaced, until all names are used."""
    waiting = defaultdict(list)
    for name, type_ in random.sample(names, len(names)):
        waiting[type_].append(name)
    # Sentences that are dense in names keep the result short.
    carriers = [
        record
        for record in labelled
        if len(record["text"]) < min(60 * len(record["entities"]), 220)
    ]
    while any(waiting.values()):
        record = random.choice(carriers)
        text, entities, done, is_changed = "", [], 0, False
        for entity in record["entities"]:
            start, end, type_ = entity["start"], entity["end"], entity["type"]
            text += record["text"][done:start]
            is_free = not (text[-1:].isalnum() or record["text"][end : end + 1].isalnum())
            is_swapped = is_free and bool(waiting[type_])
            name = waiting[type_].pop() if is_swapped else record["text"][start:end]
            entities.append({"start": len(text), "end": len(text) + len(name), "type": type_})
            text, done, is_changed = text + name, end, is_changed or is_swapped
        if is_changed:
            yield {"text": text + record["text"][done:], "entities": entities}


def with_marks_apart(record: dict) -> dict:
    """Put spaces around every mark, as in `Eun - Hye`, which is how some corpora are tokenised."""
    pieces = [f" {sign} " if sign in "-.'/" else sign for sign in record["text"]]
    offsets = [0, *accumulate(map(len, pieces))]
    entities = [
        entity | {"start": offsets[entity["start"]], "end": offsets[entity["end"]]}
        for entity in record["entities"]
    ]
    return {"text": "".join(pieces), "entities": entities}


def has_inner_mark(record: dict) -> bool:
    names = (entity["text"] for entity in record["entities"] if entity["type"] in DBPEDIA)
    return len(record["text"]) < 300 and any(re.search(r"\w[-.'] ?\w", name) for name in names)


def dbpedia_names(data: Path) -> Iterator[tuple[str, str]]:
    for type_, file_name in DBPEDIA.items():
        with xopen(data / "gazetteers/dbpedia" / file_name, "rb") as file:
            lines = file.read().decode("cp1252", "ignore").splitlines()
        # Places with two commas are villages, of which there are too many.
        names = {line.split(",")[0].strip() for line in lines if line.count(",") < 2}
        yield from ((name, type_) for name in sorted(names) if name and "?" not in name)


def main(data: Path, work: Path, *held_out: Path) -> None:
    articles, leaks, random = read_articles(data), Leaks(held_out), Random(1)
    labelled = read_jsonl(data / "ner/news-10/train.jsonl.gz")
    for name in "labels-1", "labels-2":
        records = list(model_labelled(HERE / f"{name}.tsv.xz", articles))
        write_labelled(work / f"{name}.jsonl", records)
        labelled += records
    names = sorted(set(listed_names(data, random)))
    apart = map(with_marks_apart, filter(has_inner_mark, labelled))
    write_labelled(work / "varied.jsonl", [*swapped(labelled, names, random), *apart])
    # DBpedia's lists are noisy, so these sentences lose their labels and go to the teacher.
    made = swapped(labelled, list(dbpedia_names(data)), random)
    articles["DBpedia"] = [record["text"] for record in made]

    own_sentences = (record for record in written() if not leaks.shared_runs([record["text"]]))
    write_labelled(work / "written.jsonl", own_sentences)

    seen = set(map(sentence_key, Tokenized([record["text"] for record in labelled]).sentences()))
    sentences = (found for texts in articles.values() for found in unlabelled(texts, leaks, seen))
    with (work / "text.conll").open("w", encoding="utf-8") as file:
        file.writelines("\n".join(tokens) + "\n\n" for tokens in sentences)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
