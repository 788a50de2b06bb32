"""A generator method as a strategy: one lane, which first evaluates the starts."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..model.kernels.draws import Array
from ..model.kernels.layout import keys
from .lane import Lane
from .protocol import Given, Measured, Method, Steps
from .strategy import Brief, Scores

INFEASIBLE = 1e100  # above any ordinary cost, and small enough to square


def feasible_first(scores: Scores) -> Array:
    """A feasible row's own cost. Any other costs more, and the more the further it misses."""
    if scores.excess is None:
        return scores.costs
    missed = scores.violations()
    penalties = np.where(missed < math.inf, INFEASIBLE * (1 + np.minimum(missed, 1e50)), math.inf)
    return np.where(missed > 0, penalties, scores.costs)


class Taught(Lane):
    """If it `inherits` the evaluations of an earlier method, it searches around their best."""

    def __init__(self, method: Method, brief: Brief, rng: np.random.Generator, inherits: bool) -> None:
        super().__init__(self.run(method, rng), feasible_first, brief.allowed)
        self.brief, self.inherits = brief, inherits
        self.starts = brief.starts
        self.anchor: Measured | None = None
        self.begun = False

    def run(self, method: Method, rng: np.random.Generator) -> Steps:
        brief, self.begun = self.brief, True
        constant = not len(brief.model.layout.free)
        if len(self.starts):
            self.consider(self.starts, (yield self.starts, brief.model))
        elif constant and self.anchor is None:
            yield brief.model.layout.lo[None], brief.model
        if constant:
            return "exhausted"
        return (yield from method(Given(brief.model, self.anchor), rng, brief.batch))

    def consider(self, rows: Array, costs: Array) -> None:
        k = costs.argmin()
        if self.anchor is None or costs[k] < self.anchor[1]:
            self.anchor = rows[k], costs.item(k)

    ask = Lane.take

    def tell(self, trials: Sequence[int], rows: Array, scores: Scores) -> None:
        if trials == self.whole and scores.excess is None:  # the usual case, with no calls
            self.costs, self.whole = scores.costs, None
        elif self.begun:
            self.give(trials, scores)
        else:
            self.inherit(rows, scores)

    def inherit(self, rows: Array, scores: Scores) -> None:
        """Take what was measured before the method began."""
        costs, starts = feasible_first(scores), keys(self.starts)
        if self.inherits and costs.min() < math.inf or not len(self.brief.model.layout.free):
            self.consider(rows, costs)
        if starts and (told := [k for k, key in enumerate(keys(rows)) if key in starts]):
            self.consider(rows[told], costs[told])
            done = keys(rows[told])
            self.starts = self.starts[[key not in done for key in starts]]


class NeverWaiting(Taught):
    """For random search, which reads no costs, and so never waits for any but the starts'."""

    def ask(self, first: int, n: int | None = None) -> Array:
        if self.waiting and self.rows is not self.starts and len(self.brief.model.layout.free):
            self.whole, self.places = None, {}
        return self.take(first, n)
