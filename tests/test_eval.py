import json
import random

import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import BILOU, IOB2, IOBES
from sklearn.metrics import accuracy_score, f1_score
from support import as_conll, failure, invented_corpus, lines, run

from idtools.core.schemes import SCHEMES


def scores(*arguments, **options):
    return json.loads(run("eval", "--json", *arguments, **options).stdout)


def random_tags(labels, sentences=400):
    draw = random.Random(0)
    gold = [draw.choices(labels, k=draw.randint(1, 9)) for _ in range(sentences)]
    guess = [[draw.choice([tag] * 20 + labels) for tag in tags] for tags in gold]
    rows = [
        [(f"w{draw.random()}", *pair) for pair in zip(*both, strict=True)]
        for both in zip(gold, guess, strict=True)
    ]
    return gold, guess, as_conll(rows)


@pytest.mark.parametrize(
    ("scheme", "strictly"),
    [("bio", None), ("bioes", None), ("bio", IOB2), ("bioes", IOBES), ("bilou", BILOU)],
)
def test_span_scores_equal_seqevals(scheme, strictly):
    gold, guess, text = random_tags(SCHEMES[scheme].labels(["PER", "LOC", "ORG"]))
    mode = {"mode": "strict", "scheme": strictly} if strictly else {}
    theirs = classification_report(gold, guess, output_dict=True, **mode)
    ours = scores(*["--strict"] * bool(strictly), stdin=text)
    for name, found in {**ours["types"], "micro avg": ours}.items():
        expected = [100 * theirs[name][key] for key in ("precision", "recall", "f1-score")]
        assert [found["precision"], found["recall"], found["f1"]] == pytest.approx(expected)
        assert found["gold"] == theirs[name]["support"]


def test_pos_scores_equal_scikit_learns():
    *columns, text = random_tags(["NN", "VB", "PRP$", "JJ"])
    gold, guess = ([tag for tags in column for tag in tags] for column in columns)
    found = scores(stdin=text)
    assert found["accuracy"] == pytest.approx(100 * accuracy_score(gold, guess))
    assert found["macro_f1"] == pytest.approx(100 * f1_score(gold, guess, average="macro"))


def test_the_table():
    text = lines("Sari B-PER B-PER / ke O O / Jawa B-LOC B-LOC / Barat I-LOC O")
    assert run("eval", stdin=text).stdout == (
        "type     precision  recall      F1     gold  predicted  correct\n"
        "LOC           0.00    0.00    0.00        1          1        0\n"
        "PER         100.00  100.00  100.00        1          1        1\n"
        "overall      50.00   50.00   50.00        2          2        1\n"
    )


def test_document_markers_count_for_conlleval_alone():
    text = lines("-DOCSTART- O O / / Sari B-PER B-PER / pergi O B-PER")
    assert scores(stdin=text)["tokens"] == 2
    assert run("eval", "--conlleval", stdin=text).stdout == (
        "processed 3 tokens with 1 phrases; found: 2 phrases; correct: 1.\n"
        "accuracy:  66.67%; precision:  50.00%; recall: 100.00%; FB1:  66.67\n"
        "              PER: precision:  50.00%; recall: 100.00%; FB1:  66.67  2\n"
    )


def test_strict_drops_a_span_that_starts_wrongly():
    text = lines("ke O O / Bogor B-LOC I-LOC")
    assert (scores(stdin=text)["f1"], scores("--strict", stdin=text)["f1"]) == (100, 0)


@pytest.mark.parametrize("strict", [[], ["--strict"]])
@pytest.mark.parametrize("gold", ["I-PER I-PER", "B-PER E-PER", "b-per i-per", "Per Per"])
def test_columns_may_differ_in_scheme_and_case(gold, strict):
    first, second = gold.split()
    text = lines(f"Sari {first} B-PER / Dewi {second} I-PER / pergi O O / ") * 10
    assert scores(*strict, stdin=text)["f1"] == 100


