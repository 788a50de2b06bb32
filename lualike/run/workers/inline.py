"""Evaluation in this process: one call for all the rows, or a call for each."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter

import numpy as np

from ...model.kernels.draws import Array
from ..limits import CtrlC, Limits
from ..outcomes import NO_NOTE, Note, Outcomes
from .objective import Objective

NUMBERS = {float, np.float64, int}  # costs that need no reading


class Inline:
    def __init__(self, objective: Objective, limits: Limits, ctrl_c: CtrlC) -> None:
        self.objective, self.expose = objective, ctrl_c.expose
        self.target, self.late = limits.target, limits.late if limits.seconds else None
        self.unfiled: list[float] = []  # values that will be delivered when their batch ends

    def call(self, trials: Sequence[int], rows: Array) -> Outcomes:
        """One call of f."""
        objective = self.objective
        f = partial(objective.f, **objective.keywords(trials)) if objective.numbered else objective.f
        argument, began = objective.argument(rows), perf_counter()
        try:
            value = self.expose(f, argument)
        except BaseException as error:
            return objective.failed(trials, rows, objective.caught(error, rows), perf_counter() - began)
        return objective.returned(trials, rows, value, perf_counter() - began)

    def call_each(self, trials: Sequence[int], rows: Array, deliver: Callable[[Outcomes], None]) -> None:
        """For an f that returns a bare cost. Its values are delivered together, which is quicker.

        It stops early at the target, the deadline or an exception, and delivers whatever has finished.
        """
        objective, expose, target, late = self.objective, self.expose, self.target, self.late
        f, numbered, sign, values = objective.f, objective.numbered, objective.goal.sign, self.unfiled
        points, seconds, errors, began = objective.space.points(rows), [], {}, perf_counter()
        try:
            for k, trial in enumerate(trials):
                try:
                    value = expose(partial(f, trial=trial) if numbered else f, points[k])
                except BaseException as error:
                    value, errors[k] = math.nan, Note(error=objective.caught(error, rows[k : k + 1]))
                seconds.append((now := perf_counter()) - began)
                began = now
                value = float(value) if type(value) in NUMBERS else objective.number(value, rows[k : k + 1])
                values.append(value)
                if sign * value <= target or (late and late()):
                    break
        finally:
            if n := len(values):
                self.unfiled, notes = [], [errors.get(k, NO_NOTE) for k in range(n)] if errors else None
                if n < len(trials):
                    trials, rows, seconds = trials[:n], rows[:n], seconds[:n]
                deliver(Outcomes(trials, rows, np.array(values), np.array(seconds), notes))
