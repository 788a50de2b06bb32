"""Measurements, bent to suit a Gaussian process. Their units, and a goal's zero, change nothing.

A few terrible values would otherwise hide the small differences among the good ones. Each warp returns
values with mean 0 and sd 1, and where one threshold lies among them.
"""

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Mask
from ...strategy import Scores

Warped = tuple[Array, float]

SOFTNESS = 2.1  # a cost this many median gaps above the best is half as bad as can be
MARGIN = 0.3  # of the front's range in each goal: how far past its worst member a value still gains something
STRAIGHT = 0.85  # the share of all rows that lie within that reach, however small the front
MOST_LIMITS = 4  # that get a process each. The rest share one
HUGE = 1e100  # a larger measurement, or an infinite one, counts as this
NEARLY_EQUAL = 0.2  # the share of the rows that count as meeting an equality


def standardised(values: Array, threshold: float) -> Warped:
    gaps = values - (mean := values.sum() / len(values))
    sd = (gaps.dot(gaps) / len(values)) ** 0.5 or 1.0
    return gaps / sd, (threshold - mean) / sd


def typical(sizes: Array) -> float:
    """The median of the distinct sizes, so that a plateau counts once. Never 0."""
    distinct = sorted(set(sizes.tolist()))
    return float(distinct[len(distinct) // 2]) or 1.0


def lone_goal(costs: Array) -> Warped:
    """Straight near the best cost, and levelling off far above it, toward the threshold."""
    gaps = costs / 2 - costs.min() / 2  # halves cannot overflow
    return standardised(1 - 1 / (1 + gaps / typical(gaps) / SOFTNESS), 1)


def one_of_several(costs: Array, front: Mask) -> Warped:
    """Straight up to the threshold, past the front and most other rows, so that volumes there are true."""
    gaps = costs / 2 - costs[front].min() / 2
    reach = max(gaps[front].max() * (1 + MARGIN), np.sort(gaps)[int(STRAIGHT * len(gaps))])
    scaled = gaps / (reach or typical(abs(gaps)))
    past = np.maximum(scaled - 1, 0) + np.minimum(scaled, 0)
    return standardised(np.clip(scaled, 0, 1) + np.sign(past) * (1 - 1 / (1 + abs(past))), 1)


def limit(excess: Array) -> Warped:
    """Straight near the limit, which is the threshold, and logarithmic far from it."""
    return standardised(np.arcsinh(excess), 0)


def goals_of(scores: Scores) -> Array:
    """An array of (row, goal), with +inf for a failure."""
    goals = scores.costs[:, None] if scores.goals is None else scores.goals
    return np.where(scores.costs[:, None] < np.inf, goals, np.inf)


def excesses_of(scores: Scores) -> Array:
    """An array of (row, limit) in typical sizes, which is at most 0 where a limit is met.

    No guess meets an equality, so it becomes two limits that the nearest few rows meet.
    """
    worked = scores.costs < np.inf
    if scores.excess is None or scores.slack is None or not worked.any():
        return np.empty((len(worked), 0))
    excess, equal = np.clip(scores.excess[worked], -HUGE, HUGE), scores.slack > 0
    if equal.any():
        room = np.maximum(np.quantile(abs(excess[:, equal]), NEARLY_EQUAL, axis=0), scores.slack[equal])
        excess = np.hstack([excess[:, ~equal], excess[:, equal] - room, -excess[:, equal] - room])
    excess = excess / [typical(abs(cells)) for cells in excess.T]
    if excess.shape[1] > MOST_LIMITS:
        excess = np.column_stack([excess[:, : MOST_LIMITS - 1], excess[:, MOST_LIMITS - 1 :].max(axis=1)])
    every = np.full((len(worked), excess.shape[1]), np.inf)
    every[worked] = excess
    return every


def beaten(goals: Array, excesses: Array) -> Array:
    """For each row, how many others are better: nearer to the limits, or as near and ahead in every goal."""
    if goals.shape[1] == 1 and not excesses.size:
        return np.sort(goals[:, 0]).searchsorted(goals[:, 0]).astype(float)
    missed = np.maximum(excesses, 0).sum(axis=1)
    no_worse = (goals.T[:, :, None] >= goals.T[:, None]).all(axis=0)
    better = np.where(missed[:, None] == missed, no_worse & ~no_worse.T, missed[:, None] > missed)
    return np.asarray(better.sum(axis=1))