def test_other_names_for_the_types_are_no_silent_zero():
    text = lines("Sari B-PERSON B-PER / ke O O / Bogor B-LOC B-LOC")
    message = failure("eval", stdin=text)
    assert "LOC, PERSON" in message
    assert "LOC, PER:" in message
    assert "--map PERSON=PER" in message
    assert scores("--map", "PERSON=PER", stdin=text)["f1"] == 100
    assert "--map" in run("eval", stdin=lines("ke O O / Bogor B-PLACE B-LOC")).stderr
    assert "--map PLACE=LOC" in failure("eval", stdin=lines("ke O O / Bogor B-PLACE B-LOC") * 5)


def test_a_type_that_the_model_lacks_is_only_missed():
    done = run("eval", "--json", stdin=lines("Sari B-PER B-PER / Natal B-MISC O"))
    assert (json.loads(done.stdout)["recall"], done.stderr) == (50, "")


def test_the_gold_column_is_never_guessed():
    text = lines("Sari B-PER B-ORG B-PER / ke O O O / Bogor B-LOC B-LOC B-LOC")
    assert "--gold-column" in failure("eval", stdin=text)
    assert scores("--gold-column", 2, stdin=text)["f1"] == 100
    assert "--gold-column" in failure("eval", stdin=lines("Sari PROPN B-PER / pergi VERB O"))


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold").write_text(as_conll(invented_corpus(6000, 0)))
    return tmp_path / "gold"


def test_two_files_need_not_be_laid_out_alike(gold):
    rows = [[(token, tag) for token, _, tag in sentence] for sentence in invented_corpus(6000, 0)]
    predicted = "# by = me\n" + as_conll(rows).replace(" ", "\t").replace("B-ORG", "O").replace(
        "I-ORG", "O"
    )
    found = scores(gold, "-", stdin=predicted)
    assert {name: counts["f1"] for name, counts in found["types"].items()} == {
        "LOC": 100,
        "ORG": 0,
        "PER": 100,
    }
    assert run("eval", "--json", gold, gold, gold).stdout.count("\n") == 2


def test_files_whose_tokens_differ_name_the_line(gold):
    rows = gold.read_text().splitlines(keepends=True)
    last = len(rows) - 1
    changed = "".join([*rows[: last - 1], "! PUNCT O\n"])
    assert f"<stdin>:{last}: the token is '!', but '.' at {gold}:{last}" in failure(
        "eval", gold, "-", stdin=changed
    )
    assert f"{gold}:{last}: <stdin> ends before" in failure(
        "eval", gold, "-", stdin="".join(rows[: last - 1])
    )
    assert f"<stdin>:{last + 2}: the gold file ends" in failure(
        "eval", gold, "-", stdin="".join(rows) + "a X O\n"
    )


@pytest.mark.parametrize("added", ["PROPN VERB", "LABEL_1 LABEL_0", "1 0"])
def test_the_gold_is_never_scored_against_its_own_copy(tmp_path, added):
    (tmp_path / "gold").write_text(lines("Sari B-PER / pergi O"))
    tagged = lines("Sari B-PER {} / pergi O {}").format(*added.split())
    assert "--tag-column" in failure("eval", tmp_path / "gold", "-", stdin=tagged)


def test_a_header_says_which_column_is_which():
    found = scores(stdin=lines("word y_pred y_true / Sari B-PER B-PER / pergi B-PER O"))
    assert (found["precision"], found["recall"]) == (50, 100)


def test_poor_predictions_are_scored_not_refused():
    assert scores(stdin=lines("Sari B-PER O / di O O / Bogor B-LOC B-ORG"))["f1"] == 0
    assert scores(stdin=lines("5 B-PERCENT O / Sari O B-PER / Bogor B-LOC B-LOC"))["f1"] == 50
    nested = lines("Bank B-ORG O / Jawa I-ORG B-LOC / tutup O O")
    assert "nested" in failure("eval", stdin=nested)


def test_nothing_is_no_score():
    assert "no tokens" in failure("eval")


def test_a_shy_tagger_with_other_names_is_no_nested_layer():
    found = "Sari Person B-PER\nDewi Person I-PER\nke O O\nMedan Place O\n\nBudi Person O\n\n"
    missed = "Agus Person O\nke O O\nBogor Place O\n"
    scores = run("eval", "--json", "--map", "Person=PER,Place=LOC", stdin=found + missed).stdout
    assert json.loads(scores)["recall"] == 20
