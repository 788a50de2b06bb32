"""The search of a noisy f. Each evaluation has one of three jobs.

Most feed a regression, which chooses the best row. Some go to the exact search, which is quicker while its
gains dwarf the noise, and which looks further afield. The rest are blocks, which measure the row chosen.
The constants of this folder were settled on the problems that docs/benchmarks.md lists as tuned.
"""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ....model.kernels.draws import Array
from ...protocol import round_up
from ...strategy import Scores
from ..archive import digests
from ..search import Auto
from ..trials import CHEAP_BATCH
from .belief import Belief
from .choice import answer, climbed
from .design import design
from .rechecks import PLAIN, Rechecks
from .scouts import scouts, scouts_share
from .witness import Witness, block_size

FIRST_BLOCK = 4  # evaluations before it
GAP = 2  # after a block of k trials at trial n come sqrt(GAP k n) others: its cost against a stale answer
OPENING = 3  # the exact search has this many evaluations to itself, times two more than the columns
ROUND = 25  # the regression is fitted again when the evaluations have grown by one part in this many
SITES, SITES_EACH = 60, 10  # a site is measured once more for each so many evaluations, plus so many a column
MOST_SITES = 32  # in a round
# The exact search's share, and the evaluations a column without a plain gain that halve it.
MOST_SHARE, LEAST_SHARE, PATIENCE = 0.7, 0.15, 2.0


class Noisy:
    ended = None

    def __init__(self, exact: Auto, witness: Witness) -> None:
        self.exact, self.archive = exact, exact.archive
        self.belief, known = Belief(self.archive, witness.gaps), np.arange(self.archive.size)
        self.belief.learn(self.archive.rows[known], self.archive.scores_at(known))
        self.count = self.archive.count  # evaluations told
        self.planned, self.block = deque[Array](), deque[Array]()
        self.block_at = FIRST_BLOCK  # the trial at which the next block is due
        self.last = self.archive.best_row  # the row last handed out
        self.rechecks = Rechecks(self.belief)
        self.idle, self.owed = 0, 0.0  # the exact search's evaluations since a plain gain, and its due

    @property
    def model(self) -> object:
        return self.archive.shown

    def ask(self, first: int, n: int | None) -> Array:
        brief, rows = self.archive.brief, list[Array]()
        n = n or round_up(max(CHEAP_BATCH, self.count // ROUND) if brief.cheap else 1, brief.batch)
        if not self.archive.cube.d:
            return np.tile(self.archive.best_row, (n, 1))
        with np.errstate(all="ignore"):  # a row is used only if its numbers pass a test
            while len(rows) < n:
                trial = first + len(rows)
                if trial >= self.block_at:
                    self.open_block(trial, first + n)
                if not len(
                    new := [self.block.popleft()] if self.block else self.others(trial, n - len(rows))
                ):
                    break
                rows.extend(new)
                self.last = rows[-1]
        return np.array(rows).reshape(-1, self.archive.layout.d)

    def refresh(self, trial: int) -> bool:
        """Bring the belief up to date. False if there is nothing to model yet."""
        if self.belief.refresh():
            self.belief.settle(climbed(self.belief, block_size(trial)))
        return self.belief.worked

    def open_block(self, trial: int, end: int) -> None:
        """At most one begins in a batch, which ends at trial `end`."""
        if len(self.exact.starts) or not self.refresh(trial):
            return
        row = answer(self.belief)
        if (row == self.last).all():  # the books would take the block to begin a trial early
            self.block.append(self.unlike_the_last(row))
            trial += 1
        self.block.extend([row] * (size := block_size(trial)))
        self.block_at = max(end, trial + size + round(math.sqrt(GAP * size * trial)))
        self.planned.clear()

    def others(self, trial: int, room: int) -> Sequence[Array] | Array:
        """Rows for the trials outside blocks. There are none only while nothing has been measured."""
        ready = bool(self.planned) or self.refresh(trial)
        if not ready or self.count < OPENING * (self.archive.cube.d + 2) or len(self.exact.starts):
            turns = room
        else:
            turns = int(owed := self.owed + self.share())
            self.owed = owed - turns
        if turns and not self.exact.ended and len(rows := self.exact.ask(trial, turns)):
            return rows
        if not ready:  # a small space, in which everything has failed so far
            return self.archive.rows[self.archive.rng.integers(self.archive.size or 1) :][:1]
        if not self.planned:
            self.plan(room)
        return [self.unlike_the_last(self.planned.popleft())]

    def share(self) -> float:
        """Only the exact search can meet an equality."""
        fading = MOST_SHARE / (1 + (self.idle / PATIENCE / (self.archive.cube.d + 1)) ** 2)
        return max(fading, 0.5 if self.belief.equalities().any() else LEAST_SHARE)

    def plan(self, room: int) -> None:
        """Later sites are measured more often each, so that their number grows only slowly."""
        size = max(room, self.archive.batch, self.count // ROUND)
        count = max(1 + self.count // (SITES + SITES_EACH * self.archive.cube.d), -(-size // MOST_SITES))
        sites = -(-size // count)
        rows = scouts(self.belief, self.archive.rng.binomial(sites, scouts_share(self.belief)))
        self.planned.extend([*rows, *design(self.belief, sites - len(rows), count)] * count)
        self.planned.extend(self.rechecks.rows(self.count))

    def unlike_the_last(self, row: Array) -> Array:
        """Only a block may measure one row twice running."""
        if (row != self.last).any():
            return row
        others = self.belief.near.rows[(self.belief.near.rows != row).any(axis=1)]
        return others[self.archive.rng.integers(len(others))] if len(others) else row

    def tell(self, trials: Sequence[int], rows: Array, scores: Scores) -> None:
        self.count += len(trials)
        self.belief.learn(rows, scores)
        own, before = [k for k, trial in enumerate(trials) if trial in self.exact.names], self.archive.best
        new = {name: k for k, name in enumerate(digests(rows)) if name not in self.archive.places}
        at = sorted({*own, *new.values()})
        self.exact.tell([trials[k] for k in at], rows[at], scores.take(at))
        if own and self.belief.models:
            plain = PLAIN * self.belief.sd * self.belief.units.item(0)
            gained = self.archive.judge(scores.take(own)).min().item() < before - plain
            self.idle = 0 if gained else self.idle + len(own)
