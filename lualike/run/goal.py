"""What is sought: which measurements, in which direction, and within which limits.

A goal turns what f returned into `Outcomes` for the books, and those into `Scores` for the method.
"""

import math
import reprlib
from collections.abc import Mapping, Sequence
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from ..methods.strategy import Scores
from ..model.kernels.draws import Array
from ..model.space import Space
from .constraints import Constraints, cells_of, stacked
from .outcomes import NO_NOTE, Measures, Note, Outcomes
from .readings import measures_in, number_in

SIGNS = {"min": 1, "max": -1}  # a cost is a goal's value times this, with +inf for a failure
FAILED = np.array(math.inf)  # as an array, which NumPy need not convert each time
MOST_GOALS = 4


class Squares(NamedTuple):
    """As a goal: the sum of the squares of this measurement, which f may also return bare."""

    name: str = "residuals"


GoalOption = str | Sequence[str] | Mapping[str, str] | Squares | None


class Goal:
    def __init__(
        self, goal: GoalOption = None, direction: str = "min", constraints: Mapping[str, Any] | None = None
    ) -> None:
        if direction not in SIGNS:
            raise ValueError(f"direction must be 'min' or 'max', got {direction!r}")
        self.squares = isinstance(goal, Squares)
        self.directions = directions_of(goal, direction)  # by name; empty if f returns its cost bare
        self.names, self.several = list(self.directions), len(self.directions) > 1
        self.direction = next(iter(self.directions.values()), direction)
        self.sign = SIGNS[self.direction]
        self.signs = [SIGNS[way] for way in self.directions.values()]
        self.constraints = Constraints(constraints) if constraints not in (None, {}) else None
        if self.constraints and not self.names:
            raise ValueError(
                "constraints limit measurements, so f must return a dict: name its cost in goal="
            )
        self.width: int | None = None  # of the residuals

    def outcomes(
        self,
        space: Space,
        trials: Sequence[int],
        rows: Array,
        returned: Array | Sequence[Any],
        seconds: Array | float = math.nan,
        notes: Sequence[Note] | None = None,
    ) -> Outcomes:
        """Read what f returned for each row, or refuse it. `notes` has any errors and outside points."""
        if not (self.names or notes) and type(returned) is np.ndarray:
            return Outcomes(trials, rows, returned, seconds)
        notes, read = notes or [NO_NOTE] * len(rows), []
        for k, one in enumerate(returned):
            try:
                read.append(self.read(one))
            except (TypeError, ValueError) as error:
                point = space.point(rows[k]) if notes[k].outside is None else notes[k].outside
                raise type(error)(f"{error} at the point {point!r}") from None
        values, measures, cells = zip(*read, strict=True)
        excess, violations = self.constraints.judge(cells) if self.constraints else (cells, None)
        if outside := [k for k, note in enumerate(notes) if note.outside is not None]:
            violations = np.zeros(len(rows)) if violations is None else violations
            violations[outside] = math.inf
        notes = [
            note if measured is None else Note(measured, note.error, past, note.outside)
            for measured, past, note in zip(measures, excess, notes, strict=True)
        ]
        noted = any(note is not NO_NOTE for note in notes)
        return Outcomes(trials, rows, np.array(values), seconds, notes if noted else None, violations)

    def read(self, returned: Any) -> tuple[float | list[float], Measures | None, list[float] | None]:
        """One evaluation's value and measurements, and unless it failed, the cells that have limits."""
        is_dict = isinstance(returned, (dict, Mapping))  # in this order, because the second test is slow
        if self.squares and not is_dict and np.ndim(returned):
            returned, is_dict = {self.names[0]: returned}, True
        if not (self.names and is_dict):
            return self.bare(returned), None, None
        measures, cells = measures_in(returned), None
        values = [self.value(measures, name) for name in self.names]
        if self.constraints and all(cost < math.inf for cost in map(mul, self.signs, values)):
            cells = self.constraints.cells(measures)
        return values if self.several else values[0], measures, cells

    def bare(self, returned: Any) -> float | list[float]:
        """A cost that is not in a dict. Where the goal has a name, only a failure may come so."""
        try:
            value = number_in(returned)
        except (TypeError, ValueError, OverflowError):
            if isinstance(returned, Mapping):
                wanted = f"a cost must be one real number, got a dict: name one of {list(returned)} in goal=,"
                raise TypeError(wanted) from None
            if not self.names:
                raise TypeError(f"a cost must be one real number, got {reprlib.repr(returned)}") from None
            value = 0
        if self.names and self.sign * value < math.inf:
            wanted = "a vector of residuals, not their sum" if self.squares else f"a dict with {self.names}"
            raise TypeError(f"f must return {wanted}, got {reprlib.repr(returned)}")
        return [math.nan] * len(self.names) if self.several else value

    def value(self, measures: dict[str, Any], name: str) -> float:
        if type(value := measures.get(name)) is float and not self.squares:
            return value
        cells = cells_of(measures, name)
        if not self.squares:
            if len(cells) != 1:
                raise TypeError(f"the goal {name!r} must be one number, got {reprlib.repr(measures[name])}")
            return cells.item()
        total = float(np.vdot(cells, cells))  # which, unlike dot, does not warn of an overflow
        if total < math.inf:
            self.width = self.width or len(cells)
            if len(cells) != self.width:
                raise ValueError(f"the number of residuals changed from {self.width} to {len(cells)}")
        return total

    def costs(self, values: Array) -> Array:
        """A new array, in which lower is better. A failure in one goal is +inf in all."""
        if not self.several:
            return np.fmin(values if self.sign > 0 else -values, FAILED)  # type: ignore[no-any-return]
        costs: Array = values * self.signs
        costs[~(costs < math.inf).all(axis=1)] = math.inf
        return costs

    def first_costs(self, values: Array) -> Array:
        """One for each row: with several goals, that of the first."""
        return self.costs(values)[:, 0] if self.several else self.costs(values)

    def scores(self, outcomes: Outcomes) -> Scores:
        if not self.names and self.sign > 0:  # the usual case, with no calls
            return Scores(np.fmin(outcomes.values, FAILED))
        costs, residuals, excess, slack = self.costs(outcomes.values), None, None, None
        notes = outcomes.notes or [NO_NOTE] * len(costs)
        if self.constraints and self.constraints.sizes:
            slack = self.constraints.slack
            excess = stacked([note.excess for note in notes], len(slack))
            unmeasured = ~(excess < math.inf).all(axis=1)  # no model can learn from these
            costs[unmeasured], excess[unmeasured] = math.inf, math.nan
        first = costs[:, 0].copy() if self.several else costs
        if self.width:
            worked = zip(notes, (first < math.inf).tolist(), strict=True)
            name = self.names[0]
            vectors = [cells_of(note.measures, name) if note.measures and ok else None for note, ok in worked]
            residuals = stacked(vectors, self.width)
        return Scores(first, costs if self.several else None, residuals, excess, slack)


def directions_of(goal: GoalOption, direction: str) -> dict[str, str]:
    if goal is None:
        return {}
    names = [goal] if isinstance(goal, str) else list(goal) if isinstance(goal, Sequence | Mapping) else []
    if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        wanted = "a measurement's name, a list of different names, or a dict from names to 'min' or 'max'"
        raise TypeError(f"goal must be {wanted}, got {goal!r}")
    if len(names) > MOST_GOALS:
        raise ValueError(f"goal may name at most {MOST_GOALS}: put limits on the others, got {goal!r}")
    directions = dict(goal) if isinstance(goal, Mapping) else dict.fromkeys(names, direction)
    if not all(way in ("min", "max") for way in directions.values()):
        raise ValueError(f"each goal's direction must be 'min' or 'max', got {goal!r}")
    return directions
