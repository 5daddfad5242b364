import conllu
import pytest
from support import failure, lines, run

CONLLU = """\
# text = Bukunya di Bogor
1-2\tBukunya\t_\t_\t_\t_\t_\t_\t_\t_
1\tBuku\tbuku\tNOUN\t_\t_\t0\troot\t_\tNER=O
2\tnya\tdia\tPRON\t_\t_\t1\tnmod\t_\tNER=O
2.1\tada\tada\tVERB\t_\t_\t_\t_\t_\t_
3\tdi\tdi\tADP\t_\t_\t4\tcase\t_\tNER=O
4\tBogor\tBogor\tPROPN\t_\t_\t1\tnmod\t_\tNER=B-LOC|SpaceAfter=No

"""


def convert(text, *options):
    return run("convert", *options, stdin=text).stdout


@pytest.mark.parametrize(
    ("before", "options", "after"),
    [
        (
            "a X I-PER / b X I-PER / c X B-PER",
            ["--scheme", "BIOES"],
            "a X B-PER / b X E-PER / c X S-PER",
        ),
        (
            "a Person / b Person / c O",
            ["--scheme", "bio", "--map", "person=PER"],
            "a B-PER / b I-PER / c O",
        ),
        ("a O / b i-loc", ["--scheme", "bio"], "a O / b B-LOC"),
        ("a I-MISC / b I-PER", ["--keep", "PER,LOC"], "a O / b I-PER"),
        ("a I-GPE / b I-LOC", ["--map", "GPE=LOC"], "a I-LOC / b B-LOC"),
        ("a B-A / b B-B / c B-C", ["--map", "A=B,B=A", "--map", "C=O"], "a B-B / b B-A / c O"),
        ("a PRP$ / b NN", ["--map", "PRP$=PRON"], "a PRON / b NN"),
        ("a NN O / b NN B-X", ["--map", "NN=NOUN", "--tag-column", "2"], "a NOUN O / b NOUN B-X"),
        ('kata,tag / ",",O / Sari,B-PER', ["--scheme", "io"], 'kata,tag / ",",O / Sari,I-PER'),
    ],
)
def test_tags_are_rewritten(before, options, after):
    assert convert(lines(before), *options) == lines(after)


def test_names_that_miss_the_files_own_are_reported():
    text = lines("Sari B-PERSON / ke O / Bogor B-PLACE")
    assert "has PERSON, PLACE" in failure("convert", "--keep", "PER,LOC", stdin=text)
    assert "has PERSON, PLACE" in run("convert", "--keep", "LOC", stdin=text).stderr
    assert "has PERSON, PLACE" in run("convert", "--map", "B-PERSON=B-PER", stdin=text).stderr
    assert not run("convert", "--map", "PERSON=PER", "--keep", "PER,ORG", stdin=text).stderr


@pytest.mark.parametrize("spelling", ["ner=", "NE=", ""])
def test_entities_in_misc_under_another_name(spelling):
    assert "Bogor\tPROPN\tB-LOC\n" in convert(CONLLU.replace("NER=", spelling), "--to", "conll")


def test_exclude_where_a_column_numbers_the_sentences(tmp_path):
    (tmp_path / "test").write_text("Sari pergi.\n")
    text = lines("sentence_id,word,tag / 1,Ya,O / 2,Sari,B-PER / 2,pergi,O / 3,Ya,O")
    assert convert(text, "--exclude", tmp_path / "test") == lines(
        "sentence_id,word,tag / 1,Ya,O / 3,Ya,O"
    )


def test_pos_tags_have_no_scheme():
    assert "span tags" in failure("convert", "--scheme", "bio", stdin=lines("a NN / b VB"))


def test_exclude_ignores_case_punctuation_and_tokenisation(tmp_path):
    (tmp_path / "test").write_text(lines("Ketua O / (KPK) B-ORG / tiba O / . O"))
    (tmp_path / "dev").write_text("Hujan turun. Jalan basah.\n")
    kept = "# id = 2 / Ketua O / tiba O / "
    text = lines(
        '-DOCSTART- O / # id = 1 / " O / KETUA O / ( O / kpk B-ORG / ) O / tiba O / / '
        + kept
        + "/ # newdoc id = b / # id = 3 / jalan O / basah O"
    )
    found = convert(text, "--exclude", tmp_path / "test", "--exclude", tmp_path / "dev")
    assert found == lines("-DOCSTART- O / " + kept + "/ # newdoc id = b")


def test_exclude_finds_a_sentence_that_the_tokenizer_splits(tmp_path):
    (tmp_path / "test").write_text(lines("Ya O / . O / Tidak O / . O"))
    text = "Ya. Tidak.\nIa pun pergi.\n"
    assert convert(text, "--exclude", tmp_path / "test", "--to", "text") == "Ia pun pergi .\n"


def test_conllu_passes_through_and_is_relabelled_in_place():
    assert convert(CONLLU) == CONLLU
    assert convert(CONLLU, "--scheme", "bioes") == CONLLU.replace("B-LOC", "S-LOC")


def test_conllu_to_columns():
    rows = "Buku NOUN O / nya PRON O / di ADP O / Bogor PROPN B-LOC / "
    expected = "# text = Bukunya di Bogor\n" + lines(rows).replace(" ", "\t")
    assert convert(CONLLU, "--to", "conll") == expected
    assert "Bogor\tPROPN\n" in convert(CONLLU, "--to", "conll", "--tag-column", "upos")


def test_columns_to_conllu_lose_nothing():
    text = lines("-DOCSTART- O / / Sari PROPN B-NP B-PER / pergi VERB B-VP O / / / Ya INTJ O O")
    first, second = conllu.parse(convert(text, "--to", "conllu"))
    assert [(word["id"], word["form"], word["upos"]) for word in first] == [
        (1, "Sari", "PROPN"),
        (2, "pergi", "VERB"),
    ]
    assert first[0]["misc"] == {"Column3": "B-NP", "NER": "B-PER"}
    assert second[0]["id"] == 1


def test_files_do_not_run_together(tmp_path):
    (tmp_path / "a").write_text("Sari B-PER")
    assert convert("", tmp_path / "a", tmp_path / "a") == "Sari B-PER\n\nSari B-PER\n"


def word(form, misc, upos="PROPN"):
    return f"1\t{form}\t_\t{upos}\t_\t_\t_\t_\t_\t{misc}\n\n"


@pytest.mark.parametrize("options", [["--to", "conll"], ["--to", "jsonl"], ["--map", "PROPN=N"]])
def test_entities_that_start_late_are_not_lost(options):
    text = word("Ya", "_") * 20_000 + word("Sari", "NER=B-PER")
    assert "put NER=O on" in failure("convert", *options, stdin=text)
    assert "PER" in convert(word("Ya", "NER=O") + text, *options)[-200:]


def test_a_bare_gold_tag_outlives_a_change_to_the_predictions():
    changed = convert(word("Sari", "B-PER|PredNER=B-LOC"), "--tag-column=PredNER", "--scheme=bioes")
    assert changed == word("Sari", "B-PER|PredNER=S-LOC")


def test_an_untagged_word_with_a_space_converts():
    assert convert(word("Sao Paulo", "_", "_"), "--to", "conll") == "Sao Paulo\n\n"


def test_a_doubled_carriage_return_ends_one_line():
    text = "Sari\tB-PER\nDewi\tI-PER\n\nYa\tO\n\n"
    assert convert(text.replace("\n", "\r\r\n")) == convert(text.replace("\n", "\r")) == text
