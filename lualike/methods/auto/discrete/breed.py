"""Generations of a mixed model: the correlated Gaussian for numbers, and smoothed shares for symbols.

Integers are rounded only to be evaluated. The run ends once the model has picked its basin, because a
scan finishes the job in fewer evaluations.
"""

import math

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.fitting import fit_shares
from ....model.kernels.packed import Packed
from ....model.kernels.sampling import draw_symbols
from ...protocol import Measured
from ..archive import Archive
from ..cube import SPREAD, Cube
from ..diagonal import log_ranks
from ..gaussian import first_model
from ..guide.branches import forks
from ..trials import Part

RATE, FASTEST = 0.1, 0.7  # the shares' smoothing: for each effective parent, and at most
MARGIN = 0.2  # symbols in a row that are drawn blindly, so that no value is lost
PATIENCE = 10  # generations with no new best; more when the population is small for its columns
SETTLED_INT, SETTLED_REAL = 0.1, 0.01  # sds: in whole steps, and in ranges


def breed(archive: Archive, start: Array, n: int) -> Part[Measured]:
    """The best row of one run with n rows a generation. It stays in the start's branch of every condition."""
    layout, whole, rng = archive.layout, archive.brief.model, archive.rng
    held = np.append(forks(layout), np.flatnonzero(~layout.active(start)))
    cube = Cube(whole, np.setdiff1d(layout.free, np.append(layout.syms, held)))
    gaussian = first_model(cube.points(start[None])[0], SPREAD, n) if cube.d else None
    settled = np.where(layout.whole[cube.columns], SETTLED_INT / cube.width, SETTLED_REAL)
    shares = Shares(whole, n)
    best, best_row, idle = math.inf, start, 0
    while idle < PATIENCE * (1 + 3 * archive.cube.d / n):
        points = cube.clip(gaussian.sample(rng)) if gaussian else np.empty((n, 0))
        archive.shown = model = shares.beside(
            cube.summary(gaussian.mean, gaussian.sd()) if gaussian else whole
        )
        rows = np.tile(whole.mu, (n, 1))
        rows[:, cube.columns] = points * cube.width + cube.centre
        draw_symbols(model, rows, rng)
        rows[:, held] = layout.inward(start.copy())[held]
        costs = yield layout.outward(rows), None
        order = costs.argsort(kind="stable")
        shares.update(rows[order])
        idle += 1
        if costs[order[0]] < best:
            best, best_row, idle = costs.item(order[0]), rows[order[0]], 0
        if gaussian:
            gaussian.update(points[order])
            if (gaussian.sd() < settled).all():
                break
    return best_row, best


class Shares:
    """CEM on the symbols alone, with the Gaussian's weights by rank."""

    def __init__(self, model: Packed, n: int) -> None:
        self.layout, self.shares = model.layout, model.shares
        weights = np.maximum(log_ranks(n), 0)
        self.weights = weights / weights.sum()
        columns = max(1, len(self.layout.syms))
        self.rate = min(FASTEST, RATE / self.weights.dot(self.weights) / math.sqrt(columns))
        self.margin = MARGIN / columns

    def beside(self, numbers: Packed) -> Packed:
        shares = self.shares + self.margin * (self.layout.even - self.shares)
        return Packed(self.layout, numbers.mu, numbers.sd, shares, None, 0)

    def update(self, ranked: Array) -> None:
        self.shares = self.shares + self.rate * (fit_shares(self.layout, ranked, self.weights) - self.shares)
