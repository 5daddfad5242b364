"""id-eval's analysis of errors, its intervals and its page; and what a terminal is shown."""

import csv
import json
import os
import pty
import shutil
import subprocess

import numpy as np
import pytest
from corruption import corrupted
from scipy import stats
from seqscore.conll import LineSpec, ingest_conll_file
from seqscore.scoring import compute_scores
from support import command, failure, from_jsonl, run, saved, tagged

from idtools.evaluate.resampling import Resampler

GOLD = [
    "Sari/B-PER ke Medan/B-LOC dan Jawa/B-LOC Barat/I-LOC",
    "=1+1 <script>document.title='run'<'script> Bank/B-ORG Contoh/I-ORG \x1b[31m",
    "Budi/B-PER Ani/B-PER dan Bogor/B-LOC",
]
GUESSED = [
    "Sari/B-PER ke Medan/B-ORG dan Jawa/B-LOC Barat",
    "=1+1/B-PER <script>document.title='run'<'script> Bank Contoh \x1b[31m",
    "Budi/B-PER Ani/I-PER dan Bogor/I-LOC",
]


@pytest.fixture
def files(tmp_path):
    texts = (tagged(*own).replace("<'", "</") for own in (GOLD, GUESSED))
    return [
        saved(tmp_path / name, text) for name, text in zip(("gold", "<i>guess"), texts, strict=True)
    ]


def test_errors_by_kind_type_length_and_familiarity(files, tmp_path):
    train = saved(tmp_path / "train", tagged("Sari/B-PER dan Medan/B-LOC dan Bogor"))
    found = json.loads(run("eval", "--json", "--errors", "--train", train, *files).stdout)
    assert found["errors"] == {"missed": 1, "spurious": 1, "type": 1, "boundary": 2}
    assert found["confusion"] == {
        "LOC": {"LOC": 1, "O": 1, "ORG": 1},
        "O": {"LOC": 1, "PER": 2},
        "ORG": {"O": 1},
        "PER": {"O": 2, "PER": 1},
    }
    parts = *(found["lengths"][size] for size in "12"), found["seen"], found["unseen"]
    counts = [[own[key] for key in ("gold", "predicted", "correct")] for own in parts]
    assert counts == [[5, 5, 2], [2, 1, 0], [2, 2, 1], [5, 4, 1]]
    assert "boundary       2  40.00" in run("eval", "--errors", *files).stdout


def test_strict_errors_follow_strict_scores(files):
    found = json.loads(run("eval", "--json", "--errors", "--strict", *files).stdout)
    assert (found["errors"]["missed"], found["correct"]) == (2, 1)


def test_pos_errors():
    found = json.loads(
        run("eval", "--json", "--errors", "--bootstrap", stdin="ke ADP ADP\nsana PRON ADV\n").stdout
    )
    assert (found["confusion"], found["interval"]) == (
        {"ADP": {"ADP": 1}, "PRON": {"ADV": 1}},
        [50, 50],
    )


@pytest.mark.parametrize(("option", "repair"), [([], "conlleval"), (["--strict"], "discard")])
def test_scores_are_seqscores(option, repair, corpus, tmp_path):
    gold = saved(tmp_path / "gold", corrupted(corpus / "train.conll", 0, 0)[0])
    text = (
        corrupted(gold, 0.3, 0)[0]
        .replace("Bank\tB-ORG", "Bank\tI-ORG")
        .replace("Budi\tB-PER", "Budi\tO")
    )
    paths = saved(tmp_path / "guess", text), gold
    how = {"repair": repair, "ignore_document_boundaries": False, "allow_comment_lines": False}
    read = (
        ingest_conll_file(own, "BIO", "utf-8", LineSpec(0, -1), quiet=True, **how) for own in paths
    )
    theirs, _ = compute_scores(*read)
    ours = json.loads(run("eval", "--json", *option, *paths[::-1]).stdout)
    for own, other in (
        (ours, theirs),
        *((ours["types"][name], score) for name, score in theirs.type_scores.items()),
    ):
        for key in "precision", "recall", "f1":
            assert own[key] == pytest.approx(100 * getattr(other, key))
    assert 0 < ours["f1"] < 90


def f1(rows):
    return 200 * rows[:, 2].sum() / rows[:, :2].sum()


def system(seed, size, skill):
    gold, draw = np.random.default_rng(0).integers(0, 5, size), np.random.default_rng(seed)
    correct = draw.binomial(gold, skill)
    return np.column_stack([gold, correct + draw.integers(0, 2, size), correct])


def test_the_interval_is_scipys():
    rows = system(1, 200, 0.8)
    theirs = stats.bootstrap(
        (np.arange(200),), lambda own: f1(rows[own]), method="percentile", rng=0
    )
    assert Resampler(10_000, 1).interval(rows) == pytest.approx(theirs.confidence_interval, abs=0.2)


