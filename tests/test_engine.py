"""The CPU engine, under both architectures."""

import random
import zlib
from itertools import pairwise, product
from string import ascii_lowercase

import numpy as np
import pytest
from support import assert_same_without_vnni, invented_corpus
from tokenizers import Tokenizer

import idtools
from idtools.core.arrays import bounds_of
from idtools.core.block import Block
from idtools.core.machine import cgroup_quotas
from idtools.engine.batching import cut_windows
from idtools.engine.cpu import CpuTagger
from idtools.engine.cuda.batches import SIZES, TILE, PackedSubwords
from idtools.engine.features import RESERVED_ROWS, Vocabulary, feature_keys
from idtools.engine.packing import Packing, summed_rows
from idtools.engine.runtime import Graph
from idtools.engine.subwords import PaddedSubwords, Subwords
from idtools.engine.type_cache import TypeCache
from idtools.formats.conll import read_columns
from idtools.formats.layout import Layout
from idtools.formats.model_folder import GRAPH, TOKENIZER

SENTENCES = [[row[0] for row in sentence] for sentence in invented_corpus(300, 5)]
ODD_WORDS = [
    "\u00ad",
    "\u200b",
    "",
    " ",
    "<s>",
    "</s>",
    "[SEP]",
    "<mask>",
    "x" * 5000,
    "\U0001f600",
    "-",
    "İ",
]


def emissions(tagger, sentences):
    return next(tagger.emissions([Block.of(sentences)]))[1]


def test_int8_follows_the_torch_network(model):
    fast, exact = (
        emissions(idtools.load(model, precision=precision), SENTENCES)
        for precision in ("int8", "fp32")
    )
    assert np.mean(fast.argmax(1) == exact.argmax(1)) > 0.995
    assert 0 < np.abs(fast - exact).mean() < 0.03 * exact.std()


def test_the_kernels_for_cpus_without_vnni_give_the_same_scores(model):
    assert_same_without_vnni(model)
    assert_same_without_vnni("ner")


def test_scores_do_not_depend_on_the_batch_or_the_cores(model):
    draw = random.Random(0)
    words = [word for sentence in SENTENCES for word in sentence] + ODD_WORDS
    crowd = [draw.choices(words, k=draw.randint(1, 30)) for _ in range(10_000)]
    among = Block.of(crowd).split(list(emissions(idtools.load(model, threads=4), crowd)))
    tagger = idtools.load(model, threads=1)
    for place in range(0, len(crowd), 100):
        np.testing.assert_array_equal(emissions(tagger, [crowd[place]]), among[place])


@pytest.mark.parametrize("odd", ODD_WORDS, ids=lambda word: ascii(word[:9]))
def test_an_odd_word_gets_a_tag_and_shifts_no_other(model, odd):
    tagger = idtools.load(model)
    [tags] = tagger.tag([["Sari", "tiba", odd, "di", "Medan", "."]])
    assert (len(tags), tags[0], tags[4]) == (6, "B-PER", "B-LOC")
    assert len(tagger.tag([[odd]])[0]) == 1


def test_a_sentence_longer_than_the_window(model):
    [tags] = idtools.load(model).tag([["dan"] * 5000 + ["tiba", "di", "Surabaya", "."]])
    assert (len(tags), tags[-2]) == (5004, "B-LOC")


def test_windows_change_nothing_for_the_compact_model(compact_model):
    whole = idtools.load(compact_model)
    folder = whole.folder
    describe = summed_rows(Vocabulary(folder.tensor("keys")), folder.tensor("table"))
    narrow = Packing(describe, folder.manifest.network["dilations"], budget=50)
    cut = CpuTagger(folder, "int8", narrow, Graph(folder.path / GRAPH))
    long = [[word for sentence in SENTENCES[:100] for word in sentence]]
    np.testing.assert_array_equal(emissions(cut, long), emissions(whole, long))


def test_windows_keep_each_word_once_with_context():
    random = np.random.default_rng(0)
    bounds = bounds_of([1, 300, 5, 41, 1000])
    offsets = bounds_of(random.integers(1, 9, bounds[-1]))
    windows = cut_windows(bounds, offsets, limit=60, margin=10)
    assert sorted(windows.kept()[0]) == list(range(bounds[-1]))
    assert (offsets[windows.stops] - offsets[windows.starts]).max() <= 60
    for start, stop, kept_start, kept_stop in zip(*windows, strict=True):
        assert any(a <= start and stop <= b for a, b in pairwise(bounds))
        assert start < kept_start or start in bounds
        assert kept_stop < stop or stop in bounds


