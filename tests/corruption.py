"""A corpus with some of its entities spoilt, to see whether an audit finds them."""

import random

from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.formats.annotation import read_annotation
from idtools.formats.reader import Reader


def corrupted(path, share, seed):
    """Its text, and the numbers of the spoilt sentences, from 1.

    An entity is dropped, retyped, or if it has several words cut short, with equal chances.
    """
    corpus = read_annotation(Reader().tables(str(path)), str(path), None)
    sentences, types = corpus.spans.by_sentence(corpus.bounds), sorted(corpus.spans.types.counts())
    entities = [(number, span) for number, spans in enumerate(sentences) for span in spans]
    draw = random.Random(seed)
    chosen = draw.sample(entities, round(share * len(entities)))
    for number, span in chosen:
        faults = [[], [span._replace(type=draw.choice([t for t in types if t != span.type]))]]
        faults += [[span._replace(stop=span.stop - 1)]] * (span.stop - span.start > 1)
        place = sentences[number].index(span)
        sentences[number][place : place + 1] = draw.choice(faults)
    tags = Spans.of(sentences, corpus.bounds).write(SCHEMES["bio"]).strings()
    rows = corpus.block.split(
        [f"{a}\t{b}\n" for a, b in zip(corpus.block.tokens, tags, strict=True)]
    )
    return "".join("".join(own) + "\n" for own in rows), {number + 1 for number, _ in chosen}
