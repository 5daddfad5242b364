"""One epoch of Flair's `fine_tune` on XLM-R base, without its dev pass. Prints the seconds.

flair_peer.py TRAIN FOLDER BATCH_SIZE fp32|bf16
"""

import logging
import sys
import time

import flair
from columns import read_sentences, tags_of, words_of
from flair.data import Corpus, Sentence, get_spans_from_bio
from flair.embeddings import TransformerWordEmbeddings
from flair.models import SequenceTagger
from flair.trainers import ModelTrainer
from flair.trainers.plugins import TrainerPlugin


class Stopwatch(TrainerPlugin):
    @TrainerPlugin.hook
    def before_training_epoch(self, **_):
        self.start = time.perf_counter()

    @TrainerPlugin.hook
    def after_training_epoch(self, **_):
        print(time.perf_counter() - self.start)


def labelled(lines):
    sentence = Sentence(words_of(lines))
    for places, _, type_ in get_spans_from_bio(tags_of(lines)):
        sentence[places[0] : places[-1] + 1].add_label("ner", type_)
    return sentence


def main(path, folder, batch_size, precision):
    flair.logger.setLevel(logging.ERROR)
    sentences = [labelled(lines) for lines in read_sentences(path)]
    corpus = Corpus(sentences, sample_missing_splits=False)
    tagger = SequenceTagger(
        TransformerWordEmbeddings("FacebookAI/xlm-roberta-base", fine_tune=True),
        corpus.make_label_dictionary("ner"),
        "ner",
        use_crf=False,
        use_rnn=False,
        reproject_embeddings=False,
    )
    ModelTrainer(tagger, corpus).fine_tune(
        folder,
        mini_batch_size=int(batch_size),
        max_epochs=1,
        use_amp=precision == "bf16",
        save_final_model=False,
        plugins=[Stopwatch()],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
