"""Evaluate waiting rows on worker processes, or on the caller's executor.

Points are drawn here and recorded by position, so timing never changes the result.
"""

import math
import os
import signal
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from .costs import cost_of, costs_of
from .draws import Array
from .evaluate import Evaluator

Task = tuple[Sequence[int], Array]  # indices into the open batch, and their rows
OBJECTIVE: list[Callable[[Any], Any]] = []  # in a worker process: f, which is sent only once


class ExecutorEvaluator(Evaluator):
    """Submits the whole batch, because only the executor knows how many tasks it can run at once."""

    window = math.inf
    executor: Executor

    def use(self, workers: Any) -> None:
        self.executor = workers

    def submit(self, argument: Any) -> Future[Any]:
        return self.executor.submit(evaluate, self.f, argument, uuid.uuid4().hex)

    def __call__(self, indices: Sequence[int], rows: Array) -> None:
        size = -(-len(rows) // (self.driver.batch or 1)) if self.driver.cheap else 1
        todo = deque((indices[i : i + size], rows[i : i + size]) for i in range(0, len(rows), size))
        flying: dict[Future[Any], Task] = {}
        done: SimpleQueue[Future[Any]] = SimpleQueue()
        errors: list[BaseException] = []
        try:
            while todo or flying:
                if self.limits.reason() or errors:
                    todo.clear()
                    self.recall(flying)
                if todo and len(flying) < self.window and done.empty():
                    self.launch(todo.popleft(), flying, done, errors)
                elif flying and (future := self.wait(done)) in flying:
                    self.land(future, flying.pop(future), errors)
        finally:  # Ctrl-C: keep what has finished, and wait for nothing
            for future, task in reversed(flying.items()):
                if not future.cancel() and future.done():
                    self.land(future, task, errors)
        if errors:
            raise errors[0]

    def launch(
        self,
        task: Task,
        flying: dict[Future[Any], Task],
        done: SimpleQueue[Future[Any]],
        errors: list[BaseException],
    ) -> None:
        rows = task[1]
        try:
            future = self.submit(self.space.table(rows) if self.driver.cheap else self.space.point(rows[0]))
        except Exception as error:
            errors.append(error)
        else:
            flying[future] = task
            future.add_done_callback(done.put)

    def wait(self, done: SimpleQueue[Future[Any]]) -> Any:
        """The next future to finish, or None in time to look at the clock."""
        try:
            self.limits.exposed = True
            return done.get(timeout=0.1)
        except Empty:
            return None
        finally:
            self.limits.exposed = False

    def recall(self, flying: dict[Future[Any], Task]) -> None:
        """Cancel the tasks that have not started.

        Dask's futures never show as running, and cancelling one discards a result without stopping the
        work. So cancel only on an executor that shows which tasks it has started, and otherwise wait.
        """
        if any(future.running() for future in flying):
            for future in reversed(list(flying)):
                if future.cancel():
                    del flying[future]

    def land(self, future: Future[Any], task: Task, errors: list[BaseException]) -> None:
        """Record a finished task. An error waits in `errors` until the other tasks have been recorded."""
        indices, rows = task
        try:
            caught = future.exception()
            if isinstance(caught, BrokenExecutor):
                caught.add_note("the workers broke down: one crashed, was killed or could not load f")
                caught.add_note(f"a point in flight was {self.space.point(rows[0])!r}")
                raise caught
            if caught is not None:
                values, caught = np.full(len(rows), math.nan), self.caught(caught, rows)
            elif self.driver.cheap:
                values = costs_of(future.result(), len(rows), lambda i: self.space.point(rows[i]))
            else:
                values = np.array([cost_of(future.result(), lambda: self.space.point(rows[0]))])
            self.finish(indices, values, caught)
        except BaseException as error:
            errors.append(error)


class ProcessEvaluator(ExecutorEvaluator):
    """Processes that last for one run. Each is given a task only when it is free."""

    def use(self, workers: Any) -> None:
        from loky import ProcessPoolExecutor

        self.window = workers
        self.executor = self.pool = ProcessPoolExecutor(
            workers, initializer=settle, initargs=(self.f, os.getpid())
        )

    def submit(self, argument: Any) -> Future[Any]:
        return self.executor.submit(evaluate_here, argument)

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)


def evaluate(f: Callable[[Any], Any], argument: Any, unique: str) -> Any:
    """`unique` keeps Dask from merging two evaluations of the same point."""
    return f(argument)


def evaluate_here(argument: Any) -> Any:
    return OBJECTIVE[0](argument)


def settle(f: Callable[[Any], Any], parent: int) -> None:
    """Set up a worker process. It leaves Ctrl-C to the parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    OBJECTIVE.append(f)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # SIG_IGN would pass on to f's children
    threading.Thread(target=watch, daemon=True).start()
