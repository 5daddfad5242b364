"""Inline tags and JSONL spans, in and out; repair, --split and --onto."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_jsonl, failure, from_jsonl, lines, run, saved, tagged, untagged

from idtools.core.errors import DataError
from idtools.core.spans import Spans
from idtools.formats.corpus_writer import CorpusWriter
from idtools.formats.reader import Reader
from idtools.formats.writer import render


@pytest.fixture
def read(tmp_path):
    def read(text, format_name=None):
        tables = Reader(format_name).tables(str(saved(tmp_path / "file", text)))
        return untagged("".join(map(render, tables)))

    return read


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "<PER>Budi Santoso</PER>, kata <PER>Sari</PER>.",
            ["Budi/B-PER Santoso/I-PER , kata Sari/B-PER ."],
        ),
        ('Ke <ENAMEX TYPE="LOC">Medan</ENAMEX>. Ia tiba.', ["Ke Medan/B-LOC .", "Ia tiba ."]),
        ("ke <enamex id=1 type='LOC'> Medan </ENAMEX> lagi", ["ke Medan/B-LOC lagi"]),
        ("<PER>Sari</PER>-<PER>Budi</PER>nya", ["Sari/B-PER - Budi/B-PER nya"]),
        ("<ORG>Bank <LOC>Medan</LOC></ORG> buka", ["Bank/B-ORG Medan/I-ORG buka"]),
        ("kata <PER>H. M.\nContoh</PER> tadi", ["kata H./B-PER M./I-PER Contoh/I-PER tadi"]),
        ("<ORG>Yahoo! Contoh</ORG> buka", ["Yahoo/B-ORG !/I-ORG Contoh/I-ORG buka"]),
        ("<PER>Sari</PER> : 1 < 2 &lt;b&gt;", ["Sari/B-PER : 1 < 2 < b >"]),
        ("<kal><b><PER>Sari</PER></b> pergi</kal>", ["Sari/B-PER pergi"]),
        ("kata <ORANG>Sari</ORANG>", ["kata Sari/B-ORANG"]),
        ("<DOC>\n<P>kata <PER>Sari</PER></P>\n</DOC>", ["kata Sari/B-PER"]),
    ],
)
def test_inline_tags(text, sentences, read):
    assert read(text) == read(text, "inline") == sentences


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ya.\nkata <PER>Sari tadi\n", "file:2: '<PER>' is not closed"),
        ("kata <PER>Sari\n\nke Medan</PER> lagi", "file:1: '<PER>' is not closed"),
        ("kata <PER>Sari\ndan <PER>Budi</PER>\n", "file:1: '<PER>' is not closed"),
        ("Ya.\nkata Sari</PER> tadi", "file:2: '</PER>' closes nothing"),
        ("kata <PER>Sari</LOC>", "file:1: '</LOC>' cannot close '<PER>'"),
        ("kata <ENAMEX>Sari</ENAMEX>", "file:1: '<ENAMEX>' has no TYPE"),
        ("kata <PER> </PER> tadi", "file:1: a span of the type 'PER' holds no word"),
    ],
)
def test_unbalanced_tags(text, message, read):
    with pytest.raises(DataError, match=message):
        read(text)


def test_a_tag_that_is_a_token_is_no_inline_tag(read):
    assert read(tagged("<PERSON> pergi Sari/B-PER")) == ["<PERSON> pergi Sari/B-PER"]


def test_inline_output_keeps_text_as_text():
    corpus = tagged("<script> AT&T/B-ORG Budi/B-PER Santoso/I-PER Sari/B-P")
    assert run("convert", "--to", "inline", stdin=corpus).stdout == (
        "&lt;script&gt; <ORG>AT&amp;T</ORG> <PER>Budi Santoso</PER> "
        '<ENAMEX TYPE="P">Sari</ENAMEX>\n'
    )


WORDS = st.sampled_from(["Sari", "di", "<PER>", "&amp;", '"', ".", "é😀", "(KPK)", "#", "=1+1"])
TAGS = st.sampled_from(["O", "O", "B-PER", "I-PER", "B-LOC"])


@pytest.mark.parametrize("format_name", ["inline", "enamex", "jsonl"])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=6), min_size=1, max_size=3))
def test_round_trips_keep_every_letter_and_span(format_name, tmp_path_factory, sentences):
    def content(tables):
        return [
            ("".join(words), [("".join(words[a:b]), type_) for a, b, type_ in spans])
            for table in tables
            for words, spans in zip(
                table.sentences(),
                Spans.read(table.tags(1), table.bounds).by_sentence(table.bounds),
                strict=True,
            )
        ]

    path = tmp_path_factory.getbasetemp() / "round-trip"
    saved(path, "".join("".join(f"{a}\t{b}\n" for a, b in own) + "\n" for own in sentences))
    tables, written = list(Reader("conll", token_column="1").tables(str(path))), []
    CorpusWriter(format_name, "2", written.append).add_file(tables)
    reader = Reader(format_name.replace("enamex", "inline"), whole_lines=True)
    assert content(reader.tables(str(saved(path, "".join(written))))) == content(tables)


TEXT = "Sari ke Jawa Barat."
WANTED = ["Sari/B-PER ke Jawa/B-LOC Barat/I-LOC ."]
TOKENS = {
    "tokens": ["Sari", "ke", "Jawa", "Barat", "."],
    "ner_tags": ["B-PER", "O", "B-LOC", "I-LOC", "O"],
}


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "text": TEXT, "label": [[8, 18, "LOC"], [0, 4, "PER"], [8, 12, "LOC"]]},
        {
            "text": TEXT,
            "entities": [
                {"id": 1, "label": "PER", "start_offset": 0, "end_offset": 4},
                {"id": 2, "label": "LOC", "start_offset": 7, "end_offset": 18},
            ],
        },
        {
            "text": TEXT,
            "spans": [
                {"start": 0, "end": 4, "label": "PER"},
                {"start": 8, "end": 18, "label": "LOC"},
            ],
        },
        TOKENS,
        {"text": TEXT, "label": [], "entities": [["0", "4", "PER"], ["8", "18", "LOC"]]},
        {"tokens": TOKENS["tokens"], "pos_tags": ["X"] * 5, "ner": TOKENS["ner_tags"]},
    ],
)
def test_records_with_labels(record, read):
    assert read(as_jsonl([record])) == read(json.dumps([record], indent=1)) == WANTED


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "label": [[8, 99, "LOC"]]}, "no span of its text, which has 19 characters"),
        ({"text": TEXT, "label": [[0, 7, "PER"], [5, 12, "LOC"]]}, "two spans overlap"),
        (TOKENS | {"ner_tags": [1, 0, 5, 6, 0]}, "ner_tags holds numbers"),
        ({"text": TEXT, "label": [[0, 3, "PER"]]}, "give 'Sar'"),
        ({"text": TEXT, "label": [{"start": 0, "end": 4}]}, "not a start, an end and a type"),
        (TOKENS | {"ner_tags": ["O"]}, "5 tokens, but 1 ner_tags"),
    ],
)
def test_records_with_bad_labels(record, message, read):
    with pytest.raises(DataError, match=f"file:1: .*{message}"):
        read(as_jsonl([record]))


def test_jsonl_as_doccano_and_datasets_take_it_and_as_doccano_gives_it_back(read):
    [record] = from_jsonl(run("convert", "--to", "jsonl", stdin=tagged(*WANTED)).stdout)
    spans = [(0, 4, "PER"), (8, 18, "LOC")]
    label = [dict(zip(("start_offset", "end_offset", "label"), own, strict=True)) for own in spans]
    assert record == {"text": "Sari ke Jawa Barat .", **TOKENS, "label": label}
    assert read(as_jsonl([record | {"label": [[0, 4, "ORG"]]}])) == ["Sari/B-ORG ke Jawa Barat ."]
    assert read(as_jsonl([record | {"label": [], "Comments": []}])) == ["Sari ke Jawa Barat ."]
    with pytest.raises(DataError, match="spans and ner_tags disagree"):
        read(as_jsonl([record | {"ner_tags": ["O"] * 5}]))


def test_datasets_loads_it(tmp_path):
    datasets = pytest.importorskip("datasets", reason="datasets is not installed")
    path = tmp_path / "corpus.jsonl"
    run("convert", "--to", "jsonl", "-o", path, stdin=tagged("hujan turun", *WANTED))
    loaded = datasets.Dataset.from_json(str(path), cache_dir=str(tmp_path))
    assert list(loaded) == from_jsonl(path.read_text())
    loaded.to_json(tmp_path / "back.jsonl")
    assert untagged(run("convert", tmp_path / "back.jsonl").stdout) == ["hujan turun", *WANTED]


def test_what_id_tag_found_in_a_dump_is_a_corpus(read):
    record = {"title": "Kata Sari", "content": "Ia tiba di <b>Jawa</b> Barat."}
    output = run("tag", "--field", "content", stdin=as_jsonl([record])).stdout
    assert read(output) == ["Ia tiba di Jawa/B-LOC Barat/I-LOC ."]


def test_offsets_as_a_browser_counts_them(read):
    for start in 2, 3:
        record = {"text": "😀 Sari pergi", "label": [[start, start + 4, "PER"]]}
        assert read(as_jsonl([record])) == ["😀 Sari/B-PER pergi"]


def test_exports_that_were_joined_keep_their_labels(read):
    records = [{"text": "Sari", key: [[0, 4, "PER"]]} for key in ("label", "labels")]
    assert read(as_jsonl([{"text": "ya", "label": ""}, *records])) == ["ya", *["Sari/B-PER"] * 2]


def test_a_dump_with_topics_has_no_labels(read):
    assert read(as_jsonl([{"text": "Ya", "tokens": ["ya"], "tags": ["politik"]}])) == ["Ya/Ya"]
    assert read(as_jsonl([{"text": "Ya", "labels": ["politik"], "entities": {}}])) == ["Ya/Ya"]


@pytest.mark.parametrize(
    ("option", "wanted"),
    [("--repair", "ke Medan/B-LOC Sari/B-PER"), ("--discard", "ke Medan Sari/B-PER")],
)
def test_repair(option, wanted):
    assert untagged(run("convert", option, stdin=tagged("ke Medan/I-LOC Sari/B-PER")).stdout) == [
        wanted
    ]


def parts(tmp_path, text, *options):
    paths = [tmp_path / name for name in ("train", "dev", "test")]
    run("convert", "--split", "{}=8,{}=1,{}=1".format(*paths), *options, stdin=text)
    return [path.read_text() for path in paths]


@pytest.mark.parametrize("marker", ["-DOCSTART-\tO\n\n", "# newdoc id = x\n"])
def test_a_split_keeps_documents_whole_and_loses_nothing(marker, tmp_path):
    documents = [tagged(f"Sari/B-PER d{n}", f"ke d{n}") for n in range(20_000)]
    text = "".join(marker + own for own in documents)
    found = [own.split(marker) for own in parts(tmp_path, text)]
    assert [len(own) - 1 for own in found] == [16_000, 2000, 2000]
    assert sorted(document for own in found for document in own[1:]) == sorted(documents)


def test_a_split_follows_its_seed_and_keeps_copies_together(tmp_path):
    text = tagged(*(f"Sari/B-PER s{n % 30} {'.' * (n // 30)}" for n in range(60)))
    first = parts(tmp_path, text)
    assert first == parts(tmp_path, text) != parts(tmp_path, text, "--seed", 2)
    assert [len({own.split()[1] for own in untagged(part)}) for part in first] == [24, 3, 3]


def test_a_split_that_cannot_be_made_writes_nothing(tmp_path):
    wanted = f"{tmp_path}/a=1,{tmp_path}/b=1"
    assert "too few" in failure("convert", "--split", wanted, stdin=tagged("Sari/B-PER pergi"))
    assert not list(tmp_path.iterdir())
    assert "FILE=SHARE" in run("convert", "--split", "0.8,0.2", status=2).stderr


def test_labels_go_onto_other_tokens_in_another_order_and_spelling(tmp_path):
    inline = (
        '"Ya," kata <ORG>Komisi Contoh (KC)</ORG>.\n'
        "Harga beras di <LOC>Medan</LOC> terus meroket sejak bulan lalu, kata <PER>Sari</PER>.\n"
    )
    copy = tagged(
        "Harga beras di Medan terus meroket sejak bulan lalu , ujar Sari .",
        "Ya , kata Komisi Contoh (KC) .",
        "Kalimat ini tidak ada di sana",
    )
    done = run("convert", "--onto", saved(tmp_path / "copy", copy), stdin=inline)
    assert untagged(done.stdout) == [
        "Harga beras di Medan/B-LOC terus meroket sejak bulan lalu , ujar Sari/B-PER .",
        "Ya , kata Komisi/B-ORG Contoh/I-ORG (KC)/I-ORG .",
    ]
    assert "dropped 1 of 3 sentences: 1 that the input lacks, the first at line 23" in done.stderr


def test_inline_corpora_can_be_scored():
    output = run("tag", "--from", "inline", stdin="Ia tiba di <LOC>Bogor</LOC>").stdout
    assert output.endswith(lines("Bogor\tB-LOC\tB-LOC / "))


def test_the_real_inline_corpus(data):
    report = json.loads(run("check", "--json", *sorted(data.glob("ner/syaifudin/data*"))).stdout)
    assert sum(own["types"]["PERSON"] for own in report["files"]) >= 1495


def test_spans_in_words_that_a_scraper_glued():
    text = "dikutip dariAntaradandetikfinance,Rabu"
    spans = [(12, 18, "Antara"), (21, 33, "detikfinance")]
    entities = [{"start": a, "end": b, "type": "ORG", "text": name} for a, b, name in spans]
    columns = run("convert", stdin=as_jsonl([{"text": text, "entities": entities}])).stdout
    assert untagged(columns) == ["dikutip dari Antara/B-ORG dan detikfinance/B-ORG , Rabu"]
