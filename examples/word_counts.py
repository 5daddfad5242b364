"""The counts by which id-translate chooses among translations, from Indonesian text.

python examples/word_counts.py news.conll > idtools/presets/indonesian.counts
"""

import sys

from idtools.formats.reader import Reader
from idtools.transfer.evidence import Evidence

LEAST = 5

if __name__ == "__main__":
    evidence = Evidence.of(table for path in sys.argv[1:] for table in Reader().tables(path))
    for word, count in sorted(evidence.counts.items()):
        if count >= LEAST:
            print(word, count)
