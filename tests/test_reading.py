"""Files as people really save them."""

import gzip
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_conll, invented_corpus, lines

from idtools.core.errors import DataError
from idtools.formats import conll, source
from idtools.formats.reader import Reader
from idtools.formats.writer import render
from idtools.training.corpus import read_corpus

CLEAN = lines("Sari B-PER / pergi O / / Ke O / Jawa B-LOC / Barat I-LOC")
SENTENCES = [["Sari", "pergi"], ["Ke", "Jawa", "Barat"]]
TAGS = ["B-PER", "O", "O", "B-LOC", "I-LOC"]


@pytest.fixture
def tables(tmp_path):
    def read(content, name="in", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(Reader(**options).tables(str(tmp_path / name)))

    return read


@pytest.fixture
def labelled(tables):
    def read(content, tag_column=None, **options):
        corpus = read_corpus([("in", tables(content, **options))], tag_column)
        return corpus.block.sentences(), corpus.tags.strings()

    return read


def sentences(tables):
    return [sentence for table in tables for sentence in table.sentences()]


TABBED = CLEAN.replace(" ", "\t")
INDEXED = lines("1 Sari B-PER / 2 pergi O / / 1 Ke O / 2 Jawa B-LOC / 3 Barat I-LOC")
VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "joined files with boms": "\ufeff" + CLEAN.replace("\n\n", "\n\n\ufeff"),
    "no final newline": CLEAN.rstrip(),
    "doubled blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n") + "\n\n",
    "blank lines of spaces": CLEAN.replace("\n\n", "\n \t \n"),
    "runs of spaces": CLEAN.replace(" ", "    "),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "indented": "  " + CLEAN.replace("\n", "\n  "),
    "tabs": TABBED,
    "trailing tabs": "# id = 1\t\n" + TABBED.replace("\n", "\t\n"),
    "trailing tabs after spaces": CLEAN.replace("\n", "\t\n"),
    "spaces around tabs": TABBED.replace("\t", " \t "),
    "comments": "# sent_id = 1\n# newdoc\n# catatan\n#\n" + CLEAN,
    "document markers": "-DOCSTART- O\n" + CLEAN.replace("\n\n", "\n-DOCSTART- -X- O O\n"),
    "index": INDEXED,
    "index and web comments": "#\thttp://contoh.id\t[2020]\t\n" + INDEXED.replace(" ", "\t"),
    "sentence names": lines(
        "s1 Sari B-PER / s1 pergi O / / s2 Ke O / s2 Jawa B-LOC / s2 Barat I-LOC"
    ),
    "annotator": INDEXED.replace(" ", "\t").replace("\n", "\t-\tani\n").replace("\n\t-\tani", "\n"),
    "nested layer": CLEAN.replace("\n", " O\n")
    .replace("\n O", "\n")
    .replace("B-LOC O", "B-LOC B-ORG"),
    "tag first": lines("B-PER Sari / O pergi / / O Ke / B-LOC Jawa / I-LOC Barat"),
    "dotted index": INDEXED.replace(" ", ". ", 1).replace("\n2 ", "\n2. ").replace("\n3 ", "\n3. "),
    "offsets": lines(
        "0 4 Sari B-PER / 5 10 pergi O / / 11 13 Ke O / 14 18 Jawa B-LOC / 19 24 Barat I-LOC"
    ),
    "pos first": lines(
        "NNP Sari B-PER / VB pergi O / / IN Ke O / NNP Jawa B-LOC / NNP Barat I-LOC"
    ),
    "sentence numbers alone": lines(
        "1,Sari,B-PER / 1,pergi,O / 2,Ke,O / 2,Jawa,B-LOC / 2,Barat,I-LOC"
    ),
    "a sentence name on its first row": lines(
        "Sentence #,Word,Tag / S: 1,Sari,B-PER / ,pergi,O / S: 2,Ke,O / ,Jawa,B-LOC / ,Barat,I-LOC"
    ),
    "pandas": lines(",0,1 / 0,Sari,B-PER / 1,pergi,O / ,, / 3,Ke,O / 4,Jawa,B-LOC / 5,Barat,I-LOC"),
    "joined files with headers": "kata jenis\n" + CLEAN.replace("\n\n", "\nkata jenis\n"),
    "header": "Token NER\n" + CLEAN,
    "title and header": "Data berita bulan Juni\n\nWORD\tLABEL\n" + TABBED,
    "semicolons": "kata;tag\n" + CLEAN.replace(" ", ";").replace("\n\n", "\n;\n"),
    "commas": CLEAN.replace(" ", ","),
    "quoted": '"Sari","B-PER"\n"pergi","O"\n,\n"Ke","O"\n"Jawa","B-LOC"\n"Barat","I-LOC"\n',
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(labelled, variant):
    assert labelled(VARIANTS[variant]) == (SENTENCES, TAGS)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_named_encoding(labelled, encoding):
    content = "José B-PER\npergi O\n".encode(encoding)
    assert labelled(content, encoding=encoding)[0] == [["José", "pergi"]]
    with pytest.raises(DataError, match=r"in:1: .*--encoding"):
        labelled(content)


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        ("#BanjirBekasi O / meluas O", ["#BanjirBekasi", "meluas"]),
        ("# O / 1 O", ["#", "1"]),
        ("#\tSYM / = \tSYM", ["#", "="]),
        ("# Punc O / 1 Num O / juara N O", ["#", "1", "juara"]),
        ("rumah sakit\tNN / buka\tVB", ["rumah sakit", "buka"]),
        ("1 O / 2 O / 3 O", ["1", "2", "3"]),
        ("1 NUM O / 2 NUM O / 3 NUM O", ["1", "2", "3"]),
        ("2014 NUM O / tiba VERB O", ["2014", "tiba"]),
        ("1 BANJIR O / 2 DI O / 3 BEKASI B-LOC", ["BANJIR", "DI", "BEKASI"]),
        ("saya pron / # sym / makan verb", ["saya", "#", "makan"]),
        ('""""\tO / Sari\tB-PER', ['"', "Sari"]),
        ("kata O / Sari B-PER", ["kata", "Sari"]),
        ("di / \u00ad / \u200b / Medan", ["di", "\u00ad", "\u200b", "Medan"]),
        ("Rp\u00a05 O / a\u2028b O / \u0085 O", ["Rp\u00a05", "a\u2028b", "\u0085"]),
        ("[ O / { O / Sari B-PER", ["[", "{", "Sari"]),
        ("- O / -DOCSTART-nya O", ["-", "-DOCSTART-nya"]),
    ],
)
def test_odd_tokens_are_tokens(tables, content, tokens):
    assert sentences(tables(lines(content))) == [tokens]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sari pergi", [["Sari", "pergi"]]),
        ("BANJIR RENDAM KOTA BEKASI", [["BANJIR", "RENDAM", "KOTA", "BEKASI"]]),
        ("Golongan darahnya O", [["Golongan", "darahnya", "O"]]),
        ("Ia ke KPK / Ia pulang ke rumah", [["Ia", "ke", "KPK"], ["Ia", "pulang", "ke", "rumah"]]),
        (
            "Sari pergi / Budi pulang / Ani makan",
            [["Sari", "pergi"], ["Budi", "pulang"], ["Ani", "makan"]],
        ),
        ("Urus e-KTP / Cek e-Tilang", [["Urus", "e-KTP"], ["Cek", "e-Tilang"]]),
        ("Kerjakan PR", [["Kerjakan", "PR"]]),
        ("#Banjir meluas / Mantap", [["#Banjir", "meluas"], ["Mantap"]]),
        ("[Video] Sari pergi", [["[", "Video", "]", "Sari", "pergi"]]),
    ],
)
def test_prose_is_never_taken_for_columns(tables, text, expected):
    assert sentences(tables(lines(text))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines("Sari B-PER / pergi"), "in:2: expected 2 columns, found 1"),
        (lines("Sari B-PER / pergi / ke / pasar"), "in:1: expected 1 column, found 2"),
        (lines("Sari B-PER / rumah sakit O / pergi O"), "in:2: expected 2 columns, found 3"),
        (lines("Sari B-PER / pergi 0 / ke O"), "in:2: expected a tag in column 2.*'0'"),
        (lines("Sari B-PER / ke O / Bogor LOC"), "in:3: expected a tag in column 2.*'LOC'"),
        (
            lines("Sari B-PER B-PER / ke O B-LOC"),
            "in:1: columns 2, 3 could hold tags.*--tag-column",
        ),
        (lines("Sari / pergi"), "in:1: no column seems to hold tags"),
        (lines("Ketua KPK / Ketua DPR / Anggota MPR"), "--from text or --from conll"),
        (lines("Sari B / Dewi I / pergi O"), "in:1: expected a tag in column 2.*'B'"),
        (lines("1\tSari tiba pagi / 2\tBanjir rendam kota"), "no header row"),
        ('{"text": "Sari pergi"}\n', "no column seems to hold tags"),
        (b"Sari B-PER\npergi O\n\xff O\n", "in:3: these bytes are not utf-8"),
        (CLEAN.encode("utf-16-le"), "in:1: a NUL byte"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut off"),
        (CLEAN + "\n" + source.FAILURE_MARKER + "\n", "in:8: .*failed midway"),
        ("", "has no sentences"),
    ],
)
def test_bad_input_is_named(labelled, content, message):
    with pytest.raises(DataError, match=message):
        labelled(content)


