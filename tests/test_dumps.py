"""id-tag on raw text and records: entities, offsets, and each output format."""

import csv
import io
import json
import re

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SCRAPS, as_jsonl, failure, from_jsonl, run

import idtools
from idtools.formats.source import FAILURE_MARKER

SENTENCE = "Joko Widodo tiba di Bogor."
ENTITIES = [
    {"text": "Joko Widodo", "type": "PER", "field": "content", "start": 0, "end": 11},
    {"text": "Bogor", "type": "LOC", "field": "content", "start": 20, "end": 25},
]
LINE = json.dumps({"content": SENTENCE}) + "\n"


@pytest.fixture(scope="module")
def tagger():
    return idtools.load()


def test_a_record_comes_out_as_it_came_with_its_entities():
    record = f'{{"n": 1.10, "big": 1e999, "odd": "\\ud83d\\u00e9", "content": "{SENTENCE}"}}'
    assert (
        run("tag", stdin=record).stdout == f'{record[:-1]}, "entities": {json.dumps(ENTITIES)}}}\n'
    )


def test_its_own_entities_are_kept():
    twice = run(
        "tag", stdin=run("tag", stdin=as_jsonl([{"entities": 1, "content": SENTENCE}])).stdout
    )
    [record] = from_jsonl(twice.stdout)
    assert record["entities"] == 1
    assert record["predicted_entities"] == record["predicted_entities_2"] == ENTITIES


def test_several_fields_and_confidence():
    record = as_jsonl([{"meta": {"title": "Sari tiba."}, "content": SENTENCE}])
    done = run("tag", "--field", "meta.title", "--field", "content", "--confidence", stdin=record)
    entities = from_jsonl(done.stdout)[0]["entities"]
    assert all(0.5 < entity.pop("confidence") <= 1 for entity in entities)
    assert entities[0] == {
        "text": "Sari",
        "type": "PER",
        "field": "meta.title",
        "start": 0,
        "end": 4,
    }
    assert entities[1:] == ENTITIES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Senang \u2600\ufe0f ia tiba di Bali", ["Bali"]),
        ("\U0001f600 Ia tiba di Jawa\nBarat.", ["Jawa\nBarat"]),
        (
            "  Ya.   Joko\u00a0Widodo dan Jose\u0301 Santoso tiba.",
            ["Joko\u00a0Widodo", "Jose\u0301 Santoso"],
        ),
        ("<p>&amp;ldquo;Ya,&amp;rdquo; kata&amp;nbsp;<a href='Bogor'>Sari</a>.</p>", ["Sari"]),
        ("Pasangan Prabowo-Gibran tiba di Bali.", ["Prabowo", "Gibran", "Bali"]),
        ("sari pindah ke bandung", ["sari", "bandung"]),
    ],
)
def test_offsets(tagger, text, expected):
    [found] = tagger.find([text])
    assert [text[entity.start : entity.end] for entity in found] == expected
    assert [entity.text for entity in found] == expected


@pytest.mark.parametrize("case", [str.upper, str.title])
@pytest.mark.parametrize(
    "headline", ["banjir rendam kota bekasi", "gempa guncang kabupaten cianjur"]
)
def test_a_headline_has_its_place_and_no_other_entity(tagger, headline, case):
    [[entity]] = tagger.find([case(headline)])
    assert entity.type == "LOC"
    assert entity.text.lower().split() in (headline.split()[-1:], headline.split()[-2:])


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.tuples(SCRAPS, SCRAPS), min_size=1, max_size=3))
def test_offsets_hold_in_any_unicode(tagger, pairs):
    texts = [f"{before} . Kata Joko Widodo di Bogor . {after}" for before, after in pairs]
    found = tagger.find(texts)
    assert len(found) == len(texts)
    for text, entities in zip(texts, found, strict=True):
        assert entities or "<" in text
        end = 0
        for entity in entities:
            assert text[entity.start : entity.end] == entity.text == entity.text.strip() != ""
            assert not re.search("&amp;|&nbsp;|&eacute;|<b>|</p>", entity.text)
            assert entity.start >= end
            end = entity.end


def test_markup_cuts_a_name_into_parts_that_know_the_whole():
    [record] = from_jsonl(run("tag", stdin='{"text": "Joko&amp;nbsp;<b>Widodo</b> tiba."}').stdout)
    common = {"type": "PER", "field": "text", "name": "Joko Widodo"}
    assert record["entities"] == [
        {"text": "Joko", "start": 0, "end": 4, **common},
        {"text": "Widodo", "start": 17, "end": 23, "continued": True, **common},
    ]


def test_datelines_and_teasers_are_marked():
    texts = [
        "JAKARTA, CONTOH.com - Harga naik di Bogor.\nBaca juga: Joko Widodo Tiba\nSari pergi.",
        "Surabaya - Harga beras naik.",
        "Prabowo - Gibran menang telak.",
    ]
    records = from_jsonl(run("tag", stdin=json.dumps(texts)).stdout)
    found = {e["text"]: (e["type"], e.get("context")) for r in records for e in r["entities"]}
    assert found["JAKARTA"] == found["Surabaya"] == ("LOC", "dateline")
    assert found["Joko Widodo"] == ("PER", "teaser")
    assert found["Bogor"][1] is found["Sari"][1] is None
    assert [entity.get("context") for entity in records[2]["entities"]] in ([None], [None, None])


