"""id-pretrain translator, and id-translate with a model."""

import random

import pytest
from support import failure, run, saved, tagged, untagged

from idtools.core.spans import Span
from idtools.engine.placement import USUAL
from idtools.engine.translator import Translator, _pieces
from idtools.formats.reader import Reader
from idtools.formats.sides import read_sides
from idtools.jobs.translation import ThroughModel
from idtools.transfer.protection import protect, restore

VERBS = {"meets": "menemui", "helps": "membantu", "calls": "memanggil"}
PEOPLE = ["Sari", "Budi", "Dewi", "Agus"]


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    """Its Indonesian puts the time first."""
    folder, draw = tmp_path_factory.mktemp("translator"), random.Random(0)
    plots = [(*draw.sample(PEOPLE, 2), draw.choice(list(VERBS))) for _ in range(400)]
    saved(folder / "en", "".join(f"{a} {verb} {b} today.\n" for a, b, verb in plots) + "hum\n" * 40)
    indonesian = "".join(f"hari ini {a} {VERBS[verb]} {b}.\n" for a, b, verb in plots)
    saved(folder / "id", indonesian + "la la la la\n" * 40)
    shape = (
        "--width",
        32,
        "--layers",
        1,
        "--epochs",
        10,
        "--batch-size",
        256,
        "--learning-rate",
        0.01,
    )
    run(
        "pretrain",
        "translator",
        "-o",
        folder / "model",
        *shape,
        "--target",
        folder / "id",
        folder / "en",
    )
    return folder / "model"


def test_translations_travel_with_their_sentences_and_projection_takes_them(translator):
    source = tagged(
        "Sari/B-PER helps Budi/B-PER today .", "-", "hum", "Agus/B-PER calls Dewi/B-PER today ."
    )
    done = run("translate", "--model", translator, stdin=source)
    assert done.stdout.startswith("# translation = hari ini Sari membantu Budi.\nSari\tB-PER\n")
    assert done.stderr.startswith(
        "id-translate: dropped 1 of 4 sentences: 1 where the model looped"
    )
    assert untagged(run("project", "--method", "spelling", stdin=done.stdout).stdout) == [
        "hari ini Sari/B-PER membantu Budi/B-PER .",
        "-",
        "hari ini Agus/B-PER memanggil Dewi/B-PER .",
    ]


def test_placeholders_carry_names_that_the_model_never_saw(translator, tmp_path):
    source = tagged("Gadjah/B-ORG Mada/I-ORG helps Germany/B-LOC today .", "Zoë/B-PER")
    names = "--dictionary", saved(tmp_path / "names.txt", "germany jerman\n")
    done = run("translate", "--model", translator, "--placeholders", *names, stdin=source)
    assert untagged(done.stdout) == [
        "hari ini Gadjah/B-ORG Mada/I-ORG membantu Jerman/B-LOC .",
        "Zoë/B-PER",
    ]


def test_nothing_is_copied_through_and_a_loop_is_refused(translator):
    translate = Translator(str(translator), USUAL, beams=2)
    found = translate(["", "-", "12:30", "hum", "Dewi meets Agus today.", "x" * 5000])
    assert found == ["", "-", "12:30", None, "hari ini Dewi menemui Agus.", None]
    assert translate([]) == []


def test_line_counts_are_kept_and_comments_go_with_a_dropped_sentence(tmp_path):
    def translated(text, as_lines):
        job = ThroughModel(lambda texts: [None if "b" in t else t.upper() for t in texts], as_lines)
        return "".join(map(job, read_sides(Reader(), str(saved(tmp_path / "in", text)))))

    assert translated("a a a.\n\nb b b.\nc c c.\n", True) == "A A A.\n\n\nC C C.\n"
    columns = "# newdoc\n# sent_id = 1\nb O\n\n# alignment = 0-0\n# translation = x\nc O\n"
    assert (
        translated(columns, False)
        == "# newdoc\n# earlier_translation = x\n# translation = C\nc O\n"
    )


def test_a_placeholder_must_come_back_once_and_text_cannot_pose_as_one():
    tokens = ["the", "X1", "of", "Bank", "Contoh"]
    shown, hidden = protect(tokens, [Span(3, 5, "ORG")])
    assert shown == ["the", "X1", "of", "X2"]
    names = [(tokens[start:stop], type_) for start, stop, type_ in hidden]
    found = restore(["X2 punya X1.", "X2 saja", "X1 X2 X2", "X1 X2 X3", None], [names] * 5)
    assert found == [(["Bank", "Contoh", "punya", "X1", "."], [Span(0, 2, "ORG")])] + [None] * 4


def test_a_long_text_goes_in_pieces_and_loses_no_word():
    text = " ".join(f"w{number}" + "." * (number % 50 == 49) for number in range(600))
    assert " ".join(_pieces(text)) == text
    assert all(piece.endswith(".") and len(piece.split()) <= 80 for piece in _pieces(text))


def test_what_is_no_translator(translator, compact_model, tmp_path):
    assert "no translation model" in failure("translate", "--model", compact_model)
    assert "id-translate --model" in failure("tag", "-m", translator)
    files = saved(tmp_path / "id", "Satu dua tiga.\n"), saved(tmp_path / "en", "One two.\n" * 3)
    cause = failure("pretrain", "translator", "-o", tmp_path / "m", "--target", *files)
    assert "has 1 sentences, but" in cause
    assert "has 3 sentences" in cause
