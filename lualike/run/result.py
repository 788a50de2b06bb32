"""What a search has found."""

import copy
import math
from functools import cached_property
from typing import Any

import numpy as np

from ..data import DATA
from ..model.box import BOX
from ..model.kernels.draws import Array
from ..model.kernels.packed import Packed
from ..model.space import Space
from .best import Answer
from .evaluations import Evaluation, evaluations, table_of
from .outcomes import Measures, Point
from .record import Snapshot, improvements
from .storage import Storage

MOSTLY = 0.5  # a printed result remarks on failures, or on idle workers, above these shares
IDLE = 0.25


class Result:
    """A snapshot of a search. The long parts are worked out when they are first read."""

    def __init__(self, storage: Storage, reason: str | None = None, idle: float = 0) -> None:
        driver = storage.driver
        driver.best.catch_up()
        self._starts, self._goal, self._space = driver.plan.starts, driver.goal, driver.space
        self._record, self._best = Snapshot(driver.record), driver.best.snapshot()
        self._model = frozen_copy(driver.strategy and driver.strategy.model, driver.space)
        self._outside = driver.outside, len(driver.outside)
        self._caught, self._resumed, self._idle = driver.caught, storage.resumed, idle
        self.nfev = driver.nfev
        self.reason = reason or ("diverged" if driver.diverged else driver.ended)
        """Why the search stopped, or None if it has not."""
        self.noisy = driver.best.noisy()
        """Whether f was declared or seen to be noisy, or None if no repeat has shown either."""
        if driver.nfev and driver.best.missed():
            self.reason = "failed" if driver.best.leader is None else "infeasible"
        self.success = not driver.best.missed() and not driver.diverged
        self.seed = driver.plan.seed
        self.direction = driver.goal.direction
        """Either "min" or "max": with several goals, that of the first."""

    @cached_property
    def _answer(self) -> Answer:
        return self._best()

    @cached_property
    def best(self) -> Evaluation | None:
        """The evaluation that gave `x`, or None if none has succeeded. If f is noisy, the mean of several."""
        return next(iter(evaluations(self._space, self._goal, self._answer.pick)), None)

    @cached_property
    def x(self) -> Point:
        """The best point evaluated, or the nearest miss if none was feasible, or None if all failed."""
        return None if self._answer.pick is None else self._space.point(self._answer.pick.rows[0])

    @cached_property
    def fun(self) -> Any:
        """The value at `x` in the user's sign, or NaN. If f is noisy, a mean. With several goals, a tuple."""
        pick, goal = self._answer.pick, self._goal
        if goal.several:
            return tuple(pick.values[0].tolist()) if pick else (math.nan,) * len(goal.names)
        return pick.values.item() if pick else math.nan

    @property
    def stderr(self) -> float:
        """The standard error of `fun`: 0 on an exact f, and NaN while that or the error is unknown."""
        return math.nan if self.noisy is None else self._answer.stderr

    @property
    def repeats(self) -> int:
        """How many evaluations of `x` it is that `fun` is the mean of."""
        return self._answer.repeats

    @property
    def measures(self) -> Measures:
        """The dict that f returned at `x`."""
        return self.best.measures if self.best else {}

    @cached_property
    def front(self) -> list[Evaluation]:
        """The feasible evaluations that no other beats in every goal, from the best in the first goal."""
        if self._goal.several:
            return evaluations(self._space, self._goal, self._answer.front)
        return [self.best] if self.best and self.best.feasible else []

    @property
    def goals(self) -> dict[str, str]:
        """Each named goal's direction."""
        return dict(self._goal.directions)

    @property
    def constraints(self) -> dict[str, Any]:
        """Each limited measurement's [lowest, highest]."""
        return self._goal.constraints.described() if self._goal.constraints else {}

    @cached_property
    def space(self) -> DATA:
        """A plain copy of the columns that were searched, with each (lo, hi) pair as a REAL."""
        return self._space.declared()

    @cached_property
    def model(self) -> Any:
        """The model that the method last drew points from."""
        return self._model.plain() if isinstance(self._model, Packed) else self._model

    @cached_property
    def costs(self) -> Array:
        """Every value of the goal, in the order asked. An exception in `catch` is NaN."""
        return self._record.values()

    @cached_property
    def nfail(self) -> int:
        return self._record.failures()

    @cached_property
    def improvements(self) -> list[Evaluation]:
        """Each evaluation that beat all those before it: with several goals, in the first."""
        kept = self._record.kept()
        return evaluations(self._space, self._goal, kept and improvements(self._goal, kept))

    @cached_property
    def history(self) -> list[Evaluation]:
        """Every evaluation, lined up with `costs`."""
        if not self._record.keep_rows:
            raise ValueError(
                "this search kept only `costs` and `improvements`: pass keep_history=True for `history`"
            )
        return evaluations(self._space, self._goal, self._record.kept())

    def table(self) -> dict[Any, list[Any]]:
        """The history as a dict of columns, as `pandas.DataFrame` takes it."""
        return table_of(self._space, self._goal, self.history)

    @property
    def remarks(self) -> list[str]:
        """What a reader should know before trusting this result."""
        pick, (resumed, departed), starts = self._answer.pick, self._resumed, self._starts
        outside = sorted(self._outside[0][: self._outside[1]])
        unbeaten = pick and self.nfev > len(starts) and (starts == pick.rows).all(axis=1).any()
        remarks = {
            f"resumed {resumed} evaluations from the journal": resumed and not departed,
            f"resumed {resumed} evaluations and kept them all; "
            "the replay departed, so the method began again from them": departed,
            f"{self.nfail / max(self.nfev, 1):.0%} of the evaluations failed": self.nfail
            > MOSTLY * self.nfev,
            "nothing beat the start": unbeaten,
            "f is noisy, and x has not been measured again: fun is the luckiest value so far": pick
            and math.isnan(self._answer.stderr),
            "no point met the limits: this is the nearest miss": self.reason == "infeasible",
            f"outside the space, so never the answer: {listed(outside)}": outside,
            f"workers were idle {self._idle:.0%} of the time, waiting for each batch to end: "
            "lockstep=False (--no-lockstep) keeps them busy": self._idle > IDLE,
        }
        return [remark for remark, holds in remarks.items() if holds]

    def __repr__(self) -> str:
        fun = ", ".join(f"{value:.10g}" for value in np.atleast_1d(self.fun))
        if self.repeats > 1:
            fun = f"{with_error(self.fun, self.stderr)} (the mean of {self.repeats} evaluations)"
        elif self.best and self.stderr > 0:
            fun = f"{with_error(self.fun, self.stderr)} (at trial {self.best.trial}, not yet repeated)"
        elif self.best:
            fun += f" (at trial {self.best.trial})"
        lines = [
            ("x", brief(self.x)),
            ("fun", fun),
            ("measures", self.measures and not self._goal.squares and brief(self.measures)),
            ("front", self._goal.several and f"{len(self.front)} points"),
            ("nfev", f"{self.nfev} ({self.nfail} failed)"),
            ("reason", str(self.reason)),
            ("seed", str(self.seed)),
            ("caught", self._caught and self._caught.splitlines()[0][:400]),
            *(("note", remark) for remark in self.remarks),
        ]
        return "\n  ".join(["Result", *(f"{label:8} {text}" for label, text in lines if text)])


