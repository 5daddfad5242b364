"""id-translate, word by word."""

import gzip
import string

import numpy as np
import pytest
from support import failure, run, saved, tagged, untagged

from idtools.formats.dictionaries import read_dictionary
from idtools.formats.vectors import Vectors, read_vectors, write_vectors
from idtools.transfer.spaces import Csls, unit

PAIRS = [
    ("hospital", "rumah sakit"),
    ("visited", "mengunjungi"),
    ("germany", "jerman"),
    ("bush", "semak"),
    ("turkey", "kalkun"),
    ("turkey", "turki"),
    ("in", "di"),
    ("apple", "apel"),
    ("john", "yohanes"),
]


@pytest.fixture
def dictionary(tmp_path):
    return saved(tmp_path / "en-id.txt", "".join(f"{a} {b}\n" for a, b in PAIRS))


def translated(*options, stdin):
    return untagged(run("translate", *options, stdin=stdin).stdout)


def test_labels_are_copied_case_is_restored_and_names_stay_names(dictionary):
    source = tagged(
        "Bush/B-PER visited Germany/B-LOC and Turkey/B-LOC .",
        "Hospital in TURKEY/B-LOC",
        "John/B-PER VISITED Apple/B-ORG Hospital/I-ORG , Apple/B-ORG in Bush/B-LOC",
    )
    assert translated("--dictionary", dictionary, stdin=source) == [
        "Bush/B-PER mengunjungi Jerman/B-LOC and Turki/B-LOC .",
        "Rumah sakit di TURKI/B-LOC",
        "John/B-PER MENGUNJUNGI Apple/B-ORG Hospital/I-ORG , Apple/B-ORG di Bush/B-LOC",
    ]


def test_a_span_that_grows_or_shrinks_stays_legal_and_apart_from_its_neighbour(tmp_path):
    names = "America\tAmerika Serikat\nthe netherlands\tbelanda\nUnited Nations\tPBB\n"
    options = "--dictionary", saved(tmp_path / "names.tsv", names)
    iob1 = tagged("America/I-LOC The/B-LOC Netherlands/I-LOC x United/I-ORG Nations/I-ORG")
    assert translated(*options, stdin=iob1) == [
        "Amerika/B-LOC Serikat/I-LOC Belanda/B-LOC x PBB/B-ORG"
    ]
    bioes = tagged("America/S-LOC The/B-LOC Netherlands/E-LOC")
    assert translated(*options, stdin=bioes) == ["Amerika/B-LOC Serikat/E-LOC Belanda/S-LOC"]


def test_pos_tags_and_plain_text(dictionary):
    pos = tagged("Sari/PROPN visited/VERB hospital/NOUN in/ADP Germany/PROPN")
    assert translated("--dictionary", dictionary, stdin=pos) == [
        "Sari/PROPN mengunjungi/VERB rumah/NOUN sakit/NOUN di/ADP Jerman/PROPN"
    ]
    text = "We visited Bush in Germany.\n\nHospital in town\n"
    done = run("translate", "--dictionary", dictionary, "--to", "text", stdin=text)
    assert done.stdout == "We mengunjungi Bush di Jerman .\n\nRumah sakit di town\n"


@pytest.mark.parametrize("order", [1, -1])
def test_evidence_chooses_the_sense_whatever_the_order(tmp_path, order):
    senses = ["said said\n", "said bersabda\n", "said mengatakan\n"][::order]
    options = "--dictionary", saved(tmp_path / "d.txt", "".join(senses))
    assert translated(*options, stdin=tagged("Sari/B-PER said")) == ["Sari/B-PER mengatakan"]
    scripture = saved(tmp_path / "text.txt", "Lalu ia bersabda kepada mereka semua.\n" * 3)
    found = translated(*options, "--evidence", scripture, stdin=tagged("Sari/B-PER said"))
    assert found == ["Sari/B-PER bersabda"]


def test_dictionaries_combine_and_coverage_is_reported(dictionary, tmp_path):
    source = tagged("Sari/B-PER visited a hospital today , 2027")
    done = run("translate", "--dictionary", dictionary, stdin=source)
    assert done.stderr == "id-translate: coverage 50.0%: 2 of 4 ordinary words are unchanged\n"
    assert run("translate", "-q", "--dictionary", dictionary, stdin=source).stderr == ""
    more = saved(tmp_path / "more.txt", "a sebuah\ntoday hari ini\n")
    done = run("translate", "--dictionary", dictionary, "--dictionary", more, stdin=source)
    assert untagged(done.stdout) == ["Sari/B-PER mengunjungi sebuah rumah sakit hari ini , 2027"]
    assert done.stderr == ""


