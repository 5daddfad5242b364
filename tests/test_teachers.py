import numpy as np

import idtools
from idtools.core.block import Block
from idtools.training.teachers import verdicts


def probabilities(teachers, blocks):
    return np.exp(verdicts(teachers, blocks, vote=False)[0].log_probabilities)


def test_soft_labels_are_the_teachers_mean_and_are_worked_out_once(
    compact_model, transformer_model
):
    teachers = [idtools.load(compact_model), idtools.load(transformer_model)]
    blocks = [Block.of([["Wati", "ke", "Contoh"], ["Maju"]]), Block.of([["Barat", "Santoso"]])]
    each = [probabilities([teacher], blocks) for teacher in teachers]
    for teacher, found in zip(teachers, each, strict=True):
        emissions = next(teacher.emissions(blocks))[1]
        expected = np.exp(teacher.decoder.log_marginals(emissions, blocks[0].bounds))
        np.testing.assert_allclose(found, expected, atol=2e-3)
        teacher.decoder = None  # any further labelling would fail
    np.testing.assert_allclose(probabilities(teachers, blocks), np.mean(each, 0), atol=2e-3)
