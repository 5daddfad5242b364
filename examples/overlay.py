"""Add the entities of a file's last column to those of the one before, where that has none.

id-match -g LOC=places.txt corpus.conll | python overlay.py
"""

import sys

from idtools.core.arrays import ranges
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.formats.reader import Reader

for table in Reader().tables("-"):
    own, added = (Spans.read(table.tags(table.layout.width - n), table.bounds) for n in (2, 1))
    is_free = own.starts.searchsorted(added.stops) == own.stops.searchsorted(added.starts, "right")
    added = added.where(is_free)
    tags, new = (spans.write(SCHEMES["bio"]).strings() for spans in (own, added))
    for word in ranges(added.starts, added.stops).tolist():
        tags[word] = new[word]
    rows = [f"{token}\t{tag}\n" for token, tag in zip(table.tokens, tags, strict=True)]
    sys.stdout.buffer.write("".join("".join(own) + "\n" for own in table.split(rows)).encode())
