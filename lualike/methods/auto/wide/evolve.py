"""One run of the correlated model: sample, rank, refit, until it has nothing more to give."""

import math
from collections import deque
from contextlib import suppress

import numpy as np

from ..diagonal import POPULATION, Diagonal
from ..gaussian import Gaussian
from ..trials import Part, Trials
from .screen import Screen

HOPELESS = 0.1  # give up when recent generations differ by less than this share of the gap to the best
PATIENCE = 20  # generations with no new best; more when the population is small for its columns
IDLE, NARROWING = 180, 0.2  # on many columns: evaluations with no new best, and how fast the scale then falls
# There a run has settled once its scale is SMALL, and WINDOW evaluations a column gain under this share.
SMALL, WINDOW, SETTLED = 0.01, 3, 0.01


def evolve(trials: Trials, model: Gaussian | Diagonal, screened: bool) -> Part[None]:
    if isinstance(model, Diagonal):
        return evolve_diagonal(trials, model)
    return evolve_full(trials, model, Screen(trials, model) if screened else None)


def evolve_full(trials: Trials, model: Gaussian, screen: Screen | None) -> Part[None]:
    ending = Ending(trials, model)
    with suppress(np.linalg.LinAlgError):  # the model has outrun the floats
        while True:
            show(trials, model)
            points = trials.clip(model.mirrored(trials.rng))
            if screen and not screen.rests():
                ranked, low = yield from screen.rank(points)
            else:
                costs = yield from trials.measure(points)
                ranked, low = points.take(order := costs.argsort(), 0), costs.item(order[0])
                if screen:
                    screen.learn(points, costs)
            model.update(ranked)
            if ending.after(low):
                return


def evolve_diagonal(trials: Trials, model: Diagonal) -> Part[None]:
    ending = EarlyEnding(trials, model)
    while True:
        show(trials, model)
        costs = yield from trials.measure(points := trials.clip(model.sample(trials.rng)))
        model.update(points[costs.argsort()], failed=int(np.count_nonzero(costs == math.inf)))
        if ending.after(float(costs.min())):
            return


def show(trials: Trials, model: Gaussian | Diagonal) -> None:
    trials.archive.describe = lambda: trials.cube.summary(model.mean, model.sd())


class Ending:
    """Says when a run has converged, stalled, or cannot catch up with the best so far."""

    def __init__(self, trials: Trials, model: Gaussian | Diagonal) -> None:
        self.trials, self.model = trials, model
        self.lows: deque[float] = deque(maxlen=5 + 10 * model.d // model.n)
        self.best, self.idle = math.inf, 0
        self.patience = PATIENCE * (1 + 3 * model.d / model.n)

    def after(self, low: float) -> bool:
        self.lows.append(low)
        self.best, self.idle = (low, 0) if low < self.best else (self.best, self.idle + 1)
        negligible = max(1e-13 * abs(self.best), HOPELESS * (self.best - self.trials.archive.best))
        level = len(self.lows) == self.lows.maxlen and max(self.lows) - min(self.lows) <= negligible
        longest, shortest = self.model.extremes
        sound = self.model.sigma * longest > 1e-14 and longest < 1e7 * shortest
        return level or not sound or self.idle > self.patience or self.best == math.inf


class EarlyEnding(Ending):
    """On many columns a run takes long to converge. So hurry one that is lost, and end one that has settled.

    Each later run, with its larger population, is taken further.
    """

    def __init__(self, trials: Trials, model: Diagonal) -> None:
        super().__init__(trials, model)
        self.first = math.inf
        self.bests: deque[float] = deque(maxlen=10 + WINDOW * model.d // model.n)

    def after(self, low: float) -> bool:
        ended, model = super().after(low), self.model
        self.first = self.first if self.bests else low
        self.bests.append(self.best)
        if self.idle > 3 + IDLE / model.n:
            model.sigma *= math.exp(-NARROWING / math.sqrt(model.d))
        enough = SETTLED * (POPULATION / model.n) ** 2 * min(self.first - self.best, abs(self.best))
        return ended or (model.sigma < SMALL and self.bests[0] - self.best < enough)
