"""What a descent knows of the bowl it is in: BFGS for a few dozen columns, and L-BFGS for more.

Both are in Nocedal and Wright, "Numerical Optimization", chapters 6 and 7. Gradients are forward differences.
"""

from collections import deque

import numpy as np

from ...draws import Array
from .trials import Part, Trials

PROBE = 1e-7  # the length of a difference, in ranges, before any curvature is known
# The first Hessian is this much flatter than the first step found. BFGS mends a bowl that is too flat much
# faster than one that is too steep, and a line search is cheap beside a gradient.
FLATTER = 1e-5
PAIRS = 30  # steps that L-BFGS remembers


def axis_gradient(trials: Trials, x: Array, cost: float) -> Part[Array]:
    moved = x + PROBE * (1 + np.abs(x)) * np.where(x > 0, -1, 1)  # inwards
    return ((yield from trials.along(x, moved)) - cost) / (moved - x)


class Dense:
    def __init__(self, d: int) -> None:
        self.hessian, self.known = np.eye(d), False

    def gradient(self, trials: Trials, x: Array, cost: float, gain: float) -> Part[Array]:
        """Probe along the bowl's own axes, each as far as its steepness allows, and subtract the known bend.

        Probes along the columns would lose the slope of a narrow valley in the bend of its walls.
        """
        if not self.known:
            return (yield from axis_gradient(trials, x, cost))
        size = 1 + np.abs(x).max()
        inside = np.abs(x) < trials.limit - 10 * PROBE * size
        block = np.ix_(inside, inside)
        axes, bends = np.diag(-np.sign(x)), self.hessian.diagonal().copy()  # at a bound, probe inwards
        bends[inside], vectors = np.linalg.eigh(self.hessian[block])
        axes[block] = vectors.T
        rise = 1e-14 * abs(cost) + 1e-8 * gain  # well above rounding error, and well below the last step
        lengths = np.fmin(np.fmax(np.sqrt(rise / np.abs(bends)), 1e-13 * size), 10 * PROBE * size)
        points = x + axes * lengths[:, None]
        costs = yield from trials.measure(points)
        return np.linalg.solve(points - x, costs - cost - np.abs(bends) * lengths**2 / 2)

    def newton(self, gradient: Array, free: Array) -> Array:
        step = np.zeros(len(gradient))
        step[free] = -np.linalg.solve(self.hessian[np.ix_(free, free)], gradient[free])
        return step

    def update(self, step: Array, change: Array) -> None:
        """`change` is how the gradient changed over `step`."""
        bend = step.dot(change)
        if not self.known:
            self.hessian, self.known = self.hessian * (FLATTER * bend / step.dot(step)), True
        expected = self.hessian.dot(step)
        rest = self.hessian - np.outer(expected, expected / step.dot(expected))
        flatten = np.sqrt(min(1, bend / step.dot(expected)))  # after Oren and Luenberger's self-scaling
        self.hessian = flatten * rest + np.outer(change, change / bend)


class Limited:
    def __init__(self, d: int) -> None:
        self.pairs: deque[tuple[Array, Array]] = deque(maxlen=PAIRS)
        self.known = False

    def gradient(self, trials: Trials, x: Array, cost: float, gain: float) -> Part[Array]:
        return axis_gradient(trials, x, cost)

    def newton(self, gradient: Array, free: Array) -> Array:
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
