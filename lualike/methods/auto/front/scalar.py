"""One goal at a time: the usual lanes solve a series of problems, each of which blends the goals into one.

A problem has an archive of its own, which holds the same rows with the blend as their cost. So its lanes
learn from every evaluation, and know nothing of several goals. The blend stays fixed while they run.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....model.kernels.draws import Array
from ...strategy import Scores
from ..archive import Archive, digests
from ..runner import Source
from .members import Members, drawn

Lanes = Callable[[Archive], Sequence[Source]]

FAINT = 0.01  # the weight of the other goals, at an end of the front
SHARPNESS = 8  # a Chebyshev blend's corner is rounded over a range divided by this
WORTH = 0.1  # over the evaluations so far: the least gain that counts. Filling the front gains about as much


class Blend(NamedTuple):
    """A weighted sum of the scaled goals, or if `sharp` their largest, smoothed (Chebyshev's blend)."""

    origin: Array
    ranges: Array
    weights: Array
    sharp: bool = False

    def scores(self, scores: Scores) -> Scores:
        """The costs are near 1, since the lanes judge some gains as a share of the cost."""
        if scores.goals is None:
            return scores
        places = (scores.goals / 2 - self.origin) / self.ranges
        if self.sharp:
            costs = np.logaddexp.reduce(SHARPNESS * places, axis=1) / SHARPNESS
        else:
            costs = places @ self.weights
        costs = np.where(np.isfinite(scores.costs + costs), 1 + costs, math.inf)
        return scores._replace(costs=costs, goals=None)


def ends_first(members: Members) -> Iterator[Blend]:
    for weights in np.eye(members.m) + FAINT:
        yield Blend(members.ideal, members.ranges, weights)
    yield from at_random(members)


def at_random(members: Members) -> Iterator[Blend]:
    """No sum has its best in a hollow of the front. So if the best for a sum is an end, aim at a member."""
    m = members.m
    while True:
        weights = members.rng.dirichlet(np.ones(m))
        if len(members) > m and not members.places[members.places.dot(weights).argmin()].all():
            yield Blend(members.outputs[members.choose(1)[0], :m], members.ranges, np.full(m, 1 / m), True)
        else:
            yield Blend(members.ideal, members.ranges, weights)


class Problem:
    """One blend, and the lanes that lower it."""

    def __init__(self, whole: Archive, members: Members, blend: Blend, lanes: Lanes) -> None:
        self.whole, self.members, self.blend = whole, members, blend
        self.archive = Archive(whole.brief._replace(goals=1), whole.rng)
        if whole.size:
            self.archive.add(whole.rows, blend.scores(whole.scores), digests(whole.rows))
        self.lanes = lanes(self.archive)
        self.mark = self.archive.best  # the best cost, when it last fell by enough to count
        self.own: set[int] = set()  # the digests of its pending rows
        self.idle = 0  # its rows since one of them made such a gain

    def hear(self, names: list[int], scores: Scores) -> None:
        archive, scores = self.archive, self.blend.scores(scores)
        archive.add(self.whole.rows[-len(names) :], scores, names)
        archive.out = self.whole.out
        for lane in self.lanes:
            lane.hear(names, scores)
        if archive.best < self.mark and archive.best < self.mark - self.least_gain():
            self.mark, self.idle = archive.best, 0 if archive.best_name in self.own else self.idle
        self.own.difference_update(names)

    def least_gain(self) -> float:
        """By the front's ranges as they are now, which may be far smaller than when the blend was made."""
        unit = self.blend.weights.dot(np.fmin(self.members.ranges / self.blend.ranges, 1))
        return float(max(WORTH * unit / self.whole.count, 1e-9))

    def propose(self, n: int) -> Array:
        """From a lane drawn by weight, or from another if that one is waiting."""
        self.archive.out, weights = self.whole.out, np.array([lane.weight() for lane in self.lanes], float)
        rows = self.whole.rows[:0]
        while weights.any() and not len(rows):
            k = drawn(weights, 1, self.whole.rng)[0]
            rows, weights[k] = self.lanes[k].propose(n), 0
        if len(rows):
            self.whole.describe = self.archive.describe
            self.own.update(digests(rows))
        self.idle += len(rows) or not self.own
        return rows


class Plan(NamedTuple):
    """A problem ends when its rows have gained nothing for a while, which is longer later in the run."""

    blends: Callable[[Members], Iterator[Blend]]
    patience: int  # rows a column
    growth: float  # and this share of the run so far


QUICK, DEEP = Plan(ends_first, 5, 0.005), Plan(at_random, 30, 0.05)


class Series:
    """One problem after another."""

    def __init__(self, archive: Archive, members: Members, plan: Plan, lanes: Lanes) -> None:
        self.archive, self.members, self.plan, self.lanes = archive, members, plan, lanes
        self.blends = plan.blends(members)
        self.problem: Problem | None = None

    def hear(self, names: list[int], scores: Scores) -> None:
        if self.problem:
            self.problem.hear(names, scores)

    def propose(self, n: int) -> Array:
        """Until the goals have ranges, a blend is level, and its problem only seeks a feasible row."""
        problem, members = self.problem, self.members
        patience = self.plan.patience * (self.archive.cube.d + 1) + self.plan.growth * self.archive.count
        ranged = np.count_nonzero(members.ranges < math.inf)
        if (
            not problem
            or ranged > np.count_nonzero(problem.blend.ranges < math.inf)
            or (len(members) and problem.idle > patience)
        ):
            blend = next(self.blends if ranged else at_random(members))
            self.problem = problem = Problem(self.archive, members, blend, self.lanes)
        return problem.propose(n)
