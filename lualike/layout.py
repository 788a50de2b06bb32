"""What never changes about a model's columns (kinds, ranges, symbols), held as arrays."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import INT, Bounded
from .data import NUM, SYM, TRI
from .draws import Array

Index = NDArray[np.intp]


def ends(col: Any) -> tuple[float, float, float, float]:
    """A column's least and greatest cell, then the interval that it covers in the units of mu."""
    if isinstance(col, Bounded):
        return col.lo, col.hi, *col.span()
    if isinstance(col, TRI):
        return col.lo, col.hi, col.lo, col.hi
    if isinstance(col, SYM):
        return 0, len(col.has) - 1, -0.5, len(col.has) - 0.5
    if isinstance(col, NUM):
        return -math.inf, math.inf, -math.inf, math.inf
    raise TypeError(f"expected a NUM, REAL, INT, TRI or SYM column, got {col!r}")


def peak(col: Any) -> float:
    """Where a TRI's peak lies in its range, from 0 to 1."""
    return float((col.mid - col.lo) / (col.hi - col.lo)) if isinstance(col, TRI) and col.lo < col.hi else 0


def detached(col: Any) -> Any:
    """A copy of a column that shares nothing with it but the symbols themselves."""
    new = copy.copy(col)
    if isinstance(col, SYM):
        new.has = dict(col.has)
    return new


class Layout:
    """Shared by a model and every model made from it.

    A row is in the user's units. `inward` takes it to the units of mu and sd, which differ only in log
    columns, and `outward` brings it back as a valid row.
    """

    def __init__(self, columns: Sequence[Any], names: Sequence[Any] | None) -> None:
        self.lo, self.hi, self.low, self.high = np.array([*map(ends, columns)], float).reshape(-1, 4).T.copy()
        self.columns = [detached(col) for col in columns]
        self.names = names
        self.d = len(columns)
        self.logs = np.flatnonzero([isinstance(col, Bounded) and col.log for col in columns])
        self.syms = np.flatnonzero([isinstance(col, SYM) for col in columns])
        self.tris = np.flatnonzero([isinstance(col, TRI) for col in columns])
        self.peaks = np.array([peak(col) for col in columns])
        self.whole = np.array([isinstance(col, INT | SYM) for col in columns], bool)
        self.discrete = bool(self.whole.any())
        self.bounded = bool(np.isfinite(self.lo).any())
        self.free = np.flatnonzero(self.lo < self.hi)
        # Every SYM's shares lie end to end in one array. `first` is where each column's begin.
        self.sizes: Index = (self.hi[self.syms] + 1).astype(np.intp)
        self.first: Index = np.cumsum(self.sizes) - self.sizes
        self.symbols = int(self.sizes.sum())
        self.log_limit = self.high[self.logs] + 1e-13  # just past hi, so exp cannot overflow or fall short

    def label(self, j: int) -> str:
        return f"column {j if self.names is None else self.names[j]!r}"

    def inward(self, rows: Array) -> Array:
        """In place."""
        if self.logs.size:
            rows[:, self.logs] = np.log(rows.take(self.logs, 1))
        return rows

    def outward(self, rows: Array) -> Array:
        """In place."""
        if self.logs.size:
            rows[:, self.logs] = np.exp(np.minimum(rows.take(self.logs, 1), self.log_limit))
        return self.repair(rows)

    def repair(self, rows: Array) -> Array:
        """In place: round the whole-numbered columns and bring every cell into its range."""
        if self.discrete:
            np.copyto(rows, np.rint(rows), where=self.whole)
        if self.bounded:
            np.maximum(rows, self.lo, out=rows)
            np.minimum(rows, self.hi, out=rows)
        return rows
