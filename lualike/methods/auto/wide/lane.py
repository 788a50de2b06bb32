"""The screened Gaussian, again and again with a growing population, after one sweep if that can work."""

import math

from ...protocol import Steps, round_up
from ..archive import Archive
from ..cube import SPREAD
from ..gaussian import first_model, population
from ..trials import CHUNK_CELLS, Part, Trials
from .evolve import evolve
from .sweep import separable, sweep

DOUBLINGS = 8  # of the population, one at each restart (Auger and Hansen's IPOP), after which it stays


class Wide:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.runs, self.hot = 0, False  # whether the current run or sweep has found a new best
        self.record = math.inf  # the last best cost that this lane found

    def holds_best(self) -> bool:
        return self.record < math.inf and self.record - self.archive.best <= 1e-3 * abs(self.record)

    def steps(self) -> Steps:
        """Search the best row's reals, and begin again whenever that row's other cells change."""
        archive = self.archive
        while True:
            first = Trials(archive, archive.best_row, archive.best)
            steps, costs, self.runs = self.search(first), None, 0
            while first.holds(archive.best_row):
                best = archive.best
                costs = yield steps.send(costs)  # type: ignore[arg-type]
                if (low := costs.min()) <= archive.best and not low >= best - 1e-9 * abs(best):
                    self.record, self.hot = low, True

    def search(self, trials: Trials) -> Part[None]:
        archive, d, mean = self.archive, trials.d, trials.best_point
        screened = not archive.brief.cheap
        if d > 1 and (yield from separable(trials)):
            yield from sweep(trials)
        while True:
            n = min(population(d) * 2 ** min(self.runs, DOUBLINGS), max(population(d), CHUNK_CELLS // d))
            self.hot = False
            yield from evolve(trials, first_model(mean, SPREAD, round_up(n, trials.batch)), screened)
            self.runs += 1
            trials = Trials(archive, archive.best_row, archive.best, narrow=self.runs % 3 > 0)
            mean = trials.anywhere()
