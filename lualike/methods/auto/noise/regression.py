"""The guide's Gaussian process, for noisy means: smoother, on a quadratic trend, and with uneven noise.

Values are measured from the level that matters: the best cost, or a limit. A value's `gap` is its distance
from that level. The variance of one measurement is `floor + growth * gap**2`.
"""

import numpy as np

from ....model.kernels.draws import Array
from ..guide.gaussian_process import GaussianProcess, inverse_factor, squares
from .frame import Frame

# The prior, for values whose good ones span about 1. The medians: of the Matérn's reach; of the variances of
# each column's parabola and of the products; and of the Matérn's variance.
REACH, COLUMN, PRODUCT, ROUGH = 0.6, 0.15, 0.5, 0.2
REACH_DOUBT, TREND_DOUBT, ROUGH_DOUBT = 1.0, 2.0, 3.0  # the sds of their logs
MISFIT = 0.2  # of a gap: the error that is allowed the model, so that high values do not bend it
NEAR = 6  # standard errors of a site's mean that do not count in that gap, so that luck sets no weight
OUTLYING = 3  # sds. A site that the others miss by more has its noise raised to match
WIDER, SPARE = 1.5, 3  # the common noise counts a site's misses up to WIDER times those expected, plus SPARE
GROWTH, GROWTH_WEIGHT = 0.02, 0.5  # the prior for `growth`, and its weight in measurements
STEPS = 4  # of reweighting in each fit. All but the first also move the settings


class Regression(GaussianProcess):
    """`floor` is in the values' own units, and at least `least`. The guide's setting for noise is unused.

    If it is `robust`, odd sites count for less. `surprises` says how odd each site is, in sds.
    """

    def __init__(self, frame: Frame, floor: float, robust: bool) -> None:
        self.features, d = frame, frame.cube.d  # type: ignore[assignment]
        trend = [*[COLUMN / d] * d, PRODUCT / d**2]
        self.prior = np.log([*[REACH / d] * frame.scales, *trend, 1, ROUGH])
        self.doubt = np.array([*[REACH_DOUBT] * frame.scales, *[TREND_DOUBT] * len(trend), 1, ROUGH_DOUBT])
        self.logs, self.terms = self.prior.copy(), frame.scales + frame.terms
        self.power, self.steps = np.zeros(len(self.logs)), 0
        self.floor, self.growth, self.noise = floor, GROWTH, 0
        self.robust, self.least = robust, 0.0

    def matern(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Of infinite order (4.9), which follows a curved valley best. Then -2 times its slope in r2."""
        a, b = a[:, : self.features.split], b[:, : self.features.split]
        near = np.exp(a @ b.T - squares(a)[:, None] / 2 - squares(b) / 2)
        return near, near

    def learn(self, x: Array, means: Array, counts: Array, scatter: Array, unit: float) -> None:
        """Fit to the sites' means in units of `unit`, as do `predict` and `error`."""
        self.unit, y, scatter = unit, means / unit, scatter / unit**2
        self.floor = max(self.floor, self.least, (1e-6 * unit) ** 2)
        sure = np.maximum(abs(y) - NEAR * np.sqrt(self.floor / counts) / unit, 0)
        gaps, outlying = sure, np.ones(len(y))
        for step in range(STEPS):
            common = self.variance(gaps)
            luck = outlying * common / counts
            near, decay = self.condition(x, y, noise := luck + (MISFIT * sure) ** 2)
            alpha, precision = self.whitened @ self.factor, squares(self.factor.T)
            if step:
                self.climb(self.gradient(near, decay))
                self.adapt_noise(gaps, alpha**2 * luck + scatter / common, precision * luck + counts - 1)
            self.fitted = y - noise * alpha
            usual = np.maximum(1 / precision - luck + common / counts, 1e-30)  # of a left-out residual (5.12)
            gaps, others = abs(self.fitted), y - alpha / precision  # what the other sites say of each
            outlying = np.maximum(1, self.robust * ((y - others) / OUTLYING) ** 2 / usual)
        self.floor = max(self.floor, self.least)
        self.surprises = (y - others) / np.sqrt(np.maximum(1 / precision - noise, 0) + self.error(others, 1))

    def condition(self, x: Array, y: Array, noise: Array) -> tuple[Array, Array]:
        """On values with these variances. Returns what `gradient` takes."""
        settings = np.exp(self.logs)
        self.scale = np.sqrt(np.append(settings[self.features.axes], settings[self.terms]))
        self.signal, self.seen = settings.item(-1), x * self.scale
        near, decay = self.matern(self.seen, self.seen)
        covariance = self.signal * near + self.separate(self.seen, self.seen) + np.diag(noise)
        self.factor = inverse_factor(covariance, 0)
        self.whitened = self.factor @ y
        return near, decay

    def adapt_noise(self, gaps: Array, misses: Array, freedom: Array) -> None:
        """MacKay's update: scale each part of the variance by its squared misses over those expected."""
        misses = np.minimum(misses, WIDER * freedom + SPARE) if self.robust else misses
        share = self.growth * gaps**2 / self.variance(gaps)
        self.floor *= float((misses @ (1 - share) + 1) / (freedom @ (1 - share) + 1))
        seen, weight = self.growth * float(misses @ share), float(freedom @ share)
        self.growth = (seen + GROWTH_WEIGHT * GROWTH) / (weight + GROWTH_WEIGHT)

    def variance(self, gaps: Array) -> Array:
        return self.floor / self.unit**2 + self.growth * gaps**2

    def reach(self, gaps: Array) -> Array:
        """How far a usual measurement may lie from these true values. Both are in the values' own units."""
        return OUTLYING * self.unit * np.sqrt(self.variance(gaps / self.unit))

    def error(self, means: Array, count: float) -> Array:
        """The variance of a new site's mean about the model."""
        return self.variance(means) / count + (MISFIT * means) ** 2

    def joint(self, x: Array) -> tuple[Array, Array]:
        """The means of some rows' true values, and their covariance (2.24)."""
        scaled = x * self.scale
        explained = self.factor @ self.covariance(self.seen, scaled)
        return self.whitened @ explained, self.covariance(scaled, scaled) - explained.T @ explained
