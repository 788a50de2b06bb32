"""The screen: a quadratic, fitted to recent evaluations, that ranks the samples not worth evaluating.

This follows Hansen's lq-CMA-ES ("A Global Surrogate Assisted CMA-ES", 2019). It departs in fitting in the
Gaussian's own coordinates, where the normal equations are accurate and cheap, in trying a round bowl before
a diagonal one, and in taking a bounded step when the fit is a saddle.
"""

import math
from functools import cache

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index
from ...protocol import round_up
from ..gaussian import Gaussian
from ..lapack import eigh, solve
from ..trials import Part, Trials

TAU = 0.85  # Kendall's τ at which the fit is trusted, over at least RECENT evaluations (both Hansen's)
RECENT = 15
MEMORY, KEEP = 2.2, 0.75  # evaluations remembered for each term, and the best share of them that is fitted
SPARE = 1.1  # evaluations that a fit needs for each of its terms
CROSS_COLUMNS = 24  # above this, the fit has no cross terms: there would be over 300
WARY = 3  # generations without the screen, after its lowest point has failed
USELESS, LONGEST_REST = 0.45, 8  # after a τ below this it sits out a generation, then two, up to this many
HEAVIEST = 20  # the weight of the best point in a fit, where the worst has 1
GROW = 1  # while the fit is not trusted, evaluate this much more of the generation


class Quadratic:
    """A weighted least-squares fit, with as many terms as the points can support. The best come first."""

    def __init__(self, model: Gaussian, points: Array, costs: Array) -> None:
        n, d = points.shape
        self.mean, self.axes, self.lengths = model.mean, model.axes, model.sigma * model.lengths
        self.pairs = products(d, crossed=n >= SPARE * terms(d) and d <= CROSS_COLUMNS)
        self.round, self.flat = n < SPARE * (2 * d + 1), n < d + 3
        weights = HEAVIEST - np.arange(n) * ((HEAVIEST - 1) / (n - 1))
        features = self.features(points)
        features *= weights
        gram = features.dot(features.T)
        gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-11) + 1e-20
        self.beta = solve(gram, features.dot((costs - costs[0]) * weights / (costs[-1] - costs[0] or 1)))

    def features(self, points: Array) -> Array:
        """A row for each term, and a column for each point."""
        z = (self.axes / self.lengths).T.dot((points - self.mean).T)
        if self.round:
            squares = np.vecdot(z.T, z.T)[None] * (not self.flat)
        else:
            squares = z.take(self.pairs[0], 0) * z.take(self.pairs[1], 0)
        return np.concatenate([np.ones((1, len(points))), z, squares])

    def __call__(self, points: Array) -> Array:
        return np.asarray(self.beta.dot(self.features(points)))

    def lowest(self) -> Array:
        """The bottom of the bowl, or if there is none, a step downhill of up to twice a sample's length."""
        d = len(self.mean)
        hessian = np.zeros((d, d))
        hessian[self.pairs] = self.beta[d + 1 :]
        bends, axes = eigh(hessian + hessian.T)
        slope = self.beta[1 : d + 1].dot(axes)
        least = 0 if bends[0] > 0 else math.sqrt(slope.dot(slope) / (4 * d)) + 1e-300
        z = axes.dot(slope / np.maximum(bends, least))
        return np.asarray(self.mean - self.axes.dot(z * self.lengths))


@cache
def products(d: int, crossed: bool) -> tuple[Index, ...]:
    """The pairs of columns that are multiplied to make the second-order terms."""
    return np.triu_indices(d) if crossed else np.diag_indices(d)


def terms(d: int) -> int:
    return (d + 1) * (d + 2) // 2 if d <= CROSS_COLUMNS else 2 * d + 1


def kendall(a: Array, b: Array) -> float:
    return float(np.vdot(np.sign(a[:, None] - a), np.sign(b[:, None] - b))) / (len(a) * (len(a) - 1))


class Screen:
    def __init__(self, trials: Trials, model: Gaussian) -> None:
        self.trials, self.model = trials, model
        self.points, self.costs = np.empty((0, model.d)), np.empty(0)
        self.memory = max(int(MEMORY * terms(model.d)), model.n, 2 * RECENT)
        self.fit: Quadratic | None = None
        self.promise: Array | None = None  # the fit's lowest point, to be last in the next generation
        self.misses = self.rest = 0  # useless fits in a row, and generations that it is still to sit out
        self.first = model.n  # how many to evaluate before the first look at the fit

    def learn(self, points: Array, costs: Array) -> None:
        order = costs.argsort()[::-1]  # the worst are forgotten first
        order = order[costs[order] < math.inf]
        self.points = np.concatenate([self.points, points[order]])[-self.memory :]
        self.costs = np.concatenate([self.costs, costs[order]])[-self.memory :]

    def refit(self, points: Array, recent: int) -> tuple[Array, float]:
        """Returns the points' predicted order of merit, and how well the fit ranks the recent ones."""
        n = len(self.costs)
        best = self.costs.argsort()[: max(int(KEEP * n), int(SPARE * terms(self.model.d)) + 1)]
        self.fit = Quadratic(self.model, self.points.take(best, 0), self.costs[best])
        guesses = self.fit(np.concatenate([points, self.points[-recent:]]))
        return guesses[: len(points)], kendall(guesses[len(points) :], self.costs[-recent:])

    def rank(self, points: Array) -> Part[tuple[Array, float]]:
        """The points from best to worst, and the lowest cost measured.

        Evaluate the most promising until the fit is trusted. It knows nothing of failures, so after one
        it evaluates them all.
        """
        if self.promise is not None:
            points[-1] = self.trials.clip(self.promise)
        n, batch, tau = len(points), self.trials.batch, -1.0
        costs, todo, more = np.full(n, math.inf), np.arange(n), self.first
        guesses = self.fit(points) if self.fit and more < n else np.zeros(n)
        while len(todo) and tau < TAU:
            todo, size = todo[guesses[todo].argsort()], round_up(more, batch)
            now, todo = todo[:size], todo[size:]
            costs[now] = found = yield from self.trials.measure(chosen := points.take(now, 0))
            self.learn(chosen, found)
            done, more = n - len(todo), n
            if len(self.costs) > 2 and found.max() < math.inf:
                guesses, tau = self.refit(points, max(RECENT, min(int(1.2 * done), int(0.75 * n), 100)))
                more = math.ceil(GROW * done) if tau > USELESS else n
        self.plan(done, tau, failed=self.promise is not None and costs[-1] == math.inf and n - 1 not in todo)
        return points[(guesses if len(todo) else costs).argsort()], float(costs.min())

    def plan(self, done: int, tau: float, failed: bool) -> None:
        """Prepare for the next generation. A failed promise hints at a minimum beside failures."""
        self.misses = self.misses + 1 if self.fit and tau < USELESS else 0
        self.rest = WARY if failed else min(self.misses, LONGEST_REST)
        if self.fit and not self.rest:
            self.first, self.promise = max(1 + self.model.n // 50, done // 2), self.fit.lowest()
        else:
            self.first, self.promise = self.model.n, None

    def rests(self) -> bool:
        """Whether to leave it out of this generation."""
        self.rest -= 1
        return self.rest >= 0
