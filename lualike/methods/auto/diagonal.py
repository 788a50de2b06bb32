"""The Gaussian for many columns. They are independent, so time and memory are linear in d.

With many columns a small population is quickest, if its scale can change fast. So it departs from CMA-ES:

- The mean also moves away from the bad points (Arnold's weighted multirecombination).
- The scale follows two points on the line of the recent moves (Hansen's two-point adaptation). It grows if
  the one ahead beats the one behind.
- The spreads follow the natural gradient of their logarithms (Schaul, Glasmachers and Schmidhuber's SNES).
"""

import math
from functools import cache

import numpy as np

from ...model.kernels.draws import Array, normals

POPULATION = 12
STRIDE = 0.65  # the mean's learning rate. A longer stride is quicker, but ends in a worse well
HEADING = 0.5  # the share of the earlier moves that is kept in the line
MOMENTUM = 0.3  # the share of that line which a move adds. It fades once the scale shrinks, near a minimum
NEWS, RATE = 0.3, 0.8  # the weight of the latest pair in the verdict, and the scale's learning rate
BOLD = 0.1  # added to each verdict, so that the scale does not collapse into the first small well
SPREADING, FASTEST = 0.1, 0.3  # the spreads' rate is the first times n / d**0.75, and at most the second


def log_ranks(n: int) -> Array:
    """CMA-ES's raw weights for n points, best first. The better half are positive."""
    return np.asarray(math.log((n + 1) / 2) - np.log(np.arange(1, n + 1)))


@cache
def rank_weights(n: int, failed: int) -> Array:
    """They sum to 0. Failures may strike at random, so each counts for less than a bad point that worked."""
    worked, weights = n - failed, np.full(n, failed / n)
    if worked > 1:
        good = np.maximum(log_ranks(worked), 0)
        weights[:worked] = (good - good[::-1]) / good.sum() * math.sqrt(worked / n) + failed / (n * worked)
    weights[worked:] = -weights[:worked].sum() / (failed or 1)
    return weights


class Diagonal:
    """`update` takes the `n` points of a generation, best first. They may have been clipped."""

    def __init__(self, mean: Array, sigma: float, n: int) -> None:
        self.mean, self.sigma, self.n, self.d = mean, sigma, n, len(mean)
        self.lengths, self.extremes = np.ones(self.d), (1.0, 1.0)  # the spreads; the most and the least
        self.heading, self.verdict, self.first_sigma = np.zeros(self.d), 0.0, sigma
        self.scale_rate = RATE * min(POPULATION / n, 1) / math.sqrt(self.d)  # slower in a later, larger run
        self.spread_rate = min(SPREADING * n / self.d**0.75, FASTEST)

    def sample(self, rng: np.random.Generator) -> Array:
        z = normals(rng, self.n, self.d)
        if square := self.heading.dot(self.heading):
            z[0] = self.heading * math.sqrt(self.d / square)
            z[1] = -z[0]
        return self.mean + z * self.sd()

    def sd(self) -> Array:
        return self.sigma * self.lengths

    def update(self, ranked: Array, failed: int = 0) -> None:
        """The last `failed` points did not work."""
        z, weights = (ranked - self.mean) / (sd := self.sd()), rank_weights(self.n, failed)
        move, along = weights.dot(z), z.dot(self.heading)
        step = STRIDE * move + MOMENTUM * min(self.sigma / self.first_sigma, 1) ** 3 * self.heading
        self.mean = np.clip(self.mean + step * sd, ranked.min(axis=0), ranked.max(axis=0))  # so within bounds
        self.heading = HEADING * self.heading + move
        lead = (along.argmin() - along.argmax()) / (self.n - 1)  # in ranks, of the point ahead
        self.verdict += NEWS * (lead + BOLD - self.verdict)
        self.sigma *= math.exp(self.scale_rate * self.verdict)
        slopes = weights.dot(np.minimum(z * z, 9))
        self.lengths = self.lengths * np.exp(self.spread_rate / 2 * (slopes - slopes.sum() / self.d))
        self.extremes = float(self.lengths.max()), float(self.lengths.min())
