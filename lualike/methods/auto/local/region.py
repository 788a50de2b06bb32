"""The trust region: an ellipsoid that takes the shape of the bowl, as RAS's box does."""

import math

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.packed import Packed
from ..trials import Trials

FIRST_RATE, RATE = 1.0, 0.3  # how far the shape moves to that of the Hessian: at the first fit, and later
SLOPED, FLOOR = 0.3, 1e-5  # no axis counts as flatter than these shares of the slope and of the sharpest bend
STRETCH = 1.5  # the most that one fit lengthens an axis


class Region:
    """The point `centre + basis·z` is inside if |z| <= 1."""

    def __init__(self, trials: Trials, centre: Array, steps: Array) -> None:
        self.trials, self.centre = trials, centre
        self.basis, self.inverse = np.diag(steps), np.diag(1 / steps)
        self.extents = steps.copy()  # how far it reaches along each column
        self.radius = math.exp(np.log(steps).mean())  # of a ball with the same volume
        self.rate = FIRST_RATE
        self.grain = abs(trials.cube.centre) / trials.cube.width + 1e-3 * steps  # rounding is relative to it

    def inward(self, points: Array) -> Array:
        return (points - self.centre) @ self.inverse.T

    def outward(self, z: Array) -> Array:
        return self.trials.clip(self.centre + z.dot(self.basis.T))

    def summary(self) -> Packed:
        return self.trials.cube.summary(self.centre, self.extents)

    def bounds(self, reach: float) -> tuple[Array, Array]:
        """The ends of the ranges that lie within `reach` radii, as normals·z <= room."""
        room = np.array([self.trials.hi - self.centre, self.centre - self.trials.lo])
        sides, columns = (room < reach * self.extents).nonzero()
        return self.basis[columns] * (1 - 2 * sides)[:, None], np.maximum(room[sides, columns], 0)

    def columns(self) -> Array:
        """For each column, the unit vector along which it varies."""
        return self.basis / self.extents[:, None]

    def vanished(self) -> bool:
        return not (self.extents > 1e-14 * (abs(self.centre) + self.grain)).any()

    def reshape(self, factor: float, bowl: tuple[Array, Array, float] | None) -> Array:
        """Scale it, and make a bowl (its axes, their bends, and the slope) look rounder from inside it.

        Returns the matrix that takes a new z to the old one.
        """
        if bowl is None:
            axes, factors = np.eye(len(self.centre)), np.full(len(self.centre), factor)
        else:
            axes, sizes, slope = bowl
            logs = np.log(sizes + (SLOPED * slope + FLOOR * sizes.max() + 1e-300))
            stretches = np.minimum(np.exp((logs.sum() / len(logs) - logs) * (self.rate / 2)), STRETCH)
            factors, self.rate = factor * stretches, RATE
        change: Array = axes * factors
        self.basis, self.inverse = self.basis.dot(change), (axes / factors).T.dot(self.inverse)
        self.extents, self.radius = np.sqrt(np.vecdot(self.basis, self.basis)), self.radius * factor
        return change
