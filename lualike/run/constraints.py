"""Limits on measurements, and how far an evaluation misses them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..methods.strategy import misses
from ..model.kernels.draws import Array
from .outcomes import Measures

EQUAL = 1e-6  # equal limits allow this share of their size, or of 1 if that is more


class Constraints:
    """Each limit is a number, or an array with one for each cell of the measurement."""

    def __init__(self, limits: Mapping[str, Any]) -> None:
        if not isinstance(limits, Mapping):
            raise TypeError(f"constraints must be a dict, as in {{'ms': (None, 20)}}, got {limits!r}")
        self.limits = {name: checked_pair(name, pair) for name, pair in limits.items()}
        self.equalities = [name for name, (lo, hi) in self.limits.items() if (lo == hi).any()]
        # The first evaluation shows how many cells each measurement has. Each excess is then
        # sign * (cells[at] - limit), and is met at 0 or below, or else within its slack of 0.
        self.sizes: list[int] | None = None
        self.at = np.empty(0, np.intp)
        self.sign = self.limit = self.slack = np.empty(0)

    def cells(self, measures: Measures) -> list[float]:
        """One evaluation's limited measurements, end to end."""
        cells: list[float] = []
        sizes = []
        for name in self.limits:
            value = measures.get(name)
            cells += (part := [value] if type(value) is float else cells_of(measures, name).tolist())
            sizes.append(len(part))
        if self.sizes is None:
            self.lay_out(sizes)
        elif sizes != self.sizes:
            raise ValueError(f"the lengths of {list(self.limits)} changed from {self.sizes} to {sizes}")
        return cells

    def judge(self, cells: Sequence[list[float] | None]) -> tuple[list[Array | None], Array]:
        """From the `cells` of some evaluations: the excess of each, and how far it misses the limits in all.

        That is 0 if every limit is met, and +inf if a measurement is NaN. A failure has None and 0.
        """
        if self.sizes is None:
            return [None] * len(cells), np.zeros(len(cells))
        excess = self.sign * (stacked(cells, sum(self.sizes)).take(self.at, 1) - self.limit)
        missed = np.fmin(np.add.reduce(misses(excess, self.slack), 1), math.inf)
        each: list[Array | None] = [excess[k] for k in range(len(cells))]
        for k, some in enumerate(cells):
            if some is None:
                each[k], missed[k] = None, 0
        return each, missed

    def lay_out(self, sizes: list[int]) -> None:
        ends = []
        for (name, pair), size in zip(self.limits.items(), sizes, strict=True):
            if pair.shape[1] not in (1, size):
                raise ValueError(f"{name!r} has {size} cells, but its limits have {pair.shape[1]}")
            ends.append(np.broadcast_to(pair, (2, size)))
        lo, hi = np.concatenate(ends, axis=1)
        above, below = np.flatnonzero(hi < math.inf), np.flatnonzero((lo > -math.inf) & (lo < hi))
        self.at, self.limit = np.append(above, below), np.append(hi[above], lo[below])
        self.sign = np.append(np.ones(len(above)), -np.ones(len(below)))
        self.slack = EQUAL * np.maximum(abs(self.limit), 1) * (lo == hi)[self.at]
        self.sizes = sizes

    def described(self) -> dict[str, Any]:
        """As JSON can hold them, and as the constructor takes them."""
        ends = {name: np.where(np.isinf(pair), None, pair) for name, pair in self.limits.items()}  # type: ignore[call-overload]
        return {name: (pair[:, 0] if pair.shape[1] == 1 else pair).tolist() for name, pair in ends.items()}


def checked_pair(name: str, pair: Any) -> Array:
    """A row of lower limits above a row of upper ones."""
    try:
        lo, hi = (
            np.array([none if cell is None else cell + 0.0 for cell in np.atleast_1d(end).tolist()])
            for end, none in zip(pair, (-math.inf, math.inf), strict=True)
        )
        ends = np.array(np.broadcast_arrays(lo, hi), float)
        sound = isinstance(name, str) and bool(((lo <= hi) & (lo < math.inf) & (hi > -math.inf)).all())
    except (TypeError, ValueError):
        sound = False
    if not sound:
        wanted = "a measurement's name and a pair (lowest, highest), with None for no limit"
        raise ValueError(f"constraints must have {wanted}, got {name!r}: {pair!r}")
    return ends


def stacked(vectors: Sequence[Any], width: int) -> Array:
    """As the rows of one array, with a row of NaN for each None."""
    filled = [np.full(width, math.nan) if vector is None else vector for vector in vectors]
    return np.array(filled, float).reshape(len(filled), width)


def cells_of(measures: Measures, name: str) -> Array:
    if name not in measures:
        raise ValueError(f"there is no measurement {name!r} among {list(measures)}")
    value = measures[name]
    cells = np.array(math.nan if value is None else value, ndmin=1, copy=None)
    if cells.dtype.kind not in "fiub":
        raise TypeError(f"the measurement {name!r} must be a number or an array of numbers, got {value!r}")
    return cells.astype(float, copy=False)
