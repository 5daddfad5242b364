"""id-check: validation, counts, agreement, the audit and the merge."""

import json
import random

import pytest
from corruption import corrupted
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from support import failure, lines, run, saved, tagged, tiny_encoder, untagged


def report(*arguments, **options):
    return json.loads(run("check", "--json", *arguments, **options).stdout)


def test_every_fault_is_named_and_fails(tmp_path):
    text = (
        "Sari B-PER / pergi O /  / ke O / Medan I-LOC / rusak /  / ya 0 / Budi B-PERSON / Ani B-PER"
    )
    path = saved(tmp_path / "corpus", lines(text))
    done = run("check", path, status=1, complaints=4)
    assert done.stderr.replace(f"id-check: {path}:", "").splitlines() == [
        "5: 'I-LOC' cannot follow 'O' in BIO",
        "6: expected 2 columns, found 1",
        "8: expected a tag in column 2, such as O or B-PER, found '0'",
        "9: 'PERSON' is elsewhere 'PER': see id-convert --map",
    ]
    assert "sentences" in done.stdout
    run("check", "-o", tmp_path / "report", path, status=1, complaints=4)
    assert not (tmp_path / "report").exists()


def test_a_scheme_can_be_insisted_on():
    corpus = tagged("Sari/B-PER pergi", "ke Medan/B-LOC")
    assert report(stdin=corpus)["files"][0]["scheme"] == "bio"
    stderr = run("check", "--scheme", "bioes", stdin=corpus, status=1, complaints=2).stderr
    assert "<stdin>:5: 'B-LOC' cannot end a sentence in BIOES" in stderr
    assert failure("check").endswith("has no sentences")


def test_counts_leaks_overlap_and_conflicts(tmp_path):
    train = tagged(
        "Sari/B-PER ke Medan/B-LOC .", "Medan menang", "Bank/B-ORG Medan/I-ORG", "MEDAN menang !"
    )
    saved(tmp_path / "train", "-DOCSTART-\tO\n\n" + train)
    saved(tmp_path / "test", tagged("sari ke , medan", "Medan/B-ORG dan Sari/B-PER Zaki/?"))
    found = report("train", "test", cwd=tmp_path)
    keys = "documents", "sentences", "tokens", "entities", "unknown", "duplicates", "leaks"
    assert [[own[key] for key in keys] for own in found["files"]] == [
        [1, 4, 11, 3, 0, 1, 0],
        [0, 2, 8, 2, 1, 0, 1],
    ]
    assert found["files"][0]["types"] == {"LOC": 1, "ORG": 1, "PER": 1}
    assert [(own["place"], own["first"]) for own in found["leaks"] + found["duplicates"]] == [
        ("test:1", "train:3"),
        ("train:14", "train:8"),
    ]
    assert found["files"][1]["overlap"] == {
        "vocabulary": 37.5,
        "types": {"O": 20, "ORG": 100, "PER": 100},
    }
    [conflict] = found["conflicts"]
    assert conflict["phrase"] == "Medan"
    assert {own["label"]: own["first"] for own in conflict["uses"]} == {
        "LOC": "train:5",
        "O": "train:8",
        "ORG": "test:6",
    }
    assert failure("check", "--fail-on", "leaks", "train", "test", cwd=tmp_path).endswith(
        "leaks: 1"
    )


def test_pos_and_plain_text_are_counted_and_compared(corpus, tmp_path):
    assert "PROPN" in report("--tag-column", 2, corpus / "dev.conll")["files"][0]["types"]
    found = report(corpus / "dev.conll", "-", stdin="Hujan dan angin datang! Ini baru.")
    assert [found["files"][1][key] for key in ("scheme", "leaks")] == ["no tags", 1]


def test_options_of_another_job_are_refused():
    assert "--top needs --audit" in run("check", "--top", 3, status=2).stderr
    assert "does not go with --audit" in run("check", "--audit", "--json", status=2).stderr


@pytest.mark.parametrize("annotators", [2, 4])
def test_kappa_is_that_of_statsmodels_and_scikit_learn(annotators, corpus, tmp_path):
    texts = [corrupted(corpus / "train.conll", 0.3, seed)[0] for seed in range(annotators)]
    paths = [saved(tmp_path / str(number), text) for number, text in enumerate(texts)]
    run("convert", "--scheme", "bioes", "-o", paths[1], paths[1])
    found = report("--agreement", *paths)
    tags = [[line.split("\t")[1] for line in text.split("\n") if line] for text in texts]
    for view, own in ("tags", tags), ("types", [[tag[-3:] for tag in column] for column in tags]):
        table, _ = aggregate_raters(list(zip(*own, strict=True)))
        assert found["fleiss_kappa"][view] == pytest.approx(fleiss_kappa(table), abs=1e-12)
        assert found["pairs"][-1]["cohen_kappa"][view] == pytest.approx(
            cohen_kappa_score(*own[-2:]), abs=1e-12
        )
    assert len(found["pairs"]) == annotators * (annotators - 1) // 2
    assert (
        found["pairs"][0]["span_f1"] == json.loads(run("eval", "--json", *paths[:2]).stdout)["f1"]
    )


