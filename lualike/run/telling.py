"""`tell`: read what the caller hands in, decide which trial each point settles, and file it."""

import math
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

import numpy as np

from ..model import checks
from ..model.kernels.draws import Array
from ..model.space import Outside
from .evaluations import Evaluation
from .matching import in_turn, nearest
from .outcomes import Note, Outcomes, Point
from .plan import Plan
from .points import located
from .readings import one_each
from .storage import Storage

INCLUDED: Any = object()  # for `costs`: they come with the points
MOST_IDLE_ROUNDS = 2  # of ask and tell in which no waiting point is settled


class Teller:
    def __init__(self, storage: Storage) -> None:
        self.storage, self.driver = storage, storage.driver
        self.just_asked = False
        self.idle_rounds = 0

    def tell(self, points: Any, costs: Any, trials: Any) -> None:
        """A refusal changes nothing."""
        if is_one(self.driver.plan, points, costs):
            points, costs, trials = [points], [costs], [trials] if isinstance(trials, Number) else trials
        told = read(self.driver.plan, points, costs)
        if not told.trials:
            return
        with self.storage:
            whole = self.driver.pending.whole
            if trials is None and whole and told.rows.tobytes() == whole[1].tobytes():
                self.storage.file(Outcomes(whole[0], *told[1:]), told=True)
                self.idle_rounds = 0
            else:
                self.file(told, *(self.matched(told) if trials is None else self.numbered(told, trials)))
        self.just_asked = False

    def file(self, told: Outcomes, settled: dict[int, int], priors: list[int]) -> None:
        """`settled` maps positions among the told to trials."""
        if settled:
            self.idle_rounds, waiting = 0, self.driver.pending.rows()
            some = told.take(sorted(settled, key=settled.__getitem__))._replace(
                trials=sorted(settled.values())
            )
            for k in np.flatnonzero(np.isnan(some.rows[:, 0])).tolist():
                some.rows[k] = waiting.get(some.trials[k], math.nan)  # the method hears of what it asked for
            self.storage.file(some, told=True)
        if priors:
            first = self.driver.asked
            some = told.take(priors)._replace(trials=range(first, first + len(priors)))
            self.storage.file(some, told=True, prior=True)

    def matched(self, told: Outcomes) -> tuple[dict[int, int], list[int]]:
        driver, waiting = self.driver, self.driver.pending.rows()
        settled = driver.pending.find(told.rows)
        rest = [k for k in range(len(told.rows)) if k not in settled]
        if not rest:
            return settled, []
        taken = set(settled.values())
        trials = [trial for trial in waiting if trial not in taken]
        asked = np.array([waiting[trial] for trial in trials]).reshape(-1, driver.space.layout.d)
        if in_turn(driver.space, asked, told.rows[rest]):
            return settled | dict(zip(rest, trials, strict=False)), []
        rest = self.new_among(told, rest)
        places = nearest(driver.space, asked, told.rows[rest]) if trials else []
        settled |= {k: trials[place] for k, place in zip(rest, places, strict=False) if place is not None}
        if self.just_asked and trials and not settled:
            self.note_idle_round(asked[0])
        return settled, [k for k in rest if k not in settled]

    def new_among(self, told: Outcomes, at: list[int]) -> list[int]:
        repeated = self.driver.known().among(told.take(at)) if at else []
        return [k for k, old in zip(at, repeated, strict=True) if not old]

    def note_idle_round(self, asked: Array) -> None:
        if self.idle_rounds == MOST_IDLE_ROUNDS:
            point = self.driver.space.point(asked)
            raise ValueError(
                f"the told points are again too far from those asked, such as {point!r}, "
                "so those would wait for ever. If they were rounded or moved, say which they are with "
                "tell(points, costs, trials=list(search.waiting)), or give each column its dial's step="
            )
        self.idle_rounds += 1

    def numbered(self, told: Outcomes, trials: Iterable[int | None]) -> tuple[dict[int, int], list[int]]:
        """A trial of None marks a prior measurement. One that a narrower space dropped may still be told."""
        numbers = list(trials)
        if len(numbers) != len(told.rows):
            raise ValueError(f"{len(told.rows)} points need as many trials, got {len(numbers)}")
        given = {k: checks.count("a trial", n, 0) for k, n in enumerate(numbers) if n is not None and n == n}
        if len(set(given.values())) < len(given):
            twice = next(n for n in given.values() if [*given.values()].count(n) > 1)
            raise ValueError(
                f"trial {twice} is told twice: give the second as a prior measurement, with no trial"
            )
        for k, trial in given.items():
            if trial >= self.driver.asked:
                raise ValueError(f"trial {trial} was never asked for: tell a prior measurement with no trial")
            if self.storage.is_on_record(trial) and self.new_among(told, [k]):
                raise ValueError(
                    f"trial {trial} is not waiting, and this is not its point and result on record: "
                    "to add this as another measurement, tell it with no trial"
                )
        priors = self.new_among(told, [k for k in range(len(numbers)) if k not in given])
        return {k: trial for k, trial in given.items() if not self.storage.is_on_record(trial)}, priors


