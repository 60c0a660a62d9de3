"""Evaluates arithmetic expression trees, exactly where possible and with size limits."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from services.brain.skill import Cannot

# The limit on a numerator or denominator, so that no step is slow.
_MAX_BITS = 1024
_TOO_BIG = "That number is too big for me to work out."
_TOO_SMALL = "That number is too small for me to work out."
_BY_ZERO = "You can't divide by zero."


@dataclass(frozen=True)
class Value:
    """A number, and whether it is exact."""

    number: Fraction
    exact: bool = True


@dataclass(frozen=True)
class Operation:
    """An operator and its operands."""

    name: str  # a key of _OPERATIONS
    operands: tuple["Tree", ...]


Tree = Value | Operation


def evaluate(tree: Tree) -> Value:
    if isinstance(tree, Value):
        return _bounded(tree)
    operands = [evaluate(operand) for operand in tree.operands]
    try:
        result = _OPERATIONS[tree.name](*(operand.number for operand in operands))
        exact = isinstance(result, Fraction) and all(operand.exact for operand in operands)
        return _bounded(Value(Fraction(result), exact))
    except ZeroDivisionError:
        raise Cannot(_BY_ZERO) from None
    except OverflowError:
        raise Cannot(_TOO_BIG) from None


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _bounded(value: Value) -> Value:
    if _bits(value.number) <= _MAX_BITS:
        return value
    if not 2**-900 < abs(value.number) < 2**1000:
        raise Cannot(_TOO_BIG if abs(value.number) > 1 else _TOO_SMALL)
    return Value(Fraction(float(value.number)), exact=False)


def _power(base: Fraction, exponent: Fraction) -> Fraction | float:
    if base < 0 and exponent.denominator % 2 == 0:
        raise Cannot("A negative number has no real root like that.")
    sign = -1 if base < 0 and exponent.numerator % 2 else 1
    root = _exact_root(abs(base), exponent.denominator)
    if root is not None and (
        root in (0, 1) or _bits(root) * abs(exponent.numerator) <= 2 * _MAX_BITS
    ):
        return Fraction(sign * root**exponent.numerator)
    if not (near := math.pow(abs(base), exponent)):
        raise Cannot(_TOO_SMALL)
    return sign * near


def _exact_root(number: Fraction, degree: int) -> Fraction | None:
    above, below = (_whole_root(part, degree) for part in number.as_integer_ratio())
    return None if above is None or below is None else Fraction(above, below)


def _whole_root(number: int, degree: int) -> int | None:
    if number < 2 or degree == 1:
        return number
    if degree > number.bit_length():
        return None
    root: int = 1 << -(-number.bit_length() // degree)
    while (nearer := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = nearer
    return root if root**degree == number else None


def _factorial(number: Fraction) -> Fraction:
    if number < 0 or number.denominator != 1:
        raise Cannot("Only whole numbers, from zero up, have a factorial.")
    if number > _MAX_BITS:
        raise Cannot(_TOO_BIG)
    return Fraction(math.factorial(int(number)))


_OPERATIONS: dict[str, Callable[..., Fraction | float]] = {
    "plus": lambda a, b: a + b,
    "minus": lambda a, b: a - b,
    "times": lambda a, b: a * b,
    "divided by": lambda a, b: a / b,
    "mod": lambda a, b: a % b,
    "to the power of": _power,
    "root": lambda degree, a: _power(a, 1 / degree),
    "negative": lambda a: -a,
    "percent": lambda a: a / 100,
    "increase": lambda a, share: a * (1 + share),
    "decrease": lambda a, share: a * (1 - share),
    "size": abs,
    "factorial": _factorial,
}
