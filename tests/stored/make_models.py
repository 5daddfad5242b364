"""Makes tiny models, and notes how they tag. Run it once for each new format.

    python tests/stored/make_models.py tests/stored/models-3 ARCHITECTURE...

Name the architectures that the new format changes. The folders of a released format are never made
again: tests/test_stored.py holds every later release to them.
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from support import as_conll, invented_corpus, run, saved, tiny_encoder

LEARNT = "--epochs 6 --batch-size 128 --set hidden=8"
MODELS = {
    "crf": "--arch crf",
    "maxent": "--arch maxent --tag-column 2",
    "compact": "--arch compact --epochs 8 --batch-size 128 --set dimension=8 --set width=16 "
    "--head softmax --scheme bioes --set bio_output=true --set document_context=true "
    "--set default_types=['PER','LOC']",
    "transformer": "--encoder encoder --epochs 20 --learning-rate 5e-3 --batch-size 128",
    "bilstm-crf": f"--arch bilstm-crf {LEARNT} --scheme bioes --embed words --embed char-cnn "
    "--embed char-lstm --embed vectors=id.bin --embed charlm=charlm --embed transformer=encoder",
    "hsa": f"--arch hsa {LEARNT} --embed bilm=bilm",
}
# New words, so that every hash, affix and subword counts.
STRANGE = "Zaki dan PT Émas-Jaya 2 membuka KANTOR di Jawa Timur ( Jatim ) , pertanggungjawabannya"

folder = Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as work:
    os.chdir(work)  # so that no manifest names a path of this machine
    saved(Path("train"), as_conll(invented_corpus(200, seed=1)))
    tiny_encoder(Path("encoder"), "xlm-roberta")
    for kind, output in ("vectors", "id.bin"), ("charlm", "charlm"), ("bilm", "bilm"):
        run("pretrain", kind, "--width", 4, "-o", output, "train")
    sentences = [[row[0] for row in rows] for rows in invented_corpus(6, 7)] + [STRANGE.split()]
    words = as_conll([[(word,) for word in own] for own in sentences])
    for name in sys.argv[2:]:
        run("train", "-o", folder / name, *MODELS[name].split(), "train")
        for curve in (folder / name).glob("curve.*"):
            curve.unlink()
        saved(
            folder / f"{name}.tagged",
            run("tag", "-m", folder / name, "--confidence", stdin=words).stdout,
        )
