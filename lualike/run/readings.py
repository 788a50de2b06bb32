"""The forms that a cost or a measurement may take. Anything else raises, and `Goal` says where."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..model.kernels.draws import Array
from .outcomes import Measures


def number_in(value: Any) -> float:
    if isinstance(value, int | float | np.integer | np.floating):
        return float(value)
    if isinstance(value, np.ndarray | list | tuple):
        if value is np.ma.masked:
            return math.nan
        [only] = value.flat if isinstance(value, np.ndarray) else value
        return number_in(only)
    if isinstance(value, str | bytes | bytearray | complex | np.complexfloating):
        raise TypeError
    if getattr(value, "shape", None) == (1,):  # another library's array, which float() may refuse
        return number_in(next(iter(value)))
    return float(value)


def measures_in(returned: Mapping[Any, Any]) -> Measures:
    """A copy that f cannot change later, and that JSON can hold."""
    measures = {}
    for name, value in returned.items():
        if not isinstance(name, str):
            raise TypeError(f"a measurement's name must be text, got {name!r}")
        try:
            measures[name] = value if type(value) in (float, int, str, bool) else measure_in(value)
        except (TypeError, ValueError, OverflowError):
            wanted = "a number, a text, a boolean, None or a 1-D array"
            raise TypeError(f"the measurement {name!r} must be {wanted}, got {reprlib.repr(value)}") from None
    return measures


def measure_in(value: Any) -> Any:
    if isinstance(value, float):  # such as NumPy's float64
        return float(value)
    if isinstance(value, np.generic | np.ndarray) and not value.ndim and value is not np.ma.masked:
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if not np.ndim(value):
        return number_in(value)
    array = np.ma.filled(value.astype(float), math.nan) if np.ma.is_masked(value) else np.array(value)
    if array.ndim != 1 or array.dtype.kind not in "biufU":
        raise TypeError
    return array.astype(float, copy=False) if array.dtype.kind == "f" else array


def one_each(values: Any, n: int, vectors: bool = False) -> Array | list[Any]:
    """What a vectorized f gave for n points, as an array of costs, or else as a list of one thing each."""
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        return rows_of(dict(values.items()), n)
    if not isinstance(values, list | tuple):
        values = np.asanyarray(list(values) if hasattr(values, "__next__") else values)
    shape = values.shape if isinstance(values, np.ndarray) else (len(values),)
    if vectors and shape[:1] == (n,):
        return list(values)
    if shape not in ((n,), (n, 1)) and (shape, n) != ((), 1):
        raise ValueError(f"{n} points need costs of shape ({n},), got shape {shape}: {reprlib.repr(values)}")
    if not isinstance(values, np.ndarray):
        return np.array(values, float) if set(map(type, values)) <= {float, np.float64} else list(values)
    if values.dtype.kind in "fiub":
        return np.array(np.ma.filled(values.astype(float), math.nan)).ravel()
    return list(values.flat)


def rows_of(table: dict[Any, Any], n: int) -> list[dict[Any, Any]]:
    """A dict of arrays as n dicts."""
    for name, cells in table.items():
        if isinstance(cells, str) or not (np.iterable(cells) and len(list(cells)) == n):
            raise ValueError(f"{n} points need {n} values of {name!r}, got {reprlib.repr(cells)}")
    columns = [cells.tolist() if getattr(cells, "ndim", 0) == 1 else cells for cells in table.values()]
    return [dict(zip(table, cells, strict=True)) for cells in zip(*columns, strict=True)] or [{}] * n
