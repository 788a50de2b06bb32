"""Choosing the best row: the one whose cost is lowest, with its doubt counted against it."""

import numpy as np

from ....model.kernels.draws import Array
from ...strategy import Scores
from ..guide.moves import mutate
from .belief import FAILURE, Belief

TRUSTED = 20  # the squared radius, in the frame, within which the regression is consulted
CAUTION = 0.5  # sds of doubt that count against a row's cost
MARGIN, PENALTY = 1.5, 1e3  # sds by which a row must clear a limit, and the cost of each unit that it lacks
BLOCK_DOUBT = 0.3  # the share of a block's variance in those sds. If it misses, the last answer stands
CLIMBS, PROBES, PROBE = 3, 32, 0.1  # rounds; the axes and random steps tried in each; the step along an axis
NEWTON = np.array([[0.25], [0.5], [1], [2]])  # multiples of Newton's step
SHORTEST, LONGEST = 0.01, 0.5  # the random steps, in the frame's sds


def bounds(belief: Belief, rows: Array, block: int) -> Array:
    """For each row, a cautious cost. One whose block may miss a limit comes after any that will not."""
    x, cost = belief.frame(rows), belief.models[0]
    means, variances = cost.predict(x)
    total: Array = means + CAUTION * np.sqrt(variances)
    for k, (means, variances) in belief.limits(x).items():
        noise = 0 if k == FAILURE else belief.models[k].variance(np.zeros(1)) / block * BLOCK_DOUBT
        margin, equal = MARGIN * np.sqrt(variances + noise), k != FAILURE and belief.equalities()[k - 1]
        total += PENALTY * np.maximum(abs(means) - margin if equal else means + margin, 0)
    return total


def answer(belief: Belief) -> Array:
    """The row for a block. No regression lands on an equality, so with one it is a site that did."""
    if belief.sites and belief.equalities().any():
        means = belief.sites.means * belief.units
        met = Scores(means[:, 0], excess=means[:, 1:], slack=belief.archive.slack).violations() == 0
        if len(rows := belief.sites.rows[met & (belief.sites.counts > 0)]):
            return np.asarray(rows[belief.models[0].predict(belief.frame(rows))[0].argmin()])
    return belief.best


def climbed(belief: Belief, block: int) -> Array:
    """From the best site, by Newton's steps along the axes, and by random ones."""
    frame, rng = belief.frame, belief.archive.rng
    rows = np.concatenate([belief.best[None], belief.leaders()])
    best: Array = rows[bounds(belief, rows, block).argmin()]
    for _ in range(CLIMBS):
        axes = PROBE * (rng.permutation(frame.d)[:PROBES, None] == np.arange(frame.d))
        probes = frame.moved(best, np.concatenate([np.zeros((1, frame.d)), axes, -axes]))
        here, *ends = bounds(belief, probes, block)
        up, down = np.reshape(ends, (2, len(axes)))
        newton = (down - up) / 2 / np.maximum(up + down - 2 * here, abs(down - up) * PROBE + 1e-300) @ axes
        steps = usable(belief, frame.moved(best, NEWTON * newton))
        rows = np.concatenate([best[None], steps, neighbours(belief, best, PROBES, SHORTEST, LONGEST)])
        best = rows[bounds(belief, rows, block).argmin()]
    return best


def neighbours(belief: Belief, row: Array, n: int, shortest: float, longest: float) -> Array:
    """Up to n usable rows: steps in the frame, and mutants, which also change the symbols."""
    cube, rng = belief.archive.cube, belief.archive.rng
    mutants = n // 2 if cube.layout.discrete else n // 4
    steps = belief.frame.draw(row, n - mutants, shortest, longest, rng)
    return usable(belief, np.concatenate([steps, mutate(cube, np.tile(row, (mutants, 1)), rng)]))


def usable(belief: Belief, rows: Array) -> Array:
    rows, allowed = belief.archive.canonical(rows), belief.archive.brief.allowed
    rows = rows[belief.frame.radii(rows) <= TRUSTED]
    return rows[allowed(rows)] if allowed and len(rows) else rows
