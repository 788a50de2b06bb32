"""What all parallel workers share: submit, wait, time out and recall."""

import math
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import numpy as np
from attrs import define

from ...model.kernels.draws import Array
from ..limits import CtrlC
from ..outcomes import Outcomes
from .objective import Objective, noted
from .remote import Raised, Reply

SUSPECT = 0.25  # seconds before Python hears of a Ctrl-C in which it may already have made f fail
DIED = "a worker died: it crashed, was killed (perhaps for using too much memory), or could not load f"
TROUBLE = "this came from the executor, not from f: it lost a worker, or could not send f or a value"


@define
class Task:
    trials: Sequence[int]
    rows: Array
    began: float = math.inf


class Pool:
    """Without a timeout it submits all that it is given, so the executor decides how many run at once."""

    def __init__(self, objective: Objective, ctrl_c: CtrlC, size: int, timeout: float | None) -> None:
        self.objective, self.ctrl_c, self.size, self.timeout = objective, ctrl_c, size, timeout
        self.window = size if timeout else math.inf  # the most tasks to have submitted
        self.busy: set[int] = set()  # the trials that are queued or flying
        self.queued: deque[Task] = deque()
        self.flying: dict[Future[Reply], Task] = {}
        self.overdue: set[Future[Reply]] = set()  # timed out, and still holding a worker
        self.done: SimpleQueue[tuple[Future[Reply], float]] = SimpleQueue()
        self.error: BaseException | None = None  # the first, which waits until the other tasks are recorded
        self.opened, self.worked = math.inf, 0.0

    def start(self, task: Task) -> Future[Reply]:
        raise NotImplementedError

    def arguments(self, task: Task) -> tuple[Any, dict[str, Any]]:
        return self.objective.argument(task.rows), self.objective.keywords(task.trials)

    def has_begun(self, future: Future[Reply]) -> bool:
        raise NotImplementedError

    def stop(self, future: Future[Reply]) -> None:
        """End a task that has timed out. On the caller's executor that cannot be done."""
        self.overdue.add(future)
        if self.stuck:
            warnings.warn(
                "every worker is held by an evaluation that timed out: waiting for one", stacklevel=1
            )

    def close(self) -> None:
        pass

    @property
    def stuck(self) -> bool:
        return len(self.overdue) >= self.size

    def room(self, most: int) -> int:
        return max(0, min(most, self.window - len(self.overdue)) - len(self.busy))  # type: ignore[return-value]

    def idle(self) -> float:
        """The share of the workers' time so far in which f was not running."""
        return 1 - self.worked / (self.size * (monotonic() - self.opened)) if self.worked else 0

    def submit(self, trials: Sequence[int], rows: Array) -> None:
        step = max(1, -(-len(rows) // self.size)) if self.objective.vectorized else 1
        self.queued.extend(Task(trials[i : i + step], rows[i : i + step]) for i in range(0, len(rows), step))
        self.busy.update(trials)

    def launch(self) -> None:
        while self.queued and len(self.flying) + len(self.overdue) < self.window and self.done.empty():
            task = self.queued.popleft()
            try:
                future = self.start(task)
            except Exception as error:
                return self.blame_executor(error, task)
            self.flying[future] = task
            future.add_done_callback(lambda future: self.done.put((future, monotonic())))
        return None

    def wait(self, seconds: float) -> Iterator[Outcomes]:
        """Launch what is queued. Then give all that has finished or timed out, waiting a little for one."""
        self.launch()
        yield from self.expire()
        with suppress(Empty):
            finished = self.done.get(timeout=seconds)
            while not self.ctrl_c.pressed:
                yield from self.land(*finished)
                finished = self.done.get_nowait()
            self.done.put(finished)  # for `abandon` to judge
        if self.ctrl_c.pressed:
            raise KeyboardInterrupt

    def expire(self) -> Iterator[Outcomes]:
        now = monotonic()
        for future, task in list(self.flying.items()) if self.timeout else ():
            if task.began == math.inf and self.has_begun(future):
                task.began = now
            if self.timeout and now - task.began > self.timeout and not future.done():
                self.release(future)
                self.stop(future)
                why = f"TimeoutError: timed out after {self.timeout:g} s"
                self.worked += now - task.began
                yield self.objective.failed(task.trials, task.rows, why, now - task.began)

    def release(self, future: Future[Reply]) -> Task:
        task = self.flying.pop(future)
        self.busy.difference_update(task.trials)
        return task

    def land(self, future: Future[Reply], ended: float) -> list[Outcomes]:
        self.overdue.discard(future)
        if future not in self.flying:
            return []
        task = self.release(future)
        try:
            value, seconds = future.result()
        except Exception as error:
            self.blame_executor(error, task)
            return []
        self.opened, self.worked = min(self.opened, ended - seconds), self.worked + seconds
        try:
            if isinstance(value, Raised):
                why = self.objective.caught(value.error, task.rows)
                return [self.objective.failed(task.trials, task.rows, why, seconds)]
            return [self.objective.returned(task.trials, task.rows, value, seconds)]
        except BaseException as error:
            self.error = error if self.error is None else self.error
            return []

    def blame_executor(self, error: Exception, task: Task) -> None:
        """Never a failed evaluation, whatever `catch` holds: f may not have run at all."""
        if self.error is None:
            noted(error, DIED if isinstance(error, BrokenExecutor) else TROUBLE)
            rows = np.concatenate([task.rows, *(other.rows for other in self.flying.values())])
            self.error = self.objective.located(error, rows)

    def recall(self) -> bool:
        """Cancel the tasks that have not started, and say whether any is left to wait for.

        Dask's futures never show as running, and cancelling one discards a result without stopping the
        work. So cancel only on an executor that shows which tasks it has started, and otherwise wait.
        """
        self.queued.clear()
        if self.done.empty() and any(future.running() for future in self.flying):
            for future in reversed(list(self.flying)):
                if future.cancel():
                    self.release(future)
        return bool(self.flying)

    def abandon(self, interrupt: KeyboardInterrupt) -> Iterator[Outcomes]:
        """Give what finished before a Ctrl-C, but no failure that it may have caused. Wait for nothing."""
        pressed = self.ctrl_c.pressed or monotonic()
        for future in reversed(list(self.flying)):
            future.cancel()
        while not self.done.empty():
            future, ended = self.done.get()
            for outcomes in self.land(future, ended) if ended < pressed and not future.cancelled() else ():
                if ended < pressed - SUSPECT or np.isfinite(outcomes.values).all():
                    yield outcomes
        if self.flying:
            self.objective.located(interrupt, np.concatenate([task.rows for task in self.flying.values()]))
