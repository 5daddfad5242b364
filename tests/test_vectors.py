"""Files of word vectors, and id-pretrain's."""

import gzip
import os
import shutil
import signal
import subprocess
from pathlib import Path

import fasttext
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command, failure, run

from idtools.core.errors import DataError
from idtools.core.keys import KeyIndex
from idtools.formats.vectors import read_vectors

WORDS = ["Bogor", "a\u00a0b", "c\u0085d", "e\u2028f", "2024", "jos\u00e9"]
TABLE = np.arange(18, dtype="<f4").reshape(6, 3) / 4 - 2
ROWS = [f"{word} {' '.join(map(str, row))}" for word, row in zip(WORDS, TABLE, strict=True)]
BINARY = [f"{word} ".encode() + row.tobytes() for word, row in zip(WORDS, TABLE, strict=True)]
FORMS = {
    "fastText's text": "6 3\n" + " \n".join(ROWS) + " \n",
    "GloVe": "\n".join(ROWS) + "\n",
    "Windows": "\ufeff6 3\r\n" + "\r\n".join(ROWS) + "\r\n\r\n",
    "tabs and runs of spaces": "\n".join(
        row.replace(" ", "\t", 1).replace(" ", "  ") for row in ROWS
    ),
    "no last newline": "\n".join(ROWS),
    "word2vec's binary": b"6 3\n" + b"\n".join(BINARY) + b"\n",
    "gensim's binary": b"6 3\n" + b"".join(BINARY),
    "compressed": gzip.compress("\n".join(ROWS).encode(), mtime=0),
}


def read(tmp_path, content):
    (tmp_path / "v").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vectors(tmp_path / "v")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(tmp_path, form):
    vectors = read(tmp_path, FORMS[form])
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.table, TABLE)


def test_a_word_of_gloves_may_have_spaces(tmp_path):
    assert read(tmp_path, "a 1 2\n. . . 3 4\n").words == ["a", ". . ."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2 3\nb 1 2\n", "v:2: expected a word and 3 numbers, found 2"),
        ("a 1 2\nb 1 2 3\n", "v:2: expected a word and 2 numbers, found 3"),
        ("2 4\na 1 2 3\nb 1 2 3\n", "v:2: expected a word and 4 numbers, found 3"),
        ("3 2\na 1 2\n", "has 1 vectors, where its header says 3"),
        (FORMS["word2vec's binary"][:-9], "has 5 vectors"),
        (FORMS["compressed"][:-9], "cut off"),
        (b"\xfd7zXZ\0" + bytes(50), "damaged"),
        ("a 1 2\rb 3 4\r", "end in CR"),
        ("a 1 nan\n", "not finite"),
        ("Sari tiba di Bogor\n", "no file of vectors"),
        ("", "no file of vectors"),
    ],
)
def test_bad_vectors(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, content)


def test_subwords_give_what_fasttext_does(fasttext_file):
    theirs, ours = fasttext.load_model(str(fasttext_file)), read_vectors(fasttext_file)
    assert ours.words == theirs.words
    for word in ("tiba", "Bogornya", "x", "jos\u00e9\U0001f600"):
        rows = theirs.get_subwords(word)[1]
        expected = np.mean([theirs.get_input_vector(row) for row in rows], 0)
        found = ours.table[ours.words.index(word)] if word == "tiba" else ours.ngrams.vector(word)
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("kept", [10, 200, -50_000])
def test_a_truncated_fasttext_file_is_refused_at_once(tmp_path, fasttext_file, kept):
    with pytest.raises(DataError, match="truncated"):
        read(tmp_path, fasttext_file.read_bytes()[:kept])


def test_vectors_as_text_and_from_too_little(tmp_path, corpus):
    run("pretrain", "vectors", "--width", 4, "-o", tmp_path / "id.vec.gz", corpus / "train.conll")
    vectors = read_vectors(tmp_path / "id.vec.gz")
    assert "Bogor" in vectors.words and vectors.table.shape[1] == 4
    assert "too little" in failure("pretrain", "vectors", "-o", tmp_path / "x.bin", stdin="Ya.")
    assert [path.name for path in tmp_path.iterdir()] == ["id.vec.gz"]


def test_vectors_from_a_pipe(tmp_path):
    (tmp_path / "v").write_text(FORMS["GloVe"])
    with subprocess.Popen(["cat", tmp_path / "v"], stdout=subprocess.PIPE) as cat:
        assert read_vectors(Path(f"/dev/fd/{cat.stdout.fileno()}")).words == WORDS


def test_only_earlier_vectors_are_replaced(tmp_path, corpus, fasttext_file):
    text = shutil.copy(corpus / "train.conll", tmp_path / "news.txt")
    assert "left alone" in failure("pretrain", "vectors", "-o", text, text)
    os.mkfifo(tmp_path / "pipe")
    assert "go to a file" in failure("pretrain", "vectors", "-o", tmp_path / "pipe", text)
    run("pretrain", "vectors", "--width", 2, "-o", shutil.copy(fasttext_file, tmp_path), text)
    assert read_vectors(tmp_path / "id.bin").table.shape[1] == 2


def test_ctrl_c_stops_fasttext(tmp_path, corpus):
    options = ["-v", "--epochs", 10**7, "-o", tmp_path / "id.bin", corpus / "train.conll"]
    with subprocess.Popen(command("pretrain", "vectors", *options), stderr=subprocess.PIPE) as job:
        job.stderr.readline()
        job.send_signal(signal.SIGINT)
        try:
            assert job.wait(60) == 130
        finally:
            job.kill()
    assert not list(tmp_path.iterdir())


KEYS = st.integers(0, 2**64 - 2) | st.integers(0, 9) | st.integers(2**64 - 9, 2**64 - 2)


@given(st.sets(KEYS), st.lists(KEYS))
def test_the_key_index_is_a_dictionary(keys, others):
    rows = {key: row for row, key in enumerate(sorted(keys), 1)}
    asked = [*keys, *others, 2**64 - 1]
    found = KeyIndex(np.array(sorted(keys), np.uint64)).rows(np.array(asked, np.uint64))
    assert found.tolist() == [rows.get(key, 0) for key in asked]
