"""The Gaussian for many columns. They are independent, so time and memory are linear in d.

With many columns a small population is quickest, if its scale can change fast. Three departures from CMA-ES
halve its evaluations there:

- The mean also moves away from the bad points (Arnold, "Weighted multirecombination evolution strategies").
- The scale follows two points on the line of the last move (Hansen, "CMA-ES with Two-Point Step-Size
  Adaptation"). It grows if the one ahead beats the one behind.
- The spreads follow the natural gradient of their logarithms (Schaul, Glasmachers and Schmidhuber's SNES).
"""

import math

import numpy as np

from ...model.kernels.draws import Array, normals

POPULATION = 8
NEWS = 0.3  # the weight of the latest pair's verdict on the scale
BOLD = 0.06  # added to each verdict, so that the scale does not collapse into the first small well
STRIDE = 0.8  # the mean's learning rate
SPREADING, FASTEST = 0.18, 0.3  # the spreads' rate is the first times n / d**0.75, and at most the second


class Diagonal:
    """`update` takes the `n` points of a generation, best first. They may have been clipped."""

    def __init__(self, mean: Array, sigma: float, n: int) -> None:
        self.mean, self.sigma, self.n, self.d = mean, sigma, n, len(mean)
        self.lengths, self.extremes = np.ones(self.d), (1.0, 1.0)
        self.ahead: Array | None = None  # the last move, at the length of a sample
        self.verdict = 0.0
        good = np.maximum(math.log((n + 1) / 2) - np.log(np.arange(1, n + 1)), 0)
        self.weights = (good - good[::-1]) / good.sum()
        self.rate = min(SPREADING * n / self.d**0.75, FASTEST)

    def sample(self, rng: np.random.Generator) -> Array:
        z = normals(rng, self.n, self.d)
        if self.ahead is not None:
            z[0], z[1] = self.ahead, -self.ahead
        return self.mean + z * self.sd()

    def sd(self) -> Array:
        return self.sigma * self.lengths

    def update(self, ranked: Array) -> None:
        z = (ranked - self.mean) / (sd := self.sd())
        move = self.weights.dot(z)
        self.mean = self.mean + STRIDE * move * sd
        if self.ahead is not None:
            along = z.dot(self.ahead)
            self.verdict += NEWS * ((along.argmin() - along.argmax()) / (self.n - 1) + BOLD - self.verdict)
            self.sigma *= math.exp(self.verdict / math.sqrt(self.d))
        self.ahead = move * math.sqrt(self.d / (move.dot(move) + 1e-300))
        slopes = self.weights.dot(np.minimum(z * z, 9))
        self.lengths = self.lengths * np.exp(self.rate / 2 * (slopes - slopes.sum() / self.d))
        self.extremes = float(self.lengths.max()), float(self.lengths.min())