def test_a_pivot_chains_and_leaves_no_word_in_the_pivot_language(dictionary, tmp_path):
    spanish = saved(tmp_path / "es-en.txt", "visitó visited\nalemania germany\nayer yesterday\n")
    source = tagged("Ana/B-PER visitó Alemania/B-LOC ayer")
    assert translated("--pivot", spanish, dictionary, stdin=source) == [
        "Ana/B-PER mengunjungi Jerman/B-LOC ayer"
    ]
    assert "none of its translations" in failure("translate", "--pivot", dictionary, spanish)


@pytest.mark.parametrize(
    "text",
    [
        "hospital\trumah sakit\nin\tdi\n",
        "\ufeffhospital  rumah sakit \r\n\r\nin di",
        "Kamus\n# made by hand\nhospital,rumah sakit\n,\nin,di\n",
        '"hospital";"rumah sakit"\n"in";"di"\n',
        "hospital = rumah sakit\nin = di\n",
        "hospital - rumah sakit (n)\nin - di\n",
        "hospital -> rumah sakit\nin -> di\n",
        "Kamus, jilid 1\nEnglish,Indonesian\nhospital,rumah sakit\nin,di\n",
        '"hospital"\t"rumah sakit"\n"in"\t"di"\n',
        "1\thospital\trumah sakit\n2\tin\tdi\n",
        "hospital\tn\trumah sakit\nin\tprep\tdi\n",
        "hospital rumah sakit 12\nin di 7\n",
        "hospital rumah sakit 0.93\nin di 0.5\n",
        "hospital\trumah sakit\t0.9\nat\t\nin di\nat\t\n",
    ],
)
def test_word_lists_as_people_save_them(tmp_path, text):
    pairs = read_dictionary(str(saved(tmp_path / "d.txt", text)), "utf-8")
    assert pairs == [("hospital", "rumah sakit"), ("in", "di")]


@pytest.mark.parametrize("line", ["a,b,c", "a;b, c", "a\tb,c", "a b, c", "a: b/c", "a\tb\tc"])
def test_several_translations_on_a_line(tmp_path, line):
    assert read_dictionary(str(saved(tmp_path / "d", line)), "utf-8") == [("a", "b"), ("a", "c")]


def test_documents_go_on_and_one_output_has_one_scheme(dictionary, tmp_path):
    first = saved(tmp_path / "a", "-DOCSTART- O\n\nin O\nBogor B-LOC\n\n-DOCSTART- O\n")
    second = saved(tmp_path / "b", tagged("Sari/S-PER"))
    assert translated("--dictionary", dictionary, first, second, stdin="") == [
        *("-DOCSTART-", "di Bogor/B-LOC", "-DOCSTART-", "Sari/B-PER")
    ]


def test_short_lines_of_one_length_are_text(dictionary):
    text = "He lives in Bogor today\nShe lives in Medan today\n\nSari lives in Solo today\n"
    done = run("translate", "--dictionary", dictionary, "--to", "text", stdin=text)
    assert done.stdout == text.replace(" in ", " di ")


def test_bad_word_lists(tmp_path):
    def cause(content):
        return failure("translate", "--dictionary", saved(tmp_path / "d.txt", content))

    assert "d.txt:2: expected a word and its translation" in cause("in di\nalone\n")
    assert "has no pair" in cause("")
    assert "--dictionary-encoding" in cause("café kafe\n".encode("latin-1"))


