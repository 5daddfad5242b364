"""id-tag's output, with the bundled model."""

import json
import shutil

import conllu
import pytest
from support import ROOT, failure, lines, run

import idtools


def test_columns_come_out_as_they_went_in():
    text = lines(
        "-DOCSTART- -X- O / / # id = 1 / Sari PROPN B-PER / tiba VERB O / di ADP O / "
        "Bogor PROPN B-LOC / / "
    )
    expected = lines(
        "-DOCSTART- -X- O O / / # id = 1 / Sari PROPN B-PER B-PER / tiba VERB O O / di ADP O O / "
        "Bogor PROPN B-LOC B-LOC / / "
    )
    assert run("tag", stdin=text).stdout == expected
    tabbed = run("tag", stdin="Token\tNER\r\nJoko Widodo\tB-PER\r\n").stdout
    assert tabbed.startswith("Token\tNER\tpredicted\nJoko Widodo\tB-PER\t")


def test_text_comes_out_as_token_and_tag():
    expected = lines("Joko B-PER / Widodo I-PER / tiba O / di O / Bogor B-LOC / . O / ")
    assert run("tag", stdin="Joko Widodo tiba di Bogor.").stdout == expected.replace(" ", "\t")


@pytest.mark.parametrize("text", ["", "\n\n", "# id = 1\n"])
def test_no_words_is_no_error(text):
    assert run("tag", stdin=text).stdout == text


def test_conllu_gets_its_tags_in_misc_and_keeps_all_else():
    rows = ["1-2 Sarilah", "1 Sari", "2 lah", "2.1 yang", "3 tiba", "4 di", "5 Bogor"]
    text = "".join(row.replace(" ", "\t") + "\t_\tX" + "\t_" * 5 + "\tA=b\n" for row in rows) + "\n"
    once = run("tag", stdin=text).stdout
    assert [word["misc"].get("NER") for word in conllu.parse(once)[0]] == [
        None,
        "B-PER",
        "O",
        None,
        "O",
        "O",
        "B-LOC",
    ]
    assert [line.partition("|")[0] for line in once.split("\n")] == text.split("\n")
    twice = run("tag", "--confidence", stdin=once).stdout
    assert "A=b|NER=B-LOC|PredNER=B-LOC|PredNERConfidence=" in twice
    assert json.loads(run("eval", "--json", stdin=twice).stdout)["correct"] == 2


def test_gold_on_entities_alone_is_kept_apart_from_predictions():
    row = "{}\t{}" + "\t_" * 7 + "\t{}\n"
    words = [(1, "Sari", "_"), (2, "tiba", "_"), (3, "di", "_"), (4, "Bogor", "NER=B-LOC")]
    tagged = run("tag", stdin="".join(row.format(*word) for word in words)).stdout
    found = json.loads(run("eval", "--json", stdin=tagged).stdout)
    assert (found["gold"], found["predicted"]) == (1, 2)
    late = (row.format(1, "Ya", "_") + "\n") * 20_000 + row.format(1, "Bogor", "NER=B-LOC")
    assert ":40001: NER= is first used here" in failure("tag", stdin=late)


def test_confidence_is_shared_by_a_span_and_does_not_confuse_the_scorer():
    tagged = run(
        "tag", "--confidence", stdin=lines("Joko B-PER / Widodo I-PER / tiba O / . O")
    ).stdout
    first, second, *_ = (float(line.split()[3]) for line in tagged.splitlines())
    assert 0.5 < first == second <= 1
    assert json.loads(run("eval", "--json", stdin=tagged).stdout)["f1"] == 100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BANJIR RENDAM RUMAH WARGA DI BEKASI", [("BEKASI", "LOC")]),
        ("Banjir Rendam Rumah Warga di Bekasi", [("Bekasi", "LOC")]),
        ("sari pindah ke bandung", [("sari", "PER"), ("bandung", "LOC")]),
        ('" Kami siap , " kata " Budi Santoso " .', [("Budi Santoso", "PER")]),
        ("Presiden Joko Widodo ( Jokowi ) tiba .", [("Joko Widodo", "PER"), ("Jokowi", "PER")]),
    ],
)
def test_everyday_case_and_punctuation(text, expected):
    [entities] = idtools.load().entities([text.split()])
    assert [(entity.text, entity.type) for entity in entities] == expected


def test_the_python_interface():
    tagger = idtools.load()
    assert tagger.tag([[], ["Sari", "tiba", "di", "Bogor"], []]) == [
        [],
        ["B-PER", "O", "O", "B-LOC"],
        [],
    ]
    assert tagger.tag([]) == []
    [_, [entity]] = tagger.entities([["Ya"], ["Ia", "tiba", "di", "Jawa", "Barat"]])
    assert entity[:4] == ("Jawa Barat", "LOC", 3, 5)
    with pytest.raises(TypeError, match="list of tokens"):
        tagger.tag(["Sari tiba"])


def test_the_bundled_model_is_small():
    assert (
        sum(file.stat().st_size for file in (ROOT / "idtools/models/ner").iterdir()) <= 10_000_000
    )


def test_a_name_that_is_bundled_and_a_folder_is_an_error(tmp_path):
    shutil.copytree(ROOT / "idtools/models/ner", tmp_path / "ner")
    assert "./ner" in failure("tag", "-m", "ner", cwd=tmp_path)
    assert run("tag", "-m", "./ner", stdin="Ya\n", cwd=tmp_path).stdout == "Ya\tO\n"


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_default_model_is_no_folder(jobs, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("Ya\n")
    run("tag", "--out-dir", "ner-full", "--jobs", jobs, "a.txt", "b.txt", cwd=tmp_path)
    assert (tmp_path / "ner-full/b.conll").read_text() == "Ya\tO\n"


def test_pos_then_entities_give_the_benchmarks_three_columns():
    tagged = run("tag", stdin=run("tag", "-m", "pos", stdin="Sari tiba di Bogor.").stdout).stdout
    assert tagged.split("\n")[:5] == [
        "Sari\tPROPN\tB-PER",
        "tiba\tVERB\tO",
        "di\tADP\tO",
        "Bogor\tPROPN\tB-LOC",
        ".\tPUNCT\tO",
    ]