def test_columns_can_be_chosen(labelled):
    content = lines("token lemma pos ner / Bukunya buku NOUN O / Sari Sari PROPN B-PER")
    assert labelled(content, "pos", token_column="2") == ([["buku", "Sari"]], ["NOUN", "PROPN"])
    assert labelled(content, "-1") == ([["Bukunya", "Sari"]], ["O", "B-PER"])
    with pytest.raises(DataError, match="no column '5': there are 4"):
        labelled(content, "5")


def test_a_file_of_many_chunks_keeps_its_sentences_and_line_numbers(tables):
    corpus = invented_corpus(9000, 0)
    text = as_conll(corpus)
    read = tables(text.replace("\n", "\r\n"))
    assert len(read) > 2
    assert sentences(read) == [[row[0] for row in sentence] for sentence in corpus]
    assert "".join(map(render, read)) == text
    with pytest.raises(DataError, match=f"in:{text.count(chr(10)) + 1}: expected 3 columns"):
        tables(text + "rusak\n")


def test_numbered_sentences_stay_whole_across_chunks(tables):
    corpus = invented_corpus(9000, 0)
    rows = [(str(number), *row) for number, sentence in enumerate(corpus) for row in sentence]
    assert sentences(tables(as_conll([rows]))) == [[row[0] for row in rows] for rows in corpus]


