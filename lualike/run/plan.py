"""What a `Search` was given, checked once. The inside trusts it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..methods import Method, prepare
from ..methods.protocol import check_size
from ..methods.random_search import random_search
from ..model import checks
from ..model.kernels.draws import Array
from ..model.kernels.layout import Mask
from ..model.space import Space
from .goal import Goal
from .outcomes import Point

MOST_REFUSED = 500_000  # points in a row that may fail `allowed`


class Plan(NamedTuple):
    space: Space
    goal: Goal
    seed: int
    starts: Array
    method: Method | None = None  # None is the default, "auto"
    batch: int | None = None
    vectorized: bool = False
    keep_history: bool = True
    lockstep: bool = True
    allowed: Allowed | None = None
    noisy: bool | None = None

    def stream(self, inherited: int) -> np.random.Generator:
        """NumPy cuts a long seed into 32-bit words, so its high part goes last, where it is nothing else."""
        from ..model.kernels.stream import Stream

        high, low = divmod(abs(self.seed), 2**32)
        return Stream(np.random.SFC64([low, self.seed < 0, inherited, *[high] * (high > 0)]))


class Allowed:
    """The user's test of a point, for many rows. It gives up when none passes."""

    def __init__(self, test: Callable[[Point], Any], space: Space) -> None:
        checks.function("allowed", test)
        self.test, self.space, self.refused = test, space, 0

    def passes(self, point: Point) -> bool:
        verdict = self.test(point)
        if verdict is not False and (verdict is None or isinstance(verdict, float | np.floating)):
            raise TypeError(f"allowed must return True or False, as in `margin >= 0`, got {verdict!r}")
        return bool(verdict)

    def __call__(self, rows: Array) -> Mask:
        passed = np.fromiter(map(self.passes, self.space.points(rows)), bool, len(rows))
        self.refused = 0 if passed.any() else self.refused + len(rows)
        if self.refused > MOST_REFUSED:
            self.refused = 0
            raise ValueError(
                f"none of {MOST_REFUSED:,} points in a row passed `allowed`. Give a `start` that passes it, "
                "narrow the space, or state an equality or a narrow band in `constraints`"
            )
        return passed


def planned(
    space: Space,
    goal: Goal,
    *,
    method: str | Method,
    seed: int | None,
    start: Any,
    batch: int | None,
    vectorized: bool,
    keep_history: bool | None,
    lockstep: bool | None,
    allowed: Callable[[Point], Any] | None,
    noisy: bool | None,
) -> Plan:
    for name, choice in ("lockstep", lockstep), ("noisy", noisy):
        if choice not in (None, True, False):
            raise TypeError(f"{name} must be True, False or None, got {choice!r}")
    if vectorized and space.names is None and not space.plain:
        raise ValueError("with vectorized=True a SYM needs named columns: give the space as a dict")
    if batch is not None:
        check_size(f"batch={batch}", batch := checks.count("batch", batch), space.layout.d)
    prepared, test = prepare(method, space.layout), None if allowed is None else Allowed(allowed, space)
    check_pairing(prepared, goal, noisy)
    generations = vectorized or prepared not in (None, random_search)
    return Plan(
        space,
        goal,
        checks.seed(seed),
        starts_of(space, start, test),
        prepared,
        batch,
        bool(vectorized),
        not vectorized if keep_history is None else keep_history,
        generations or (seed is not None if lockstep is None else lockstep),
        test,
        noisy,
    )


def check_pairing(method: Method | None, goal: Goal, noisy: bool | None) -> None:
    if noisy and method is not None:
        raise ValueError("this method takes each cost as exact: for noisy=True use method 'auto'")
    if noisy and goal.several:
        raise ValueError("noisy=True needs one goal: keep one, and put limits on the others in constraints=")
    if goal.several and method not in (None, random_search):
        raise ValueError("this method seeks one cost: for several goals use method 'auto' or 'random'")
    if goal.constraints and goal.constraints.equalities and method is not None:
        name = goal.constraints.equalities[0]
        raise ValueError(
            f"sampling never lands on the equal limits of {name!r}: use method 'auto', or a band"
        )


def starts_of(space: Space, start: Any, allowed: Allowed | None) -> Array:
    """`start` is None, one point, or a list of points."""
    if start is None:
        return np.empty((0, space.layout.d))
    try:
        rows = space.rows([start], "start")
    except ValueError:
        several = np.iterable(start) and not isinstance(start, Mapping | str)
        if not (several and all(np.iterable(point) and not isinstance(point, str) for point in start)):
            raise
        rows = space.rows(list(start), "a start")
        rows = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
    if allowed and not (passed := allowed(rows)).all():
        raise ValueError(f"start fails `allowed`: {space.point(rows[passed.argmin()])!r}")
    return rows
