"""JSON, JSONL and CSV as people save them, good and bad."""

import gzip
import json
from itertools import chain

import pytest
from support import as_jsonl

from idtools.core.errors import DataError
from idtools.formats import source
from idtools.formats.reader import Reader
from idtools.formats.records.json_parser import MAX_DEPTH, parse_json

TEXTS = ['"Ya," kata Sari; ia tiba.\r\nBudi pergi.', "José di Bogor \U0001f600 {[", "Ani pulang."]
RECORDS = [{"id": number, "content": text} for number, text in enumerate(TEXTS)]
LINES = as_jsonl(RECORDS).splitlines()


def sheet(delimiter=",", header=("id", "content"), end="\n"):
    rows = [(str(at), '"' + text.replace('"', '""') + '"') for at, text in enumerate(TEXTS)]
    return "".join(delimiter.join(row) + end for row in [header, *rows])


@pytest.fixture
def read(tmp_path):
    """Each record's texts, by field."""

    def read(content, name="in", rejected=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)

        def reject(_, bad):
            rejected.append((bad.line, "".join(bad.pieces)))

        opened = Reader(**options).open(str(tmp_path / name), name)
        return [
            dict(zip(block.fields[start:stop], block.located.texts[start:stop], strict=True))
            for block in opened.read(None if rejected is None else reject)
            for start, stop in zip(block.record_bounds, block.record_bounds[1:], strict=False)
        ]

    return read


def texts(records):
    return [text for record in records for text in record.values() if text]


