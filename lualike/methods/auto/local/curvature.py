"""What a descent knows of the bowl it is in: BFGS for a few dozen columns, and L-BFGS for more.

Both are in Nocedal and Wright, "Numerical Optimization", chapters 6 and 7. Gradients are forward
differences, counted in a `unit` of cost so that their squares are safe for costs near 1e300 or 1e-300.
"""

import math
from collections import deque

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Mask
from ..trials import Part, Trials

LONGEST = 0.01  # of a difference, in ranges
# The first Hessian is this much flatter than the first step found. BFGS mends a bowl that is too flat much
# faster than one that is too steep, and a line search is cheap beside a gradient.
FLATTER = 1e-4
RISE = 10
PAIRS = 30  # steps that L-BFGS remembers


class Curvature:
    """`unit` is a usual second derivative, and `noise` the sd of a cost's error, as a share of that cost."""

    def __init__(self, trials: Trials, unit: float, noise: float) -> None:
        self.trials, self.unit, self.noise = trials, unit, noise
        self.longest, self.known = min(max(1e-6, 30 * math.sqrt(noise)), LONGEST), False

    def lengths(self, x: Array, cost: float, gain: float, bends: Array | float) -> Array:
        """Probes over which the bowl rises well above the noise, and well below the last step's gain."""
        rise = (RISE * self.noise * abs(cost) + 1e-8 * gain) / self.unit
        return np.asarray(np.fmin(np.fmax(np.sqrt(rise / bends), 1e-13 * (1 + abs(x).max())), self.longest))

    def along_columns(self, x: Array, cost: float, lengths: Array) -> Part[Array]:
        moved = x + np.where(x + lengths > self.trials.hi, -lengths, lengths)
        costs: Array = yield from self.trials.along(x, moved)
        return np.asarray((costs - cost) / self.unit / (moved - x))


class Dense(Curvature):
    hessian: Array

    def gradient(self, x: Array, cost: float, gain: float) -> Part[Array]:
        """Probe along the bowl's own axes, and subtract the known bend.

        Probes along the columns would lose the slope of a narrow valley in the bend of its walls.
        """
        if not self.known:
            return (yield from self.along_columns(x, cost, self.lengths(x, cost, 0, 1.0)))
        below, above = x - self.trials.lo, self.trials.hi - x
        inside = np.minimum(below, above) > self.longest
        bends: Array
        if inside.all():
            bends, axes = map(np.asarray, np.linalg.eigh(self.hessian))
        else:  # at a bound, probe inwards
            axes, bends = np.diag(np.where(above > below, 1.0, -1.0)), self.hessian.diagonal().copy()
            block = np.ix_(inside, inside)
            bends[inside], axes[block] = np.linalg.eigh(self.hessian[block])
        lengths = self.lengths(x, cost, gain, bends := abs(bends))
        points = x + (axes * lengths).T
        costs = yield from self.trials.measure(points)
        return np.linalg.solve(points - x, (costs - cost) / self.unit - bends * lengths**2 / 2)

    def newton(self, gradient: Array, free: Mask) -> Array:
        step = -gradient * free
        if self.known:
            step[free] = np.linalg.solve(self.hessian.compress(free, 0).compress(free, 1), step[free])
        return step

    def update(self, step: Array, change: Array) -> None:
        """`change` is how the gradient changed over `step`."""
        bend = step.dot(change)
        if not self.known:
            self.hessian, self.known = np.eye(len(step)) * (FLATTER * bend / step.dot(step)), True
        expected = self.hessian.dot(step)
        rest = self.hessian - expected[:, None] * (expected / (predicted := step.dot(expected)))
        flatten = np.sqrt(min(1, bend / predicted))  # after Oren and Luenberger's self-scaling
        self.hessian = flatten * rest + change[:, None] * (change / bend)


class Limited(Curvature):
    def __init__(self, trials: Trials, unit: float, noise: float) -> None:
        super().__init__(trials, unit, noise)
        self.pairs: deque[tuple[Array, Array]] = deque(maxlen=PAIRS)

    def gradient(self, x: Array, cost: float, gain: float) -> Part[Array]:
        if not self.known:
            return self.along_columns(x, cost, self.lengths(x, cost, 0, 1.0))
        steepest = max(y.dot(y) / s.dot(y) for s, y in self.pairs)
        return self.along_columns(x, cost, self.lengths(x, cost, gain, steepest))

    def newton(self, gradient: Array, free: Mask) -> Array:
        """The two-loop recursion, on the columns that are free to move."""
        pairs = [(s * free, y * free, bend) for s, y in self.pairs if (bend := (s * free).dot(y)) > 0]
        step, shares = -gradient * free, []
        for s, y, bend in reversed(pairs):
            shares.append(s.dot(step) / bend)
            step -= shares[-1] * y
        for _, y, bend in pairs[-1:]:
            step *= bend / y.dot(y)
        for s, y, bend in pairs:
            step += (shares.pop() - y.dot(step) / bend) * s
        return step

    def update(self, step: Array, change: Array) -> None:
        self.pairs.append((step, change))
        self.known = True
