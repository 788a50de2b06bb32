"""How a run talks to a method: it asks for rows, and tells their scores by trial number.

A student can skip this file, and write generators as in protocol.py. A `Lane` makes one into a strategy.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..model.kernels.draws import Array
from ..model.kernels.layout import Mask
from ..model.kernels.packed import Packed


def misses(excess: Array, slack: Array) -> Array:
    """How far each limit is missed, or 0 where it is met. `Scores` says what the arguments are."""
    return np.maximum(np.where(slack > 0, abs(excess) - slack, excess), 0)


class Scores(NamedTuple):
    """What a method knows of n evaluations. Lower is better, whatever the user's direction.

    The optional arrays are None if the search has no such thing, or if every evaluation so far has failed.
    Their rows mean nothing where the cost is +inf.
    """

    costs: Array  # (n,): the goal, or the first of several. A failure is +inf
    goals: Array | None = None  # (n, m): all the goals, if there are several
    residuals: Array | None = None  # (n, r): for least squares, whose cost is the sum of their squares
    excess: Array | None = None  # (n, c): how far past each limit a measurement lies
    slack: Array | None = None  # (c,): 0 where a limit needs excess <= 0, or else it needs |excess| <= slack

    def violations(self) -> Array:
        """For each row, how far it misses the limits in all: 0 if it is feasible, and +inf if it failed."""
        missed = np.zeros(len(self.costs))
        if self.excess is not None and self.slack is not None:
            missed = misses(self.excess, self.slack).sum(axis=1)
        return np.where(self.costs < np.inf, missed, np.inf)

    def take(self, at: Sequence[int] | NDArray[np.intp]) -> "Scores":
        goals, residuals, excess = (None if cells is None else cells.take(at, 0) for cells in self[1:4])
        return Scores(self.costs.take(at), goals, residuals, excess, self.slack)


class Brief(NamedTuple):
    """What a strategy is told before it begins."""

    model: Packed  # the whole space
    starts: Array  # (k, d): rows to hand out first, unless they have been told already
    batch: int  # how many rows can be evaluated at once
    cheap: bool  # the objective is vectorized
    allowed: Callable[[Array], Mask] | None = None  # no row that fails this may be handed out
    noisy: bool | None = None  # whether a row's cost varies; None if that is to be found out
    goals: int = 1
    waiting: Sequence[tuple[int, Array]] = ()  # trials that an earlier method asked for, with their rows


class Strategy(Protocol):
    """The same calls in the same order give the same rows. That is how a journal resumes."""

    @property
    def model(self) -> object:
        """What the latest rows came from, for `Result.model`."""

    @property
    def ended(self) -> str | None:
        """Why it will never give another row, once that is so: "converged" or "exhausted"."""

    def ask(self, first: int, n: int | None) -> Array:
        """New valid rows, which become the trials first, first + 1, and so on. They are not changed later.

        With n None, nothing is waiting, and the strategy gives a whole batch of the size that suits it.
        Otherwise it gives n rows, whatever is waiting, or fewer if it cannot go on without their scores.
        """

    def tell(self, trials: Sequence[int], rows: Array, scores: Scores) -> None:
        """Everything that has finished since the last ask, in rising order of trial. It changes no array.

        A row is as it was really measured, which may not be quite as it was asked. A trial that this
        strategy never asked for is a prior measurement: those of an earlier run come before the first ask.
        """
