"""The thesis's aligner, which learns from the corpus that it aligns (Östling & Tiedemann, 2016)."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from idtools.core.errors import DataError, IdtoolsError
from idtools.core.links import Links, Sentences
from idtools.formats.pharaoh import read_links

MAX_WORDS = 1023  # it takes a longer sentence for an empty one


def align_with_eflomal(sources: Sentences, targets: Sentences) -> tuple[Links, Links]:
    import eflomal

    filled = np.flatnonzero([bool(a and b) for a, b in zip(sources, targets, strict=True)])
    if not len(filled):
        return Links.of([]), Links.of([])
    sides = [[side[pair] for pair in filled.tolist()] for side in (sources, targets)]
    # It would split a token at any kind of space.
    lines = [[" ".join("".join(w.split()) or "_" for w in own) for own in side] for side in sides]
    lengths = [np.array(list(map(len, side))) for side in sides]
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "forward"), Path(folder, "backward")
        try:
            eflomal.Aligner().align(*lines, *map(str, paths))
        except subprocess.CalledProcessError as error:
            raise IdtoolsError(f"eflomal failed with status {error.returncode}") from None

        def fault(cause: str, pair: int) -> DataError:
            return DataError(cause, "eflomal", pair + 1)

        found = [
            read_links(own.read_text().splitlines(), lengths[0], lengths[1], fault) for own in paths
        ]
    forward, backward = (Links(filled[own.pairs], own.sources, own.targets) for own in found)
    return forward, backward
