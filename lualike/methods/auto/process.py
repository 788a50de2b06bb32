"""A small Gaussian process over reals, integers and symbols, with one length scale a column.

Equation numbers are from Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006).
"""

import numpy as np

from ...draws import Array
from .cube import Cube

REACH = 0.7  # the prior squared distance between two rows that differ in every symbol
ORDERED = 3.0  # an ordered column's whole range counts as this many changes of symbol
NOISE = 0.05
SIGNAL = 8.0
LEVEL = 1.0  # the variance of the constant mean
RATE, STEPS = 0.2, 2
DOUBT = 1.6


def matern(squares: Array) -> tuple[Array, Array]:
    """The Matérn 3/2 correlation (4.17) at some squared distances, and its slope in them."""
    r = np.sqrt(3 * squares)
    decay = np.exp(-r)
    return (1 + r) * decay, -1.5 * decay


class Process:
    """`logs` holds the logarithms of each column's weight, the noise and the signal. Each fit refines them."""

    def __init__(self, cube: Cube) -> None:
        self.cube, layout = cube, cube.layout
        self.ordered = ~np.isin(cube.columns, layout.syms)
        self.scale = np.where(layout.whole[cube.columns], 1 + 1 / (layout.hi - layout.lo)[cube.columns], 1)
        self.prior = np.log([*(REACH / cube.d * np.where(self.ordered, ORDERED, 1)), NOISE, SIGNAL])
        self.logs = self.prior.copy()
        self.power, self.steps = np.zeros(cube.d + 2), 0

    def features(self, rows: Array) -> Array:
        """Ordered cells as they are, then a 0 or 1 for each symbol in the fitted rows."""
        numbers = (self.cube.points(rows) * self.scale)[:, self.ordered]
        return np.hstack(
            [numbers, 0.5**0.5 * (rows[:, self.cube.columns[self.symbols[0]]] == self.symbols[1])]
        )

    def squares(self, a: Array, b: Array) -> Array:
        """Weighted squared distances. Two different symbols are 1 apart."""
        weights, k = np.exp(self.logs[:-2]), self.ordered.sum()
        weighted = weights[self.owners]
        own = (a[:, :k] ** 2).dot(weighted[:k])[:, None] + (b[:, :k] ** 2).dot(weighted[:k])
        return np.maximum(own + weights[~self.ordered].sum() - 2 * (a * weighted).dot(b.T), 0)

    def fit(self, rows: Array, y: Array) -> None:
        syms = np.flatnonzero(~self.ordered)
        codes = np.unique(rows[:, self.cube.columns[syms]].astype(np.intp) * self.cube.d + syms)
        self.symbols = codes % self.cube.d, codes // self.cube.d
        self.owners = np.concatenate([np.flatnonzero(self.ordered), self.symbols[0]])
        self.x, self.y = self.features(rows), y
        for _ in range(STEPS):
            self.climb(*self.solve())
        self.solve()

    def solve(self) -> tuple[Array, Array]:
        noise, self.signal = np.exp(self.logs[-2:])
        near, slope = matern(self.squares(self.x, self.x))
        self.inverse = np.linalg.inv(self.signal * near + LEVEL + (noise + 1e-6) * np.eye(len(near)))
        self.alpha = self.inverse.dot(self.y)
        return near, slope

    def climb(self, near: Array, slope: Array) -> None:
        """One RMSprop step up the marginal likelihood (5.9) times a log-normal prior."""
        x, w = self.x, np.outer(self.alpha, self.alpha) - self.inverse
        pull = w * slope * self.signal
        columns = np.bincount(self.owners, pull.sum(axis=1).dot(x * x) - (x * pull.dot(x)).sum(axis=0))
        gradient = np.exp(self.logs) * np.append(columns, [w.trace() / 2, np.vdot(w, near) / 2])
        gradient -= (self.logs - self.prior) / DOUBT**2
        self.steps += 1
        self.power += (gradient**2 - self.power) / min(self.steps, 10)
        self.logs += RATE * gradient / np.sqrt(self.power + 1e-8)

    def covariance(self, a: Array, b: Array) -> Array:
        return self.signal * matern(self.squares(a, b))[0] + LEVEL

    def predict(self, x: Array) -> tuple[Array, Array]:
        cross = self.covariance(x, self.x)
        variance = self.signal + LEVEL - np.vecdot(cross.dot(self.inverse), cross)  # (2.26)
        return cross.dot(self.alpha), variance  # (2.25)

    def promise(self, rows: Array) -> Array:
        """The log of each row's expected improvement."""
        mean, variance = self.predict(self.features(rows))
        return log_improvement(self.y.min() - mean, variance)

    def believe(self, row: Array) -> None:
        """Take a row as measured at its predicted value, which makes its neighbours less promising."""
        x = self.features(row[None])
        self.y = np.append(self.y, self.predict(x)[0])
        self.x = np.concatenate([self.x, x])
        self.solve()


def log_improvement(gain: Array, variance: Array) -> Array:
    """The log of E[max(0, v)] for a normal v with mean `gain`. NumPy has no erf, so it is an approximation."""
    sd = np.sqrt(np.maximum(variance, 1e-12))
    z = np.abs(gain) / sd
    tail = -z * z / 2 - np.log(2.5066 * (1 + 1.25 * z + z * z))
    return np.log(sd) + np.where(gain > 0, np.log(z + np.exp(tail)), tail)
