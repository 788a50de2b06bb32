"""What the outliers on one side add to the mean cost of a row, and whether that depends on the row.

Their rate is the exponential of a linear model. It is fitted as if to counts (quasi-Poisson regression), and
Laplace's method weighs it against a rate that is the same everywhere.
"""

import math

import numpy as np

from ....model.kernels.draws import Array
from ..guide.gaussian_process import inverse_factor, squares
from .frame import Frame
from .outliers import Outliers
from .sites import Sites

WITHIN = 3  # rates. A site whose usual cost is worse by more cannot be the best, however safe
WAVES, STAIRS, LEVEL = 6.0, 1.0, 4.0  # prior variances of the log rate, from each part of the basis
KNOTS = 8  # stairs along each column, across the sites that count
MOST = 128  # basis functions. More are mixed at random into this many
FEWEST = 2.5  # outliers of a like size, before their places can be evidence
IGNORED = 0.35  # a chance that moves nothing. Scouts look for safe places, so they find some by luck
CAUTION = 0.7  # sds of doubt that count against a row
STEPS = 6  # of Newton's method


class Risk:
    """`rate` is what they add on average, at the sites that count, and `odds` their share of the costs there.

    `chance` is the probability that the rate varies.
    """

    def __init__(self, frame: Frame, sites: Sites, outliers: Outliers, gaps: Array, sign: int) -> None:
        """`gaps` is how plainly each site's usual cost is worse than the best. `sign` is 1 for losses."""
        self.frame, self.sign, self.rate, self.chance, self.events = frame, sign, 0.0, 0.0, 0.0
        at, sizes, n = outliers.sites, np.maximum(sign * outliers.sizes, 0), len(gaps)
        tries, totals = sites.counts + np.bincount(at, minlength=n), np.bincount(at, sizes, n)
        order = np.flatnonzero(tries)[gaps[tries > 0].argsort()]
        within = gaps[order] <= WITHIN * totals[order].cumsum() / tries[order].cumsum()
        within |= gaps[order] < -sign * totals[order] / tries[order]  # luck has made it the best so far
        near = order[: np.flatnonzero(within).max(initial=-1) + 1]
        if (counted := np.isin(at, near) & (sizes > 0)).any():
            sizes = capped(sizes[counted])
            self.rate, self.events = sizes.sum() / tries[near].sum(), sizes.sum() ** 2 / (sizes @ sizes)
            self.rows, self.odds = sites.rows[near], len(sizes) / tries[near].sum()
            points = frame.cube.points(self.rows)[:, frame.ordered]
            self.low, self.span = points.min(axis=0), np.ptp(points, axis=0) + 1e-12
            shares = np.bincount(at[counted], sizes, n)[near] / sizes.sum()
            self.fit(self.events * shares, self.events * tries[near] / tries[near].sum())

    def basis(self, rows: Array) -> Array:
        """The guide's waves, smooth stairs, and a constant."""
        frame, d = self.frame, self.frame.cube.d
        waves = frame.guides(rows)[:, frame.guides.split :] * math.sqrt(WAVES / d)
        shares = (frame.cube.points(rows)[:, frame.ordered] - self.low) / self.span
        stairs = np.tanh(KNOTS * shares[:, :, None] - np.arange(KNOTS) - 0.5).reshape(len(rows), -1)
        basis = np.column_stack([waves, stairs * math.sqrt(STAIRS / KNOTS / d)])
        if basis.shape[1] > MOST:
            basis = basis @ np.random.default_rng(0).normal(0, MOST**-0.5, (basis.shape[1], MOST))
        return np.column_stack([basis, np.full(len(rows), math.sqrt(LEVEL))])

    def fit(self, counts: Array, expected: Array) -> None:
        """`expected` is the counts if the rate were the same everywhere."""
        basis = self.basis(self.rows)
        self.weights = weights = np.zeros(basis.shape[1])
        for _ in range(STEPS):
            means = expected * np.exp(basis @ weights)
            self.factor = inverse_factor(basis.T * means @ basis, 1)
            step = self.factor @ ((counts - means) @ basis - weights) @ self.factor
            weights += step / max(1, (basis @ step).max())  # a longer step up an exponential overshoots
        logs = basis @ weights
        gain = counts @ logs - expected @ np.expm1(logs) - weights @ weights / 2
        occam = -np.log(self.factor.diagonal()).sum() - math.log1p(LEVEL * self.events) / 2
        self.chance = float(np.nan_to_num(1 / (1 + np.exp(occam - gain))))

    def at(self, rows: Array, hope: float = 0) -> Array:
        """What they add at each row, supposing that it does vary, and turns out better by `hope` sds."""
        basis = self.basis(rows)
        logs = basis @ self.weights - self.sign * hope * np.sqrt(squares(basis @ self.factor.T))
        return np.asarray(self.sign * self.rate * np.exp(logs))

    def believed(self, rows: Array) -> Array:
        """What they add beyond their average, weighed by the chance that it varies."""
        if self.chance < IGNORED or self.events < FEWEST:
            return np.zeros(len(rows))
        weight = ((self.chance - IGNORED) / (1 - IGNORED)) ** 2
        return weight * (self.at(rows, -CAUTION) - self.sign * self.rate)

    def stake(self, best: Array) -> float:
        """What there is to gain: all of the best row's losses, or the most luck that any site has."""
        return float(abs(self.at(best if self.sign > 0 else self.rows)).max())


def capped(sizes: Array) -> Array:
    """The very largest are cut to the next, or one would drown the rest. The share that is cut tends to 0."""
    return np.asarray(np.minimum(sizes, np.sort(sizes)[-1 - math.isqrt(len(sizes)) // 2]))