@pytest.mark.parametrize(
    ("kind", "size"),
    [(Subwords, ()), (PaddedSubwords, ()), (PaddedSubwords, (130,)), (PackedSubwords, ())],
)
def test_each_word_is_scored_at_its_own_first_subword(transformer_model, kind, size):
    tokenizer = Tokenizer.from_file(str(transformer_model / TOKENIZER))
    block = Block.of([["di", "\u00ad", "<s>", "Medan", "xyz"] * 30, ["Sari"], ["</s>", "tiba"]])
    expected = {"\u00ad": "<unk>", "<s>": "\u2581", "</s>": "\u2581", "xyz": "\u2581"}
    seen = []
    for batch in kind(tokenizer, 64, *size).batches(block):
        ids = batch.inputs[0]
        assert ids.size <= min(size, default=np.inf)
        if kind is not PackedSubwords:
            assert ((ids == 0).sum(1) == 1).all()
            assert ((ids == 2).sum(1) == 1).all()
        for word, id_ in zip(batch.words, ids.ravel()[batch.picks], strict=True):
            token = block.tokens[word]
            assert tokenizer.id_to_token(id_) == expected.get(token, "\u2581" + token)
        seen += batch.words.tolist()
    assert sorted(seen) == list(range(len(block.tokens)))


@pytest.mark.parametrize("longest", [1, 12, 300])
def test_packed_batches_have_few_sizes_and_tiles_that_cover_each_window(transformer_model, longest):
    draw = random.Random(0)
    words = [word for sentence in SENTENCES for word in sentence]
    block = Block.of(draw.choices(words, k=draw.randint(1, longest)) for _ in range(3000))
    tokenizer = Tokenizer.from_file(str(transformer_model / TOKENIZER))
    batches = list(PackedSubwords(tokenizer, 64).batches(block))
    assert [len(batch.inputs[0]) for batch in batches[:-1]] == [SIZES[-1]] * (len(batches) - 1)
    assert len(batches[-1].inputs[0]) in SIZES
    assert sorted(np.concatenate([batch.words for batch in batches])) == list(range(block.size))
    for (ids, places, tiles), picks, _ in batches:
        tiles = tiles[tiles[:, 1] < tiles[:, 2]]
        rows = [row for first, _, end in tiles for row in range(first, min(first + TILE, end))]
        assert rows == list(range(len(rows)))
        assert picks.max() < len(rows)
        assert (ids[tiles[:, 1]] == 0).all()
        assert (ids[tiles[:, 2] - 1] == 2).all()
        assert (places[tiles[:, 2] - 1] == tiles[:, 2] - 1 - tiles[:, 1]).all()


def test_a_words_features_do_not_depend_on_its_neighbours():
    words = [*ODD_WORDS, "Jokowi-JK", "aaa", "aaa-", "(KPK)", "a", "aa", "2024"]
    np.testing.assert_array_equal(
        feature_keys(words), np.vstack([feature_keys([word]) for word in words])
    )


def test_case_brackets_and_accents_change_only_the_shape():
    keys = feature_keys(["josé", "JOSÉ", "(José)", "jose\u0301"])
    assert (keys[:, :-1] == keys[0, :-1]).all()
    assert len(set(keys[:, -1])) == 3


def from_bytes(words):
    return next(read_columns(["\n".join(words) + "\n"], Layout(), "in"))


@pytest.mark.parametrize("block_of", [lambda words: Block.of([words]), from_bytes])
def test_the_type_cache_is_bounded_and_computes_a_type_once(block_of):
    computed = []

    def checksums(words):
        computed.extend(words)
        return np.array([[zlib.crc32(word.encode())] for word in words])

    cache = TypeCache(checksums, capacity=100)

    def check(words):
        assert cache(block_of(words)).ravel().tolist() == [zlib.crc32(w.encode()) for w in words]

    check(["bb", "c", "bb"])
    check(["c", "ddd"])
    assert computed[1:] == ["bb", "c", "ddd"]
    alike = ["a" * size + end for size in range(20) for end in ("a", "b", "\u00e9")]
    for start in range(0, 5000, 50):
        check([*map(str, range(start, start + 20)), *alike])
        check(alike)
        assert len(cache) <= 180


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/a/b\n", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, [2]),
        ("0::/\n", {"cpu.max": "50000 100000"}, [1]),
        (
            "3:cpu,cpuacct:/x\n1:memory:/x\n",
            {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"},
            [3],
        ),
        ("3:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, []),
    ],
)
def test_cgroup_quotas(tmp_path, membership, files, expected):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cgroup_quotas(tmp_path / "membership", tmp_path) == expected


def test_features_that_share_a_slot_each_have_a_row():
    words = ["kata" + "".join(letters) for letters in product(ascii_lowercase, repeat=3)]
    keys = np.unique(feature_keys(words)[:, 0])
    assert len(np.unique(keys >> 12)) < len(keys)
    vocabulary = Vocabulary(np.append(np.zeros(RESERVED_ROWS, np.uint32), keys))
    assert (vocabulary.keys[vocabulary.rows(words)[:, 0]] == feature_keys(words)[:, 0]).all()
    assert not vocabulary.rows([f"lain{word}" for word in words])[:, 0].any()
