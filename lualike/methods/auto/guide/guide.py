"""Guided steps: mutate the best rows, and evaluate the mutant that the surrogate expects most from."""

import numpy as np

from ....model.kernels.draws import Array
from ....model.verbs import fit
from ...strategy import Scores
from ..archive import Archive, digests
from ..gaussian import FULL_COLUMNS
from .branches import Branches
from .claim import Claim
from .features import Features
from .memory import Memory
from .moves import mutate
from .opening import FIRST, middle, spread_out
from .surrogate import Surrogate

MOST_COLUMNS = 100  # above this, the rows that the guide remembers are too few to learn from
PARENTS, MUTANTS, STRANGERS = 4, 56, 16  # a round's candidates: the best rows' mutants, and uniform rows
FINALISTS, VARIANTS = 4, 40  # and the best candidates of the round before, with their mutants
# Rounds for each row, and steps toward better settings for each fit. On real columns one does as well as two.
EFFORT, EFFORT_REAL = 2, 1
MOST_STEPS = 4  # in a fit after many new rows
SPARE = 12  # candidates that are looked up in the archive, beyond those wanted
MOST_PENDING = 64  # rows that are taken into account. The rest of a larger batch are chosen together


class Guide:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.claim, self.features = archive, Claim(archive), Features(archive.cube)
        most = FULL_COLUMNS if self.claim.real else MOST_COLUMNS
        self.thinks = not archive.brief.cheap and archive.cube.d <= most
        self.memory, self.branches = Memory(archive, self.features), Branches(archive)
        self.surrogate = Surrogate(self.features, archive.discrete)
        self.effort, self.finalists = EFFORT_REAL if self.claim.real else EFFORT, archive.best_row[None]
        self.shown_at = 0  # when the best row was found, as of the last model that it showed
        self.ready = False  # whether the surrogate has been fitted to the memory
        self.believed: set[int] = set()  # the digests of the rows that it counts as pending

    def learn(self, rows: Array, scores: Scores) -> None:
        if self.thinks:
            self.claim.learn(rows)
            self.branches.learn(rows)

    def share(self) -> float:
        archive = self.archive
        return self.claim.share() if self.thinks else float(not archive.count and not archive.out)

    def propose(self, n: int) -> Array:
        """Up to n rows that are worth running beside the pending ones."""
        if not self.thinks:
            return self.guess(n)
        if news := self.memory.refresh():
            self.ready, self.believed = self.archive.count >= FIRST and self.memory.varied(), set()
            if self.ready:
                self.surrogate.fit(self.memory, min(self.effort - 1 + news, MOST_STEPS))
        rows = self.middles()[:n]
        if not len(rows):
            rows = self.choose(n) if self.ready else spread_out(self.archive, self.features, n)
        self.claim.proposed(rows)
        return rows

    def middles(self) -> Array:
        """The middle of the space comes first, and then the middle of each branch."""
        archive = self.archive
        return self.branches.untried() if archive.count or archive.out else archive.unseen(middle(archive))

    def guess(self, n: int) -> Array:
        """Without a model: the middle first, and then mutants of the best row, if any has worked."""
        archive = self.archive
        if archive.best < np.inf:
            return mutate(archive.cube, np.tile(archive.best_row, (n, 1)), archive.rng)
        return archive.anywhere(n) if archive.count or archive.out else middle(archive)

    def choose(self, n: int) -> Array:
        """One row at a time, each believed before the next is chosen."""
        archive, leaders = self.archive, self.memory.leaders(PARENTS)
        if self.shown_at != archive.best_at:
            archive.shown = fit(archive.brief.model, leaders, np.ones(len(leaders)))
            self.shown_at = archive.best_at
        parents = np.concatenate([leaders, self.branches.leaders(self.memory.rows)])
        taken = archive.pending
        first, last = len(taken), len(taken) + n
        while len(taken) < last:
            self.believe(taken)
            rows = self.best(parents, taken, 1 if len(taken) < MOST_PENDING else last - len(taken))
            if not len(rows):
                break
            taken = np.concatenate([taken, rows])
        return taken[first:]

    def believe(self, pending: Array) -> None:
        if len(pending) and len(self.believed) < MOST_PENDING:
            new = {name: i for i, name in enumerate(digests(pending)) if name not in self.believed}
            if new:
                self.surrogate.believe(pending[list(new.values())[-MOST_PENDING:]])
                self.believed.update(new)

    def best(self, parents: Array, pending: Array, n: int) -> Array:
        """Up to n unseen rows, with the most merit first."""
        for _ in range(EFFORT if len(pending) else self.effort):  # a pending row has spoilt the finalists
            rows = self.branches.owed(self.candidates(parents), pending)
            if len(rows):
                rows = rows.take((-self.surrogate.merit(rows)).argsort(kind="stable"), 0)
                self.finalists = rows[:FINALISTS]
        taken = set(digests(pending[len(self.archive.out) :]))
        rows = self.archive.unseen(rows[: n + len(taken) + SPARE])
        return (rows[[name not in taken for name in digests(rows)]] if taken else rows)[:n]

    def candidates(self, parents: Array) -> Array:
        archive, cube, rng = self.archive, self.archive.cube, self.archive.rng
        sources = np.concatenate([cycled(parents, MUTANTS, rng), cycled(self.finalists, VARIANTS, rng)])
        strangers = cube.rows(rng.random((STRANGERS, cube.d)) - 0.5)
        rows = np.concatenate([mutate(cube, sources, rng), strangers, self.finalists])
        return archive.unseen(rows) if archive.layout.discrete or archive.brief.allowed else rows


def cycled(rows: Array, n: int, rng: np.random.Generator) -> Array:
    """n of the rows, each in turn from a random one."""
    return rows.take(np.arange(n) + int(rng.random() * len(rows)), 0, mode="wrap")
