"""Finishing a row: its integers and symbols one at a time, and its reals together, until neither gains."""

import math

import numpy as np

from ....model.kernels.draws import Array
from ...protocol import Measured, Steps, round_up
from ..archive import Archive
from ..continuous import polish
from ..trials import Part

CHEAP_BATCH = 16  # the fewest rows worth a call to a vectorized f
MOST_SYMBOLS = 16  # tried for one column in one pass
MOVED = 0.01  # ranges. Once a real has moved this far, the neighbours are worth trying again

Change = tuple[int, float]  # a column and its new cell


class Scanner:
    """The lane that scans the best row, whenever that has moved."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.busy = False  # whether a scan is due or under way
        self.best = math.inf  # the best cost when last asked
        self.done = np.full(archive.cube.d, math.inf)  # the point where the last scan ended
        self.near = np.where(archive.layout.whole[archive.cube.columns], 0, MOVED)

    def has_work(self) -> bool:
        archive = self.archive
        if not self.busy and archive.best < self.best:
            self.busy = bool(
                (abs(archive.cube.points(archive.best_row[None])[0] - self.done) > self.near).any()
            )
            self.best = archive.best
        return self.busy

    def steps(self) -> Steps:
        archive = self.archive
        while True:
            row, self.best = yield from scan(archive, archive.best_row, archive.best, follow=True)
            self.done, self.busy = archive.cube.points(row[None])[0], False
            while not self.busy:
                yield row[None], None  # it is known, so this only ends the turn


def finish(archive: Archive, row: Array, cost: float) -> Part[None]:
    row, cost = yield from scan(archive, row, cost)
    before = math.inf
    while cost < before and not archive.discrete:
        row, before = yield from polish(archive, row, cost)
        row, cost = yield from scan(archive, row, before)


def scan(archive: Archive, row: Array, cost: float, follow: bool = False) -> Part[Measured]:
    """Try each neighbour, and keep every change that helps, until none does. It may `follow` the best row."""
    layout, size = archive.layout, round_up(CHEAP_BATCH if archive.brief.cheap else 1, archive.batch)
    gained = narrow = True
    while gained or narrow:
        narrow = gained  # the symbols wait until the integers have come to rest
        todo, gained = changes(archive, row, symbols=not narrow), False
        while todo:
            if follow and archive.best < cost:
                gained |= bool((row != archive.best_row)[layout.whole].any())
                row, cost = archive.best_row, archive.best
            now, todo = todo[:size], todo[size:]
            rows = np.tile(row, (len(now), 1))
            for i, (j, cell) in enumerate(now):
                rows[i, j] = cell
            costs = yield rows, None
            if better := [i for i in costs.argsort(kind="stable").tolist() if costs[i] < cost]:
                j, cell = now[better[0]]
                todo = [now[i] for i in better[1:]] + todo  # to try again, on top of the best change
                if j not in layout.syms:  # an integer that gained goes on, with a stride twice as long
                    further = min(max(cell + 2 * (cell - row[j]), layout.lo[j]), layout.hi[j])
                    todo = [(j, further), *(change for change in todo if change[0] != j)]
                row, cost, gained = rows[better[0]], costs.item(better[0]), True
    return row, cost


def changes(archive: Archive, row: Array, symbols: bool) -> list[Change]:
    """Each symbol's other values, and each integer's two neighbours, with the columns shuffled."""
    layout, syms, found = archive.layout, set(archive.layout.syms.tolist()), []
    for j in archive.rng.permutation(np.flatnonzero(layout.whole & layout.active(row))).tolist():
        if j in syms and not symbols:
            continue
        if j in syms:
            size = int(layout.hi[j]) + 1
            cells = archive.rng.choice(size, min(size, MOST_SYMBOLS), replace=False).tolist()
        else:
            cells = [row[j] - 1, row[j] + 1]
        found += [(j, cell) for cell in cells if cell != row[j] and layout.lo[j] <= cell <= layout.hi[j]]
    return found
