"""The continuous parts see the archive through a Trials: the active reals of one base row."""

import math
from collections.abc import Generator
from typing import TypeVar

import numpy as np

from ...model.kernels.draws import Array
from ...model.kernels.layout import Index
from .archive import Archive
from .cube import SPREAD, Cube

Value = TypeVar("Value")
Part = Generator[tuple[Array, object], Array, Value]  # a piece of a method, to be run with `yield from`

FARTHEST = 1e40  # a NUM's limit: past where the driver calls a run diverged, and far from overflow
TOO_WIDE = 10_000, 50  # a range over a cell's size: without a start, and with one
CHEAP_BATCH = 16  # the fewest rows worth a call to a vectorized f
CHUNK_CELLS = 2**17  # in one batch of `along`, so that memory stays linear in d


def reals(archive: Archive, row: Array) -> Index:
    layout = archive.layout
    return layout.free.compress((layout.active(row) & ~layout.whole)[layout.free])


class Trials:
    """Points are in the coordinates of `cube`. The best is the best that was measured through this object.

    The base row is the origin, and the unit is a column's range. But a range may be far wider than the row's
    own size, as when bounds only rule out nonsense. Then, if `narrow`, the unit follows that size.
    """

    def __init__(self, archive: Archive, row: Array, cost: float, narrow: bool = True) -> None:
        self.archive, self.rng, self.base = archive, archive.rng, row
        self.batch = max(archive.batch, CHEAP_BATCH * archive.brief.cheap)
        whole = Cube(archive.brief.model, reals(archive, row))
        self.d, self.ranges = whole.d, whole.width
        self.others = np.flatnonzero(archive.layout.whole)  # which keep the base row's cells
        cells = archive.layout.inward(row[None].copy())[0, whole.columns]
        size = np.maximum(abs(cells), 1)
        too_wide = narrow & whole.bounded & (whole.width > size * TOO_WIDE[len(archive.brief.starts) > 0])
        widths = np.maximum(
            whole.width, abs(cells - whole.centre)
        )  # a NUM that has gone far takes long steps
        self.cube = whole.around(row, np.where(too_wide, size / SPREAD, widths))
        self.lo, self.hi = np.maximum(self.cube.lo, -FARTHEST), np.minimum(self.cube.hi, FARTHEST)
        ranged = whole.bounded & ~too_wide
        self.box = self.clip(np.where(ranged, [self.lo, self.hi], [[-0.5], [0.5]]))  # where to look first
        self.rugged = self.smooth = False  # until a local search finds the cost to be so
        self.best, self.best_point = cost, np.zeros(self.d)

    def clip(self, points: Array) -> Array:
        """Also replaces NaN, so no slip in a part's arithmetic can reach f."""
        return np.fmin(np.fmax(points, self.lo), self.hi)

    def rows(self, points: Array) -> Array:
        return self.cube.rows(points, self.base)

    def holds(self, row: Array) -> bool:
        """Whether a row differs from the base row only in its reals."""
        return not len(self.others) or bool((row == self.base)[self.others].all())

    def measure(self, points: Array) -> Part[Array]:
        points = self.clip(points)
        costs = yield self.rows(points), None
        self.note(points[i := costs.argmin()], costs.item(i))
        return costs

    def note(self, point: Array, cost: float) -> None:
        if cost < self.best:
            self.best, self.best_point = cost, point

    def along(self, base: Array, cells: Array, columns: Index | None = None) -> Part[Array]:
        """For each column j (or each of `columns`), the cost of `base` with its j-th cell set to cells[j]."""
        columns = np.arange(self.d) if columns is None else columns
        size, costs = CHUNK_CELLS // self.d or 1, []
        for first in range(0, len(columns), size):
            at = columns[first : first + size]
            points = base[None].repeat(len(at), 0)
            points[np.arange(len(at)), at] = cells[at]
            costs.append((yield from self.measure(points)))
        return np.concatenate(costs)

    def anywhere(self) -> Array:
        """A uniform point. Once anything works it avoids the very edge, where half of any step is lost."""
        (low, high), edge = self.box, 0.1 * (self.archive.best < math.inf)
        return np.asarray(low + (high - low) * self.rng.uniform(edge, 1 - edge, self.d))
