"""The default method on continuous columns: two lanes that take turns, and share the evaluations by success.

The local lane is one quasi-Newton descent after another. The wide lane runs the screened Gaussian again and
again with a growing population, after one sweep along the columns if they turn out not to interact.
"""

import math

import numpy as np

from ...draws import Array
from ..protocol import Given, Measured, Steps, round_up
from .cube import SPREAD
from .descent import descend
from .evolve import evolve
from .gaussian import Gaussian, population
from .sweep import separable, sweep
from .trials import Part, Trials

# The local lane's share of the evaluations: while its descent holds the best point, when the wide lane has
# had a full run and not matched an earlier descent, and otherwise.
LEADING, AHEAD, BEHIND = 0.95, 0.4, 0.04
LOCAL, WIDE = 0, 1
GROWTH = 2.0
MOST_GROWTH = 256
CHEAP_BATCH = 16
POP = 1
SIGMA = 0.2
SMALL = 0
NEAR = 0
SWEEP = True
SCREEN = True


def continuous(model: Given, rng: np.random.Generator, batch: int) -> Steps:
    race = Race(model, rng, round_up(CHEAP_BATCH, batch) if model.cheap else batch)
    costs = None
    while True:
        with np.errstate(all="ignore"):  # the parts test their results instead; never left open over a yield
            step = race.advance(costs)
        costs = yield step


class Race:
    def __init__(self, model: Given, rng: np.random.Generator, batch: int) -> None:
        self.model, self.trials = model, Trials(model, rng, batch)
        self.heard = self.descents = self.runs = 0
        self.holder: int | None = 0  # the descent that found the best point, or None if the wide lane did
        self.owed = 0.0  # evaluations due to the wide lane
        self.turn = LOCAL
        self.lanes = [self.local(self.trials.best_point, None), self.wide()]
        self.steps: dict[int, tuple[Array, object]] = {}  # what each lane is waiting to have evaluated
        self.listen(model.known if model.start is None else [model.start])
        self.heard, self.start = len(model.known), self.trials.best_point

    def advance(self, costs: Array | None) -> tuple[Array, object]:
        """Give the costs to the lane that asked, and return the next rows of the lane whose turn it is."""
        trials = self.trials
        if costs is not None:
            best, descent = trials.best, self.descents
            self.owed += len(costs) * (1 - self.local_share() - (self.turn == WIDE))
            self.steps[self.turn] = self.lanes[self.turn].send(costs)
            if best - trials.best > 1e-9 * abs(trials.best) * self.turn:
                self.holder = descent if self.turn == LOCAL else None
        if news := self.model.known[self.heard :]:
            self.heard += len(news)
            self.listen(news)
        self.turn = WIDE if self.owed > 3 * trials.d + trials.batch else LOCAL
        return self.steps.get(self.turn) or next(self.lanes[self.turn])

    def local_share(self) -> float:
        if self.holder == self.descents:
            return LEADING
        return AHEAD if self.runs and self.holder is not None else BEHIND

    def listen(self, news: list[Measured]) -> None:
        """If a point that was not asked for is the best so far, descend from it next."""
        if news:
            trials, best = self.trials, self.trials.best
            row, cost = min(news, key=lambda measured: measured[1])
            trials.note(trials.cube.points(row[None]), np.array([cost]))
            if trials.best < best:
                self.lanes[LOCAL], self.holder = self.local(trials.best_point, trials.best), self.descents
                self.steps.pop(LOCAL, None)

    def local(self, x: Array, cost: float | None) -> Part[None]:
        while True:
            yield from descend(self.trials, x, cost)
            self.descents += 1
            x, cost = self.trials.anywhere(), None

    def wide(self) -> Part[None]:
        trials = self.trials
        if SWEEP and trials.d > 1 and (yield from separable(trials)):
            yield from sweep(trials)
        mean, rng = self.start, trials.rng
        while True:
            n = round_up(int(POP * population(trials.d) * min(GROWTH**self.runs, MOST_GROWTH)), trials.batch)
            screened = SCREEN and not self.model.cheap and trials.d <= 48
            yield from evolve(trials, Gaussian(mean, SIGMA, n), screened)
            self.runs += 1
            if SMALL:
                n = round_up(population(trials.d), trials.batch)
                yield from evolve(
                    trials,
                    Gaussian(
                        trials.best_point if SMALL == 1 else trials.anywhere(),
                        SIGMA * 10 ** -rng.uniform(0.3, 1.5),
                        n,
                    ),
                    screened,
                )
            mean = (
                trials.anywhere()
                if not NEAR
                else trials.best_point
                if NEAR == 1
                else (trials.best_point + trials.anywhere()) / 2
            )
