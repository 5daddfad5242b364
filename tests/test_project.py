"""id-project."""

import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, failure, run, saved, tagged, untagged

from idtools.core.spans import Span
from idtools.transfer.projection import Projection


def pair(source, target, links):
    return f"# translation = {target}\n# alignment = {links}\n" + tagged(source)


CASES = [
    # The order is reversed, with links and without.
    (
        "at Gadjah/B-ORG Mada/I-ORG University/I-ORG",
        "di Universitas/B-ORG Gadjah/I-ORG Mada/I-ORG",
        "0-0 1-2 2-3 3-1",
    ),
    (
        "at Gadjah/B-ORG Mada/I-ORG University/I-ORG",
        "di Universitas/B-ORG Gadjah/I-ORG Mada/I-ORG",
        "",
    ),
    # Only a link shows it.
    ("to Egypt/B-LOC", "ke Mesir/B-LOC", "1-1"),
    ("to Egypt/B-LOC", "ke mesir/B-LOC", "1-1"),
    ("the United/B-ORG Nations/I-ORG Council/I-ORG", "kata PBB/B-ORG", "2-1"),
    # A stray link does not stretch the span, and a hole does not split it.
    ("Sari/B-PER left early", "Sari/B-PER sudah pergi lebih awal Senin", "0-0 0-5 1-2"),
    (
        "the Law/B-ORG and/I-ORG Rights/I-ORG Ministry/I-ORG",
        "oleh Kementerian/B-ORG Hukum/I-ORG dan/I-ORG HAM/I-ORG .",
        "1-2 3-4 4-1 4-5",
    ),
    # A word with no match takes the spare capital beside the rest, but a whole name takes none.
    ("in Bogor/B-LOC Regency/I-LOC", "di Kabupaten/B-LOC Bogor/I-LOC", ""),
    ("met Joko/B-PER", "bertemu Presiden Joko/B-PER", ""),
    ("met Joko/B-PER Widodo/I-PER", "bertemu Presiden Joko/B-PER", ""),
    # Neighbours stay apart, and a name that comes twice goes where its links lead.
    ("Ani/B-PER and Budi/B-PER", "Budi/B-PER Ani/B-PER", "0-1 2-0"),
    ("Medan/B-ORG won in Medan/B-LOC", "Di Medan/B-LOC , Medan/B-ORG menang", "0-3 3-1"),
    (
        "Bank/B-ORG Indonesia/I-ORG in Indonesia/B-LOC",
        "di Indonesia/B-LOC , Bank/B-ORG Indonesia/I-ORG",
        "",
    ),
    # Spans that are no names.
    ("last/B-DATE week/I-DATE", "Sari pergi pekan/B-DATE lalu/I-DATE", "0-3 1-2"),
]


def test_spans_move_whole():
    def words(sentence):
        return " ".join(word.split("/")[0] for word in sentence.split())

    done = run("project", stdin="".join(pair(a, words(b), links) for a, b, links in CASES))
    assert untagged(done.stdout) == [target for _, target, _ in CASES]
    assert done.stderr == ""


def test_sentences_are_dropped_and_counted():
    pairs = [
        pair("Sari/B-PER left", "Lalu ia pergi", "0-1 1-2"),
        pair("Ani/B-PER and Budi/B-PER", "kata Keduanya", "0-1 2-1"),
        pair("it rained", "hujan turun", "1-0"),
        pair("Sari/B-PER left", "Sari pergi ke Bogor", "0-0 1-1"),
        pair("Sari/B-PER left", "Sari pergi", "0-0 1-1"),
    ]
    done = run("project", stdin="".join(pairs))
    assert untagged(done.stdout) == ["hujan turun", "Sari/B-PER pergi ke Bogor", "Sari/B-PER pergi"]
    assert done.stderr == "id-project: dropped 2 of 5 sentences: 2 where an entity was lost\n"
    done = run("project", "--drop-empty", "--drop-unmatched", stdin="".join(pairs))
    assert untagged(done.stdout) == ["Sari/B-PER pergi"]
    assert "1 with no entity, 1 with a name that the source lacks" in done.stderr


WORDS = st.lists(
    st.sampled_from(["Ani", "Anita", "Budi", "PBB", "dan", ",", "("]), min_size=1, max_size=9
)


@given(WORDS, WORDS, st.data())
def test_projected_spans_never_overlap(source, target, data):
    places = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    cuts = sorted(data.draw(st.sets(st.integers(0, len(source)))))
    spans = [Span(start, stop, "X") for start, stop in pairwise(cuts)]
    found = Projection(source, target, data.draw(st.lists(places)))(spans)
    edges = [edge for span in sorted(filter(None, found)) for edge in span[:2]]
    assert len(found) == len(spans)
    assert [0, *edges, len(target)] == sorted([0, *edges, len(target)])
    assert all(span.start < span.stop for span in filter(None, found))


@pytest.mark.parametrize(
    "target",
    ['"Kami ke Mesir," katanya.\r\n', '"\nKami\nke\nMesir\n,\n"\nkatanya\n.\n'],
    ids=["text", "columns"],
)
def test_a_pharaoh_file_counts_the_words_of_the_target_as_it_is(tmp_path, target):
    links = saved(tmp_path / "links", "1-2" if " " in target else "1-3")
    options = "--target", saved(tmp_path / "id", target), "--alignments", links
    done = run("project", *options, stdin=tagged("to Egypt/B-LOC"))
    assert untagged(done.stdout) == ['" Kami ke Mesir/B-LOC , " katanya .']


def test_a_name_is_not_grown_where_either_neighbour_could_be_its_own():
    done = run("project", stdin=pair("West/B-LOC Java/I-LOC", "kata Gubernur Jawa Barat", ""))
    assert (done.stdout, "entity was lost" in done.stderr) == ("", True)


def test_links_that_may_count_the_source_s_text_need_saying_so(tmp_path):
    source = "# text = Yes, we saw Egypt Monday\n" + tagged("Yes , we saw Egypt/B-LOC Monday")
    target = "--target", saved(tmp_path / "id", "Ya, kami melihat Mesir Senin\n\n\n")
    spaced = *target, "--alignments", saved(tmp_path / "spaced", "0-0 1-1 2-2 3-3 4-4\n\n")
    assert "--links-count spaces" in failure("project", *spaced, stdin=source)
    for options in (
        [*spaced, "--links-count", "spaces"],
        [*target, "--alignments", saved(tmp_path / "mixed", "4-3 5-4")],
        [*target, "--alignments", saved(tmp_path / "tokens", "4-4"), "--links-count", "tokens"],
    ):
        done = run("project", *options, stdin=source)
        assert untagged(done.stdout) == ["Ya , kami melihat Mesir/B-LOC Senin"]


def test_the_plain_install_goes_by_spelling_and_says_so(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from idtools.cli.project import main; main()"
    target = saved(tmp_path / "id", "Kami tiba di Jepang.\n")
    done = subprocess.run(
        [sys.executable, "-c", script, "--target", target],
        input=tagged("We reached Japan/B-LOC"),
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    assert untagged(done.stdout) == ["Kami tiba di Jepang/B-LOC ."]
    assert "by spelling alone" in done.stderr


def test_pos_tags_are_refused():
    assert "needs span tags" in failure(
        "project", stdin=pair("Sari/PROPN left/VERB", "Sari", "0-0")
    )
