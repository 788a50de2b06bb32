"""What an evaluation is expected to gain, when its values are independent normals. Lower is better."""

import numpy as np

from ....model.kernels.draws import Array


def log_improvement(gain: Array, variance: Array) -> Array:
    """The log of E[max(0, v)] for a normal v with mean `gain`, to within 0.2, however far out the tail."""
    sd = np.sqrt(variance)
    z = np.abs(gain) / sd
    tail = -0.5 * z * z - np.log(2.5066 + z * (3.1333 + 2.5066 * z))
    return np.asarray(np.log(sd) + np.where(gain > 0, np.log(z + np.exp(tail)), tail))


def log_chance(gain: Array, variance: Array) -> Array:
    """The log of the chance that a normal with mean `gain` is positive."""
    from scipy.special import log_ndtr

    return np.asarray(log_ndtr(gain / np.sqrt(variance)))


class Frontier:
    """The values that would be a gain: those below `reference` that no measured row beats in every goal.

    They are held as boxes that do not overlap. With one goal there is one box, which ends at the best value.
    """

    def __init__(self, reference: Array) -> None:
        self.lows, self.highs = np.full((1, len(reference)), -np.inf), reference[None].copy()

    def add(self, values: Array) -> None:
        """Cut away all that these values beat. A box that they reach falls into a piece for each goal."""
        if len(values) == 1:
            self.highs = np.minimum(self.highs, values)
            return
        hit = (values < self.highs).all(axis=1)
        if not hit.any():
            return
        lows, highs, rest, tops = [self.lows[~hit]], [self.highs[~hit]], self.lows[hit], self.highs[hit]
        for k, value in enumerate(values.tolist()):
            below = rest[:, k] < value
            lows.append(rest[below])
            highs.append(tops[below])
            highs[-1][:, k], rest[below, k] = value, value
        self.lows, self.highs = np.concatenate(lows), np.concatenate(highs)

    def log_gain(self, means: Array, variances: Array) -> Array:
        """The log of each row's expected gain in hypervolume (Emmerich), from arrays of (goal, row)."""
        if self.highs.size == 1:
            return log_improvement(self.highs[0, 0] - means[0], variances[0])
        volumes = np.ones((len(self.lows), means.shape[1]))
        for low, high, mean, variance in zip(self.lows.T, self.highs.T, means, variances, strict=True):
            edges, at = np.unique(np.append(low, high), return_inverse=True)  # the first is -inf
            below = np.zeros((len(edges), len(mean)))
            below[1:] = np.exp(log_improvement(edges[1:, None] - mean, variance))
            volumes *= below[at[len(low) :]] - below[at[: len(low)]]
        return np.asarray(np.log(np.maximum(volumes.sum(axis=0), 1e-300)))
