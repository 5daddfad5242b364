"""python-crfsuite over a window of two words on each side.

crfsuite_peer.py train TRAIN MODEL
crfsuite_peer.py tag MODEL INPUT OUTPUT PROCESSES
"""

import multiprocessing
import sys
from pathlib import Path

import pycrfsuite
from columns import read_sentences, tagged, tags_of, words_of

SETTINGS = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}
tagger, sentences = pycrfsuite.Tagger(), []  # forked workers inherit these


def features(words):
    padded = ["<s>", "<s>", *words, "</s>", "</s>"]
    lower = [word.lower() for word in padded]
    case = ["U" if word.isupper() else "T" if word[0].isupper() else "l" for word in padded]
    return [
        [
            "w=" + lower[at],
            "p=" + lower[at][:3],
            "s=" + lower[at][-3:],
            "c=" + case[at],
            "-2w=" + lower[at - 2],
            "-1w=" + lower[at - 1],
            "+1w=" + lower[at + 1],
            "+2w=" + lower[at + 2],
            "-2c=" + case[at - 2],
            "-1c=" + case[at - 1],
            "+1c=" + case[at + 1],
            "+2c=" + case[at + 2],
        ]
        for at in range(2, len(words) + 2)
    ]


def train(corpus, model):
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for lines in read_sentences(corpus):
        trainer.append(features(words_of(lines)), tags_of(lines))
    trainer.train(model)


def tag_range(part):
    return "".join(
        tagged(lines, tagger.tag(features(words_of(lines)))) for lines in sentences[part]
    )


def tag(model, source, output, processes):
    tagger.open(model)
    sentences.extend(read_sentences(source))
    parts = [slice(start, start + 1000) for start in range(0, len(sentences), 1000)]
    if processes == "1":
        texts = list(map(tag_range, parts))
    else:
        with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
            texts = pool.map(tag_range, parts, 1)
    Path(output).write_text("".join(texts), "utf-8")


def main(action, *arguments):
    {"train": train, "tag": tag}[action](*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
