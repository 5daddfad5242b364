"""id-match, and its lists."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import failure, from_jsonl, lines, run, saved, tagged, untagged

from idtools.core.block import Block
from idtools.core.errors import DataError
from idtools.core.spans import Spans
from idtools.formats.gazetteers import NameList, read_gazetteer
from idtools.transfer.matching.gazetteer import Gazetteer, Rules
from idtools.transfer.matching.matcher import Matcher

LISTS = {
    "PER": ["Budi Santoso", "Dr. H. Rina Wati Putri, S.H.", "Sudirman", "Ma'ruf Contoh", "José"],
    "LOC": ["KABUPATEN BOGOR", "JAWA BARAT", "MEDAN", "BATU", "SUDIRMAN", "Kudu, Genuk"],
    "ORG": ["Universitas Jawa Barat", "PT Sinar Contoh Tbk", "Komisi Contoh Nasional", "PAN"],
}


def matched(*sentences, lists=LISTS, **choices):
    rules = Rules(**choices)
    block = Block.of(sentence.split() for sentence in sentences)
    tags = Matcher(Gazetteer([NameList(*own) for own in lists.items()], rules), rules)(block)
    words = [
        f"{a}/{b}".removesuffix("/O") for a, b in zip(block.tokens, tags.strings(), strict=True)
    ]
    return [" ".join(own) for own in block.split(words)]


def holds(sentence, **choices):
    assert matched(" ".join(word.split("/")[0] for word in sentence.split()), **choices) == [
        sentence
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "dosen Universitas/B-ORG Jawa/I-ORG Barat/I-ORG tiba di Jawa/B-LOC Barat/I-LOC",
        "ia ke Medan-Binjai dan Medannya dari (Medan)/B-LOC",
        "medan itu berat di MEDAN/B-LOC",
        "kata Maruf/B-PER Contoh/I-PER dan Jose/B-PER",
        "warga Kudu/B-LOC ,/I-LOC Genuk/I-LOC tiba",
        "kader PAN/B-ORG menonton Peter Pan",
        "kata Santoso di Bogor",
    ],
)
def test_names_match_whole_tokens_and_the_outermost_wins(sentence):
    holds(sentence)


def test_no_name_crosses_sentences():
    assert matched("ia ke Jawa", "Barat itu jauh") == ["ia ke Jawa", "Barat itu jauh"]


def test_of_two_that_overlap_the_longer_wins():
    lists = {"LOC": ["Aa Bb", "Dd"], "ORG": ["Bb Cc Dd"]}
    holds("di Aa Bb/B-ORG Cc/I-ORG Dd/I-ORG itu", lists=lists)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(["Xa", "Xb", "Xab"]), min_size=1, max_size=3), min_size=1),
    st.lists(st.sampled_from(["Xa", "Xb", "Xab", "dan"]), min_size=1, max_size=12),
)
def test_it_matches_as_a_slow_search_does(names, words):
    wanted, taken = [], set()
    for length in 3, 2, 1:
        for start in range(len(words) - length + 1):
            places = range(start, start + length)
            if words[start : start + length] in names and taken.isdisjoint(places):
                wanted.append((start, start + length, "X"))
                taken.update(places)
    block, rules = Block.of([words]), Rules()
    tags = Matcher(Gazetteer([NameList("X", list(map(" ".join, names)))], rules), rules)(block)
    assert Spans.read(tags, block.bounds).by_sentence(block.bounds) == [sorted(wanted)]


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("any", "budi/B-PER santoso/I-PER duduk di batu"),
        ("capitals", "budi santoso dan Budi santoso dan BUDI/B-PER SANTOSO/I-PER"),
        ("exact", "kata BUDI SANTOSO dan Budi/B-PER Santoso/I-PER di Medan"),
    ],
)
def test_case_rules(case, sentence):
    holds(sentence, case=case)


@pytest.mark.parametrize(
    "sentence",
    [
        "kata Santoso/B-PER di Bogor/B-LOC dan Genuk/B-LOC",
        "kata Dr. Rina/B-PER Wati/I-PER Putri/I-PER kepada Rina/B-PER Santoso/I-PER",
        "saham Sinar/B-ORG Contoh/I-ORG dan KCN/B-ORG naik",
    ],
)
def test_expansion(sentence):
    holds(sentence, expands=True)


def test_a_word_that_starts_many_names_starts_unlisted_ones():
    lists = {"ORG": [f"Partai {name}" for name in ("Aa", "Bb", "Cc", "Dd", "Ee")], "PER": ["Zaki"]}
    holds("ketua Partai/B-ORG Maju/I-ORG Zaki/B-PER tiba di sana", lists=lists, expands=True)
    holds("ketua Partai Maju tiba di sana", lists=lists)


def test_the_guards():
    holds("Batu itu jatuh di Batu/B-LOC")
    holds("ia bertemu Sudirman")
    holds("Batu/B-LOC kata Sudirman/B-PER", guards=False)
    holds("pada Rabu kata Presiden", lists={"PER": ["Rabu", "Presiden"]})
    holds("kata RI di KPK/B-ORG dan DPR/B-ORG", lists={"PER": ["Ri"], "ORG": ["KPK", "dpr"]})
    holds("ia ke Medan", lists={"LOC": ["Medan"], "O": ["medan"]})
    holds("ia ke Medan/B-LOC", lists={"LOC": ["Medan"], "loc": ["MEDAN"], "PER": ["Medan"]})


@pytest.mark.parametrize(
    "sentence",
    [
        "Menurut Gubernur Zulkarnaen/? , Medan/B-LOC banjir pada Rabu",
        "ia bertemu Sudirman/? di Polres/? Medan/? hari ini",
        "kata Kementerian/? Riset/? dan/? Teknologi/? kepada Budi/B-PER Santoso/I-PER di sana",
        "Harga beras naik",
    ],
)
def test_what_may_be_a_name_is_left_unknown(sentence):
    holds(sentence, marks_unknown=True)


NAMES = ["Medan", "Jawa Barat", "Kudu, Genuk"]


@pytest.mark.parametrize(
    "text",
    [
        "Medan\nJawa Barat\nKudu, Genuk",
        "\ufeffNama\r\n\r\n Medan \r\n\r\n# dua lagi\r\nJawa Barat\r\nKudu, Genuk\r\n",
        '1,Medan\n2,Jawa Barat\n3,"Kudu, Genuk"\n',
        "Daftar tempat;;\n;;\nid;induk;nama\n1;Sumut;Medan\n2;Jawa;Jawa Barat\n3;x;Kudu, Genuk\n",
        "Medan\tLOC\nSari\tPER\nJawa Barat\tLocation\nKudu, Genuk\tLOC\n",
        "1. Medan\n2) Jawa Barat\n3. Kudu, Genuk\n",
        "LOC Medan\nPER Sari\nLOC Jawa Barat\nLOC Kudu, Genuk\n",
        'Kota,Jumlah\nMedan,1\nJawa Barat,2\n"Kudu, Genuk",3\n',
        "name;type\nMedan;city\nJawa Barat;place\nKudu, Genuk;\n",
        "Medan;;\nJawa Barat;;\n;;\nKudu, Genuk;;\n",
    ],
)
def test_lists_as_people_save_them(text, tmp_path):
    found = read_gazetteer(str(saved(tmp_path / "list", text)), "LOC", "utf-8")
    assert sorted(name for own in found for name in own.names) == sorted(NAMES)


@pytest.mark.parametrize(
    ("text", "type_", "message"),
    [
        ("\n\n", "LOC", "list: has no names"),
        ("Medan\n" + "x" * 501, "LOC", "list:2: a name of over 500"),
        ("Medan\tSumut\nBogor\tJabar\n", "LOC", "columns 1, 2 could hold the names"),
        ("1,Medan\n2,Bogor\n3,Kudu, Genuk\n", "LOC", "list:3: expected 2 columns, found 3"),
        ("No,Perusahaan,Nama Direktur\n1,Contoh,Sari\n", "ORG", "columns 2, 3 could hold"),
        ('Kota,Provinsi\nMedan,Sumut\nBogor,"Jabar, RI"\n', "LOC", "columns 1, 2 could hold"),
        ('["Medan", "Bogor"]', "LOC", "is JSON"),
        ("ke O\nMedan B-LOC\n", "LOC", "is a corpus"),
        ("ke\tO\nMedan\tB-LOC\n", "LOC", "is a corpus"),
        ("Medan\nBogor\n", None, "has no column of types"),
        ("Sari\tPER\nBudi\tPER\n", "LOC", "has PER, but no LOC"),
    ],
)
def test_lists_that_cannot_be_read(text, type_, message, tmp_path):
    with pytest.raises(DataError, match=message):
        read_gazetteer(str(saved(tmp_path / "list", text)), type_, "utf-8")


@pytest.mark.parametrize(
    ("text", "column"), [("Medan\tID\nBogor\tID\n", "1"), ("Kota,Di\nMedan,x\nBogor,y\n", "kota")]
)
def test_the_column_of_names_can_be_chosen(text, column, tmp_path):
    found = read_gazetteer(str(saved(tmp_path / "list", text)), "LOC", "utf-8", column)
    assert found == [("LOC", ["Medan", "Bogor"])]


def test_lists_that_would_fail_in_silence(tmp_path):
    path = saved(tmp_path / "list", "Sari, Budi, Ani")
    assert (
        "no name was found" in run("match", "-g", f"PER={path}", stdin="Sari tiba. " * 400).stderr
    )
    assert "not TYPE=FILE" in run("match", "-g", f"B-PER={path}", status=2).stderr
    assert "overwritten" in run("match", "-g", f"PER={path}", "-o", path, status=2).stderr
    holds("kata Budi/B-PER Ani/I-PER", lists={"PER": ["Budi_Ani"], "Person": ["Budi Ani"]})


def test_each_list_may_have_its_own_encoding(tmp_path):
    people = saved(tmp_path / "people.gz", gzip.compress("Sari\nBjørn\n".encode("cp1252")))
    lists = ["-g", f"PER={people}", "-g", f"LOC={saved(tmp_path / 'places', 'Tromsø')}"]
    assert failure("match", *lists).endswith(
        "people.gz:2: these bytes are not utf-8: name their encoding with --gazetteer-encoding"
    )
    done = run("match", *lists, "--gazetteer-encoding", f"{people}=cp1252", stdin="Bjørn di Tromsø")
    assert untagged(done.stdout) == ["Bjørn/B-PER di Tromsø/B-LOC"]


def test_columns_gain_a_column_and_records_may_get_entities(tmp_path):
    places = "-g", f"LOC={saved(tmp_path / 'places', 'Medan')}"
    assert run("match", *places, stdin=lines("ke ADP / Medan PROPN")).stdout == lines(
        "ke ADP O / Medan PROPN B-LOC"
    )
    record = '{"content": "Ia ke Medan."}'
    assert untagged(run("match", *places, stdin=record).stdout) == ["Ia ke Medan/B-LOC ."]
    [found] = from_jsonl(run("match", *places, "--to", "jsonl", stdin=record).stdout)
    assert [(own["text"], own["start"]) for own in found["entities"]] == [("Medan", 6)]
    assert "needs columns" in run("match", *places, "--unknown", "--to", "csv", status=2).stderr


def test_a_corpus_gives_a_gazetteer_that_finds_its_names_again(tmp_path):
    sentences = [
        'kata Sari/B-PER di Zona/B-AREA "/I-AREA Nol/I-AREA',
        "ke #Zeta/B-AREA dan Sari/B-PER",
    ]
    names = run("convert", "--to", "gazetteer", stdin=tagged(*sentences)).stdout
    assert names.startswith("name\ttype\tcount\nSari\tPER\t2\n")
    corpus = saved(tmp_path / "corpus", tagged(*sentences))
    assert untagged(run("match", "-g", "-", corpus, stdin=names).stdout) == sentences


def test_the_real_lists(data):
    lists = data / "gazetteers"
    people = read_gazetteer(str(lists / "dbpedia/person.txt"), "PER", "cp1252")
    places = read_gazetteer(str(lists / "dbpedia/place.txt.gz"), "LOC", "cp1252")
    regions = read_gazetteer(str(lists / "regions/regencies.csv"), "LOC", "utf-8")
    assert [len(own.names) for [own] in (people, places, regions)] == [19567, 57702, 514]
    assert regions[0].names[0] == "KABUPATEN SIMEULUE"