def test_an_unfamiliar_header_is_known_by_standing_alone(labelled):
    assert labelled("kata\tgolongan\n" + "Sari\tPerson\npergi\tO\n" * 10)[1] == ["Person", "O"] * 10


def test_an_endless_sentence_is_cut_after_a_full_stop(tables):
    text = as_conll(invented_corpus(30_000, 0)).replace("\n\n", "\n")
    read = tables(text)
    assert "".join(map(render, read)) == text
    assert max(len(render(table)) for table in read) <= conll.MAX_SENTENCE_CHARACTERS
    assert {table.tokens[-1] for table in read} == {"."}


def test_a_line_past_the_limit_is_refused(tables):
    with pytest.raises(DataError, match="in:2: a line of over"):
        tables("a\n" + "b" * (source.MAX_CHARACTERS + 1))


TOKEN = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\0\ufeff"), min_size=1)
TOKEN = TOKEN.filter(lambda token: token != "-DOCSTART-")
ROW = st.tuples(TOKEN, st.sampled_from(["O", "B-PER", "I-PER"]))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(ROW, min_size=1), min_size=1), st.sampled_from(" \t"))
def test_any_tokens_come_back_unchanged(tmp_path_factory, corpus, separator):
    path = tmp_path_factory.getbasetemp() / "any-tokens"
    text = as_conll(corpus).replace(" ", separator)
    path.write_bytes(text.encode())
    read = list(Reader("conll", token_column="1").tables(str(path)))
    assert sentences(read) == [[token for token, _ in rows] for rows in corpus]
    assert "".join(map(render, read)) == text
