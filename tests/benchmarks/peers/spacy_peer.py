"""spaCy's default CNN entity recogniser, for its speed. One epoch gives it its full size.

spacy_peer.py train TRAIN MODEL
spacy_peer.py tag MODEL [--no-torch] < TEXT
spacy_peer.py entities MODEL JSONL OUTPUT PROCESSES --no-torch
spacy_peer.py tokenize JSONL OUTPUT PROCESSES --no-torch
"""

import json
import multiprocessing
import sys

if "--no-torch" in sys.argv:
    sys.modules["torch"] = None  # spaCy imports torch wherever it is installed

import spacy
from columns import read_sentences, tags_of, words_of


def train(corpus, model):
    nlp = spacy.blank("id")
    nlp.add_pipe("ner")
    examples = []
    for lines in read_sentences(corpus):
        doc = spacy.tokens.Doc(nlp.vocab, words_of(lines))
        gold = spacy.tokens.Doc(nlp.vocab, words_of(lines), ents=tags_of(lines))
        examples.append(spacy.training.Example(doc, gold))
    nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples, 16):
        nlp.update(batch)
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


def as_tokens(lines):
    docs = nlp.pipe(json.loads(line)["content"] for line in lines)
    sentences = (sentence for doc in docs for sentence in doc.sents)
    return "".join("\n".join([token.text for token in own]) + "\n\n" for own in sentences)


def convert(work, source, output, processes):
    """A pool is faster than `n_process`, which sends every Doc back to the parent."""
    with open(source, encoding="utf-8") as file:
        lines = list(file)
    parts = [lines[start : start + 64] for start in range(0, len(lines), 64)]
    with open(output, "w", encoding="utf-8") as file:
        if processes == "1":
            file.writelines(map(work, parts))
        else:
            with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
                file.writelines(pool.imap(work, parts))


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:4])
    elif sys.argv[1] == "entities":
        nlp = spacy.load(sys.argv[2])
        convert(with_entities, *sys.argv[3:6])
    elif sys.argv[1] == "tokenize":
        nlp = spacy.blank("id")
        nlp.add_pipe("sentencizer")
        convert(as_tokens, *sys.argv[2:5])
    else:
        for token in spacy.load(sys.argv[2])(sys.stdin.read()):
            print(token.text, token.ent_iob_, token.ent_type_)
