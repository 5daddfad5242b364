import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idtools.core.tokenizer import split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. H. Budi tiba tgl. 3 Juni.", "Dr. H. Budi tiba tgl. 3 Juni ."),
        (
            "Sari, S.H., membaca contoh.co.id, lalu pergi.",
            "Sari , S.H. , membaca contoh.co.id , lalu pergi .",
        ),
        ("Ia di BUMN. Gajinya naik.Kata Sari", "Ia di BUMN . | Gajinya naik . | Kata Sari"),
        (
            "Rp1.000,50 (ke-3) buku-bukunya 29/10/2013",
            "Rp1.000,50 ( ke-3 ) buku-bukunya 29/10/2013",
        ),
        ('"Ayo!" katanya. "Ya." Ia pergi.', '" Ayo ! " katanya . | " Ya . " | Ia pergi .'),
    ],
)
def test_sentences_and_tokens(text, expected):
    assert " | ".join(map(" ".join, split_sentences(text))) == expected


@settings(derandomize=True, database=None, deadline=None)
@given(st.text() | st.text('Aa1 .,"!-@)'))
def test_nothing_but_white_space_is_lost(text):
    sentences = split_sentences(text)
    assert all(sentences)
    assert "".join(token for sentence in sentences for token in sentence) == "".join(text.split())
