"""A descent by trust region: fit quadratics to the nearest points, step to their lowest point, and repeat.

The region grows when a step gains what the models promised, and shrinks when it does not (Conn, Scheinberg
and Vicente, "Introduction to Derivative-Free Optimization", chapter 10). It never waits for a result: spare
workers get longer and shorter steps, and then points round the step's end, which teach the next fit.
"""

import math
from collections import deque

import numpy as np

from ....model.kernels.draws import Array
from ..trials import Trials
from .aim import Aim
from .limits import Limits
from .quadratics import Models, fit
from .region import Region
from .sample import Sample
from .steps import Move, Steps
from .trust import GOOD, Trust

NEAR, CROWD = 3, 2  # radii within which a better point becomes the centre, and within which points are near
JUMP = 0.45  # a centre that moves widens the region to this share of the way
HOPELESS = 0.05  # give up when recent steps close less than this share of the gap to the best so far
TRIES = 40  # for a new row, before the turn passes


class Descent:
    """It starts at the best point of `trials`, and learns from the evaluations after the count `since`.

    If that is 0, it also follows any new best point, however far away.
    """

    def __init__(self, trials: Trials, steps: Array, since: int) -> None:
        self.trials, self.archive, self.follows = trials, trials.archive, since == 0
        self.region, self.sample = Region(trials, trials.best_point, steps), Sample(trials, since)
        self.sample.catch_up()
        self.ended = not len(self.sample.points)
        if not self.ended:
            z = self.region.inward(self.sample.points)
            self.outputs: Array = self.sample.outputs[np.vecdot(z, z).argmin()]  # the centre's
        _, _, residuals, _, slack = self.archive.scores_at(slice(0))
        self.aim = Aim(residuals is not None) if slack is None else Limits(residuals is not None, slack)
        self.trust, self.steps = Trust(trials.d), Steps(self.region, self.sample, self.aim)
        self.fitted, self.stale = False, True
        self.factor = 1.0  # by which the next fit scales the region
        self.recent: deque[float] = deque(maxlen=2 * trials.d + 6)  # the merit at each fit

    @property
    def over(self) -> bool:
        """Whether it has ended, or crawls. One that crawls goes on if it is given more patience."""
        return self.ended or self.trust.patience <= 0

    def propose(self, n: int | None) -> Array:
        """Up to n unseen rows. None at all once it is over."""
        for _ in range(TRIES):
            self.review()
            try:
                if not self.over and self.stale:
                    self.refit()
                if self.over:
                    break
                if len(rows := self.choose(n or self.trials.batch)):
                    return rows
            except np.linalg.LinAlgError:  # the models have outrun the floats
                self.ended = True
        return self.archive.rows[:0]

    def choose(self, n: int) -> Array:
        """If the models see nothing to gain, shrink the region, and look where they know least."""
        if (rows := self.steps.choose(n, self.outputs, self.trust.gaining)) is not None:
            return rows
        self.factor, self.stale = self.trust.failed() if self.steps.refused else self.trust.still(), True
        self.ended = self.trust.spent
        return self.archive.rows[:0] if self.ended or self.steps.refused else self.steps.explore(n)

    def review(self) -> None:
        """Take in the results that have come."""
        sample, moves, places = self.sample, self.steps.moves, self.archive.places
        if self.ended or sample.read == self.archive.count:
            return
        first, merit, self.stale = len(sample.points), float(self.aim.merits(self.outputs)), True
        sample.catch_up()
        if done := [name for name in moves if name in places]:
            self.judge([(moves.pop(name), sample.outputs_at(places[name])) for name in done], merit)
        z = self.region.inward(sample.points[first:])
        squares, reach = np.vecdot(z, z), math.inf if self.follows else NEAR * max(self.factor, 1)
        if len(at := first + (squares < reach**2).nonzero()[0]):
            i, merits = at[sample.costs[at].argmin()], self.aim.merits(sample.outputs[at])
            self.trials.note(sample.points[i], sample.costs.item(i))
            if merits[k := merits.argmin()] <= merit:  # a tie moves it too, so that it crosses a plateau
                self.region.centre, self.outputs = sample.points[at[k]], sample.outputs[at[k]]
                self.factor = max(self.factor, JUMP * math.sqrt(squares[at[k] - first]))

    def judge(self, done: list[tuple[Move, Array | None]], merit: float) -> None:
        """Set the next radius by the best of the steps that came back, or by the shortest if none gained."""
        merits = [math.inf if outputs is None else float(self.aim.merits(outputs)) for _, outputs in done]
        current = [(move.radius, k) for k, (move, _) in enumerate(done) if move.before is self.outputs]
        if not (gained := min(merits) < merit) and not current:
            return
        k = merits.index(min(merits)) if gained else min(current)[1]
        move, outputs = done[k]
        if outputs is not None:
            self.aim.learn(move.expected, outputs, move.length * move.radius)
        share = (float(self.aim.merits(move.before)) - merits[k]) / move.promise
        if outputs is not None and self.aim.strays(move.before, outputs):
            share = min(share, GOOD)
        near = int(np.count_nonzero(np.vecdot(self.sample.near, self.sample.near) < CROWD**2))
        factor = self.trust.after(share, move.length, near) * move.radius / self.region.radius
        self.factor = factor if gained else min(factor, 1)

    def refit(self) -> None:
        region, sample, aim, d = self.region, self.sample, self.aim, self.trials.d
        change = region.reshape(self.factor, aim.shape() if self.fitted else None)
        centre, changes = sample.nearest(region, self.outputs)
        if not len(changes) or self.hopeless() or region.vanished():
            self.ended = True
            return
        if self.fitted and not sample.condensed:
            last = aim.models.through(change)
        else:
            last = Models(np.zeros((len(centre), d)), np.zeros((len(centre), d, d)))
        aim.radius = region.radius
        aim.look(
            fit(sample.near, changes, last, region.columns(), self.trust.doubt), centre, *self.steps.limits()
        )
        self.fitted, self.stale, self.factor, self.steps.taken = True, False, 1.0, []
        self.ended = not math.isfinite(aim.unit)
        self.archive.describe = region.summary

    def hopeless(self) -> bool:
        recent, merit = self.recent, float(self.aim.merits(self.outputs))
        recent.append(merit)
        gap = merit - self.archive.best
        return gap > 0 and len(recent) == recent.maxlen and max(recent) - min(recent) < HOPELESS * gap

    def downhill(self) -> Array:
        """For each column, a step across the region in the direction in which the goal falls."""
        slope = self.aim.axes.dot(self.aim.slope).dot(self.region.inverse)
        return np.asarray(np.copysign(self.region.extents, -slope))