def listed(trials: list[int], most: int = 12) -> str:
    """As in "trials 3, 7"."""
    numbers = ", ".join(map(str, trials[:most])) + f" and {len(trials) - most} more" * (len(trials) > most)
    return numbers and f"trial{'s' * (len(trials) > 1)} {numbers}"


def with_error(value: float, stderr: float) -> str:
    """Two digits of the error, and the value to the same place."""
    if not (0 < stderr < math.inf and math.isfinite(value)):
        return f"{value:.10g}"
    place = math.floor(math.log10(stderr)) - 1
    if -7 < place < 6:
        return f"{value:.{max(0, -place)}f} +/- {stderr:.{max(0, -place)}f}"
    digits = math.floor(math.log10(max(abs(value), stderr))) - place
    return f"{value:.{min(digits, 16)}e} +/- {stderr:.1e}"


def brief(thing: Any) -> str:
    array = isinstance(thing, np.ndarray)
    text = np.array2string(thing, separator=", ", threshold=20, prefix=" " * 11) if array else repr(thing)
    return text if len(text) <= 400 else f"{text[:300]} ... {text[-80:]}"


def frozen_copy(model: Any, space: Space) -> Any:
    """A model that the method and the user cannot change for each other. Other objects pass as they are."""
    if isinstance(model, Packed):  # its arrays never change
        return Packed(model.layout, model.mu, model.sd, model.shares, model.fresh, model.n)
    if isinstance(model, BOX):
        return BOX(model.centre, model.basis, n=model.n)
    if isinstance(model, DATA):
        return copy.deepcopy(model, {id(symbol): symbol for symbol in space.symbols})
    return model