def dictd(stem, entries):
    digits = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    index, body = "", b""
    for word, entry in entries.items():
        numbers = (digits[n // 64] + digits[n % 64] for n in (len(body), len(entry.encode())))
        index, body = index + "\t".join([word, *numbers]) + "\n", body + entry.encode()
    saved(stem.with_suffix(".dict.dz"), gzip.compress(body))
    return saved(stem.with_suffix(".index"), index)


def test_dictd_entries_give_their_translations_and_not_their_explanations(tmp_path):
    entries = {
        "00databaseinfo": "About\nthis dictionary\n",
        "egypt": "Egypt /é/ <pn>\nMesir\na country\n",
        "light": "light <n>\n1. cahaya, sinar (surya) 2.\nrays\n 3.\nglow\n2. lampu\nlamp\n",
        "huis": "huis <n>\n[[rumah|rumah(nya)]]\n1. een gebouw\n",
        "er": "er <suffix>\nlebih\n",
    }
    index = dictd(tmp_path / "eng-ind", entries)
    senses = [("light", own) for own in ("cahaya", "sinar", "lampu")]
    for name in index, index.with_suffix(".dict.dz"), index.with_suffix(""):
        assert read_dictionary(str(name), "utf-8") == [
            ("Egypt", "Mesir"),
            *senses,
            ("huis", "rumah"),
        ]
    saved(index, index.read_text() + "x\tZZ\tB\n")
    assert "eng-ind.index:6: this entry lies past the end" in failure(
        "translate", "--dictionary", index
    )


def space(path, words, table):
    write_vectors(path, Vectors(words, np.array(table, np.float32)))
    return path


def test_csls_is_exact_beyond_its_sample_and_shuns_hubs(monkeypatch):
    monkeypatch.setattr("idtools.transfer.spaces._SAMPLE", 20)
    monkeypatch.setattr("idtools.transfer.spaces._BLOCK_CELLS", 5000)
    sources, targets = (
        unit(own + 0.7) for own in np.random.default_rng(0).normal(size=(2, 400, 8))
    )
    cosines = sources @ targets.T
    expected = (2 * cosines - np.sort(cosines, 0)[-10:].mean(0)).argmax(1)
    assert (Csls(sources, targets, 2).nearest(sources) == expected).all()
    assert (expected != cosines.argmax(1)).mean() > 0.1


def test_vectors_translate_what_the_dictionary_lacks(dictionary, tmp_path):
    odd = "a\u00a0b\u0085c\u2028d"
    english = space(tmp_path / "en.vec", ["cat", "in", "japan", "paris", odd], np.eye(5))
    other = space(
        tmp_path / "id.vec",
        [odd, "london", "jepang", "pada", "kucing", "</s>"],
        [*np.eye(5)[::-1] + 0.1, np.eye(5)[0]],
    )
    assert read_vectors(english).words[-1] == odd
    source = tagged("Cat in Japan/B-LOC or Paris/B-LOC")
    assert translated("--vectors", english, other, stdin=source) == [
        "Kucing pada Jepang/B-LOC or Paris/B-LOC"
    ]
    assert translated("--vectors", english, other, "--dictionary", dictionary, stdin=source) == [
        "Kucing di Jepang/B-LOC or Paris/B-LOC"
    ]
    narrow = space(tmp_path / "narrow.vec", ["x"], [[1, 2]])
    assert "have 5 numbers" in failure("translate", "--vectors", english, narrow)


def test_a_fasttext_model_gives_an_unknown_word_a_vector(fasttext_file):
    [found] = translated(
        "--vectors", fasttext_file, fasttext_file, stdin=tagged("hujannya KPK/B-ORG")
    )
    assert found.split()[0] in map(str.lower, read_vectors(fasttext_file).words)


def spelt(number):
    return "".join(string.ascii_lowercase[int(digit)] for digit in str(number))


@pytest.mark.parametrize("by_dictionary", [True, False])
def test_map_finds_a_rotation_from_few_seeds_by_refining(tmp_path, by_dictionary):
    random = np.random.default_rng(0)
    table, seeds = random.normal(size=(400, 16)), 14
    turned = table @ np.linalg.qr(random.normal(size=(16, 16)))[0] + 0.3 * random.normal(
        size=table.shape
    )
    words = ["en" + spelt(number) for number in range(400)]
    others = ["id" + spelt(number) for number in range(400)]
    options = []
    if by_dictionary:
        pairs = "".join(f"{a.title()} {b}\n" for a, b in zip(words[:seeds], others, strict=False))
        options = ["--dictionary", saved(tmp_path / "seeds.txt", pairs)]
    else:
        others[:seeds] = words[:seeds]
    files = space(tmp_path / "en.vec", words, table), space(tmp_path / "id.vec", others, turned)

    def right(refinements):
        mapped = tmp_path / "mapped.vec"
        run("pretrain", "map", "-o", mapped, "--refinements", refinements, *options, *files)
        done = run(
            "translate", "--vectors", mapped, files[1], "--to", "text", stdin=" ".join(words)
        )
        return np.mean(np.array(done.stdout.split()) == others)

    assert right(0) < 0.9 < 0.97 < right(5)
    assert "one of the inputs" in failure("pretrain", "map", "-o", files[0], *options, *files)
