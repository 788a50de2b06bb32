"""A Gaussian process for each goal, for each limit and for failing, and the merit that they see in a row."""

import numpy as np

from ....model.kernels.draws import Array
from . import warps
from .acquisition import Frontier, log_chance
from .features import Features
from .gaussian_process import NOISE, GaussianProcess
from .memory import Memory
from .plateaus import log_novelty, silences

# The powers of three chances in a row's merit.
CAUTION, CAUTION_DISCRETE = 0.3, 0.6  # that it meets the limits. Below 1, because a near miss teaches much
WARINESS = 6  # that f works there
NOVELTY = 6  # that it is not on a known plateau
HOPE = 0.7  # sds below its mean, where a pending row is taken to set the best value
FLAKINESS = 0.02  # the noise to expect in whether f works
QUIRKS = 0.02  # and in a discrete space, where each row has an effect of its own
# A value at the end of a real range is taken to be this many sds worse than predicted: at the usual noise, in
# proportion to the noise, and at most. Extrapolating from rough costs would keep the search at the ends.
SUSPICION, MOST_SUSPICION = 0.14, 0.7
HUMILITY = 1.5  # times each goal's variance, because its process treats estimated settings as certain


class Surrogate:
    """The merit is the log of the expected gain, times those chances."""

    def __init__(self, features: Features, discrete: bool) -> None:
        self.features = features
        self.noise, self.caution = (QUIRKS, CAUTION_DISCRETE) if discrete else (NOISE, CAUTION)
        self.processes: list[GaussianProcess] = []  # the goals first
        self.working = GaussianProcess(features, FLAKINESS)  # of 1 where f worked, and -1 where it failed

    def fit(self, memory: Memory, steps: int) -> None:
        """A failure says nothing of the goals, except that there is no more to learn of them there."""
        worked = memory.goals[:, 0] < np.inf
        goals, front = memory.goals[worked].T, memory.beaten[worked] == 0
        self.m = m = len(goals)
        warped = [warps.lone_goal(cells) if m == 1 else warps.one_of_several(cells, front) for cells in goals]
        warped += [warps.limit(cells) for cells in memory.excesses[worked].T]
        values, self.thresholds = map(np.array, zip(*warped, strict=True))
        self.processes += [GaussianProcess(self.features, self.noise) for _ in values[len(self.processes) :]]
        self.fails = not worked.all()
        x = memory.x[worked] if self.fails else memory.x
        for process, y in zip(self.processes, values, strict=True):
            process.fit(x, y, steps)
            if self.fails:
                process.believe(memory.x[~worked])
        if self.fails:
            self.working.fit(memory.x, 2.0 * worked - 1, steps)
        self.frontier, self.feasible = Frontier(self.thresholds[:m]), False
        self.note(values[:, front])
        self.rows, self.silence = memory.rows, silences(memory.rows[worked], values.T)

    def note(self, values: Array) -> None:
        """Move the frontier up to each of these (output, row) that meets the limits."""
        for met in values.T[(self.thresholds[self.m :] >= values.T[:, self.m :]).all(axis=1)]:
            self.frontier.add(met[: self.m])
            self.feasible = True

    def believe(self, rows: Array) -> None:
        """Until the next fit, hope for a little more of these rows than is predicted, and none near them."""
        x = self.features(rows)
        values, variances = self.predict(x)
        values[: self.m] -= HOPE * np.sqrt(variances[: self.m])
        for process in self.processes:
            process.believe(x)
        self.note(values[:, self.working.predict(x)[0] > 0] if self.fails else values)
        self.rows = np.concatenate([self.rows, rows])

    def predict(self, x: Array) -> Array:
        """The means and the variances, each an array of (output, row)."""
        return np.array([process.predict(x) for process in self.processes]).swapaxes(0, 1)

    def merit(self, rows: Array) -> Array:
        x, m = self.features(rows), self.m
        means, variances = self.predict(x)
        suspicion = min(SUSPICION * self.processes[0].noise / NOISE, MOST_SUSPICION) * (m == 1)
        means[0] += suspicion * np.sqrt(variances[0]) * x[:, self.features.real_ends].sum(axis=1)
        merit = self.frontier.log_gain(means[:m], HUMILITY * variances[:m]) if self.feasible else 0 * means[0]
        if len(means) > m:
            merit += self.caution * log_chance(self.thresholds[m:, None] - means[m:], variances[m:]).sum(
                axis=0
            )
        if self.fails:
            mean, variance = self.working.predict(x)
            merit += WARINESS * log_chance(mean, variance + self.working.noise)
        if self.silence is not None:
            merit += NOVELTY * log_novelty(self.silence, self.rows, rows)
        return merit
