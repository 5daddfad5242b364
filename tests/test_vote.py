"""id-vote."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import failure, run, saved, tagged, untagged

from idtools.core.schemes import SCHEMES
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.transfer.votes import vote_by_span, vote_by_token


@pytest.fixture
def files(tmp_path):
    def save(*texts):
        return [saved(tmp_path / f"{number}.conll", text) for number, text in enumerate(texts)]

    return save


def test_the_majority_wins_across_schemes_and_the_first_file_passes_through(files):
    first = "# id = 1\nSari NNP O\ndi IN O\nJawa NNP B-LOC\nBarat NNP O\n\n-DOCSTART- -X- O\n"
    others = (
        tagged("Sari/S-PER di Jawa/B-LOC Barat/E-LOC"),
        tagged("Sari/i-per di Jawa/I-LOC Barat/I-LOC"),
    )
    expected = "# id = 1\nSari NNP O B-PER\ndi IN O O\nJawa NNP B-LOC B-LOC\nBarat NNP O I-LOC\n"
    for by in "span", "token":
        assert (
            run("vote", "--by", by, *files(first, *others)).stdout
            == expected + "\n-DOCSTART- -X- O O\n"
        )


def test_by_span_keeps_some_file_s_span_where_by_token_makes_a_new_one(files):
    voters = files(
        tagged("a/B-ORG b/I-ORG c d"),
        tagged("a/B-ORG b c/B-LOC d"),
        tagged("a b/B-ORG c/B-LOC d/I-LOC"),
    )
    assert untagged(run("vote", *voters).stdout) == ["a/B-ORG b/I-ORG c d"]
    assert untagged(run("vote", "--by", "token", *voters).stdout) == ["a/B-ORG b/I-ORG c/B-LOC d"]
    assert untagged(run("vote", "--min-votes", 2, *voters).stdout) == ["a b c d"]


@pytest.mark.parametrize("by", ["span", "token"])
def test_a_tie_goes_to_the_first_file(files, by):
    a, b = "Sari/B-PER dan Bogor Medan/B-LOC", "Sari dan Bogor/B-LOC Medan/B-ORG"
    assert untagged(run("vote", "--by", by, *files(tagged(a), tagged(b))).stdout) == [a]
    assert untagged(run("vote", "--by", by, *files(tagged(b), tagged(a))).stdout) == [b]


def test_pos_tags_go_by_token(files):
    voters = files(*(tagged(f"bisa/{tag} ular/NOUN") for tag in ("AUX", "NOUN", "NOUN")))
    assert untagged(run("vote", *voters).stdout) == ["bisa/NOUN ular/NOUN"]


def test_disputed_sentences_can_be_dropped(files):
    voters = files(
        tagged("Sari/B-PER tiba", "di Bogor/B-LOC"), tagged("Sari tiba", "di Bogor/S-LOC")
    )
    done = run("vote", "--min-agreeing", 2, *voters)
    assert done.stdout == "di\tO\tO\nBogor\tB-LOC\tB-LOC\n\n"
    assert "dropped 1 of 2 sentences" in done.stderr


def test_files_that_do_not_go_together(files):
    first = tagged("Sari/B-PER tiba")
    assert "1.conll:2: the token is 'pergi'" in failure(
        "vote", *files(first, tagged("Sari/B-PER pergi"))
    )
    assert "0.conll ends before this token" in failure("vote", *files(first, first * 2))
    assert "span tags and the other not" in failure(
        "vote", *files(first, tagged("Sari/PROPN tiba/VERB"))
    )
    assert "see --map" in failure("vote", *files(tagged("Bogor/B-LOC"), tagged("Bogor/B-PLACE")))
    renamed = files(first, tagged("Sari/B-PERSON tiba"))
    assert "see --map" in failure("vote", *renamed)
    assert untagged(run("vote", "--map", "PERSON=PER", *renamed).stdout) == ["Sari/B-PER tiba"]


def test_a_vote_in_conllu_is_the_last_column_too(files):
    rows = ["1\tSari" + "\t_" * 7 + f"\tNER={tag}\n" for tag in ("B-LOC", "B-PER", "B-PER")]
    voted = run("vote", *files(*rows)).stdout
    assert "NER=B-LOC|PredNER=B-PER" in voted
    assert (
        run("convert", "--tag-column", -1, "--to", "conll", stdin=voted).stdout == "Sari\tB-PER\n"
    )


BALLOT = st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"]), min_size=6, max_size=6)


@given(st.lists(BALLOT, min_size=1, max_size=5), st.sampled_from([vote_by_span, vote_by_token]))
def test_any_vote_is_legal_and_a_majority_that_agrees_on_everything_wins(ballots, vote):
    bio, bounds = SCHEMES["bio"], np.array([0, 2, 6])
    voters = [Spans.read(Tags.of(own), bounds) for own in ballots]
    won = vote(voters)
    assert (won.starts[1:] >= won.stops[:-1]).all()
    tags = won.write(bio).strings()
    assert all(bio.allows(*step) for own in (tags[:2], tags[2:]) for step in pairwise(["O", *own]))
    bloc = vote(voters + [voters[-1]] * len(voters))
    assert bloc.write(bio).strings() == voters[-1].write(bio).strings()