FORMS = {
    "jsonl": as_jsonl(RECORDS),
    "jsonl, loose": "\ufeff\n" + ",\r\n\r\n".join(LINES),
    "jsonl, joined": LINES[0] + LINES[1] + "\n\ufeff" + LINES[2],
    "jsonl, other names": as_jsonl([{"Body_Text": text} for text in TEXTS]),
    "array": json.dumps(RECORDS, ensure_ascii=False),
    "array, indented": json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
    "array, trailing comma": "[\n" + ",\n".join(LINES) + ",\n]",
    "arrays, appended": json.dumps(RECORDS[:1]) + "[]\n" + json.dumps(RECORDS[1:]),
    "pages": json.dumps([RECORDS[:1], RECORDS[1:]]),
    "strings": json.dumps(TEXTS),
    "jq's stream": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped": json.dumps({"status": "ok", "articles": RECORDS}, indent=1),
    "pandas' columns": json.dumps({"id": {"0": 1}, "content": dict(enumerate(TEXTS))}),
    "pandas' index": json.dumps(dict(enumerate(RECORDS))),
    "by site": json.dumps({"satu": RECORDS[:2], "dua": RECORDS[2:]}),
    "wordpress": json.dumps([{"content": {"rendered": text, "open": True}} for text in TEXTS]),
    "csv": sheet(),
    "csv, BOM and CRLF": "\ufeff" + sheet(end="\r\n"),
    "csv, CR": sheet(end="\r"),
    "csv, no last newline": sheet()[:-1],
    "semicolons": sheet(";", ("ID", " Content ")),
    "tabs": sheet("\t"),
    "bars": sheet("|"),
    "spaced": sheet(", "),
    "sep line": "sep=;\n" + sheet(";"),
    "title": "Berita\nDiunduh 2 Januari, pagi\n\n" + sheet(),
    "padded title": "Berita,\n,\n" + sheet(),
    "empty rows": sheet(end="\n\n,\n \n"),
    "trailing delimiters": sheet(end=",,\n"),
    "index column": sheet(header=("", "text")),
    "a repeated header": sheet().replace("\n2,", "\n\ufeffid,content\n2,"),
    "gzip": gzip.compress(sheet().encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_texts(read, form):
    assert texts(read(FORMS[form])) == TEXTS


@pytest.mark.parametrize("form", ["jsonl, loose", "array", "array, indented", "csv, BOM and CRLF"])
@pytest.mark.parametrize("size", [1, 2, 7])
def test_where_the_input_is_cut_changes_nothing(read, monkeypatch, form, size):
    monkeypatch.setattr(source, "CHUNK_BYTES", size)
    assert texts(read(FORMS[form])) == TEXTS


def test_json_may_be_cut_inside_any_value():
    text = '[{"a": [true, false, null, NaN, -Infinity, -1.5e+3], "text": "\\ud83d\\ude00 \\""}]'
    for cut in range(1, len(text)):
        [record] = parse_json([text[:cut], text[cut:]], "in", "utf-8")
        assert record.values["text"] == '\U0001f600 "'
        with pytest.raises(DataError, match="cut off"):
            list(parse_json([text[:cut]], "in", "utf-8"))


def test_tsv_that_quotes_nothing(read):
    own = ['"Ya," kata Sari.', '"Tidak ditutup, kata Budi.', "Ani pulang."]
    assert texts(read("id\ttext\n" + "".join(f"1\t{text}\n" for text in own))) == own


def test_tsv_rows_are_not_merged_by_two_stray_quotes(read):
    own = ['"Kami siap, kata Sari.', "Ani pulang.", 'Budi membeli TV 32"']
    assert texts(read("id\ttext\n" + "".join(f"1\t{text}\n" for text in own))) == own


@pytest.mark.parametrize(
    "prose",
    [
        "Sari tiba di Bogor.\nTags: banjir,berita,jakarta\n",
        "Sari tiba di Bogor.\nTag: banjir, berita, jakarta\nMedan, Bogor, dan Depok banjir.\n",
        "Sari tiba di Bogor pagi ini.\nHome | Berita | Olahraga\nKontak | Redaksi | Iklan Baris\n",
        "Berita\nSari tiba di Bogor.\n",
    ],
)
def test_prose_is_not_taken_for_a_sheet(read, prose):
    assert texts(read(prose)) == prose.splitlines()


@pytest.mark.parametrize("first", ['{"text": "Sari\n tiba."}', "[03:00] mulai"])
def test_a_broken_first_line_can_be_skipped(read, first):
    assert texts(read(f"{first}\n{FORMS['jsonl']}", rejected=[])) == TEXTS


def test_one_column_keeps_its_commas(read):
    content = 'berita\nYa, kata Sari\n"Tidak,\nkata Budi"\n'
    assert texts(read(content, "in.csv")) == ["Ya, kata Sari", "Tidak,\nkata Budi"]


@pytest.mark.parametrize("form", ["csv", "jsonl", "array"])
def test_a_long_field(read, form):
    long = "Ani pulang. " * 60_000
    assert texts(read(FORMS[form].replace("Ani pulang.", long))) == [*TEXTS[:2], long]


def test_columns_that_share_a_name_are_both_kept(read):
    found = read("id,isi,isi\n1,Sari tiba,Budi pergi\n", fields=("isi", "isi_2"))
    assert found == [{"isi": "Sari tiba", "isi_2": "Budi pergi"}]


def test_paths(read):
    record = {"a": {"b": "1", "c": [{"d": "2"}, {"d": "3"}]}, "e.f": "4", "G": ["5", None]}
    assert read(json.dumps(record), fields=("a.b", "a.c.d", "a.c.1.d", "e.f", "g")) == [
        {"a.b": "1", "a.c.0.d": "2", "a.c.1.d": "3", "e.f": "4", "G.0": "5"}
    ]


def test_records_without_text_come_out(read):
    content = '{"title": "Sari tiba"}\n{"content": null}\n{"content": NaN}\n{}\n{"content": "Ya"}\n'
    assert (
        read(content) == read(content, fields=("content",)) == [{}, {}, {}, {}, {"content": "Ya"}]
    )
    assert read("id,judul,isi\n1,Sari tiba\n2,Ya,Ani pulang\n") == [{}, {"isi": "Ani pulang"}]
    assert read("[]") == read("", "in.json") == read("id,content\n") == []


def test_the_obvious_field(read):
    assert read("Title,Summary\nSari tiba,Sari tiba di Bogor\n") == [
        {"Summary": "Sari tiba di Bogor"}
    ]
    assert read('{"isi": "Ya", "comments": [{"text": "Tidak benar"}]}') == [{"isi": "Ya"}]
    joined = as_jsonl([{"content": "Ya"}] * 200 + [{"berita": "Tidak"}])
    assert read(joined)[-1] == {"berita": "Tidak"}
    late = as_jsonl([{"title": "Ya"}] * 200 + [{"title": "Ya", "content": None, "isi": "Tidak"}])
    assert read(late)[-2:] == [{"title": "Ya"}, {"isi": "Tidak"}]


def nested(depth):
    return '{"text": "Ya", "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize(
    ("content", "fields", "message"),
    [
        (FORMS["jsonl"], ["isi"], r"in: no record has the field 'isi' \(its fields: content, id\)"),
        (FORMS["csv"], ["content", "judul"], r"field 'judul' \(its fields: content, id\)"),
        ('{"title": "Ya", "a": {"b": "Sari tiba"}}', [], r"--field \(its fields: a.b, title\)"),
        ('{"text": "Sari tiba", "isi": "Ani pulang"}', [], "no field is plainly the text"),
        ("kode,naskah\n1,Sari tiba di Bogor.\n2,berita\n", [], "its fields: kode, naskah"),
        ('no,naskah\n1,"Sari tiba.\nBerita\nAni pulang."\n', [], "its fields: naskah, no"),
        (f'{{"naskah": "{"Sari tiba. " * 9}", "foto": {{"text": "Ya"}}}}', [], "--field"),
        (f"content,content_html\n,{'Sari tiba. ' * 9}\n", [], "--field"),
        ("id,isi\n1,Sari tiba\nisi,id\nAni pulang,2\n", [], "in:3: a second header"),
        (b"PK\3\4\x14\0", [], "ZIP"),
        ("Sari tiba di Bogor.\nAni pulang.\n", ["text"], "no header row"),
        ('{"text": [["Sari", "tiba", "."]]}', [], "in:1: text.0 is a list of tokens"),
        (FORMS["jsonl"][:-9], [], "in:3: JSON cut off at column 22"),
        (FORMS["array"][:-9], [], "in:1: JSON cut off at column 135"),
        ("[\n" + ",\n".join(LINES), [], "in:4: JSON cut off: its array is never closed"),
        ('[{"text": "Ya"},\n {"text": Ya, "a": 1}]', [], "in:2: JSON not valid at column 11"),
        ("{'text': 'Ya'}\n", [], "in:1: JSON not valid at column 2"),
        (FORMS["jsonl"] + "7\n", [], "in:4: a record must be"),
        ('[["a", "Sari tiba"]]', [], "lists of values are no records"),
        (FORMS["csv"][:-5], [], "in:5: a quoted field is never closed"),
        ('id,isi\n1,"Ia kata "ya" tadi"\n', [], "in:2: a quotation mark inside"),
        ("id,isi\n1,Sari tiba\n2,Ya, kata Sari\n", [], "in:3: expected 2 fields, found 3"),
        ("id,isi\n1,Sari tiba\ndi Bogor\n", [], "in:3: expected 2 fields, found 1: a line break"),
        (
            gzip.compress(FORMS["jsonl"].encode(), mtime=0)[:-20],
            [],
            r"in:\d: cut off or damaged after",
        ),
        (sheet().encode("cp1252", "ignore"), [], "in:4: .*not utf-8.*--encoding"),
        (FORMS["array"].encode("cp1252", "ignore"), [], "in:1: .*not utf-8.*--encoding"),
        (sheet().encode("utf-16"), [], "in:1: .*--encoding"),
        (FORMS["jsonl"] + f"\n{source.FAILURE_MARKER}\n", [], "in:5: .*failed midway"),
        (nested(MAX_DEPTH + 1), [], "in:1: a record nested over 100 deep"),
        (f"[{nested(100_000)}]", [], "in:1: a record nested over 100 deep"),
        ("[" * 100_000, [], "nested over 100 deep"),
        ('{"text": "Ya", "a": ' + "9" * 5000 + "}", [], "thousands of digits"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named(read, content, fields, message):
    with pytest.raises(DataError, match=message):
        read(content, fields=tuple(fields))


@pytest.mark.parametrize(
    "content", ["Berita\nno,naskah\n1,Sari tiba.\n", "1,Berita,Sari tiba\n2,Olahraga,Ani pulang\n"]
)
def test_neither_a_title_nor_a_category_is_a_header(read, content):
    with pytest.raises(DataError, match=r"--field|no header"):
        read(content, "in.csv")


def test_what_is_within_the_limits_is_read(read):
    assert read(nested(MAX_DEPTH)) == [{"text": "Ya"}]
    assert texts(read(sheet().encode("utf-16"), encoding="utf-16")) == TEXTS


@pytest.mark.parametrize("start", ['{"text": "', '[{"text": "', 'id,text\n1,"', "Sari tiba "])
@pytest.mark.parametrize("filler", ["ya ", "ya\\n"])
def test_an_endless_record_is_refused(monkeypatch, start, filler):
    sizes = []

    def endless(*_):
        piece = (filler.replace("\\n", "\n") if "id," in start else filler) * 50_000
        for text in chain([start], iter(lambda: piece, None)):
            sizes.append(len(text))
            yield text

    monkeypatch.setattr("idtools.formats.reader.read_text", endless)
    with pytest.raises(DataError, match="of over 16,777,216 characters"):
        list(Reader(reads_columns=False).open("in").read(None))
    assert sum(sizes) < 1.1 * source.MAX_CHARACTERS


@pytest.mark.parametrize(
    ("before", "bad", "after"),
    [
        (b'{"text": "Ya"}\n', b'{"text": "Ti', b'\n{"text": "Ani pulang"}'),
        (b'{"text": "Ya"}\n', b'{"text": "Jos\xe9"}', b'\n{"text": "Ani pulang"}'),
        (b'{"text": "Ya"}\n', b'{"a": "' + b"x" * 17_000_000 + b'"}', b'\n{"text": "Ani pulang"}'),
        (b'[{"text": "Ya"},\n', b"null", b',\n{"text": "Ani pulang"}]'),
        (b"id,isi\n1,Ya\n", b'2,"Tak ditutup\n', b'3,"Ani pulang"\n'),
        (b"id,isi\n1,Ya\n", b"2,Ya, tentu\n", b"3,Ani pulang\n"),
        (b"Ya\n", b"Jos\xe9 tiba", b"\nAni pulang\n"),
    ],
    ids=range(7),
)
def test_skipping_loses_nothing(read, before, bad, after):
    rejected = []
    assert texts(read(before + bad + after, rejected=rejected)) == ["Ya", "Ani pulang"]
    assert rejected == [(before.count(b"\n") + 1, bad.decode(errors="surrogateescape"))]


def test_skipping_does_not_excuse_a_whole_bad_file(read):
    for content in ("{'text': 'Ya'}\n" * 3, FORMS["array"][:-9]):
        with pytest.raises(DataError, match="JSON"):
            read(content, rejected=[])
