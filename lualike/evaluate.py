"""Evaluate waiting rows in this process, a point at a time or all at once."""

import math
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

import numpy as np

from .costs import cost_of, costs_of
from .draws import Array
from .limits import Limits

Catch = tuple[type[BaseException], ...]
# Told of evaluations the moment that they finish: their indices in the batch, values, and any caught error.
Watcher = Callable[[Sequence[int], Sequence[float], BaseException | None], None]


class Evaluator:
    """Calling one with indices into the open batch evaluates as many of them as the limits allow."""

    def __init__(
        self, f: Callable[[Any], Any], catch: Catch, limits: Limits, watchers: list[Watcher]
    ) -> None:
        self.f, self.catch, self.limits, self.watchers = f, catch, limits, watchers
        self.driver, self.space = limits.driver, limits.driver.space

    def __call__(self, indices: Sequence[int], rows: Array) -> None:
        f, limits, sign, watchers = self.f, self.limits, self.driver.sign, self.watchers
        values: list[float] = []
        try:
            for point in self.space.points(rows):
                if limits.interrupted:
                    break
                caught = None
                try:
                    limits.exposed = True
                    value = f(point)
                    limits.exposed = False
                except BaseException as error:
                    value, caught = math.nan, self.caught(error, rows[len(values)][None])
                if not isinstance(value, float):
                    value = cost_of(value, lambda: self.space.point(rows[len(values)]))
                values.append(value)
                for watcher in watchers:
                    watcher([indices[len(values) - 1]], [value], caught)
                if sign * value <= limits.target or (limits.seconds and monotonic() >= limits.deadline):
                    break
        finally:
            if values:
                self.driver.fill(indices[: len(values)], np.array(values))

    def caught(self, error: BaseException, rows: Array) -> BaseException:
        """The error, if it only counts as a failure. Any other is raised, with a note naming its point."""
        self.limits.exposed = False
        if isinstance(error, self.catch) and not isinstance(error, KeyboardInterrupt):
            return error
        first = self.space.point(rows[0])
        where = f"the point {first!r}" if len(rows) == 1 else f"{len(rows)} points, the first being {first!r}"
        error.add_note(f"while evaluating {where}")
        raise error

    def finish(self, indices: Sequence[int], values: Array, caught: BaseException | None) -> None:
        self.driver.fill(indices, values)
        for watcher in self.watchers:
            watcher(indices, values.tolist(), caught)

    def close(self) -> None:
        pass


class VectorEvaluator(Evaluator):
    def __call__(self, indices: Sequence[int], rows: Array) -> None:
        table, caught = self.space.table(rows), None
        try:
            self.limits.exposed = True
            values = self.f(table)
            self.limits.exposed = False
        except BaseException as error:
            values, caught = np.full(len(rows), math.nan), self.caught(error, rows)
        self.finish(indices, costs_of(values, len(rows), lambda i: self.space.point(rows[i])), caught)
