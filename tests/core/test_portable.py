"""The portable functions agree with the C library's, and give the same bits compiled as in Python."""

import math

import numpy as np
import pytest

from balance.core.compile import kernel
from balance.core.portable import cos_sin, exp, log, power

DRAWS = np.random.default_rng(1).random(2000).tolist()


def test_they_agree_with_the_c_library():
    for draw in DRAWS:
        for x in (draw - 0.5, 1400 * draw - 700):
            assert exp(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)
        for x in (draw, 1 + draw / 1e6, 10 ** (600 * draw - 300)):
            assert log(x) == pytest.approx(math.log(x), rel=1e-15, abs=0)
        assert power(5 * draw, 1.7) == pytest.approx((5 * draw) ** 1.7, rel=1e-14, abs=0)
        angle = math.tau * (2 * draw - 1)
        assert cos_sin(2 * draw - 1) == pytest.approx((math.cos(angle), math.sin(angle)), abs=1e-15)


def test_exact_values_and_ends():
    assert [exp(0), exp(-1e9), exp(-math.inf), exp(1e9)] == [1, 0, 0, math.inf]
    assert [log(1), log(0), power(0, 2.5), power(0, 0), power(1, 9.5)] == [0, -math.inf, 0, 1, 1]
    assert all(map(math.isnan, [log(-1), log(math.nan), exp(math.nan)]))
    assert [cos_sin(quarter / 4) for quarter in range(-1, 4)] == [(0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)]


def _all_of(x):
    return exp(40 * x - 20), log(x), power(x, 0.37), cos_sin(x)


def test_compiled_code_gives_the_bits_that_python_gives():
    compiled = kernel(_all_of)
    assert [compiled(draw) for draw in DRAWS] == [_all_of(draw) for draw in DRAWS]
