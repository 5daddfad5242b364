"""spaCy's default CNN entity recogniser. One epoch gives it its full size, and so its speed.

spacy_peer.py train TRAIN MODEL [EPOCHS]
spacy_peer.py tag MODEL [--no-torch] < TEXT
spacy_peer.py entities MODEL JSONL OUTPUT PROCESSES --no-torch
spacy_peer.py columns MODEL INPUT OUTPUT PROCESSES --no-torch
spacy_peer.py tokenize JSONL OUTPUT PROCESSES --no-torch
"""

import json
import multiprocessing
import random
import sys

if "--no-torch" in sys.argv:
    sys.modules["torch"] = None  # spaCy imports torch wherever it is installed

import spacy
from columns import read_sentences, tagged, tags_of, words_of


def train(corpus, model, epochs=1):
    spacy.util.fix_random_seed(1)
    nlp = spacy.blank("id")
    nlp.add_pipe("ner")
    examples = []
    for lines in read_sentences(corpus):
        doc = spacy.tokens.Doc(nlp.vocab, words_of(lines))
        gold = spacy.tokens.Doc(nlp.vocab, words_of(lines), ents=tags_of(lines))
        examples.append(spacy.training.Example(doc, gold))
    nlp.initialize(lambda: examples)
    for _ in range(int(epochs)):
        for batch in spacy.util.minibatch(random.sample(examples, len(examples)), 16):
            nlp.update(batch, drop=0.1)
    nlp.to_disk(model)


def with_entities(lines):
    records = list(map(json.loads, lines))
    docs = nlp.pipe((record["content"] for record in records), batch_size=16)
    for record, doc in zip(records, docs, strict=True):
        record["entities"] = [
            {"text": own.text, "type": own.label_, "start": own.start_char, "end": own.end_char}
            for own in doc.ents
        ]
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def with_tags(sentences):
    docs = nlp.pipe(spacy.tokens.Doc(nlp.vocab, words_of(lines)) for lines in sentences)
    tags = ([f"{own.ent_iob_}-{own.ent_type_}".rstrip("-") for own in doc] for doc in docs)
    return "".join(map(tagged, sentences, tags))


def as_tokens(lines):
    docs = nlp.pipe(json.loads(line)["content"] for line in lines)
    sentences = (sentence for doc in docs for sentence in doc.sents)
    return "".join("\n".join([token.text for token in own]) + "\n\n" for own in sentences)


def convert(work, source, output, processes):
    """A pool is faster than `n_process`, which sends every Doc back to the parent."""
    with open(source, encoding="utf-8") as file:
        lines = read_sentences(source) if work is with_tags else list(file)
    parts = [lines[start : start + 64] for start in range(0, len(lines), 64)]
    with open(output, "w", encoding="utf-8") as file:
        if processes == "1":
            file.writelines(map(work, parts))
        else:
            with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
                file.writelines(pool.imap(work, parts))


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:5])
    elif work := {"entities": with_entities, "columns": with_tags}.get(sys.argv[1]):
        nlp = spacy.load(sys.argv[2])
        convert(work, *sys.argv[3:6])
    elif sys.argv[1] == "tokenize":
        nlp = spacy.blank("id")
        nlp.add_pipe("sentencizer")
        convert(as_tokens, *sys.argv[2:5])
    else:
        for token in spacy.load(sys.argv[2])(sys.stdin.read()):
            print(token.text, token.ent_iob_, token.ent_type_)
