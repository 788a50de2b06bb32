"""A fair trial for each branch, so that a family of models is not dropped on one poor setting of it.

A branch is the rows in which a symbol has one value, or in which a conditional column is active.
"""

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index, Layout, Mask
from ..archive import Archive
from .opening import middle

EVEN, ENOUGH = 0.5, 3  # a branch is owed this much of what uniform draws would give it, up to this many rows
MOST_VALUES = 12  # a symbol with more is left to the surrogate, as is a switch that no column depends on
DRAWS = 200  # uniform rows, to measure the branches by


def forks(layout: Layout) -> Index:
    """The columns that others depend on."""
    return np.array([parent for _, parent, _ in layout.conditions], np.intp)


class Branches:
    def __init__(self, archive: Archive) -> None:
        self.archive, layout = archive, archive.layout
        self.children = sorted({child for child, _, _ in layout.conditions})
        sizes = layout.sizes[layout.sym_of]
        counted = ((sizes > 2) | np.isin(layout.column_of, forks(layout))) & (sizes <= MOST_VALUES)
        self.columns, self.cells = layout.column_of[counted], layout.position_of[counted]
        self.forked = np.isin(self.columns, forks(layout))
        self.tried = np.zeros(len(self.columns) + len(self.children))
        self.owing = bool(len(self.tried))
        if self.owing:
            uniform = np.random.default_rng(0).uniform(-0.5, 0.5, (DRAWS, archive.cube.d))
            self.sizes = self.of(archive.cube.rows(uniform)).mean(axis=0)

    def of(self, rows: Array) -> Mask:
        """An array of (row, branch)."""
        active = self.archive.layout.active(rows)
        chosen = (rows[:, self.columns] == self.cells) & active[:, self.columns]
        return np.hstack([chosen, active[:, self.children]])

    def learn(self, rows: Array) -> None:
        if self.owing:
            self.tried += self.of(rows).sum(axis=0)
            self.owing = bool((self.tried < ENOUGH).any())

    def owed(self, rows: Array, pending: Array) -> Array:
        """The rows that lie in the most branches that are owed a trial: all of them, if none is."""
        if not self.owing:
            return rows
        due = np.minimum(np.ceil(EVEN * self.sizes * (self.archive.count + len(pending))), ENOUGH)
        short = self.tried + self.of(pending).sum(axis=0) < due
        counts = self.of(rows)[:, short].sum(axis=1)
        return np.asarray(rows[counts == counts.max(initial=0)])

    def untried(self) -> Array:
        """For each choice that columns depend on and that no row has made: the best row, with that choice.

        The columns that it switches on are at the middle of their ranges: a fairer trial than a random one.
        """
        archive, layout = self.archive, self.archive.layout
        at = ((self.tried[: len(self.cells)] == 0) & self.forked).nonzero()[0]
        if not len(at):
            return archive.rows[:0]
        at = at[self.of(archive.pending)[:, at].sum(axis=0) == 0]
        rows = np.tile(archive.best_row if archive.best < np.inf else middle(archive), (len(at), 1))
        rows[np.arange(len(at)), self.columns[at]] = self.cells[at]
        return archive.unseen(layout.canonical(rows))

    def leaders(self, ranked: Array) -> Array:
        """The best row with each set of active columns, from rows that have the best first."""
        if not self.children:
            return ranked[:0]
        active = self.archive.layout.active(ranked)
        return np.asarray(ranked[~np.tril((active[:, None] == active).all(axis=2), -1).any(axis=1)])
