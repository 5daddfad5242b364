"""Print the names that a tagger has often found used as locations, and seldom as anything else.

python place_names.py tagged-news.conll
"""

import sys
from collections import Counter

from idtools.core.phrases import PhraseFinder
from idtools.formats.annotation import read_annotation
from idtools.formats.reader import Reader

LEAST_TIMES = 2
LEAST_OF_TAGGED = 0.6
LEAST_OF_ALL = 0.07  # Indonesia is seldom a location, and Maret only by mistake

[path] = sys.argv[1:]
news = read_annotation(Reader().tables(path), path, None)
texts, types = news.spans.texts(news.block.tokens), news.spans.types.strings()
tagged = Counter(texts)
located = Counter(text for text, type_ in zip(texts, types, strict=True) if type_ == "LOC")
names = sorted(name for name, times in located.items() if times >= LEAST_TIMES)
uses = Counter(PhraseFinder(names).find(news.words, news.bounds)[0].tolist())
for number, name in enumerate(names):
    least = max(LEAST_OF_TAGGED * tagged[name], LEAST_OF_ALL * uses[number])
    if name[0].isupper() and located[name] >= least:
        sys.stdout.buffer.write(f"{name}\n".encode())