def test_the_paired_test_is_scipys():
    first, second = system(1, 12, 0.9), system(2, 12, 0.6)
    both, places = np.vstack([first, second]), (np.arange(12), np.arange(12, 24))
    exact = stats.permutation_test(
        places, lambda a, b: f1(both[a]) - f1(both[b]), permutation_type="samples"
    )
    ours = Resampler(50_000, 1).difference(first, second)
    assert (ours.value, ours.p) == pytest.approx((exact.statistic, exact.pvalue), abs=0.005)
    assert Resampler(1000, 1).difference(first, first) == (0, (0, 0), 1)


def test_later_files_are_tested_against_the_first(corpus, tmp_path):
    gold = corpus / "train.conll"
    paths = [saved(tmp_path / str(share), corrupted(gold, share, 0)[0]) for share in (0.1, 0.4)]
    output = run("eval", "--json", "--bootstrap", gold, *paths).stdout
    first, second = from_jsonl(output)
    assert first["interval"][0] < first["f1"] < first["interval"][1]
    assert second["difference"]["value"] == pytest.approx(second["f1"] - first["f1"])
    assert second["difference"]["interval"][1] < 0 and second["difference"]["p"] < 0.001
    assert output == run("eval", "--json", "--bootstrap", gold, *paths).stdout


def test_the_sheet_of_errors_holds_no_formula(files, tmp_path):
    run("eval", "--csv", tmp_path / "errors.csv", *files)
    rows = list(csv.DictReader((tmp_path / "errors.csv").read_text().splitlines()))
    assert [(own["kind"], own["line"], own["gold"], own["predicted"]) for own in rows[2:]] == [
        ("spurious", "8", "", "'=1+1"),
        ("missed", "10", "Bank Contoh", ""),
        ("boundary", "14", "Budi | Ani", "Budi Ani"),
    ]
    assert rows[2]["sentence"].startswith("'=1+1")


@pytest.mark.parametrize("option", ["--html", "--csv"])
def test_a_report_replaces_only_a_report(option, files, tmp_path):
    for _ in range(2):
        run("eval", option, tmp_path / "report", *files)
    assert "left alone" in failure("eval", option, *files)


@pytest.fixture
def browser():
    from selenium import webdriver

    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = (
        "headless disable-gpu disable-quic disable-background-networking disable-component-update"
    )
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_the_page_in_a_browser(browser, files, tmp_path):
    from selenium.webdriver.support.select import Select

    run("eval", "--html", tmp_path / "page.html", *files)
    browser.get((tmp_path / "page.html").as_uri())

    def texts(selector):
        return [
            own.text
            for own in browser.find_elements("css selector", selector)
            if own.is_displayed()
        ]

    assert texts(".headline") == ["F1 30.77"]
    assert texts("h2") == [str(files[1])]
    assert texts("li strong") == ["type", "boundary", "spurious", "missed", "boundary"]
    assert texts("td.right") == ["1", "1"]
    assert "<script>document.title='run'</script> Bank Contoh \\u001b[31m" in texts("dd")[4]
    assert browser.title.startswith("id-eval")
    assert (
        browser.find_element("css selector", "mark").value_of_css_property("color")
        != "rgba(0, 0, 0, 0)"
    )

    kind, type_ = (Select(browser.find_element("name", name)) for name in ("kind", "type"))
    kind.select_by_visible_text("boundary")
    assert texts("mark") == ["Jawa Barat LOC", "Jawa LOC", "Budi PER", "Ani PER", "Budi Ani PER"]
    type_.select_by_visible_text("LOC")
    assert (texts("mark"), texts("output")) == (["Jawa Barat LOC", "Jawa LOC"], ["1"])
    kind.select_by_visible_text("all")
    assert texts("li strong") == ["type", "boundary"]
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def on_a_terminal(name, *arguments, stdin, **variables):
    reader, writer = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "FORCE_COLOR": ""} | variables
    subprocess.run(
        command(name, *arguments), input=stdin.encode(), stdout=writer, env=environment, check=True
    )
    shown = os.read(reader, 1 << 16).decode().replace("\r\n", "\n")
    os.close(reader)
    os.close(writer)
    return shown


def test_pretty_is_in_colour_only_where_that_is_wanted():
    text, plain = "Joko Widodo tiba di Bogor. Ya.", "[Joko Widodo PER] tiba di [Bogor LOC].\nYa.\n"
    assert "\x1b[32m\x1b[1m[Bogor" in on_a_terminal("tag", "--to", "pretty", stdin=text)
    assert on_a_terminal("tag", "--to", "pretty", stdin=text, NO_COLOR="1") == plain
    assert (
        run("tag", "--to", "pretty", stdin=text, env=os.environ | {"FORCE_COLOR": ""}).stdout
        == plain
    )
    assert run("tag", "-m", "pos", "--to", "pretty", stdin="Ia pergi.").stdout.startswith(
        "Ia/PRON pergi/VERB"
    )


@pytest.mark.parametrize(
    "call", [["tag", "--to", "pretty"], ["tag"], ["convert", "--to", "inline"], ["check"]]
)
def test_no_control_character_reaches_a_terminal(call):
    shown = on_a_terminal(*call, stdin=tagged(*["a\x1b]0;x\x07 b\x9b2J/B-PER"] * 2), NO_COLOR="1")
    assert "a\\u001b]0;x\\u0007" in shown
    assert shown.replace("\n", "").replace("\t", "").isprintable()
