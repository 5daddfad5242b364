"""Flair's BiLSTM-CRF over the same vectors and character models, at the same sizes.

flair_lstm_peer.py train TRAIN FOLDER VECTORS CHARLM   prints the seconds of each epoch
flair_lstm_peer.py tag FOLDER INPUT OUTPUT BATCH_SIZE
"""

import json
import logging
import sys
from pathlib import Path

import flair
import torch
from columns import read_sentences, tagged, words_of
from flair.data import Corpus, Dictionary, Sentence
from flair.embeddings import FlairEmbeddings, StackedEmbeddings, WordEmbeddings
from flair.models import LanguageModel, SequenceTagger
from flair.trainers import ModelTrainer
from flair_peer import Stopwatch, labelled
from safetensors.torch import load_file

EPOCHS = 4


def character_models(folder):
    """Ours, with their weights, in Flair's class."""
    weights = load_file(folder / "weights.safetensors")
    embedders = json.loads((folder / "manifest.json").read_text())["network"]["embedders"]
    for place, shape in enumerate(own["shape"] for own in embedders):
        letters = Dictionary()
        for point in weights[f"tables.{place}.alphabet"].tolist()[1:]:
            letters.add_item(chr(point))
        sizes = shape["hidden"], shape["layers"], shape["letter_width"]
        model = LanguageModel(letters, not shape["is_backward"], *sizes, has_decoder=False)
        model.encoder.weight.data = weights[f"embedders.{place}.states.0.weight"]
        for name, weight in model.rnn.named_parameters():
            weight.data = weights[f"embedders.{place}.states.1.lstm.{name}"]
        yield FlairEmbeddings(model.eval())


def word_vectors(path):
    """Known words alone, by look-up, which is Flair's fastest kind."""
    _, *rows = (line.split(" ") for line in Path(path).read_text("utf-8").split("\n")[:-1])
    vocabulary = {row[0]: place for place, row in enumerate(rows)}
    vectors = WordEmbeddings(None, vocab=vocabulary, embedding_length=len(rows[0]) - 1, name="v")
    vectors.embedding.weight.data[:-1] = torch.tensor([list(map(float, r[1:])) for r in rows])
    return vectors


def train(path, folder, vectors, charlm):
    corpus = Corpus(list(map(labelled, read_sentences(path))), sample_missing_splits=False)
    stack = StackedEmbeddings([word_vectors(vectors), *character_models(Path(charlm))])
    labels = corpus.make_label_dictionary("ner")
    tagger = SequenceTagger(
        stack, labels, "ner", hidden_size=256, tag_format="BIO", reproject_embeddings=False
    )
    ModelTrainer(tagger, corpus).train(
        folder, max_epochs=EPOCHS, embeddings_storage_mode="cpu", plugins=[Stopwatch()]
    )


def tag(folder, source, output, batch_size):
    tagger, rows = SequenceTagger.load(Path(folder, "final-model.pt")), read_sentences(source)
    sentences = [Sentence(words_of(lines)) for lines in rows]
    tagger.predict(sentences, mini_batch_size=int(batch_size), force_token_predictions=True)
    tags = ([token.get_label("ner").value for token in sentence] for sentence in sentences)
    Path(output).write_text("".join(map(tagged, rows, tags)), "utf-8")


if __name__ == "__main__":
    flair.logger.setLevel(logging.ERROR)
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
