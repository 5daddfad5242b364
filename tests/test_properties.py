"""Seeded properties: every parser reads or refuses, and what is written is read back."""

import csv
import io
import json
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import as_conll, saved

from idtools.classic.templates import Templates
from idtools.core.arrays import bounds_of
from idtools.core.errors import DataError, IdtoolsError
from idtools.core.links import Links
from idtools.core.overlap import letters_of
from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats import source
from idtools.formats.convert import Converter
from idtools.formats.corrections import Suspect, read_corrections, render_suspect
from idtools.formats.dictionaries import read_dictionary
from idtools.formats.editing import with_column, without_sentences
from idtools.formats.gazetteers import read_gazetteer, render_gazetteer
from idtools.formats.model_folder import read_manifest
from idtools.formats.pharaoh import read_links, write_links
from idtools.formats.reader import Reader
from idtools.formats.sides import joined_tokens, read_sides, split_tokens
from idtools.formats.tag_map import read_tag_map
from idtools.formats.vectors import Vectors, read_vectors, write_vectors
from idtools.training.recipe_file import read_recipe

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)

# Any bytes, mixed with the pieces that some parser looks for.
PIECES = (
    "Sari~ke~Jawa Barat~O~B-PER~I-PER~?~NOUN~LOC~_~1~2~1-2~0.5~ ~ ~\t~\t~\n~\n~\n~\n\n~\r\n~,~;~|~="
    '~"~#~# text = a~# line = 3~# newdoc~-DOCSTART-~token~tag~name~content~{~}~[~]~:~"text": "Sari"'
    '~"label": [[0, 4, "PER"]]~"tokens": ["a"]~"ner_tags": ["O"]~"format_version": 1~null~<PER>'
    "~</PER>~<ENAMEX>~&amp;~NER=~\t_\t_\t_\t_~U1:%x[0,0]~epochs~[[embeddings]]~é~\ufeff"
).split("~")
NOISE = st.lists(
    st.sampled_from([own.encode() for own in PIECES]) | st.binary(max_size=1), max_size=30
).map(b"".join)

PARSERS = {
    **{
        f"from {name}": lambda path, name=name: list(Reader(name).tables(str(path)))
        for name in (None, "conll", "conllu", "text", "inline", "json", "jsonl", "csv", "tsv")
    },
    "parallel text": lambda path: [own.sentences for own in read_sides(Reader(), str(path))],
    "corrections": lambda path: list(read_corrections(Reader().tables(str(path)), True)),
    "dictionary": lambda path: read_dictionary(str(path), "utf-8"),
    "dictd": lambda path: read_dictionary(str(path.with_suffix(".index")), "utf-8"),
    "gazetteer": lambda path: read_gazetteer(str(path), "LOC", "utf-8"),
    "typed gazetteer": lambda path: read_gazetteer(str(path), None, "utf-8"),
    "tag map": lambda path: read_tag_map(str(path), "utf-8"),
    "vectors": read_vectors,
    "recipe": lambda path: read_recipe(str(path)),
    "templates": lambda path: Templates.parse(path.read_text("utf-8", "replace").split("\n"), path),
    "links": lambda path: links_in(path.read_text("utf-8", "replace").split("\n")),
    "manifest": read_manifest,
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("properties") / "input"
    for suffix in ".index", ".dict":
        path.with_name("words" + suffix).symlink_to(path)
    return path


def links_in(lines):
    lengths = np.full(len(lines), 10)
    return read_links(lines, lengths, lengths, lambda cause, pair: DataError(cause))


@pytest.mark.parametrize("name", PARSERS)
@seeded
@given(data=NOISE)
@example(data="\u00a0".encode())
def test_any_bytes_are_read_or_refused_in_one_line(name, path, data):
    saved(path, data)
    try:
        PARSERS[name](path.with_name("words") if name == "dictd" else path)
    except IdtoolsError as error:
        assert str(path.parent) in str(error) or name == "links"


@seeded
@given(NOISE, st.integers(1, 20))
def test_where_a_file_is_cut_into_chunks_changes_nothing(path, data, size):
    def read():
        with suppress(DataError):
            return list(source.read_all_lines(str(path), "utf-8"))

    saved(path, data)
    whole = read()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK_BYTES", size)
        assert read() == whole


WORD = st.sampled_from(["Sari", "di", "%s", "a|b", "_", "é😀", '"', "(KPK)", "=1+1", "3", "x" * 20])
TAG = st.sampled_from(["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"])
ROW = st.tuples(WORD, st.sampled_from(["NOUN", "VERB", "PUNCT"]), TAG)
CORPUS = st.lists(st.lists(ROW, min_size=1, max_size=6), min_size=1, max_size=4)


def table_of(path, text, format_name="conll"):
    reader = Reader(format_name, token_column="1" if format_name == "conll" else None)
    [table] = reader.tables(str(saved(path, text)))
    return table


def in_tabs(corpus):
    return as_conll(corpus).replace(" ", "\t")


@seeded
@given(CORPUS)
def test_columns_come_back_from_conllu(path, corpus):
    conllu = Converter("conllu")(table_of(path, in_tabs(corpus))).text
    assert Converter("conll")(table_of(path, conllu, "conllu")).text == in_tabs(corpus)


@pytest.mark.parametrize("name", ["bio", "iob1", "bioes", "bilou"])
@seeded
@given(CORPUS)
def test_spans_come_back_from_any_scheme(name, corpus):
    bounds = bounds_of(list(map(len, corpus)))
    spans = Spans.read(Tags.of([row[2] for own in corpus for row in own]), bounds)
    back = Spans.read(Tags.of(spans.write(SCHEMES[name]).strings()), bounds)
    assert back.by_sentence(bounds) == spans.by_sentence(bounds)


@seeded
@given(CORPUS, st.integers(0, 2), st.data())
def test_editing_a_table_is_editing_its_rows(path, corpus, column, data):
    table = table_of(path, in_tabs(corpus))
    values = data.draw(st.lists(WORD, min_size=table.size, max_size=table.size))
    new = iter(values)
    edited = [[(*row[:column], next(new), *row[column + 1 :]) for row in own] for own in corpus]
    assert with_column(table, column, values).text == in_tabs(edited)
    dropped = np.array([data.draw(st.booleans()) for _ in corpus])
    kept = [own for own, goes in zip(corpus, dropped, strict=True) if not goes]
    assert without_sentences(table, dropped).text == in_tabs(kept)


@seeded
@given(CORPUS, st.data())
def test_stray_spaces_change_nothing(path, corpus, data):
    gaps = st.sampled_from(["", "", "", " ", "  "])
    lines = in_tabs(corpus).split("\n")[:-1]
    untidy = [own.replace("\t", data.draw(gaps) + "\t") + data.draw(gaps) + "\n" for own in lines]
    assert table_of(path, "".join(untidy)).text == in_tabs(corpus)


@seeded
@given(CORPUS)
def test_the_audit_s_sentences_come_back_as_corrections(path, corpus):
    sentences = [([row[0] for row in own], [row[2] for row in own]) for own in corpus]
    text = "".join(
        render_suspect(Suspect(number, "a:1", 0.5, *own, [], []))
        for number, own in enumerate(sentences, 1)
    )
    found = list(read_corrections([table_of(path, text)], True))
    assert [(list(own.tokens), own.tags) for own in found] == sentences
    assert [own.number for own in found] == list(range(1, len(corpus) + 1))


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=30)


