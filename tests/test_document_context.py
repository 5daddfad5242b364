"""A name's plain mentions settle its doubtful ones, within one record and nowhere else."""

import numpy as np
import pytest
from support import as_jsonl, from_jsonl, invented_corpus, run

import idtools
from idtools.core.tokenizer import Tokenized
from idtools.engine.document_context import WithDocumentContext

# The tag that the stand-in model prefers, by how much, and its second choice.
AFTER = {
    ("kata", "zorvan"): ("B-PER", 9, "B-LOC"),
    ("zorvan", "quil"): ("I-PER", 9, "B-PER"),
    ("soal", "zorvan"): ("B-LOC", 0.5, "B-PER"),
    ("di", "zorvan"): ("B-LOC", 9, "B-PER"),
}


@pytest.fixture(scope="module")
def tagger():
    model = idtools.load("ner")

    def scores(block):
        emissions = np.full((block.size, len(model.labels)), -20, np.float32)
        words = [token.lower() for token in block.tokens]
        for index, pair in enumerate(zip(["", *words], words, strict=False)):
            best, margin, second = AFTER.get(pair, ("O", 9, "B-ORG"))
            if pair[1] == "quil" and words[index - 2] == "soal":
                best, margin, second = "B-PER", 0.5, "I-PER"
            emissions[index, list(map(model.labels.index, (best, second)))] = 0, -margin
        return emissions

    model.emissions = lambda blocks: ((block, scores(block)) for block in blocks)
    return WithDocumentContext(model)


def names(tagger, *texts):
    return [[f"{found.text}/{found.type}" for found in row] for row in tagger.find(texts)]


def test_a_doubtful_mention_takes_the_type_of_a_plain_one(tagger):
    assert names(tagger, "Soal Zorvan.") == [["Zorvan/LOC"]]
    assert names(tagger, "Soal ZORVAN. Itu kata Zorvan.") == [["ZORVAN/PER", "Zorvan/PER"]]


def test_it_takes_its_bounds_too(tagger):
    assert names(tagger, "Soal Zorvan Quil.") == [["Zorvan/LOC", "Quil/PER"]]
    assert names(tagger, "Itu kata Zorvan Quil. Soal Zorvan Quil.") == [["Zorvan Quil/PER"] * 2]


def test_a_sure_mention_keeps_its_type(tagger):
    assert names(tagger, "Itu kata Zorvan. Ia di Zorvan.") == [["Zorvan/PER", "Zorvan/LOC"]]


def test_other_records_and_other_given_sentences_have_no_say(tagger):
    assert names(tagger, "Soal Zorvan.", "Itu kata Zorvan.") == [["Zorvan/LOC"], ["Zorvan/PER"]]
    assert tagger.tag([["soal", "Zorvan"], ["kata", "Zorvan"]])[0] == ["O", "B-LOC"]


def test_every_field_of_a_record_counts_in_every_output():
    record = {"title": "Zorvan Ditutup", "content": "Hal itu dibantah Zorvan, 30, warga Bogor."}
    fields = "--field", "title", "--field", "content", "--confidence"

    def first_confidence(*options):
        output = run("tag", *options, "--to", "conll", stdin=as_jsonl([record])).stdout
        return next(line for line in output.split("\n") if line.startswith("Zorvan")).split("\t")

    _, tag, confidence = first_confidence(*fields)
    assert [tag, confidence] != first_confidence(*fields[:2], "--confidence")[1:]
    [tagged] = from_jsonl(run("tag", *fields, stdin=as_jsonl([record])).stdout)
    entity = tagged["entities"][0]
    assert (f"B-{entity['type']}", entity["confidence"]) == (tag, float(confidence))


def test_a_record_is_tagged_alike_alone_and_among_others():
    sentences = [" ".join(row[0] for row in rows).lower() for rows in invented_corpus(240, 3)]
    texts = [" ".join(sentences[first : first + 6]) for first in range(0, 240, 6)]
    model = idtools.load()
    [(_, together)] = model.emissions([Tokenized(texts)])
    alone = [scores for _, scores in model.emissions(Tokenized([text]) for text in texts)]
    assert together == pytest.approx(np.concatenate(alone), abs=1e-5)
