"""The three forms of the CRF against a sum over every path."""

import copy
from itertools import pairwise, product

import numpy as np
import pytest
import torch

from idtools.core.arrays import bounds_of
from idtools.core.decoder import Decoder, Sweeps
from idtools.core.schemes import SCHEMES, legal_transitions
from idtools.neural.crf import CRF, padding_for
from idtools.neural.device import CPU

LENGTHS = [3, 1, 4, 2, 4]
BOUNDS = bounds_of(LENGTHS)


class Case:
    def __init__(self, scheme_name, learned, seed):
        random = np.random.default_rng(seed)
        self.scheme = SCHEMES.get(scheme_name)
        self.labels = self.scheme.labels(["A", "B"]) if self.scheme else ["X", "Y", "Z"]
        size = len(self.labels)
        self.emissions = random.normal(0, 2, (BOUNDS[-1], size)).astype(np.float32)
        self.transitions = random.normal(0, learned, (size + 1, size + 1)).astype(np.float32)
        self.legal = legal_transitions(self.labels, self.scheme)
        self.paths = [self._enumerate(self.emissions[a:b]) for a, b in pairwise(BOUNDS)]

    def _enumerate(self, emissions):
        """The probability of every legal path."""
        weights = {}
        for path in product(range(len(self.labels)), repeat=len(emissions)):
            steps = list(pairwise([-1, *path, -1]))
            if all(self.legal[step] for step in steps):
                score = sum(float(self.transitions[step]) for step in steps)
                weights[path] = np.exp(score + sum(map(float, emissions[range(len(path)), path])))
        total = sum(weights.values())
        return {path: weight / total for path, weight in weights.items()}

    def best(self):
        return [label for paths in self.paths for label in max(paths, key=paths.get)]

    def marginals(self):
        marginals = np.zeros(self.emissions.shape)
        for start, paths in zip(BOUNDS, self.paths, strict=False):
            for path, probability in paths.items():
                marginals[start + np.arange(len(path)), path] += probability
        return marginals

    def decoder(self):
        return Decoder(self.labels, self.scheme, self.transitions)

    def in_torch(self):
        crf = CRF(torch.from_numpy(self.legal))
        crf.transitions.data = torch.from_numpy(self.transitions)
        words, mask = padding_for(BOUNDS, CPU)
        return crf, torch.from_numpy(self.emissions)[words], words, mask


@pytest.fixture(
    scope="module",
    params=product([None, "bio", "iob1", "bioes"], [0, 1], [0, 1]),
    ids=lambda case: "-".join(map(str, case)),
)
def case(request):
    return Case(*request.param)


def test_viterbi(case):
    crf, emissions, _, mask = case.in_torch()
    assert case.decoder().best_paths(case.emissions, BOUNDS).tolist() == case.best()
    assert crf.viterbi(emissions, mask)[mask].tolist() == case.best()


def test_marginals(case):
    crf, emissions, _, mask = case.in_torch()
    found = np.exp(case.decoder().log_marginals(case.emissions, BOUNDS))
    np.testing.assert_allclose(found, case.marginals(), atol=1e-6)
    np.testing.assert_allclose(crf.marginals(emissions, mask)[mask], case.marginals(), atol=1e-5)


