"""Finishing a row: its integers and symbols one at a time, then its reals together."""

import math

import numpy as np

from ...data import DATA
from ...draws import Array
from ...packed import pack
from ..protocol import Given, Measured, round_up
from .continuous import continuous
from .ledger import Ledger, Part

MOST_SYMBOLS = 16  # tried for one column in one pass
WAIT = 8
HOPELESS = 0.1
GAIN = 1e-9


def refine(ledger: Ledger, row: Array, cost: float) -> Part["Polish"]:
    row, cost = yield from scan(ledger, row, cost)
    while True:
        polish = Polish(ledger, row, cost)
        yield from polish.run(WAIT * (len(ledger.reals) + 1) * ledger.batch)
        row, cost = yield from scan(ledger, polish.row, polish.cost)
        if cost == polish.cost:
            return polish


def changes(ledger: Ledger, row: Array) -> list[tuple[int, float]]:
    layout, found = ledger.layout, []
    syms = set(layout.syms.tolist())
    for j in ledger.rng.permutation(ledger.wholes).tolist():
        if j in syms:
            size = int(layout.hi[j]) + 1
            cells = ledger.rng.choice(size, min(size, MOST_SYMBOLS), replace=False).tolist()
        else:
            cells = [row[j] - 1, row[j] + 1]
        found += [(j, cell) for cell in cells if cell != row[j] and layout.lo[j] <= cell <= layout.hi[j]]
    return found


def scan(ledger: Ledger, row: Array, cost: float) -> Part[Measured]:
    """Try each neighbour, and keep every change that helps, until none does."""
    layout, size = ledger.layout, round_up(64 if ledger.model.cheap else 1, ledger.batch)
    while True:
        todo, before = changes(ledger, row), cost
        while todo:
            now, todo = todo[:size], todo[size:]
            rows = np.tile(row, (len(now), 1))
            for i, (j, cell) in enumerate(now):
                rows[i, j] = cell
            costs = yield from ledger.measure(rows)
            better = [i for i in costs.argsort(kind="stable").tolist() if costs[i] < cost]
            if better:
                (j, cell), i = now[better[0]], better[0]
                todo = [now[k] for k in better[1:]] + todo
                if j not in layout.syms:
                    further = min(max(cell + 2 * (cell - row[j]), layout.lo[j]), layout.hi[j])
                    todo = [(j, further)] + [change for change in todo if change[0] != j]
                row, cost = rows[i], costs.item(i)
        if cost == before:
            return row, cost


class Polish:
    """The continuous method on the reals of one row. It can be paused and taken up again."""

    def __init__(self, ledger: Ledger, row: Array, cost: float) -> None:
        self.ledger, self.row, self.cost = ledger, row, cost
        self.first = cost
        self.steps = None

    def run(self, patience: float) -> Part[None]:
        ledger, reals = self.ledger, self.ledger.reals
        if not reals.size or self.cost == math.inf:
            return
        if self.steps is None:
            start = self.row[reals], self.cost
            space = pack(DATA([ledger.layout.columns[j] for j in reals]))
            self.steps = continuous(
                Given(space, start, [start], ledger.model.cheap), ledger.rng, ledger.batch
            )
            self.cells, _ = next(self.steps)
        idle, mark = 0, self.cost
        while idle < patience:
            rows = np.tile(self.row, (len(self.cells), 1))
            rows[:, reals] = self.cells
            costs = yield from ledger.measure(rows)
            idle += len(rows)
            if costs.min() < self.cost:
                self.row, self.cost = rows[costs.argmin()], costs.min().item()
                behind = HOPELESS * (self.cost - ledger.best)
                if mark - self.cost > max(GAIN * (self.first - self.cost), behind):
                    idle, mark = 0, self.cost
            self.cells, _ = self.steps.send(costs)
