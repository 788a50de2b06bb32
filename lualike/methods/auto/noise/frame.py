"""Local coordinates, in which the good rows are a round cloud about the best one."""

import numpy as np

from ....model.kernels.draws import Array, normals
from ..cube import Cube
from ..guide.features import Features

FULL_COLUMNS = 16  # above this, the frame is not rotated, and the trend has no products of two columns
FIRST_SD, WIDEST = 0.3, 0.4  # in ranges
LEAST_STEP = 0.7  # the least sd of a whole-numbered column
RATE, ROWS_EACH = 0.5, 10  # how far the shape moves toward the good rows, given this many for each column
END_HEIGHT, SHARPNESS = 2.0, 15  # as in the guide: a weight decay of 0 may be far from one of 1% of its range
FARTHEST = 1e3  # sds


class Frame:
    """Calling it gives features as the Gaussian process takes them: `split` coordinates, then a basis.

    The coordinates are the frame's, the symbols' codes, and how near each real is to either end of its range.
    `axes` numbers their length scales, of which there are `scales`. The basis is a quadratic in the frame.
    `terms` numbers its variances: one for each column, then one for all the products.
    """

    def __init__(self, cube: Cube, centre: Array) -> None:
        self.cube, self.guides, layout = cube, Features(cube), cube.layout
        self.ordered, self.d = self.guides.ordered, len(self.guides.ordered)
        self.full, d = self.d <= FULL_COLUMNS, self.d
        self.pairs = np.triu_indices(d if self.full else 0, 1)
        coded = np.arange(d, cube.d).repeat([table.shape[1] for _, table in self.guides.codes])
        self.ended = np.flatnonzero(cube.bounded & ~layout.whole[cube.columns] & self.full)
        plain = np.append(np.arange(d), coded)
        self.axes, self.scales = (
            np.append(plain, cube.d + np.arange(2 * len(self.ended))),
            cube.d + 2 * len(self.ended),
        )
        self.terms = np.concatenate([plain, np.arange(d), np.full(len(self.pairs[0]), cube.d)])
        self.split = len(self.axes)
        self.shape = FIRST_SD**2 * (np.eye(d) if self.full else np.ones(d))
        self.whole = layout.whole[cube.columns[self.ordered]]
        self.move(centre, centre[None])

    def move(self, centre: Array, good: Array) -> None:
        """Centre on a row, and take on more of the shape of the good rows around it."""
        cube = self.cube
        self.origin = cube.points(centre[None])[0]
        if len(good) > 2:
            steps = (cube.points(good) - self.origin)[:, self.ordered]
            seen = steps.T @ steps if self.full else np.square(steps).sum(axis=0)
            self.shape += min(RATE, len(good) / (ROWS_EACH * self.d + 1)) * (seen / len(good) - self.shape)
        step = (cube.points((centre + cube.layout.whole)[None])[0] - self.origin)[self.ordered]
        least = np.maximum(LEAST_STEP * step * self.whole, 1e-12) ** 2
        widest = WIDEST**2 if cube.bounded.all() else np.inf
        if self.full:
            widened = self.shape + np.diag(np.maximum(least - self.shape.diagonal(), 0))
            variances, axes = np.linalg.eigh(widened)
            sds = np.sqrt(np.clip(variances, 1e-12 * variances.max(initial=0), widest))
            self.root, self.inverse = (axes * sds) @ axes.T, (axes / sds) @ axes.T
        else:
            self.root = np.sqrt(np.clip(self.shape, least, widest))
            self.inverse = 1 / self.root

    def whiten(self, rows: Array) -> Array:
        steps = (self.cube.points(rows) - self.origin)[:, self.ordered]
        z: Array = steps @ self.inverse if self.full else steps * self.inverse
        return np.clip(z, -FARTHEST, FARTHEST)

    def radii(self, rows: Array) -> Array:
        """Squared, and about 1 for a good row."""
        return np.asarray(np.square(self.whiten(rows)).sum(axis=1) / max(self.d, 1))

    def moved(self, row: Array, steps: Array) -> Array:
        """Valid rows, at these steps in the frame from a row."""
        points = np.tile(self.cube.points(row[None]), (len(steps), 1))
        points[:, self.ordered] += steps @ self.root if self.full else steps * self.root
        return self.cube.rows(self.cube.clip(points))

    def draw(self, row: Array, n: int, shortest: float, longest: float, rng: np.random.Generator) -> Array:
        """Normal steps from a row, whose sds are log-uniform."""
        sds = shortest * (longest / shortest) ** rng.random((n, 1))
        return self.moved(row, normals(rng, n, self.d) * sds)

    def __call__(self, rows: Array) -> Array:
        z, (i, j) = self.whiten(rows), self.pairs
        plain = [z, *(2 * table[rows[:, k].astype(np.intp)] for k, table in self.guides.codes)]
        inside = self.cube.points(rows)[:, self.ended]
        ends = END_HEIGHT * np.exp(SHARPNESS * (np.concatenate([-inside, inside], axis=1) - 0.5))
        return np.concatenate([*plain, ends, *plain, z * z / 2, z[:, i] * z[:, j]], axis=1)
