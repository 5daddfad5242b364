"""A model folder that a release wrote must open, and tag alike, in every later one."""

from pathlib import Path

import pytest

import idtools
from idtools.core.block import Block
from idtools.formats.model_folder import FORMAT_VERSION
from idtools.training.recipe import TAGGERS

STORED = Path(__file__).parent / "stored"
MODELS = [*((1, architecture) for architecture in TAGGERS), (2, "compact")]


def test_the_newest_format_is_stored():
    assert MODELS[-1][0] == FORMAT_VERSION


@pytest.mark.parametrize("precision", ["int8", "fp32"])
@pytest.mark.parametrize(("version", "architecture"), MODELS)
def test_it_tags_as_it_did(version, architecture, precision):
    folder = STORED / f"models-{version}" / architecture
    groups = folder.with_suffix(".tagged").read_text("utf-8").strip().split("\n\n")
    rows = [[line.split("\t") for line in group.split("\n")] for group in groups]
    _, tags, confidences = zip(*(row for own in rows for row in own), strict=True)
    block = Block.of([row[0] for row in own] for own in rows)
    tagger = idtools.load(folder, precision=precision)
    [(_, found)] = tagger.tag_blocks([block], confidence=True)
    assert tagger.folder.manifest.format_version == version
    assert found.tags.strings() == list(tags)
    slack = 0.005 if precision == "int8" else 0.05
    assert found.confidence == pytest.approx(list(map(float, confidences)), abs=slack)
