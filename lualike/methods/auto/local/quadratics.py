"""A quadratic model of each output, fitted to nearby points so that its Hessian changes as little as it can.

That is Powell's rule ("Least Frobenius norm updating of quadratic models", 2004), which needs only a few more
points than columns. Here it is written as a regression whose kernel is a Taylor series. The cubic and quartic
terms absorb what no quadratic can fit, so far points need not be thrown away. One system serves all outputs.
"""

import math
from typing import NamedTuple

import numpy as np

from ....model.kernels.draws import Array
from .. import lapack

# The prior variance of each term, beside 1 for a change in the Hessian.
SLOPE, CUBIC, QUARTIC = 1e6, 0.03, 1e-3
DIAGONAL = 12  # a change in one column's own curvature, because columns often interact with few others
RESCALED = 3  # a change in the whole Hessian's size, as on the way down a quartic or an exponential
WARPED = 1.2  # the cost is a curved function of a quadratic
JITTER = 1e-8  # the least variance of a point's own error
OUTLIER = 300  # a point that is this many times steeper than usual counts for little
OVERSIZED = 10  # a last Hessian that predicts this many times the real changes is scaled down


class Models(NamedTuple):
    """Output k changes by slopes[k]·z + z·bends[k]·z / 2 over a step z."""

    slopes: Array
    bends: Array

    def __call__(self, z: Array) -> Array:
        return np.asarray((self.slopes + self.bends.dot(z) / 2).dot(z))

    def through(self, change: Array) -> "Models":
        """The same models of z, where change·z is the old z."""
        return Models(self.slopes.dot(change), change.T @ self.bends @ change)


def fit(z: Array, changes: Array, last: Models, columns: Array, doubt: float) -> Models:
    """z holds the points, nearest first, and `changes` their outputs less those at the origin.

    Each row of `columns` is the unit vector along which one column varies. `doubt` is as in trust.py.
    """
    (n, d), squares, along = z.shape, np.vecdot(z, z), np.square(z.dot(columns.T))
    reach, spans = max(squares[min(2 * d, n - 1)], 1), (np.sqrt(squares) + squares)[:, None]
    rates, bowls, bends = abs(changes) / spans, np.vecdot(z @ last.bends, z).T / 2, last.bends
    features = along * math.sqrt(DIAGONAL)
    if alone := changes.shape[1] == 1:
        size = math.sqrt(np.vdot(bends, bends) / (4 * d * RESCALED)) + 1e-300
        usual = quantile(rates, 0.5)
        features = np.concatenate([features, bowls / size, warp(changes, usual)], axis=1)
        usual = usual if usual[0] > 1e-300 else rates.max(axis=0) + usual
    else:
        usual, kept = usual_rates(rates, abs(bowls) / spans, last)
        bends, bowls = bends * kept[:, None, None], bowls * kept
    steep = np.square(np.minimum(rates / usual, 1e30).max(axis=1))
    errors = doubt * (1 + steep) + (steep / OUTLIER**2) ** 2 + JITTER * (squares / reach) ** 2
    covariance = kernel(z, reach) + features.dot(features.T)
    weights = solve(covariance, squares * (JITTER + squares * errors), changes - bowls)
    if alone:
        bends = bends * (1 + weights.dot(features[:, d]) / size)
    bends = bends + 2 * (z.T * weights[:, None]) @ z
    bends += (2 * DIAGONAL * weights.dot(along)[:, None] * columns.T) @ columns
    return Models(SLOPE * reach * weights.dot(z), bends)


def quantile(cells: Array, share: float) -> Array:
    """Of each column, and never quite 0."""
    return np.asarray(np.sort(cells, axis=0)[int(share * len(cells))] + 1e-300)


def warp(changes: Array, usual: Array) -> Array:
    """A term that is the square of a small change, and in proportion to a large one."""
    heights = abs(changes)
    term = changes / usual * (heights / (heights + quantile(heights, 0.5)))
    return np.asarray(np.minimum(np.maximum(term, -1e50), 1e50) * math.sqrt(WARPED))


def usual_rates(rates: Array, predicted: Array, last: Models) -> tuple[Array, Array]:
    """For several outputs: how fast each usually changes, and the share of its last Hessian to keep.

    An output may hardly change at most points, as a constraint does not along its own limit.
    """
    usual = quantile(rates, 0.75)
    kept = np.minimum(OVERSIZED * usual / quantile(predicted, 0.75), 1)
    usual += np.linalg.norm(last.slopes, axis=1) * kept
    unseen = usual <= 1e-9 * rates[: last.slopes.shape[1] + 1].max(axis=0) * (not last.slopes.any())
    return usual + unseen * rates.max(axis=0), kept


def kernel(z: Array, reach: float) -> Array:
    """`reach` is the squared distance at which the higher terms have their stated weights."""
    products = z.dot(z.T)
    higher = CUBIC / reach + products * (QUARTIC / reach**2)
    return np.asarray(products * (SLOPE * reach + products * (1 + products * higher)))


def solve(covariance: Array, errors: Array, values: Array) -> Array:
    """A row of weights for each output."""
    covariance.flat[:: len(errors) + 1] += errors
    return lapack.solve(covariance, values).T
