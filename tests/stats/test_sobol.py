import numpy as np
import pytest

from balance.stats.sobol import sobol


def ishigami(fractions):
    x, y, z = (np.pi * (2 * fractions - 1)).transpose(2, 0, 1)
    return np.stack([np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x)] * 2, axis=-1)


def test_indices_of_the_ishigami_function():
    first_x, first_y, both_xz = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * np.pi**8 * 8 / 225
    exact = np.array([(first_x, first_x + both_xz), (first_y, first_y), (0, both_xz)]) / (
        first_x + first_y + both_xz
    )
    for found, truths in zip(sobol(ishigami, 3, 2048, seed=1), exact, strict=True):
        for index, truth in zip(found, truths, strict=True):
            assert index.estimate == pytest.approx(truth, abs=0.03)
            assert index.low <= truth < index.high < index.low + 0.2


def test_the_same_seed_gives_the_same_intervals():
    assert sobol(ishigami, 3, 16, seed=5) == sobol(ishigami, 3, 16, seed=5)


def test_a_single_input_explains_everything():
    ((first, total),) = sobol(lambda fractions: fractions[..., [0, 0]] ** 2, 1, 256, seed=1)
    assert (first.estimate, total.estimate) == pytest.approx((1, 1), abs=0.05)
