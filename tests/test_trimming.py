import numpy as np
import pytest
from support import run

from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.core.tokenizer import Tokenized
from idtools.core.trimming import trimmed


@pytest.mark.parametrize(
    ("text", "start", "stop", "expected"),
    [
        ("Jakarta Utara (Jakut) banjir", 0, 3, ["Jakarta Utara"]),
        ("Jakarta Utara (Jakut) banjir", 3, 5, ["Jakut"]),
        ("Jakarta Utara (Jakut) banjir", 2, 5, ["Jakut"]),
        ("Jakarta Utara (Jakut) banjir", 0, 4, ["Jakarta Utara ( Jakut )"]),
        ("Jakarta Utara (Jakut) banjir", 0, 5, ["Jakarta Utara ( Jakut )"]),
        ("Bank Contoh (BC Syariah) rugi", 0, 4, ["Bank Contoh"]),
        ('Sari "Ani" Dewi, tiba', 0, 6, ['Sari " Ani " Dewi']),
        ("Sari, Budi", 1, 2, []),
    ],
)
def test_stray_marks_are_trimmed(text, start, stop, expected):
    block = Tokenized([text])
    spans = Spans(np.array([start]), np.array([stop]), Tags.of(["X"]), block.bounds)
    spans = trimmed(spans, block.encoded)
    found = [" ".join(block.tokens[a:b]) for a, b in zip(spans.starts, spans.stops, strict=True)]
    assert found == expected


def test_pretty_shows_the_trimmed_names():
    text = "Ia merusak sebuah kantor di Jakarta Timur (Jaktim)."
    assert "\n)\tI-LOC\n" in run("tag", "-m", "ner", stdin=text).stdout, "this needs a stray mark"
    assert run("tag", "-m", "ner", "--to", "pretty", stdin=text).stdout.endswith(
        "([Jaktim LOC]).\n"
    )
