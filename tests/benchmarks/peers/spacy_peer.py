"""spaCy's default CNN entity recogniser, for its time to start. One epoch gives it its full size.

spacy_peer.py train TRAIN MODEL
spacy_peer.py tag MODEL [--no-torch] < TEXT
"""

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


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:])
    else:
        for token in spacy.load(sys.argv[2])(sys.stdin.read()):
            print(token.text, token.ent_iob_, token.ent_type_)
