"""SimAlign at its quickest setting: simalign_peer.py ENCODER LAYER SOURCE TARGET"""

import sys
from pathlib import Path

from simalign import SentenceAligner

encoder, layer, *paths = sys.argv[1:]
aligner = SentenceAligner(encoder, matching_methods="a", layer=int(layer))
for pair in zip(*(Path(path).read_text("utf-8").splitlines() for path in paths), strict=True):
    links = aligner.get_word_aligns(*map(str.split, pair))["inter"]
    print(" ".join(f"{source}-{target}" for source, target in links))
