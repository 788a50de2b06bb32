"""Logs, for noise that multiplies the cost severalfold.

Such noise leaves a mean in doubt for very long: if its log has an sd of s, the relative variance of one cost
is exp(s**2) - 1. The mean of the logs is known far sooner, and it ranks the rows alike as long as s is the
same everywhere. So logs steer until there are evaluations enough for the means, which have the last word.
"""

import math
from typing import NamedTuple

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index

LOWEST = 0.1  # the share of the costs that lie too near the lowest for their logs to spread
SKEWED = 1.1  # the least s. Added normal noise gives about 0.3, and an exponential delay 0.9
FAR, HIGH, SAFER = 0.75, 0.85, 2  # quantiles of the radii and of the costs, and the ratio that is asked
ENOUGH = 100  # evaluations a column, for each unit of relative variance


class Warp(NamedTuple):
    """Calling it gives the logs of some costs' heights above `base`, or with none, the costs."""

    base: float | None = None

    @property
    def logs(self) -> bool:
        return self.base is not None

    def __call__(self, costs: Array) -> Array:
        return costs if self.base is None else np.log(np.maximum(costs - self.base, 1e-300))

    def undone(self, values: Array) -> Array:
        return values if self.base is None else self.base + np.exp(values)


def warp_for(at: Index, costs: Array, radii: Array, grain: float, each: float) -> Warp:
    """For costs that are sorted within their sites `at`, after `each` evaluations a column.

    `radii` is how far each site is from the best row. Unless the high costs are much lower near it than far
    away, it has a long tail of its own, which logs would hide.
    """
    lowest, far = costs.min(), radii[at] >= np.quantile(radii[at], FAR)
    warp = Warp(lowest - max(np.quantile(costs, LOWEST) - lowest, grain))
    s = spread(at, warp(costs))
    if not (s > SKEWED and s**2 > math.log1p(each / ENOUGH)) or far.all():
        return Warp()
    there, here = (np.quantile(costs[some] - lowest, HIGH) for some in (far, ~far))
    return warp if there > SAFER * here else Warp()


def spread(at: Index, values: Array) -> float:
    """An sd that ignores outliers: from the median distance of a value to its site's median."""
    tries = np.bincount(at)
    middle = (tries.cumsum() - (tries + 1) // 2)[at]
    others = (tries[at] > 2) & (middle != np.arange(len(at)))
    return float(np.median(abs(values - values[middle])[others])) / 0.8 if others.any() else 0
