"""Refusals for bad options, each naming the option, its value and what would work."""

import math
import os
import sys
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np


def number(
    name: str, value: Any, wanted: str = "a finite number", ok: Callable[[float], bool] = math.isfinite
) -> float:
    if not isinstance(value, (float, int, Real)):  # in this order, because the last test is slow
        raise TypeError(f"{name} must be {wanted}, got {value!r}")
    if (isinstance(value, int) and abs(value) > sys.float_info.max) or not ok(float(value)):
        raise ValueError(f"{name} must be {wanted}, got {value!r}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if type(value) is float and 0 < value < math.inf:  # the usual case, at every step
        return value
    return number(name, value, "a finite number above 0", lambda v: 0 < v < math.inf)


def fraction(name: str, value: Any) -> float:
    if type(value) is float and 0 < value <= 1:  # the usual case, in every generation
        return value
    return number(name, value, "above 0 and at most 1", lambda v: 0 < v <= 1)


def count(name: str, value: Any, least: int = 1) -> int:
    """A whole number, which may be written as a float such as 1e6."""
    wanted = f"a whole number of at least {least}"
    if isinstance(value, bool):
        raise TypeError(f"{name} must be {wanted}, got {value!r}")
    number(name, value, wanted, lambda v: v >= least and (isinstance(value, Integral) or v.is_integer()))
    return int(value)


def seed(value: Any) -> int:
    """With None, a new one is drawn."""
    if not isinstance(value, Integral | None):
        raise TypeError(f"seed must be an int or None, got {value!r}")
    return int.from_bytes(os.urandom(4)) if value is None else int(value)


def draws(n: Any, rng: Any) -> int:
    """How many rows to draw, and what to draw them with."""
    if not isinstance(rng, np.random.Generator):
        raise TypeError(f"rng must be a NumPy Generator, such as numpy.random.default_rng(0), got {rng!r}")
    return n if type(n) is int and n >= 0 else count("n", n, least=0)


def function(name: str, value: Any, wanted: str = "a function") -> None:
    if not callable(value):
        raise TypeError(f"{name} must be {wanted}, got {value!r}")


def exception_types(name: str, value: Any) -> tuple[type[BaseException], ...]:
    types = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in types):
        raise TypeError(f"{name} must be an exception type or a tuple of them, got {value!r}")
    return types
