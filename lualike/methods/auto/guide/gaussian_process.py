"""A small Gaussian process, which learns how much each column matters and how noisy the values are.

Its covariance is a Matérn 3/2 over all the columns, plus one term for each column alone. The second part
carries what was learnt about a column to rows far from any that were measured.
Equation numbers are from Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006).
"""

import numpy as np

from ....model.kernels.draws import Array
from .features import Features

# The prior's medians, for values with mean 0 and sd 1. Two rows that differ in every symbol lie a squared
# distance of REACH apart. Beside a change of symbol, a wide column's range and its end count this much.
REACH, WIDE_SPAN, END_SPAN = 1.8, 5.0, 0.75
NOISE, JOINT, SEPARATE, LEVEL = 0.005, 1.5, 3.5, 1.0  # variances: of noise, of each part, and of the mean
# The sds of the logs of those settings.
REACH_DOUBT, SEPARATE_DOUBT, NOISE_DOUBT, JOINT_DOUBT = 1.0, 1.8, 2.2, 1.0
RATE = 0.15  # how far one step moves the logs
BELIEF = 1e-6  # of the variance, left at a believed row. Its noise would invite more rows just like it
JITTER = 1e-8  # of each variance, added so that the covariance can always be factored


class GaussianProcess:
    """It takes rows as `features` gives them. `noise` is the variance to expect before any is measured.

    `logs` holds the log of each setting: a weight for each axis, a variance for each column's own term, the
    noise, and the Matérn's variance.
    """

    def __init__(self, features: Features, noise: float = NOISE) -> None:
        self.features, cube = features, features.cube
        spans = np.where(features.wide, WIDE_SPAN, 1)
        d, active = cube.d, cube.layout.active(cube.rows(np.zeros((1, cube.d))))[0, cube.columns].sum()
        weights = REACH / active * np.append(spans, np.full(2 * len(features.ended), END_SPAN))
        self.prior = np.log([*weights, *[SEPARATE / active] * d, noise, JOINT])
        doubts = REACH_DOUBT, SEPARATE_DOUBT, NOISE_DOUBT, JOINT_DOUBT
        self.doubt = np.repeat(doubts, [len(weights), d, 1, 1])
        self.logs, self.terms = self.prior.copy(), len(weights) + features.terms
        self.power, self.steps = np.zeros(len(self.logs)), 0

    def fit(self, x: Array, y: Array, steps: int = 1) -> None:
        """Condition on the values. Each step also moves the settings that the next step will use."""
        for _ in range(steps):
            settings = np.exp(self.logs)
            self.noise, self.signal = settings[-2:].tolist()
            self.scale = np.sqrt(np.concatenate([3 * settings[self.features.axes], settings[self.terms]]))
            self.seen = x * self.scale
            near, decay = self.matern(self.seen, self.seen)
            self.factor = inverse_factor(self.signal * near + self.separate(self.seen, self.seen), self.noise)
            self.whitened = self.factor @ y
            self.climb(self.gradient(near, decay))

    def predict(self, x: Array) -> tuple[Array, Array]:
        """The mean (2.25) and variance (2.26) of each row's true value, without the noise."""
        scaled = x * self.scale
        explained, basis = self.factor @ self.covariance(self.seen, scaled), scaled[:, self.features.split :]
        variance = self.signal + LEVEL + squares(basis) - squares(explained.T)
        return self.whitened @ explained, np.maximum(variance, 1e-12)

    def believe(self, x: Array) -> None:
        """Until the next fit, take these rows as known to have their means.

        No mean changes, and the doubt around them goes (Ginsbourger and others' kriging believer).
        """
        scaled, n = x * self.scale, len(self.seen)
        explained = self.factor @ self.covariance(self.seen, scaled)
        own = self.covariance(scaled, scaled)
        corner = inverse_factor(own - explained.T @ explained, BELIEF * own.max())
        factor = np.zeros((n + len(x), n + len(x)))
        factor[:n, :n], factor[n:, n:] = self.factor, corner
        factor[n:, :n] = -corner @ explained.T @ self.factor
        self.factor, self.seen = factor, np.concatenate([self.seen, scaled])
        self.whitened = np.append(self.whitened, np.zeros(len(x)))

    def covariance(self, a: Array, b: Array) -> Array:
        return np.asarray(self.signal * self.matern(a, b)[0] + self.separate(a, b))

    def matern(self, a: Array, b: Array) -> tuple[Array, Array]:
        """The correlation (4.17), and -2 times its slope in the squared distance."""
        a, b = a[:, : self.features.split], b[:, : self.features.split]
        r = -2 * a @ b.T
        r += squares(a)[:, None]
        r += squares(b)
        np.sqrt(np.maximum(r, 0, out=r), out=r)
        decay = np.exp(-r)
        return (1 + r) * decay, decay

    def separate(self, a: Array, b: Array) -> Array:
        return a[:, self.features.split :] @ b[:, self.features.split :].T + LEVEL

    def gradient(self, near: Array, decay: Array) -> Array:
        """Of the log marginal likelihood in `logs` (5.9)."""
        alpha, size = self.whitened @ self.factor, len(self.logs)
        w = alpha[:, None] * alpha - self.factor.T @ self.factor
        axes, basis = self.seen[:, : self.features.split], self.seen[:, self.features.split :]
        pull = self.signal * w * decay
        along_axes = ((pull @ axes - pull.sum(axis=1)[:, None] * axes) * axes).sum(axis=0)
        gradient = np.bincount(self.features.axes, along_axes, size)
        gradient += np.bincount(self.terms, (w @ basis * basis).sum(axis=0), size)
        gradient[-2:] = self.noise * w.trace(), self.signal * np.vdot(w, near)
        return gradient / 2

    def climb(self, gradient: Array) -> None:
        """One RMSprop step up the marginal likelihood times a log-normal prior."""
        gradient -= (self.logs - self.prior) / self.doubt**2
        self.steps += 1
        self.power += (gradient**2 - self.power) / min(self.steps, 10)
        self.logs += RATE * gradient / np.sqrt(self.power + 1e-8)


def squares(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def inverse_factor(covariance: Array, noise: float) -> Array:
    """The inverse of the Cholesky factor, once the noise has been added in place."""
    from scipy.linalg.lapack import dpotrf, dtrtri  # three times as fast as NumPy's cholesky and inv

    covariance.flat[:: len(covariance) + 1] += noise + JITTER * covariance.diagonal()
    return np.asarray(dtrtri(dpotrf(covariance, lower=True)[0], lower=True)[0])
