"""Rows as the Gaussian process sees them: coordinates to measure distance in, then a basis for each column.

The constants of the guide were settled on the problems that docs/benchmarks.md lists as tuned.
"""

import math

import numpy as np

from ....model.kernels.draws import Array
from ..cube import Cube

WIDE = 10  # an integer with this many steps is modelled like a real
# Much can happen at the very end of a range (a momentum near 1, a decay near 0). So each end of a wide column
# has a coordinate of its own, which falls by a factor of e in 1/SHARPNESS of the range.
SHARPNESS, END_HEIGHT = 16, 0.3
# A column's own effect is a line, a step at each end, and these waves, in radians across its range.
WAVES = np.array([1.6, 4, 8], np.float32)[:, None, None]
WAVE_HEIGHTS = np.sqrt([0.7, 0.1, 0.04], dtype=np.float32)[:, None, None]
MOST_CODES = 32  # a symbol with more values is coded by this many random signs
FARTHEST = 1e3  # ranges from the centre, for a column with no bounds


class Features:
    """Calling it gives an array of (row, feature). The first `split` features are the coordinates.

    `axes` numbers each coordinate's length scale: the free columns in order, and then the ends. `terms` gives
    the column of each basis function. An inactive column's features are 0.
    """

    def __init__(self, cube: Cube) -> None:
        self.cube, layout, columns = cube, cube.layout, cube.columns
        steps = (layout.hi - layout.lo)[columns]
        self.unordered = np.isin(columns, layout.syms)
        self.wide = ~self.unordered & (~layout.whole[columns] | (steps >= WIDE))
        always = ~np.isin(columns, [child for child, _, _ in layout.conditions])
        self.ordered = np.flatnonzero(~self.unordered)
        self.ended = np.flatnonzero(self.wide & cube.bounded & always)  # a branch has too few rows for ends
        # The first and last values of an integer lie 1 apart, like a real's.
        ends = cube.points(np.array([layout.lo, layout.hi]))[:, self.ordered]
        low, high = np.where(cube.bounded[self.ordered], ends, [[-0.5], [0.5]])
        centre, width = cube.centre[self.ordered], cube.width[self.ordered]
        self.cells, self.middle = columns[self.ordered], centre + width * (low + high) / 2
        self.span, self.ends_at = width * (high - low), np.tile(self.ordered.searchsorted(self.ended), 2)
        self.slopes = np.repeat([[-SHARPNESS], [SHARPNESS]], len(self.ended), axis=0).astype(float)
        symbols = np.flatnonzero(self.unordered)
        self.codes = [(columns[j], codes(int(steps[j]) + 1)) for j in symbols]
        coded = symbols.repeat([table.shape[1] for _, table in self.codes])
        self.axes = np.concatenate([self.ordered, coded, cube.d + np.arange(2 * len(self.ended))])
        waves = np.tile(self.ordered, 2 * len(WAVES))
        self.terms = np.concatenate([self.ordered, coded, self.ended, self.ended, waves])
        self.split = len(self.axes)
        stepless = np.tile(~layout.whole[columns[self.ended]], 2)
        self.real_ends = self.split - len(stepless) + stepless.nonzero()[0]  # 1 at a real's end, and 0 inside
        self.owners = columns[np.append(self.terms[: self.split], self.terms)]  # each feature's cell in a row

    def __call__(self, rows: Array) -> Array:
        """It works on arrays of (feature, row), where NumPy's inner loops are long."""
        layout = self.cube.layout
        x = ((layout.inward(rows.copy()).take(self.cells, 1) - self.middle) / self.span).T.copy()
        if not self.cube.bounded.all():
            x = np.clip(x, -FARTHEST, FARTHEST)
        ends = np.exp(x.take(self.ends_at, 0) * self.slopes - SHARPNESS / 2)
        plain = [x, *(table[rows[:, j].astype(np.intp)].T for j, table in self.codes)]
        angles = WAVES * x.astype(np.float32)
        waves = [*np.cos(angles) * WAVE_HEIGHTS, *np.sin(angles) * WAVE_HEIGHTS]
        features = np.concatenate([*plain, ends, *plain, END_HEIGHT * ends, *waves]).T
        return features * layout.active(rows)[:, self.owners] if layout.conditional else features


def codes(size: int) -> Array:
    """A row for each value of a symbol. Any two are 1 apart, or about that if there are very many."""
    if size == 2:
        return np.array([[-0.5], [0.5]])
    if size <= MOST_CODES:
        return np.eye(size) / math.sqrt(2)
    return np.sign(np.random.default_rng(0).random((size, MOST_CODES)) - 0.5) / math.sqrt(2 * MOST_CODES)
