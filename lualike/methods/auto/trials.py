"""The parts of the continuous search evaluate points through one Trials, and share the best it has seen."""

import math
from collections.abc import Generator
from typing import Any, TypeVar

import numpy as np

from ...draws import Array, normals
from ..protocol import Given, round_up
from .cube import SPREAD, Cube

Value = TypeVar("Value")
Part = Generator[tuple[Array, Any], Array, Value]  # a piece of a method, to be run with `yield from`

FARTHEST = 1e40  # a NUM's limit: past where the driver calls a run diverged, and far from overflow
CHUNK_CELLS = 2**18  # in one batch of `along`, so that memory stays linear in d


class Trials:
    """Points are in the coordinates of `cube`."""

    def __init__(self, model: Given, rng: np.random.Generator, batch: int) -> None:
        self.cube, self.rng, self.batch = Cube(model.whole), rng, batch
        self.d = self.cube.d
        self.limit = np.minimum(self.cube.hi, FARTHEST)
        self.shown: Any = model  # for Result.model
        self.corners: dict[bytes | int, float] = {}
        self.best = math.inf
        self.best_point = (model.mu[self.cube.columns] - self.cube.centre) / self.cube.width

    def clip(self, points: Array) -> Array:
        """Also replaces NaN, so no slip in a part's arithmetic can reach f."""
        return np.fmin(np.fmax(points, -self.limit), self.limit)

    def note(self, points: Array, costs: Array) -> Array:
        i = costs.argmin()
        if costs[i] < self.best:
            self.best, self.best_point = costs.item(i), points[i]
        return costs

    def measure(self, points: Array) -> Part[Array]:
        """The costs of some points. Clipping sends many to the same corner, which is evaluated only once."""
        points = self.clip(points)
        at_corner = (np.abs(points) == self.limit).all(axis=1)
        if not at_corner.any():
            return (yield from self.evaluate(points))
        keys = [point.tobytes() if at_corner[i] else i for i, point in enumerate(points)]
        costs = {key: self.corners[key] for key in keys if key in self.corners}
        if new := {key: i for i, key in enumerate(keys) if key not in costs}:
            costs.update(zip(new, (yield from self.evaluate(points[list(new.values())])), strict=True))
        if len(self.corners) > CHUNK_CELLS // self.d:
            self.corners.clear()
        self.corners.update((key, cost) for key, cost in costs.items() if isinstance(key, bytes))
        return np.array([costs[key] for key in keys])

    def evaluate(self, points: Array) -> Part[Array]:
        """Samples around the best fill any room left in the batch."""
        n = len(points)
        if spare := -n % self.batch:
            spreads = SPREAD * self.rng.random((spare, 1)) ** 2
            around = self.best_point + spreads * normals(self.rng, spare, self.d)
            mirrored = 2 * self.clip(around) - around  # so that they do not pile up on a bound
            points = np.concatenate([points, self.clip(mirrored)])
        return self.note(points, (yield self.cube.rows(points), self.shown))[:n]

    def along(self, base: Array, cells: Array) -> Part[Array]:
        """For each column j, the cost of `base` with its j-th cell replaced by cells[j]."""
        size, costs = round_up(max(1, CHUNK_CELLS // self.d), self.batch), []
        for first in range(0, self.d, size):
            at = np.arange(first, min(first + size, self.d))
            points = np.tile(base, (len(at), 1))
            points[at - first, at] = cells[at]
            costs.append((yield from self.measure(points)))
        return np.concatenate(costs)

    def anywhere(self) -> Array:
        """A uniform point, away from the very edge, from which half of any step would be lost."""
        return self.rng.uniform(-0.4, 0.4, self.d)
