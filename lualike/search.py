"""`Search`: ask and tell, or run. Options are checked here, and the inside trusts them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from . import checks
from .costs import costs_of
from .draws import Array
from .driver import Driver
from .evaluate import Evaluator, VectorEvaluator, Watcher
from .journal.journal import Journal
from .journal.replay import resumed
from .limits import Limits
from .methods import Method, prepare
from .methods.protocol import check_size
from .progress import DELAY, Progress, watched
from .result import Result
from .space import Space

if TYPE_CHECKING:
    from concurrent.futures import Executor

EXECUTOR_BATCH = 8  # an executor does not say how many tasks it can run at once
SIGNS = {"min": 1, "max": -1}
Catch = type[BaseException] | Sequence[type[BaseException]]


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
        batch: int | None = None,
        vectorized: bool = False,
        journal: str | os.PathLike[str] | None = None,
        keep_history: bool | None = None,
    ) -> None:
        self._space = space = Space(space)
        if direction not in ("min", "max"):
            raise ValueError(f"direction must be 'min' or 'max', got {direction!r}")
        if not isinstance(seed, Integral | None):
            raise TypeError(f"seed must be an int or None, got {seed!r}")
        if vectorized and space.names is None and not space.plain:
            raise ValueError("with vectorized=True a SYM needs named columns: give the space as a dict")
        if batch is not None:
            check_size(f"batch={batch}", batch := checks.count("batch", batch), space.layout.d)
        prepared = prepare(method, space.layout)
        first = None if start is None else space.rows([start], "start")[0]
        keep = not vectorized if keep_history is None else keep_history

        self._journal = None if journal is None else Journal(journal, space, direction, method)
        entries = self._journal.read() if self._journal else None
        recorded: Any = (
            entries.settings if entries else {"seed": int.from_bytes(os.urandom(4)), "batch": None}
        )
        chosen_seed = recorded["seed"] if seed is None else int(seed)

        def new_driver() -> Driver:
            driver = Driver(
                space, prepared, chosen_seed, first, SIGNS[direction], cheap=bool(vectorized), keep=keep
            )
            driver.batch = batch or recorded["batch"]
            return driver

        self._driver = resumed(new_driver, entries) if entries else new_driver()
        self._reason: str | None = None

    @property
    def result(self) -> Result:
        """What the search has found so far."""
        return self._driver.result(self._reason)

    def ask(self) -> Any:
        """The points still waiting for a cost: a list, or what a vectorized f takes. Empty once ended."""
        driver, space = self._driver, self._space
        driver.batch = driver.batch or 1
        if not driver.open():
            return [] if not driver.cheap else np.empty((0, space.layout.d)) if space.plain else {}
        rows = driver.rows if isinstance(driver.waiting, range) else driver.rows[list(driver.waiting)]
        return space.table(rows) if driver.cheap else list(space.points(rows))

    def tell(self, points: Any, costs: Any) -> None:
        """Give the costs of all or some points, in any order. One not asked for is a prior measurement."""
        driver, space = self._driver, self._space
        if not isinstance(points, Mapping | Sequence | np.ndarray):
            points = list(points)
        if isinstance(costs, float | int | np.number):
            points, costs = [points], [costs]
        rows = space.rows(points, "a told point")
        values = costs_of(
            list(costs) if isinstance(costs, Iterator) else costs, len(rows), lambda i: space.point(rows[i])
        )
        indices, matched, priors = match(driver, rows)
        with self._journaling() as journal:
            self._reason, text = None, ""
            if indices:
                driver.fill(indices, values[matched])
            if priors:
                driver.adopt(rows[priors], values[priors])
            if journal:
                if indices:
                    positions = [driver.base + i for i in indices]
                    text = journal.lines(driver, positions, rows[matched], values[matched].tolist(), {})
                if priors:
                    positions = list(range(driver.asked - len(priors), driver.asked))
                    text += journal.lines(
                        driver, positions, rows[priors], values[priors].tolist(), {"told": True}
                    )
                journal.file.append(text)

    def run(
        self,
        f: Callable[[Any], Any],
        *,
        budget: int | None = None,
        target: float | None = None,
        seconds: float | None = None,
        workers: "int | Executor" = 1,
        catch: Catch = (),
        callback: Callable[[Result], Any] | None = None,
        progress: bool | None = None,
    ) -> Result:
        """Evaluate f until a limit is met. These options decide only how far it goes, and where f runs."""
        driver = self._driver
        checks.function("f", f)
        if callback is not None:
            checks.function("callback", callback)
        limits, caught = Limits(driver, budget, target, seconds), exception_types(catch)
        if not hasattr(workers, "submit"):
            workers = checks.count("workers (if not an Executor)", workers)
        driver.batch = driver.batch or (workers if isinstance(workers, int) else EXECUTOR_BATCH)
        self._reason = None
        try:
            with limits.deferring_ctrl_c(), self._journaling() as journal, ExitStack() as stack:
                watchers: list[Watcher] = [partial(journal.write, driver)] if journal else []
                if progress or (progress is None and watched()):
                    watchers.append(bar := Progress(limits, 0 if progress else DELAY))
                    stack.callback(bar.close)
                evaluate = evaluator(f, caught, limits, watchers, workers)
                stack.callback(evaluate.close)
                self._reason = loop(driver, limits, evaluate, callback)
        except BaseException as error:
            with suppress(AttributeError):  # a frozen exception
                error.partial_result = self.result  # type: ignore[attr-defined]
            raise
        return self.result

    @contextmanager
    def _journaling(self) -> Iterator[Journal | None]:
        if self._journal is None:
            yield None
        else:
            with self._journal.file.held():
                self._journal.begin(self._driver)
                yield self._journal


def loop(
    driver: Driver, limits: Limits, evaluate: Evaluator, callback: Callable[[Result], Any] | None
) -> str | None:
    while not (reason := limits.reason()):
        if not driver.open():
            return driver.ended
        indices: Any = driver.waiting
        rows, room = driver.rows, limits.budget - driver.nfev
        if not len(rows) == len(indices) <= room:
            indices = list(indices)[: int(min(room, len(rows)))]
            rows = rows[indices]
        evaluate(indices, rows)
        if callback and callback(driver.result(None)):
            return limits.reason() or "callback"
    return reason


def evaluator(f: Any, catch: Any, limits: Limits, watchers: list[Watcher], workers: Any) -> Evaluator:
    if workers == 1:
        return (VectorEvaluator if limits.driver.cheap else Evaluator)(f, catch, limits, watchers)
    from .workers import ExecutorEvaluator, ProcessEvaluator

    parallel = (ProcessEvaluator if isinstance(workers, int) else ExecutorEvaluator)(
        f, catch, limits, watchers
    )
    parallel.use(workers)
    return parallel


def exception_types(catch: Catch) -> tuple[type[BaseException], ...]:
    types = tuple(catch) if isinstance(catch, list | tuple) else (catch,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in types):
        raise TypeError(f"catch must be an exception type or a tuple of them, got {catch!r}")
    return types


def match(driver: Driver, rows: Array) -> tuple[Sequence[int], Any, list[int]]:
    """The waiting indices that the rows equal, those rows in the same order, and the other rows."""
    if isinstance(driver.waiting, range) and driver.waiting and np.array_equal(rows, driver.rows):
        return driver.waiting, slice(None), []
    waiting: dict[bytes, list[int]] = {}
    for i in reversed(driver.waiting):
        waiting.setdefault((driver.rows[i] + 0.0).tobytes(), []).append(i)  # adding 0 turns -0.0 into 0.0
    found, priors = {}, []
    for k, row in enumerate(rows + 0.0):
        if twins := waiting.get(row.tobytes()):
            found[twins.pop()] = k
        else:
            priors.append(k)
    indices = sorted(found)
    return indices, [found[i] for i in indices], priors