def test_csv_has_a_row_for_each_entity_and_no_formula():
    records = [{"content": ""}, {"Judul": "=1+1", "url": " @a", "content": SENTENCE}]
    rows = list(
        csv.DictReader(io.StringIO(run("tag", "--to", "csv", stdin=as_jsonl(records)).stdout))
    )
    assert [{name: row[name] for name in ENTITIES[0]} for row in rows] == [
        {name: str(value) for name, value in entity.items()} for entity in ENTITIES
    ]
    assert (rows[0]["record"], rows[0]["title"], rows[0]["url"]) == ("2", "'=1+1", "'@a")


def test_several_inputs_make_one_array_or_one_sheet(tmp_path):
    (tmp_path / "a").write_text(LINE)
    (tmp_path / "b").write_text(f"id,content\n1,{SENTENCE}\n")
    (tmp_path / "c").write_text(SENTENCE)
    (tmp_path / "d").write_text(SENTENCE.replace(".", " .").replace(" ", "\n"))
    records = json.loads(run("tag", "--to", "json", *"abcd", cwd=tmp_path).stdout)
    assert [[e["end"] for e in record["entities"]] for record in records] == [[11, 25]] * 4
    assert run("tag", "--to", "csv", *"abcd", cwd=tmp_path).stdout.count("\n") == 9
    assert "choose one with --to" in failure("tag", "a", "c", cwd=tmp_path)
    assert json.loads(run("tag", "--to", "json", stdin="[]").stdout) == []


def test_records_as_columns():
    assert (
        "\n# text = Joko Widodo tiba di Bogor.\nJoko\tB-PER\n"
        in run("tag", "--to", "conll", stdin=LINE).stdout
    )
    [sentence] = conllu.parse(run("tag", "--to", "conllu", stdin=LINE).stdout)
    assert sentence.metadata["newdoc id"] == "<stdin>:1"
    assert sentence[4]["misc"] == {"SpaceAfter": "No", "TokenRange": "20:25", "NER": "B-LOC"}


def test_a_model_without_spans_gives_tokens(corpus, tmp_path):
    options = ["--arch", "compact", "--epochs", 3, "--batch-size", 64, "--tag-column", 2]
    run("train", "-o", tmp_path / "pos", *options, corpus / "train.conll")
    [record] = from_jsonl(run("tag", "-m", tmp_path / "pos", stdin=LINE).stdout)
    assert [token["text"] for token in record["tokens"]] == "Joko Widodo tiba di Bogor .".split()
    assert record["tokens"][3]["type"] == "ADP"


def test_a_bad_record_stops_the_file_or_is_saved(tmp_path):
    content = LINE + "{rusak\n" + '{"content": null}\n' + LINE
    stopped = run("tag", "--stats", "stats", stdin=content, status=1, cwd=tmp_path)
    assert stopped.stdout.endswith(FAILURE_MARKER + "\n")
    assert json.loads((tmp_path / "stats").read_text())["files"]["failed"] == 1

    done = run("tag", "--on-error", "skip", "--stats", "stats", stdin=content, cwd=tmp_path)
    assert len(from_jsonl(done.stdout)) == 3
    assert done.stderr == "id-tag: <stdin>: 1 bad record saved in id-tag.rejects\n"
    stats = json.loads((tmp_path / "stats").read_text())
    names = "records empty_records rejected_records sentences words entities entity_types".split()
    assert [stats[name] for name in names] == [3, 1, 1, 2, 12, 4, {"LOC": 2, "PER": 2}]

    run("tag", "--on-error", "skip", stdin=content, cwd=tmp_path)
    rejects = from_jsonl((tmp_path / "id-tag.rejects").read_text())
    assert [(reject["line"], reject["record"]) for reject in rejects] == [(2, "{rusak")] * 2


def test_rejects_go_with_their_output(tmp_path):
    run("tag", "--on-error", "skip", "-o", "out", stdin=LINE + "{rusak\n", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "out.rejects"]
    run("tag", "--on-error", "skip", "-o", "out", stdin=LINE, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_half_surrogate_is_harmless_in_every_format():
    record = '["Sari \\ud83d tiba di Bogor."]'
    for name in ("jsonl", "csv", "conll", "conllu"):
        assert "Bogor" in run("tag", "--to", name, stdin=record).stdout
    assert json.loads(run("tag", stdin=record).stdout)["text"] == json.loads(record)[0]


@pytest.mark.parametrize(
    "options",
    ["--out-dir d", "--jobs 2 a", "--out-dir d -o b a", "--field a --from text", "--rejects r"],
)
def test_options_that_do_not_go_together(options, tmp_path):
    run("tag", *options.split(), status=2, cwd=tmp_path)
    assert not list(tmp_path.iterdir())