def test_likelihood(case):
    crf, emissions, words, mask = case.in_torch()
    chosen = [list(paths)[len(paths) // 2] for paths in case.paths]
    labels = torch.tensor([label for path in chosen for label in path])
    expected = [np.log(paths[path]) for paths, path in zip(case.paths, chosen, strict=True)]
    found = crf.log_likelihood(emissions, labels[words], mask)
    np.testing.assert_allclose(found.detach(), expected, atol=1e-4)


def in_triton(card, decoder, emissions, bounds):
    """The best paths and the sweeps."""
    from idtools.neural.crf_kernels import best_paths, sweeps

    given = list(map(card.upload, (emissions, bounds, decoder.transitions)))
    path, arrivals = card.download(best_paths(*given), sweeps(*given))()
    return path, Sweeps(arrivals[:, 0], arrivals[:, 1])


def marginals_of(sweeps, emissions, bounds):
    totals = sweeps.totals(emissions, bounds)
    return np.exp(sweeps.before + emissions + sweeps.after - totals[:, None])


def loss_and_gradients(crf, emissions, labels, bounds, device, dtype=torch.float32):
    crf = copy.deepcopy(crf).to(device.place, dtype)
    emissions = device.upload(emissions).to(dtype).requires_grad_()
    loss = crf.loss(emissions, device.upload(labels), bounds, device)
    found = loss.detach(), *torch.autograd.grad(0.5 * loss, [emissions, crf.transitions])
    return device.download(*found)()


def test_the_kernels(case, card):
    path, sweeps = in_triton(card, case.decoder(), case.emissions, BOUNDS)
    assert path.tolist() == case.best()
    found = marginals_of(sweeps, case.emissions, BOUNDS)
    np.testing.assert_allclose(found, case.marginals(), atol=1e-5)

    chosen = [list(paths)[len(paths) // 2] for paths in case.paths]
    given = case.in_torch()[0], case.emissions, np.concatenate(chosen), BOUNDS
    loss, *gradients = loss_and_gradients(*given, card)
    expected = -sum(np.log(paths[path]) for paths, path in zip(case.paths, chosen, strict=True))
    assert loss == pytest.approx(expected, abs=1e-4)
    for found, wanted in zip(gradients, loss_and_gradients(*given, CPU)[1:], strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("types", "lengths", "spread"),
    [(3, [1, 600], 30), (23, [17, 1, 40], 3), (63, [9, 2], 3), (64, [5, 3], 3), (2, [8], 300)],
    ids=["long", "47 tags", "127 tags", "too many tags for the kernels", "far-apart scores"],
)
def test_the_kernels_beyond_what_can_be_enumerated(card, types, lengths, spread):
    random = np.random.default_rng(types)
    labels, bounds = SCHEMES["bio"].labels([f"T{n}" for n in range(types)]), bounds_of(lengths)
    emissions = random.normal(50, spread, (bounds[-1], len(labels))).astype(np.float32)
    crf = CRF(torch.from_numpy(legal_transitions(labels, SCHEMES["bio"])))
    crf.transitions.data = torch.from_numpy(random.normal(0, 1, crf.legal.shape)).float()
    decoder = Decoder(labels, SCHEMES["bio"], crf.transitions.data.numpy())

    path = copy.deepcopy(crf).to(card.place).best_paths(card.upload(emissions), bounds, card)
    assert path.tolist() == decoder.best_paths(emissions, bounds).tolist()
    given = crf, emissions, decoder.best_paths(-emissions, bounds), bounds
    exact = loss_and_gradients(*given, CPU, torch.float64)
    for found, wanted in zip(loss_and_gradients(*given, card), exact, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-3, atol=1e-3)


def test_the_kernels_take_128_tags(card):
    random = np.random.default_rng(0)
    emissions, bounds = random.normal(0, 1, (6, 128)).astype(np.float32), bounds_of([6])
    emissions[2, 127] = 20
    decoder = Decoder(list(map(str, range(128))), None, random.normal(0, 1, (129, 129)))
    path, sweeps = in_triton(card, decoder, emissions, bounds)
    assert path[2] == 127
    assert path.tolist() == decoder.best_paths(emissions, bounds).tolist()
    expected = np.exp(decoder.log_marginals(emissions, bounds))
    np.testing.assert_allclose(marginals_of(sweeps, emissions, bounds), expected, atol=1e-5)


def segments(case, path):
    """For each word, its span with the tags in it, or outside spans its own place and tag."""
    found = []
    for place, label in enumerate(case.labels[label] for label in path):
        if found and label[:2] in ("I-", "E-") and found[-1][-1][1][1:] == label[1:]:
            found[-1].append((place, label))
        else:
            found.append([(place, label)])
    return [tuple(segment) for segment in found for _ in segment]


def test_confidence_is_the_probability_of_the_exact_span(case):
    expected = []
    for paths in case.paths:
        read = {path: segments(case, path) for path in paths}
        for place, segment in enumerate(read[max(paths, key=paths.get)]):
            expected.append(sum(paths[path] for path in paths if read[path][place] == segment))
    found = case.decoder().confidence(case.emissions, BOUNDS, np.array(case.best()))
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("scheme", "favoured", "expected"),
    [("bio", ["O", "I-LOC"], ["O", "B-LOC"]), ("bioes", ["O", "B-LOC"], ["O", "S-LOC"])],
)
def test_no_score_buys_an_illegal_sequence(card, scheme, favoured, expected):
    labels = SCHEMES[scheme].labels(["LOC"])
    emissions = np.zeros((2, len(labels)), np.float32)
    emissions[[0, 1], [labels.index(tag) for tag in expected]] = 1e3
    emissions[[0, 1], [labels.index(tag) for tag in favoured]] = 1e6
    decoder = Decoder(labels, SCHEMES[scheme], np.zeros((len(labels) + 1,) * 2))
    assert [labels[label] for label in decoder.best_paths(emissions, bounds_of([2]))] == expected
    path, _ = in_triton(card, decoder, emissions, bounds_of([2]))
    assert [labels[label] for label in path] == expected


def test_a_long_sentence_keeps_its_precision():
    labels = SCHEMES["bio"].labels(["A"])
    emissions = np.tile(np.array([[1000.0, 1000.01, 0]], np.float32), (3000, 1))
    decoder = Decoder(labels, SCHEMES["bio"], np.full((4, 4), 0.5))
    assert set(decoder.best_paths(emissions, bounds_of([3000]))) == {1}


@pytest.mark.parametrize("scheme_name", ["bio", "iob1", "bioes"])
@pytest.mark.parametrize("noise", [1, 3, 8])
def test_repairing_short_stretches_gives_the_best_path(scheme_name, noise):
    scheme, random = SCHEMES[scheme_name], np.random.default_rng(noise)
    decoder = Decoder.of_scheme(scheme.labels(["A", "B"]), scheme)
    bounds = bounds_of(random.integers(1, 15, 500))
    emissions = random.normal(0, noise, (bounds[-1], len(decoder.transitions) - 1))
    emissions[random.random(bounds[-1]) < 0.6, 0] += 3 + 2 * noise
    emissions = emissions.astype(np.float32)
    assert (decoder.best_paths(emissions, bounds) == decoder._viterbi(emissions, bounds)).all()
