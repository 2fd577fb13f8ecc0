"""Elementary functions that give the same bits on every machine, for rules and kernels.

IEEE 754 fixes the results of + - * / and sqrt, but each C library rounds exp, log, pow, sin and cos in its own
way, and a difference in the last bit can change a whole run. These use range reduction and a Taylor series, and are
accurate to a few units in the last place.
"""

import math

from balance.core.compile import inlined_rule, rule

# The natural logarithm of 2 in two parts. The first ends in zero bits, so its whole multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_LOG2_E = 1.4426950408889634
_ROOT_HALF = math.sqrt(0.5)
_EXP_UNDERFLOW, _EXP_OVERFLOW = -746.0, 709.78

# Taylor coefficients, highest power first.
_EXP = tuple(1 / math.factorial(n) for n in range(13, -1, -1))
_ATANH = tuple(1 / (2 * n + 1) for n in range(10, -1, -1))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, -1, -1))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, -1, -1))


@inlined_rule
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@rule
def exp(x: float) -> float:
    """Raise e to the power `x`."""
    if not _EXP_UNDERFLOW < x < _EXP_OVERFLOW:
        return 0.0 if x < 0 else x * math.inf
    doublings = math.floor(x * _LOG2_E + 0.5)
    return math.ldexp(_polynomial(_EXP, x - doublings * _LN2_HIGH - doublings * _LN2_LOW), doublings)


@rule
def log(x: float) -> float:
    """Take the natural logarithm of a finite `x`. It is minus infinity at 0, and NaN below."""
    if not x > 0:
        return -math.inf if x == 0 else math.nan
    mantissa, exponent = math.frexp(float(x))
    if mantissa < _ROOT_HALF:
        mantissa, exponent = 2 * mantissa, exponent - 1
    ratio = (mantissa - 1) / (mantissa + 1)
    return exponent * _LN2_HIGH + (2 * ratio * _polynomial(_ATANH, ratio * ratio) + exponent * _LN2_LOW)


@rule
def power(base: float, exponent: float) -> float:
    """Raise a `base` of at least 0 to any power. The error grows with the logarithm of the result."""
    return 1.0 if exponent == 0 else exp(exponent * log(base))


@rule
def cos_sin(turns: float) -> tuple[float, float]:
    """Give the cosine and sine of an angle in whole turns: 0.25 is a right angle."""
    quarters = math.floor(4 * turns + 0.5)
    angle = (turns - quarters / 4) * math.tau
    cos, sin = _polynomial(_COS, angle * angle), angle * _polynomial(_SIN, angle * angle)
    if quarters & 1:
        cos, sin = -sin, cos
    return (-cos, -sin) if quarters & 2 else (cos, sin)