def is_one(plan: Plan, points: Any, costs: Any) -> bool:
    """Whether this is `tell(point, cost)`."""
    if not isinstance(costs, Mapping):
        return costs is None or isinstance(costs, Number)
    try:
        plan.space.rows([points], "a told point")
    except ValueError as error:
        return isinstance(error, Outside)
    return True


def read(plan: Plan, points: Any, costs: Any) -> Outcomes:
    """The outcomes, numbered from 0."""
    if not isinstance(points, Iterable):
        raise TypeError(f"tell takes a list of points and a list of costs, got {points!r} as the points")
    history: list[Evaluation] = []
    if hasattr(points, "columns"):
        points, costs = from_frame(plan, points, costs)
    elif not isinstance(points, Mapping | np.ndarray):
        points = list(points)
        if points and all(isinstance(item, Evaluation) for item in points):
            history, points = points, [item.x for item in points]
            if costs is INCLUDED:
                costs = [item.measures if plan.goal.names and item.measures else item.fun for item in history]
    rows, outside = located(plan, points, "a told point")
    for point in () if history else outside.values():
        if np.isnan(plan.space.read([point], "a told point")[0, plan.space.listed]).any():
            plan.space.rows([point], "a told point")  # unless it is from a history, it is a slip of the pen
    if costs is INCLUDED and len(rows):
        raise TypeError("tell needs the costs, unless the points are a history or a DataFrame that has them")
    each = one_each([] if costs is INCLUDED else costs, len(rows), plan.goal.squares)
    if not len(rows):
        return Outcomes((), rows, np.empty(0))
    if not isinstance(each, np.ndarray):
        each = [math.nan if cost is None else cost for cost in each]
    seconds = np.array([item.seconds for item in history]) if history else math.nan
    notes = notes_on(len(rows), history, outside)
    return plan.goal.outcomes(plan.space, range(len(rows)), rows, each, seconds, notes)


def notes_on(n: int, history: list[Evaluation], outside: dict[int, Point]) -> list[Note] | None:
    errors = {k: item.error for k, item in enumerate(history) if item.error}
    if not (errors or outside):
        return None
    return [Note(error=errors.get(k), outside=outside.get(k)) for k in range(n)]


def from_frame(plan: Plan, frame: Any, costs: Any) -> tuple[Any, Any]:
    """A DataFrame's points. Unless they are given, its costs are in `fun` or among its other columns."""
    space, table = plan.space, {name: list(frame[name]) for name in frame.columns}
    names = space.names or [f"x{j}" for j in range(space.layout.d)]
    if space.names is None and not table.keys() >= set(names) and len(table) == len(names):
        names = list(table)
    if absent := [name for name in names if name not in table]:
        raise ValueError(f"the DataFrame has no column {absent[0]!r}: it has {list(table)}")
    columns = [table.pop(name) for name in names]
    for j, choices in space.values.items():
        if None in choices:  # pandas turns None into NaN
            columns[j] = [None if cell != cell else cell for cell in columns[j]]
    rows = list(map(list, zip(*columns, strict=True)))
    points = rows if space.names is None else [dict(zip(names, row, strict=True)) for row in rows]
    if costs is INCLUDED and plan.goal.names:
        needed = [*plan.goal.names, *(plan.goal.constraints.limits if plan.goal.constraints else ())]
        ours = {"trial", "seconds", "error", "feasible", "fun"}.difference(needed)
        costs = {name: cells for name, cells in table.items() if name not in ours}
    return points, table.get("fun", costs) if costs is INCLUDED else costs
