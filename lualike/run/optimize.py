"""`minimize`, `maximize` and `least_squares`: build a Search and run it."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from numpy import ndarray

from ..methods import Method
from .goal import GoalOption, Squares
from .limits import default_budget
from .loop import Callback
from .result import Result
from .search import Search
from .workers.objective import Catch

if TYPE_CHECKING:
    from concurrent.futures import Executor

RUN_OPTIONS = frozenset(Search.run.__kwdefaults__ or ())


def minimize(
    f: Callable[..., Any],
    space: Any,
    *,
    goal: GoalOption = None,
    constraints: Mapping[str, Any] | None = None,
    allowed: Callable[[Any], Any] | None = None,
    noisy: bool | None = None,
    method: str | Method = "auto",
    budget: int | None = None,
    target: float | None = None,
    seconds: float | None = None,
    tol: float | None = None,
    seed: int | None = None,
    start: Any = None,
    batch: int | None = None,
    lockstep: bool | None = None,
    vectorized: bool = False,
    workers: "int | Executor" = 1,
    timeout: float | None = None,
    journal: str | os.PathLike[str] | None = None,
    trust_journal: bool = False,
    keep_history: bool | None = None,
    catch: Catch = (),
    callback: Callback | None = None,
    progress: bool | None = None,
) -> Result:
    """Search the space for the point at which f is lowest.

    f: takes one point and returns its cost. A point is a dict if the columns are named, or else a float
        array, or a list if there is a SYM. NaN or an infinitely bad value counts as a failure.
        It may return a dict of measurements instead. A parameter named `trial` gets the evaluation's number.
    space: a list or dict of columns (REAL, INT, ORD, SYM, NUM, TRI, WHEN) or (lo, hi) pairs, or a DATA.
    goal: the measurement that is the cost; or several, as a list, or a dict from each to "min" or "max".
    constraints: a (lowest, highest) pair for some measurements. None is no limit.
    allowed: a cheap test of a point. f never sees one that fails it.
    noisy: whether f gives different costs at one point. By default "auto" finds out.
    method: "auto", "random", "climb", "cem", "qcem", "ras", a CEM, RAS or Restart, or your own generator.
    budget: the most evaluations, counting the journal's. With no `seconds` either, 1000 a free column.
    target: stop at the first value that is this good.
    seconds: start no evaluation after this long.
    tol: stop when 100 evaluations a column gain no more than this.
    seed: any int. With none, it comes from the journal, or is drawn and reported in the Result.
    start: a point, or a list of them, to evaluate first and search around.
    batch: how many points can be evaluated at once. By default the number of workers.
    lockstep: wait for each whole batch, so that timing changes nothing. By default only if a seed is given.
    vectorized: f takes an (n, d) array, or a dict of arrays, and returns n costs.
    workers: a number of processes, -1 for one a core, or any concurrent.futures.Executor.
    timeout: end an evaluation after this many seconds, as a failure.
    journal: a file that records each evaluation. Run again with the same file to resume.
    trust_journal: resume without a check, although f's code has changed.
    keep_history: keep every point for `Result.history`. By default yes, unless vectorized.
    catch: exception types from f that count as failures.
    callback: gets the Result so far after each batch, and returns True to stop.
    progress: show a bar on stderr. By default only on a terminal or in a notebook.
    """
    return optimize("min", **locals())


def maximize(
    f: Callable[..., Any],
    space: Any,
    *,
    goal: GoalOption = None,
    constraints: Mapping[str, Any] | None = None,
    allowed: Callable[[Any], Any] | None = None,
    noisy: bool | None = None,
    method: str | Method = "auto",
    budget: int | None = None,
    target: float | None = None,
    seconds: float | None = None,
    tol: float | None = None,
    seed: int | None = None,
    start: Any = None,
    batch: int | None = None,
    lockstep: bool | None = None,
    vectorized: bool = False,
    workers: "int | Executor" = 1,
    timeout: float | None = None,
    journal: str | os.PathLike[str] | None = None,
    trust_journal: bool = False,
    keep_history: bool | None = None,
    catch: Catch = (),
    callback: Callback | None = None,
    progress: bool | None = None,
) -> Result:
    """Search the space for the point at which f is highest. The options are those of `minimize`."""
    return optimize("max", **locals())


def least_squares(
    residuals: Callable[..., Any], space: Any, *, goal: str = "residuals", **options: Any
) -> Result:
    """Search for the point at which a vector of residuals has the least sum of squares, which is `fun`.

    residuals: returns the vector, or a dict of measurements that holds it under the name in `goal`.
    The other options are those of `minimize`.
    """
    if not isinstance(goal, str):
        raise TypeError(f"least_squares has one goal, the name of its residuals, got {goal!r}")
    if isinstance(space, tuple) and len(space) == 2 and all(isinstance(end, list | ndarray) for end in space):
        raise ValueError(f"write each column's range, as in [(0, 10), (1, 20)], not (lows, highs): {space!r}")
    return minimize(residuals, space, goal=Squares(goal), **options)


def optimize(direction: str, f: Callable[..., Any], space: Any, **options: Any) -> Result:
    run = {name: options.pop(name) for name in RUN_OPTIONS}
    return run_in_all(Search(space, direction=direction, **options), f, **run)


def run_in_all(search: Search, f: Callable[..., Any], **options: Any) -> Result:
    """As `Search.run`, but the default budget counts earlier evaluations. So a rerun adds none."""
    if options["budget"] is None and options["seconds"] is None:
        options["budget"] = default_budget(len(search._driver.space.layout.free))
    return search.run(f, **options)
