"""`Search`: ask and tell, or run."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from numbers import Number
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..methods import Method
from ..methods.protocol import check_size
from ..model import checks
from ..model.space import Space
from .driver import Driver
from .goal import Goal, GoalOption
from .limits import CtrlC, Limits
from .loop import POLL, Callback, Loop
from .outcomes import Point
from .plan import planned
from .progress import Progress, watched
from .result import Result
from .storage import Storage
from .telling import INCLUDED, Teller
from .workers.inline import Inline
from .workers.objective import Catch, Objective

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .journal.journal import Journal
    from .workers.pool import Pool

LARGE_BATCH = 100_000  # a batch above this is cut to the budget


class Search:
    """A search that can be driven by `ask` and `tell`, or by `run`, or by both in turn.

    What it is given here decides the sequence of points. See `minimize` for each option.
    """

    def __init__(
        self,
        space: Any,
        *,
        method: str | Method = "auto",
        seed: int | None = None,
        start: Any = None,
        direction: str = "min",
        goal: GoalOption = None,
        constraints: Mapping[str, Any] | None = None,
        allowed: Callable[[Point], Any] | None = None,
        noisy: bool | None = None,
        batch: int | None = None,
        lockstep: bool | None = None,
        vectorized: bool = False,
        journal: str | os.PathLike[str] | None = None,
        trust_journal: bool = False,
        keep_history: bool | None = None,
    ) -> None:
        plan = planned(
            Space(space), Goal(goal, direction, constraints), method=method, seed=seed, start=start,
            batch=batch, vectorized=vectorized, keep_history=keep_history, lockstep=lockstep, allowed=allowed,
            noisy=noisy,
        )  # fmt: skip
        self._driver, self._trusted, self._batch = Driver(plan), trust_journal, plan.batch
        self._storage = Storage(self._driver)
        if journal is not None:
            from .journal.journal import Journal

            self._storage = Journal(journal, self._driver, method, seeded=seed is not None)
        self._teller = Teller(self._storage)
        self._reason: str | None = None
        self._idle = 0.0

    def __getstate__(self) -> object:
        raise TypeError("a Search cannot be pickled: give it journal=, and build it again to resume")

    @property
    def result(self) -> Result:
        """What the search has found so far."""
        self._storage.refresh()
        return Result(self._storage, self._reason, self._idle)

    @property
    def waiting(self) -> dict[int, Point]:
        """The points that have been asked for and not told, by trial number."""
        self._storage.refresh()
        trials, rows = self._driver.pending.first()
        return dict(zip(trials, self._driver.space.points(rows), strict=True))

    def ask(self, n: int | None = None) -> Any:
        """n new points. With no n, the points that still wait, or else a new batch. None once it has ended.

        They come as a list, or as the table that a vectorized f takes.
        """
        driver, space = self._driver, self._driver.space
        if n is not None:
            check_size(f"ask({n})", n := checks.count("n", n), space.layout.d)
        with self._storage:
            if driver.plan.batch is None:
                driver.configure(driver.plan.seed, 1)
            _, rows = self._storage.hand_out(n)
        self._teller.just_asked = n is None
        if not driver.plan.vectorized:
            return list(space.points(rows))
        return space.table(rows) if len(rows) else np.empty((0, space.layout.d)) if space.plain else {}

    def tell(self, points: Any, costs: Any = INCLUDED, *, trials: Any = None) -> None:
        """Give the costs of all or some points, in any order, or the cost of one point on its own.

        `trials` says which waiting trials they settle. Without it, a point settles the waiting one that it
        clearly is, and any other point is a prior measurement.
        """
        self._teller.tell(points, costs, trials)
        self._reason = None

    def run(
        self,
        f: Callable[..., Any],
        *,
        budget: int | None = None,
        target: float | None = None,
        seconds: float | None = None,
        tol: float | None = None,
        workers: "int | Executor" = 1,
        timeout: float | None = None,
        catch: Catch = (),
        callback: Callback | None = None,
        progress: bool | None = None,
    ) -> Result:
        """Evaluate f until a limit is met. These options decide only how far it goes, and where f runs."""
        if callback is not None:
            checks.function("callback", callback)
        objective, ctrl_c = Objective(f, catch, self._driver.plan), CtrlC()
        limits = Limits(self._driver, budget, target, seconds, tol)
        pool = pool_of(workers, objective, ctrl_c, timeout, self._driver.plan.batch)
        self._reason, self._idle = None, 0
        try:
            with ctrl_c, ExitStack() as stack:
                loop = Loop(self._storage, limits, ctrl_c, callback)
                inline = Inline(objective, limits, ctrl_c)
                if pool:
                    stack.callback(pool.close)
                again = None if self._trusted else partial(loop.once, pool or inline)
                stack.push(lambda kind, *_: self._storage.end_run(cleanly=kind is None))
                while not self._storage.begin_run(f, limits.budget, again):
                    ctrl_c.sleep(POLL)
                self._fix_batch(pool.size if pool else 1, limits.budget)
                if progress or (progress is None and watched()):
                    stack.callback(Progress(inline, limits, bool(progress)).close)
                self._reason = loop.run(inline, pool, self._batch)
                self._idle = loop.idle(pool)
        except BaseException as error:
            vars(error)["partial_result"] = Result(self._storage)
            raise
        return self.result

    def _fix_batch(self, workers: int, budget: float) -> None:
        plan = self._driver.plan
        if self._driver.strategy is None:
            self._driver.configure(plan.seed, int(min(plan.batch or workers, max(budget, LARGE_BATCH))))


def journal_of(search: Search) -> "Journal | None":
    """For the command line, which keeps notes in the journal, and makes several changes in one turn."""
    return cast("Journal", search._storage) if search._storage.durable else None


def pool_of(
    workers: Any, objective: Objective, ctrl_c: CtrlC, timeout: float | None, batch: int | None
) -> "Pool | None":
    """Where f is to run, unless that is in this process. Nothing is started yet."""
    timeout = None if timeout is None else checks.positive("timeout", timeout)
    if isinstance(workers, Number):
        if workers != -1 and checks.count("workers (or -1 for every core)", workers) == 1 and not timeout:  # type: ignore[comparison-overlap]
            return None
        from .workers.processes import Processes

        return Processes(objective, ctrl_c, int(workers), timeout)  # type: ignore[call-overload]
    from .workers.executor import OnExecutor

    return OnExecutor(workers, objective, ctrl_c, timeout, batch)