def test_annotators_may_be_columns():
    text = lines("token ani budi / Sari B-PER B-PER / ke O O / Medan B-LOC B-PER / lagi O B-LOC")
    [pair] = report("--agreement", stdin=text)["pairs"]
    assert pair["annotators"] == ["ani", "budi"]
    assert pair["confusion"] == {"LOC": {"PER": 1}, "O": {"LOC": 1, "O": 1}, "PER": {"PER": 1}}
    assert report("--agreement", stdin="ke O O\nsana O O\n")["fleiss_kappa"]["tags"] is None


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("Sari/B-PER pulang", "b:2: the token is 'pulang', but 'pergi' at a:2"),
        ("Sari/B-PER", "a:2: b ends before this token"),
        ("Sari/B-PERSON pergi", "a has PER, but b has PERSON: match them with --map"),
    ],
)
def test_annotations_that_cannot_be_compared(other, message, tmp_path):
    saved(tmp_path / "a", tagged("Sari/B-PER pergi"))
    saved(tmp_path / "b", tagged(other))
    assert message in failure("check", "--agreement", "a", "b", cwd=tmp_path)


def numbers(audit):
    return [int(line.split()[-1]) for line in audit.split("\n") if line.startswith("# sentence =")]


def varied(corpus, tmp_path):
    """No two sentences are the same, so that each can be in a fold of its own."""
    draw = random.Random(0)
    sentences = untagged((corpus / "train.conll").read_text())
    return saved(tmp_path / "clean", tagged(*(f"{own} {draw.random():.6f}" for own in sentences)))


@pytest.mark.parametrize("architecture", ["crf", None])
def test_the_audit_finds_spoilt_labels_and_corrections_go_back(architecture, corpus, tmp_path):
    clean = varied(corpus, tmp_path)
    text, spoilt = corrupted(clean, 0.05, 1)
    path = saved(tmp_path / "spoilt", text)
    model = ["--arch", architecture]
    if not architecture:
        encoder = tiny_encoder(tmp_path / "encoder", "xlm-roberta", num_hidden_layers=10)
        model = ["--embed", f"transformer={encoder}", "--embed", "words", "--set", "batch_size=64"]
    audit = run("check", "--audit", "--folds", 3, "--top", "10%", *model, path).stdout
    assert len(numbers(audit)) == 20
    assert set(numbers(audit)) >= spoilt
    assert f"# source = {path}:" in audit and "# model = [" in audit

    right = clean.read_text().split("\n\n")
    corrected = "".join(
        f"# sentence = {number}\n{right[number - 1]}\n\n" for number in numbers(audit)
    )
    assert run("check", "--merge", "-", path, stdin=audit).stdout == text
    assert run("check", "--merge", "-", path, stdin=corrected).stdout == clean.read_text()


def test_the_audit_of_pos_tags(corpus, tmp_path):
    text = (corpus / "train.conll").read_text().replace("tiba VERB", "tiba NOUN", 1)
    audit = run(
        "check", "--audit", "--arch", "crf", "--tag-column", 2, "--top", 1, stdin=text
    ).stdout
    assert "# labelled = [tiba NOUN]\n# model = [tiba VERB]\n" in audit


CORPUS = lines(
    "# id = 1 / Sari NNP O / ke IN O /  / Sari NNP O / ke IN O /  / Medan NNP S-LOC / Ani NNP S-PER"
)


@pytest.mark.parametrize(
    ("comment", "changed"), [("# sentence = 2\n", 1), ("", 2), ("# sentence = 3\n", 2)]
)
def test_a_merge_keeps_the_scheme_and_all_else(comment, changed, tmp_path):
    done = run(
        "check", "--merge", saved(tmp_path / "fix", comment + tagged("Sari/B-PER ke")), stdin=CORPUS
    )
    assert done.stdout == "Sari NNP S-PER".join(CORPUS.rsplit("Sari NNP O", changed))


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        (["Sari/B-PER di"], "fix:1: the corpus has no sentence 'Sari di'"),
        (["Sari/B-PER ke", "Sari/B-LOC ke"], "fix:4: line 1 gives this sentence other tags"),
        (["Sari/B-PRE ke"], "fix:1: 'B-PRE' is not among the corpus's LOC, PER"),
    ],
)
def test_corrections_that_do_not_fit(corrections, message, tmp_path):
    assert message in failure(
        "check", "--merge", saved(tmp_path / "fix", tagged(*corrections)), stdin=CORPUS
    )


def test_nothing_is_lost_to_a_careless_output_or_column(tmp_path):
    fix, corpus = saved(tmp_path / "fix", "Sari B-PER O\nke O O\n"), saved(tmp_path / "c", CORPUS)
    assert "could hold the corrections" in failure("check", "--merge", fix, corpus)
    assert "overwritten" in run("check", "-o", "./c", "c", cwd=tmp_path, status=2).stderr
    assert "needs columns" in failure("check", "--merge", fix, stdin="<PER>Sari</PER> ke")


def test_the_real_corpora_are_valid(data):
    found = report(*(data / f"ner/idner-news-2k/{split}.txt" for split in ("train", "test")))
    assert [own["sentences"] for own in found["files"]] == [1464, 509]
    assert found["files"][1]["entities"] == 1019


def test_corrections_reach_conllu_that_marks_its_entities_alone(tmp_path):
    def treebank(*miscs):
        words = enumerate(zip(["Sari", "ke", "Medan"], miscs, strict=True), 1)
        return "".join(f"{n}\t{w}\t_\tX\t_\t_\t_\t_\t_\t{misc}\n" for n, (w, misc) in words) + "\n"

    fix = saved(tmp_path / "fix", tagged("Sari/B-PER ke Medan/B-PER"))
    merged = run("check", "--merge", fix, stdin=treebank("_", "NER=B-PER", "SpaceAfter=No"))
    assert merged.stdout == treebank("NER=B-PER", "NER=O", "SpaceAfter=No|NER=B-PER")
