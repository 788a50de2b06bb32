"""A correlated model: CEM's loop on a Gaussian with a full basis, refitted as in CMA-ES.

Equation numbers are from Hansen, "The CMA Evolution Strategy: A Tutorial" (arXiv:1604.00772).
diagonal.py takes its place when there are many columns.
"""

import math

import numpy as np

from ...model.kernels.draws import Array, normals
from .diagonal import POPULATION, Diagonal, log_ranks

FULL_COLUMNS = 48  # above this, nothing in "auto" keeps a d x d matrix
LAG = 0.12  # the share of the covariance that may be renewed before its axes are


def population(d: int) -> int:
    return 4 + int(3 * math.log(d)) if d <= FULL_COLUMNS else POPULATION  # (48)


def first_model(mean: Array, sigma: float, n: int) -> "Gaussian | Diagonal":
    return (Gaussian if len(mean) <= FULL_COLUMNS else Diagonal)(mean, sigma, n)


class Gaussian:
    """`update` takes the `n` points of a generation, best first. They may have been clipped or replaced."""

    def __init__(self, mean: Array, sigma: float, n: int) -> None:
        self.mean, self.sigma, self.n = mean, sigma, n
        self.d = d = len(mean)
        self.cov, self.axes = np.eye(d), np.eye(d)  # the covariance and its eigenvectors
        self.lengths, self.extremes = np.ones(d), (1.0, 1.0)  # the roots of its eigenvalues; most and least
        self.path, self.sigma_path = np.zeros(d), np.zeros(d)
        self.generation = 0
        self.set_rates(d, n)

    def set_rates(self, d: int, n: int) -> None:
        raw = log_ranks(n)  # (49)
        self.parents = n // 2
        good, bad = raw[: self.parents], raw[self.parents :]
        self.mass = mass = float(good.sum() ** 2 / good.dot(good))  # the effective number of parents
        self.c_sigma = (mass + 2) / (d + mass + 5)  # (55)
        self.damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (d + 1)) - 1) + self.c_sigma
        self.c_path = (4 + mass / d) / (d + 4 + 2 * mass / d)  # (56)
        self.c_one = 2 / ((d + 1.3) ** 2 + mass)  # (57)
        c_rank = 2 * (mass - 1.75 + 1 / mass) / ((d + 2) ** 2 + mass)  # (58)
        self.c_rank = min(1 - self.c_one, c_rank)
        self.lag = 1 + int(LAG / (self.c_one + self.c_rank))  # generations between new axes
        against = min(  # (50) to (52)
            1 + self.c_one / self.c_rank,
            1 + 2 * float(bad.sum() ** 2 / bad.dot(bad)) / (mass + 2),
            (1 - self.c_one - self.c_rank) / (d * self.c_rank),
        )
        self.weights = np.concatenate([good / good.sum(), against * bad / -bad.sum()])  # (53)
        self.kept = 1 - self.c_one - self.c_rank * float(self.weights.sum())
        self.usual = math.sqrt(d) * (1 - 1 / (4 * d) + 1 / (21 * d * d))  # the mean length of a normal vector

    def sample(self, rng: np.random.Generator) -> Array:
        return self.mean + self.steps(rng, self.n)

    def mirrored(self, rng: np.random.Generator) -> Array:
        """Samples in opposite pairs, like RAS's double shot: each pair gives a slope and a bend."""
        half = self.steps(rng, (self.n + 1) // 2)
        return self.mean + np.concatenate([half, -half])[: self.n]

    def steps(self, rng: np.random.Generator, n: int) -> Array:
        return np.asarray((normals(rng, n, self.d) * (self.sigma * self.lengths)).dot(self.axes.T))

    def sd(self) -> Array:
        return self.sigma * np.sqrt(self.cov.diagonal())

    def update(self, ranked: Array) -> None:
        d, parents, steps = self.d, self.parents, (ranked - self.mean) / self.sigma
        z = steps.dot(self.axes) / self.lengths  # in which the model is a standard normal
        squares = np.vecdot(z, z) + 1e-300
        # Shorten any point that is too far out to be a sample, and give the bad ones a usual length (46).
        factors = np.sqrt(d / squares)
        factors[:parents] = np.minimum(1, factors[:parents] * (1 + 2 * math.sqrt(d) / (d + 2)))
        steps *= factors[:, None]
        shift = self.weights[:parents].dot(steps[:parents])  # (41)
        white = (self.weights[:parents] * factors[:parents]).dot(z[:parents])
        self.mean = self.mean + self.sigma * shift  # (42)
        self.generation += 1
        steady = self.adapt_sigma(self.axes.dot(white))
        self.path *= 1 - self.c_path
        if steady:
            self.path += math.sqrt(self.c_path * (2 - self.c_path) * self.mass) * shift  # (45)
        self.adapt_cov(steps, steady)

    def adapt_sigma(self, white: Array) -> bool:
        """Grow when successive shifts line up, and shrink when they cancel. False while growing fast."""
        c = self.c_sigma
        self.sigma_path = (1 - c) * self.sigma_path + math.sqrt(c * (2 - c) * self.mass) * white  # (43)
        length = math.sqrt(self.sigma_path.dot(self.sigma_path)) / self.usual
        self.sigma *= math.exp(min(1, c / self.damping * (length - 1)))  # (44)
        return length / math.sqrt(1 - (1 - c) ** (2 * self.generation)) < 1.4 + 2 / (self.d + 1)

    def adapt_cov(self, steps: Array, steady: bool) -> None:
        """(47)"""
        self.cov *= self.kept + (0 if steady else self.c_one * self.c_path * (2 - self.c_path))
        self.cov += self.c_one * self.path[:, None] * self.path
        self.cov += (self.c_rank * self.weights * steps.T).dot(steps)
        if not self.generation % self.lag:
            variances, self.axes = np.linalg.eigh(self.cov)
            self.lengths = np.sqrt(np.maximum(variances, 1e-16 * variances.item(-1) + 1e-200))
            self.extremes = self.lengths.item(-1), self.lengths.item(0)
