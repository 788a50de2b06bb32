"""What a descent is after: the lowest cost, or the least sum of squares. limits.py adds constraints."""

import math

import numpy as np

from ....model.kernels.draws import Array
from ..lapack import eigh
from .ball import lowest
from .quadratics import Models

BENDS = 2  # times that a Gauss-Newton step is corrected for the residuals' curves
ACROSS = 0.1  # the bend in a corner, as a share of the slope


def norm(cells: Array) -> float:
    """It is safe for cells near 1e300 or 1e-300."""
    return math.hypot(*cells.ravel().tolist())


class Aim:
    """`look` takes new models, and then `step` can be asked for steps of several lengths."""

    radius = 1.0  # the region's, for whoever compares steps in different regions

    def __init__(self, squares: bool, limits: int = 0) -> None:
        self.squares, self.goals = squares, slice(-limits or None)  # where the goal is among the outputs

    def goal(self, outputs: Array) -> Array:
        cells = outputs[..., self.goals]
        return np.asarray(np.vecdot(cells, cells)) if self.squares else cells[..., 0]

    def merits(self, outputs: Array) -> Array:
        """What a step must lower, for one row of outputs or for many."""
        return self.goal(outputs)

    def settled(self) -> bool:
        """Whether the centre would do as an answer."""
        return True

    def strays(self, before: Array, after: Array) -> bool:
        """Whether a step went so far from the limits that the next must not be longer."""
        return False

    def learn(self, expected: Array, outputs: Array, length: float) -> None:
        """What a step of this length was to give, and what it gave."""

    def bowl(self, models: Models, outputs: Array) -> tuple[Array, Array]:
        """The goal's gradient and Hessian."""
        if not self.squares:
            return models.slopes[0], models.bends[0]
        slopes, residuals = models.slopes[self.goals], outputs[self.goals]
        return 2 * residuals.dot(slopes), 2 * (
            slopes.T.dot(slopes) + np.tensordot(residuals, models.bends[self.goals], 1)
        )

    def look(self, models: Models, outputs: Array, normals: Array, room: Array) -> None:
        """`outputs` are the centre's. Steps will keep to normals·z <= room."""
        self.models, self.outputs, self.normals, self.room = models, outputs, normals, room
        slope, hessian = self.bowl(models, outputs)
        self.orient(slope, hessian, *self.pressed(slope))

    def pressed(self, slope: Array) -> tuple[Array, Array]:
        """The bounds that the centre lies on and this slope presses against: their normals and room."""
        if not len(self.room):
            return self.normals, self.room
        at = (self.room < 1e-9 * abs(self.normals).sum(axis=1)) & (self.normals.dot(slope) < 0)
        return self.normals[at], self.room[at]

    def orient(self, slope: Array, hessian: Array, normals: Array, room: Array) -> None:
        """Find the bowl's axes, for steps that will end on the planes normals·z = room.

        How it bends across those planes does not matter, and might hide how it bends along them.
        """
        self.free_slope = slope
        if len(room):
            sizes = np.linalg.norm(normals, axis=1) + 1e-300
            inverse = np.linalg.pinv(normals / sizes[:, None], rcond=1e-6)
            closing, across = inverse.dot(room / sizes), inverse.dot(normals / sizes[:, None])
            along = np.eye(len(slope)) - across
            slope = slope + along.dot(hessian.dot(closing / max(norm(closing), 1)))
            hessian, self.free_slope, free = along @ hessian @ along, along.dot(slope), along.trace()
            hessian += across * (norm(hessian) / math.sqrt(free) if free > 0.5 else ACROSS * norm(slope))
        self.unit = float(abs(slope).max() + abs(hessian).max()) or 1.0  # so that no square overflows
        self.bends, self.axes = eigh(hessian / self.unit)
        self.slope = slope.dot(self.axes) / self.unit

    def shape(self) -> tuple[Array, Array, float]:
        """The axes along which the merit bends, how much it does along each, and its slope."""
        return self.axes, abs(self.bends), norm(self.free_slope) / self.unit

    def solve(self, radius: float, normals: Array, room: Array) -> tuple[Array, Array]:
        z, prices = lowest(self.slope / radius, self.bends, normals.dot(self.axes), room / radius)
        return self.axes.dot(z) * radius, prices * (radius * self.unit)

    def step(self, radius: float) -> Array:
        best = z = self.solve(radius, self.normals, self.room)[0]
        for _ in range(BENDS * self.squares):  # Gauss and Newton's method again, on the models from z
            residuals, slopes = self.outputs + self.models(z), self.models.slopes + self.models.bends.dot(z)
            bends, axes = eigh(slopes.T.dot(slopes) / self.unit)
            slope = (residuals - slopes.dot(z)).dot(slopes).dot(axes) / (self.unit * radius)
            z = axes.dot(lowest(slope, bends, self.normals.dot(axes), self.room / radius)[0]) * radius
            best = max(best, z, key=self.gain)
        return self.shortened(best) if self.squares else best

    def shortened(self, z: Array) -> Array:
        """Halved, if the curves of the models undo its gain."""
        for _ in range(4):
            if self.gain(z) > 0:
                break
            z = z / 2
        return z

    def gain(self, z: Array) -> float:
        """How far the models expect a step to lower the merit."""
        changes = self.models(z)[self.goals]
        return -float(changes.dot(2 * self.outputs[self.goals] + changes) if self.squares else changes[0])
