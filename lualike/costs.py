"""What f may return, and the refusal for anything else."""

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from .draws import Array


def cost_of(value: Any, point: Callable[[], Any]) -> float:
    """One real number. `point` gives the point for the error, as it was before f could change it."""
    number = value
    try:
        while isinstance(number, np.ndarray | list | tuple) and number is not np.ma.masked:
            [number] = number.flat if isinstance(number, np.ndarray) else number
        if number is np.ma.masked:
            return np.nan
        if not isinstance(number, str | bytes | bytearray | complex | np.complexfloating):
            return float(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise TypeError(f"a cost must be one real number, got {reprlib.repr(value)} at the point {point()!r}")


def costs_of(values: Any, n: int, point: Callable[[int], Any]) -> Array:
    """A new array of n real numbers."""
    if type(values) is np.ndarray and values.shape == (n,) and values.dtype.kind == "f":
        return values.astype(float)
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    if not isinstance(values, list | tuple):
        values = np.asarray(values)
    shape = values.shape if isinstance(values, np.ndarray) else (len(values),)
    if shape not in ((n,), (n, 1)) and (shape, n) != ((), 1):
        raise ValueError(f"{n} points need costs of shape ({n},), got shape {shape}: {reprlib.repr(values)}")
    cells = values.ravel().tolist() if isinstance(values, np.ndarray) else values
    if set(map(type, cells)) <= {float, np.float64}:
        return np.array(cells)
    return np.array([cost_of(cell, lambda: point(i)) for i, cell in enumerate(cells)])  # noqa: B023
