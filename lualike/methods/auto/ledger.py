"""The parts of the mixed search evaluate rows through this, so that none is paid for twice."""

import itertools
import math
from collections.abc import Generator, Iterator
from hashlib import blake2b
from typing import Any, TypeVar

import numpy as np

from ...draws import Array
from ...verbs import samples
from ..protocol import Given, round_up
from .cube import Cube
from .moves import mutate

Value = TypeVar("Value")
Part = Generator[tuple[Array, Any], Array, Value]


def keys(rows: Array) -> list[bytes]:
    """A short digest of each row, so that a wide row costs no more to remember than a narrow one."""
    return [blake2b(row, digest_size=12).digest() for row in np.ascontiguousarray(rows + 0.0)]  # -0.0 is 0.0


class Ledger:
    def __init__(self, model: Given, rng: np.random.Generator, batch: int) -> None:
        self.model, self.rng, self.batch = model, rng, batch
        self.layout = layout = model.layout
        self.cube = Cube(model.whole)
        self.reals = layout.free[~layout.whole[layout.free]]
        self.wholes = layout.free[layout.whole[layout.free]]
        sizes = (layout.hi - layout.lo + 1)[self.wholes]
        few = not self.reals.size and np.log2(sizes).sum() < 53
        self.size = sizes.prod() if few else math.inf
        self.cursor = self.every_row()
        self.costs: dict[bytes, float] = {}
        self.forgets = model.cheap and self.reals.size > 0  # millions of rows, and hardly a repeat among them
        self.read = 0  # how much of model.known is in `costs`
        self.spent = 0
        self.best, self.best_row = math.inf, samples(model, 1, rng)[0]
        self.shown: Any = model
        self.catch_up()

    @property
    def exhausted(self) -> bool:
        return len(self.costs) >= self.size

    def catch_up(self) -> None:
        """Take in the evaluations that the method did not ask for."""
        for row, cost in self.model.known[self.read :]:
            self.costs[keys(row[None])[0]] = cost
            if cost < self.best:
                self.best, self.best_row = cost, row
        self.read = len(self.model.known)

    def unseen(self, rows: Array) -> Array:
        """The rows that have no cost yet, in order and without repeats."""
        return rows[list({key: i for i, key in enumerate(keys(rows)) if key not in self.costs}.values())]

    def evaluate(self, rows: Array, least: int = 1) -> Part[tuple[Array, Array]]:
        """Evaluate some unseen rows, and others to fill the batch. Returns them all, with their costs."""
        rows = self.filled(rows, round_up(max(len(rows), least), self.batch))
        if not len(rows):
            return rows, np.empty(0)
        costs = yield rows, self.shown
        self.spent += len(rows)
        if not self.forgets:
            self.costs.update(zip(keys(rows), costs.tolist(), strict=True))
        if costs.min() < self.best:
            self.best, self.best_row = costs.min().item(), rows[costs.argmin()]
        self.catch_up()
        return rows, costs

    def measure(self, rows: Array) -> Part[Array]:
        """The costs of any rows. Only the unseen ones are evaluated."""
        if self.forgets and not self.costs:
            return (yield from self.evaluate(rows))[1][: len(rows)]
        names = keys(rows)
        new = {key: i for i, key in enumerate(names) if key not in self.costs}
        _, costs = yield from self.evaluate(rows[list(new.values())], least=0)
        found = dict(zip(new, costs.tolist(), strict=False))
        return np.array([found[key] if key in found else self.costs[key] for key in names])

    def filled(self, rows: Array, n: int) -> Array:
        """Top up to n with unseen rows: near the best, else anywhere, else whichever are left."""
        sources = iter([self.nearby, self.anywhere])
        while len(rows) < n:
            more = next(sources, self.leftover)(n - len(rows))
            if not len(more):
                break
            rows = np.concatenate([rows, more])
            rows = rows if self.reals.size else self.unseen(rows)[:n]
        return rows

    def nearby(self, n: int) -> Array:
        return mutate(self.cube, np.tile(self.best_row, (n, 1)), self.rng)

    def anywhere(self, n: int) -> Array:
        """Enough uniform rows that n are unseen, unless a good part of the space has been seen."""
        return (
            self.rng.integers(
                0, (self.layout.hi - self.layout.lo + 1).astype(int), (2 * n + 20, self.layout.d)
            )
            + self.layout.lo
        )

    def leftover(self, n: int) -> Array:
        return np.array(list(itertools.islice(self.cursor, n)))

    def every_row(self) -> Iterator[Array]:
        sizes = (self.layout.hi - self.layout.lo + 1).astype(int)
        for offsets in itertools.product(*map(range, sizes)):
            yield self.layout.lo + offsets
