"""The one loop behind every interface: open a batch, fill in its costs, hand them to the method.

Each point gets a position when it is asked for, or told unasked. The history is in that order, so the
order in which evaluations finish changes nothing.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .draws import Array, Stream
from .methods.protocol import Given, Measured, Method, Steps
from .record import Record
from .result import Result
from .space import Space

DIVERGED = 1e30  # starting spreads that a NUM may travel


class Driver:
    def __init__(
        self,
        space: Space,
        method: Method,
        seed: int,
        start: Array | None,
        sign: int,
        *,
        cheap: bool,
        keep: bool,
    ) -> None:
        self.space, self.method, self.seed, self.start = space, method, seed, start
        self.sign, self.cheap = sign, cheap
        self.batch: int | None = None
        self.record = Record(sign, keep)
        self.known: list[Measured] = []  # evaluations that the running method did not ask for
        self.inherited = 0  # how many of those were made by an earlier method
        self.restarted_at = 0  # the position at which that one was dropped
        self.steps: Steps | None = None
        self.model: Any = None
        self.ended: str | None = None
        self.asked = self.nfev = 0
        # The best so far. A cost is a value in the method's sign, with +inf for a failure.
        self.best, self.best_at = math.inf, 0
        self.best_row: Array | None = None
        # The open batch: the position of its first row, and which rows still wait for a value.
        self.base = 0
        self.rows = self.values = np.empty(0)
        self.waiting: range | dict[int, None] = range(0)
        self.costs: Any = None
        self.late: list[tuple[Array, Array]] = []  # told unasked while it was open
        self.reach = np.where(np.isinf(space.layout.lo), DIVERGED * space.model.sd, math.inf)
        self.unbounded = bool(np.isinf(space.layout.lo).any())

    def open(self) -> bool:
        """Make sure that some rows are waiting, unless the method has ended."""
        if self.waiting or self.ended:
            return not self.ended
        if self.steps is None:
            self.steps, self.costs = self.begin(), None
        try:
            self.rows, self.model = self.steps.send(self.costs)
        except StopIteration as stop:
            self.ended = stop.value or "converged"
            return False
        except BaseException:
            self.restart()  # an exception kills a generator
            raise
        self.base, self.waiting = self.asked, range(len(self.rows))
        self.asked += len(self.rows)
        return True

    def begin(self) -> Steps:
        """The start, then the method. After a restart the method searches around the best so far."""
        model, start = self.space.model, self.start
        if not len(model.layout.free):
            start = model.layout.lo
        anchor = None
        if start is not None:
            anchor = next((known for known in self.known if (known[0] == start).all()), None)
            if anchor is None:
                anchor = start, (yield start[None], model).item()
                self.known.append(anchor)
        if not len(model.layout.free):
            return "exhausted"
        if self.inherited and self.best_row is not None:
            anchor = self.best_row, self.best
        rng = Stream(np.random.SFC64([abs(self.seed), self.seed < 0, self.inherited]))
        return (yield from self.method(Given(model, anchor, self.known, self.cheap), rng, self.batch or 1))

    def restart(self) -> None:
        """Drop the method. The next one inherits every evaluation on record."""
        self.steps, self.inherited, self.restarted_at, self.known = None, self.nfev, self.asked, []
        for rows, values, kept in self.record.snapshot([]).chunks():
            costs = self.ranked(values if kept is None else values[kept])
            self.known += zip(rows, costs.tolist(), strict=True)

    def fill(self, indices: Sequence[int], values: Array) -> None:
        """Record the values of some waiting rows, given in rising order."""
        if len(values) == len(self.rows):
            self.costs, self.waiting = self.note(self.rows, values, self.base, indices), range(0)
        else:
            if isinstance(self.waiting, range):
                self.values, self.waiting = np.empty(len(self.rows)), dict.fromkeys(self.waiting)
            self.note(self.rows[list(indices)], values, self.base, indices)
            self.values[list(indices)] = values
            for i in indices:
                del self.waiting[i]
            if self.waiting:
                return
            values = self.values
            self.costs = self.ranked(values)
        self.record.add(self.rows, values)
        while self.late:
            self.record.add(*self.late.pop(0))

    def adopt(self, rows: Array, values: Array) -> None:
        """Record evaluations that the method did not ask for."""
        costs = self.note(rows, values, self.asked, range(len(rows)))
        self.asked += len(rows)
        self.known += zip(rows, costs.tolist(), strict=True)
        if self.waiting:
            self.late.append((rows, values))
        else:
            self.record.add(rows, values)

    def ranked(self, values: Array) -> Array:
        return np.fmin(self.sign * values, math.inf)

    def note(self, rows: Array, values: Array, base: int, indices: Sequence[int]) -> Array:
        """Count new values and keep track of the best. Returns them as costs."""
        self.nfev += len(values)
        costs = values if self.sign > 0 else -values
        i = int(costs.argmin())
        low = costs.item(i)
        if low != low:  # argmin stops at the first NaN
            costs = self.ranked(values)
            i = int(costs.argmin())
            low = costs.item(i)
        if low < self.best or (low == self.best < math.inf and base + indices[i] < self.best_at):
            self.best, self.best_row, self.best_at = low, rows[i], base + indices[i]
            if low == -math.inf or (
                self.unbounded and (abs(rows[i] - self.space.model.mu) > self.reach).any()
            ):
                self.ended = "diverged"
        return costs

    def result(self, reason: str | None) -> Result:
        tail = self.late.copy()
        if 0 < len(self.waiting) < len(self.rows):
            done = np.delete(np.arange(len(self.rows)), list(self.waiting))
            tail.insert(0, (self.rows[done], self.values[done]))
        found = self.best_row is not None
        return Result(
            self.space, self.sign, self.record.snapshot(tail), self.record.keep_rows,
            self.best_row, self.model,
            fun=self.sign * self.best if found else math.nan,
            nfev=self.nfev,
            reason=(reason or self.ended) if found or not self.nfev else "failed",
            seed=self.seed,
        )  # fmt: skip
