"""The default method as a run sees it: the exact search, with a few repeats, until one of them differs."""

from collections.abc import Sequence

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index
from ...protocol import round_up
from ...strategy import Brief, Scores, Strategy
from ..archive import digests
from ..search import Auto
from ..trials import CHEAP_BATCH
from .suspects import Suspects
from .witness import PASS_OR_FAIL, Witness, allowance, is_coarse

FIRST = 4  # evaluations before the first repeat
SECOND_COARSE, SECOND = 30, 100  # and before the second, unless a cost looks odd sooner
PATTERN = 16  # evaluations that show whether costs follow a pattern
ODD = 10  # times the jump that its neighbours would explain
FEW = 3  # values. With no more, and no pattern among them, f may be a toss of a coin
RETRIES = 4  # a repeat that fails shows nothing, so it is made again, this many times in all
RECENT = 100  # rows that may be repeated


def default_strategy(brief: Brief, rng: np.random.Generator) -> Strategy:
    return Auto(brief, rng) if brief.noisy is False or brief.goals > 1 else Watch(brief, rng)


class Watch:
    """One equal repeat is good evidence, unless values are coarse, or f is noisy only now and then."""

    def __init__(self, brief: Brief, rng: np.random.Generator) -> None:
        self.brief, self.exact, self.witness = brief, Auto(brief, rng), Witness()
        self.archive = self.exact.archive
        self.asked = self.repeats = self.failed = 0  # trials; the repeats among them; those that failed
        self.look_at = FIRST  # when next to consider a repeat
        self.since = self.next = 0  # the exact search asked for all the trials in this range
        self.out: set[int] = set()  # the repeats that are pending
        self.priors: set[int] = set()  # the digests of rows that it never asked for
        self.noisy = self.switch() if brief.noisy else None

    @property
    def model(self) -> object:
        return self.archive.shown

    @property
    def ended(self) -> str | None:
        return None if self.noisy or self.out or self.owed_at_the_end() else self.exact.ended

    def switch(self) -> Strategy:
        from .search import Noisy  # here, since most objectives are exact

        return Noisy(self.exact, self.witness)

    def ask(self, first: int, n: int | None) -> Array:
        if self.noisy:
            return self.noisy.ask(first, n)
        if first != self.next:
            self.since = first
        if self.asked >= self.look_at and (row := self.look()) is not None:
            rows = self.repeat(first, row)
            if more := (n or round_up(CHEAP_BATCH if self.brief.cheap else 1, self.brief.batch)) - 1:
                rows = np.concatenate([rows, self.exact.ask(first + 1, more)])
        elif not len(rows := self.exact.ask(first, n)) and self.owed_at_the_end():
            rows = self.repeat(first, self.suspect(self.own())[0])
        self.asked += len(rows)
        self.next = first + len(rows)
        return rows

    def look(self) -> Array | None:
        """The row to repeat now, if any. Looks grow rarer, so that they take next to no time."""
        if len(self.exact.starts) or not len(own := self.own()):
            return None
        costs, asked = self.archive.scores_at(own).costs, self.asked
        coarse, values = is_coarse(costs), len(set(costs.tolist()))
        self.look_at = asked + (max(FIRST, asked // 4) if coarse else max(SECOND // 4, asked))
        allowed = self.repeats - self.failed < allowance(asked)
        maybe_a_coin = values <= FEW and asked >= PATTERN and self.repeats < PASS_OR_FAIL
        if not (allowed or maybe_a_coin) or (values == 1 and asked < PATTERN):
            return None
        row, oddness, ragged = self.suspect(own)
        if maybe_a_coin and ragged:
            self.look_at = asked + 2
            return row
        due = self.repeats == self.failed or asked >= (SECOND_COARSE if coarse else SECOND)
        return row if allowed and (due or oddness > ODD) else None

    def owed_at_the_end(self) -> bool:
        if not self.exact.ended or not len(costs := self.archive.scores_at(self.own()).costs):
            return False
        owed = PASS_OR_FAIL if len(np.unique(costs)) == 2 else 1 + is_coarse(costs)
        return self.repeats - self.failed < owed

    def own(self) -> Index:
        """Where in the archive the rows are that may be repeated: the latest that worked.

        A prior measurement never is, since it may have been rounded, or made in another way.
        """
        worked = np.flatnonzero(self.archive.costs < np.inf)
        if self.priors:
            worked = worked[[name not in self.priors for name in digests(self.archive.rows[worked])]]
        return worked[-RECENT:]

    def suspect(self, own: Index) -> tuple[Array, float, bool]:
        """The likeliest fluke, how odd its cost is, and whether place says little of the cost."""
        rows, cleared = self.archive.rows[own], set(self.witness.agreed)
        with np.errstate(all="ignore"):
            suspects = Suspects(self.archive.cube.points(rows), self.archive.scores_at(own).costs)
        k = suspects.likeliest([name in cleared for name in digests(rows)])
        return rows[k], suspects.oddness.item(k), suspects.ragged

    def repeat(self, trial: int, row: Array) -> Array:
        self.repeats, self.since = self.repeats + 1, trial + 1
        self.out.add(trial)
        return row[None]

    def tell(self, trials: Sequence[int], rows: Array, scores: Scores) -> None:
        if self.noisy:
            return self.noisy.tell(trials, rows, scores)
        if self.witness.agreed and self.since <= trials[0] and trials[-1] < self.next:  # the usual case
            return self.exact.tell(trials, rows, scores)
        archive, names = self.archive, digests(rows)
        if earlier := [archive.places[name] for name in names if name in archive.places]:
            self.witness.remember(archive.rows[earlier], archive.scores_at(earlier))
        if self.witness.see(rows, scores):
            self.noisy = self.switch()
            return self.noisy.tell(trials, rows, scores)
        for k, trial in enumerate(trials):
            if trial in self.out and scores.costs[k] == np.inf and self.failed < RETRIES:
                self.failed, self.look_at = self.failed + 1, self.asked
            elif trial not in self.out and trial not in self.exact.names:
                self.priors.add(names[k])
        new = [k for k, trial in enumerate(trials) if trial not in self.out]
        self.out.difference_update(trials)
        return self.exact.tell([trials[k] for k in new], rows[new], scores.take(new))
