"""id-align, and the reading of parallel files."""

from importlib.util import find_spec

import pytest
from support import as_conll, failure, invented_corpus, run, saved, tagged, untagged

from idtools.core.links import Links
from idtools.engine.aligner import EmbeddingAligner
from idtools.engine.placement import USUAL
from idtools.transfer.symmetrise import symmetrise

SPELLING = "--method", "spelling"


@pytest.fixture(scope="module")
def aligner(encoder):
    return EmbeddingAligner(str(encoder), 1, USUAL)


def links_of(aligner, sources, targets):
    both = aligner([own.split() for own in sources], [own.split() for own in targets])
    return symmetrise(*both, len(sources), "intersection").by_pair(len(sources))


def test_like_words_are_linked_and_an_empty_side_keeps_its_place(aligner):
    found = links_of(
        aligner,
        ["Sari tiba Bogor", "", "Agus", "Medan harga"],
        ["Bogor Sari tiba", "a", "", "harga Medan"],
    )
    assert found == [[(0, 1), (1, 2), (2, 0)], [], [], [(0, 1), (1, 0)]]


def test_a_pair_far_longer_than_the_window_is_aligned_to_its_end(aligner):
    [found] = links_of(
        aligner, ["Sari " + "dan " * 600 + "Surabaya"], ["Surabaya " + "dan " * 600 + "Sari"]
    )
    assert {(0, 601), (601, 0)} <= set(found)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("intersection", [(0, 0)]),
        ("grow-diag", [(0, 0), (1, 1), (1, 2)]),
        ("grow-diag-final-and", [(0, 0), (1, 1), (1, 2), (4, 5)]),
        ("union", [(0, 0), (0, 7), (1, 1), (1, 2), (4, 5)]),
    ],
)
def test_symmetrising(method, expected):
    forward = Links.of([(1, 0, 0), (1, 1, 1), (1, 4, 5)])
    backward = Links.of([(1, 0, 0), (1, 1, 2), (1, 0, 7)])
    assert symmetrise(forward, backward, 2, method).by_pair(2) == [[], expected]


def test_links_as_comments_and_as_a_pharaoh_file_project_alike(encoder, tmp_path):
    source = (
        "# line = 1\n"
        + tagged("Sari/B-PER tiba Bogor/B-LOC")
        + "# line = 2\n\n# line = 3\n"
        + tagged("Agus/B-PER")
    )
    target = "--target", saved(tmp_path / "id", "Bogor Sari tiba\nsendiri saja\n\n")
    options = "--encoder", encoder, "--layer", 1, *target
    links = run("align", *options, "--to", "pharaoh", stdin=source).stdout
    assert links == "0-1 1-2 2-0\n\n\n"
    noted = run("align", *options, stdin=source).stdout
    assert noted.startswith(
        "# line = 1\n# translation = Bogor Sari tiba\n# alignment = 0-1 1-2 2-0\nSari\t"
    )
    assert "# line = 2\n# translation = sendiri saja\n# alignment =\n\n" in noted
    done = run("project", stdin=noted)
    assert untagged(done.stdout) == ["Bogor/B-LOC Sari/B-PER tiba"]
    assert done.stderr == "id-project: dropped 2 of 3 sentences: 2 with an empty side\n"
    file = "--alignments", saved(tmp_path / "links", links)
    assert run("project", *target, *file, stdin=source).stdout == done.stdout


@pytest.mark.skipif(not find_spec("eflomal"), reason="the eflomal extra is not installed")
def test_eflomal_learns_from_the_corpus(tmp_path):
    sentences = [[row[0] for row in rows] for rows in invented_corpus(300, 0)]
    target = "\n" + "".join(" ".join(word + "x" for word in own) + "\n" for own in sentences[1:])
    options = "--method", "eflomal", "--target", saved(tmp_path / "id", target), "--to", "pharaoh"
    found = run("align", *options, stdin=as_conll(invented_corpus(300, 0))).stdout.splitlines()
    links = [link.split("-") for line in found for link in line.split()]
    assert len(found) == 300
    assert found[0] == ""
    assert sum(a == b for a, b in links) > 0.7 * sum(map(len, sentences))


@pytest.mark.parametrize(("sources", "targets"), [(3, 2), (2, 3), (30_000, 2), (2, 30_000)])
def test_files_of_unequal_length_give_both_counts(tmp_path, sources, targets):
    target = saved(tmp_path / "id.txt", "Sari sudah pergi.\n" * targets)
    source = tagged("Sari/B-PER has left .") * sources
    cause = failure("project", *SPELLING, "--target", target, "-o", tmp_path / "out", stdin=source)
    assert f"id.txt: has {targets:,} sentences, but <stdin> has {sources:,} sentences" in cause
    assert not (tmp_path / "out").exists()


def test_a_lost_sentence_is_caught_where_it_was_lost(tmp_path):
    target = saved(tmp_path / "id.txt", "Sari sudah pergi.\n" * 4)

    def source(*lines):
        return "".join(f"# line = {line}\n" + tagged("Sari/B-PER left") for line in lines)

    cause = failure("project", *SPELLING, "--target", target, stdin=source(1, 3, 4, 5))
    assert "<stdin>:6: this is line 3 of its text, but" in cause
    assert "id.txt:2 is line 2" in cause
    assert "--lines" in failure("project", *SPELLING, "--target", target, stdin=source(1, 2, 2, 3))
    two_files = run("project", *SPELLING, "--target", target, stdin=source(1, 2, 1, 2))
    assert len(untagged(two_files.stdout)) == 4


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ("0-0\n0-0 1-3\n", "links:2: the link 1-3 is out of range: the pair has 2 and 3 words"),
        ("2-0\n\n", "links:1: the link 2-0 is out of range"),
        ("0-0\n0-0 1:1\n", "links:2: expected a link such as 0-1, found '1:1'"),
        ("0-0-1\n\n", "links:1: expected a link"),
        ("0-0\n", "links: has 1 lines, but <stdin> has 2 sentences"),
        ("\n\n0-0\n", "links: has 3 lines"),
    ],
)
def test_bad_links_name_their_line(tmp_path, links, cause):
    target = "--target", saved(tmp_path / "id", "Sari sudah pergi.\n" * 2)
    source = tagged("Sari/B-PER left") * 2
    assert cause in failure(
        "project", *target, "--alignments", saved(tmp_path / "links", links), stdin=source
    )


def test_bad_comments_name_their_line(tmp_path):
    good = "# translation = Sari pergi\n# alignment = 0-0\n" + tagged("Sari/B-PER left")
    assert ":7: the link 0-5 is out" in failure("project", stdin=good + good.replace("0-0", "0-5"))
    assert ":6: this sentence has no `# translation" in failure(
        "project", stdin=good + tagged("a b")
    )
    unaligned = good.replace("# alignment = 0-0\n", "")
    assert ":7: this sentence has no `# alignment" in failure("project", stdin=good + unaligned)
    files = saved(tmp_path / "a", good), saved(tmp_path / "b", unaligned)
    assert "b:2: this sentence has no `# alignment" in failure("project", *files)


def test_an_endless_sentence_is_refused_before_any_model_loads(tmp_path):
    text = saved(tmp_path / "long.txt", "kata " * 10_001)
    assert "long.txt:1: a sentence of 10,001 words" in failure("align", "--target", text, text)