@pytest.mark.parametrize("format_name", ["json", "jsonl", "csv", "tsv"])
@seeded
@given(st.lists(TEXT.map("Ia pergi {}".format), min_size=1, max_size=4))
def test_records_come_back_as_a_library_wrote_them(format_name, path, texts):
    if format_name == "tsv":  # with a tab on each line, a quoted text is also two unquoted rows
        texts = [text.replace("\t", " ") for text in texts]
    records = [{"id": f"a{at}", "content": text} for at, text in enumerate(texts)]
    file = io.StringIO()
    if format_name == "json":
        json.dump(records, file, indent=1)
    elif format_name == "jsonl":
        file.writelines(json.dumps(own, ensure_ascii=False) + "\n" for own in records)
    else:
        rows = csv.DictWriter(file, records[0], delimiter="," if format_name == "csv" else "\t")
        rows.writeheader()
        rows.writerows(records)
    opened = Reader(format_name, fields=("content",)).open(str(saved(path, file.getvalue())))
    assert [own.values for block in opened.read(None) for own in block.records] == records


@seeded
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), st.integers(0, 9))))
def test_links_come_back(triples):
    links = Links.of(triples)
    assert links_in(write_links(links, 4)).triples().tolist() == links.triples().tolist()


@seeded
@given(st.lists(WORD | st.just("rumah sakit")))
def test_a_translation_s_tokens_come_back_from_its_comment(tokens):
    assert split_tokens(joined_tokens(tokens)) == tokens


NAME = st.lists(WORD, max_size=3).map(lambda words: " ".join([*words, "Sari"]))


@seeded
@given(st.lists(st.tuples(NAME, st.sampled_from(["PER", "LOC"])), min_size=1))
def test_a_corpus_s_names_come_back_from_its_gazetteer(path, mentions):
    sheet = render_gazetteer(Counter(mentions))
    assert "\n=" not in sheet
    lists = read_gazetteer(str(saved(path, sheet)), None, "utf-8")
    found = {(letters_of(name), own.type) for own in lists for name in own.names}
    assert found == {(letters_of(name), type_) for name, type_ in mentions}


NUMBERS = st.lists(st.floats(-100, 100, width=16), min_size=3, max_size=3)


@seeded
@given(st.dictionaries(WORD, NUMBERS, min_size=1))
def test_vectors_come_back(path, rows):
    write_vectors(path, Vectors(list(rows), np.array(list(rows.values()), np.float16)))
    found = read_vectors(path)
    assert dict(zip(found.words, found.table.tolist(), strict=True)) == rows
