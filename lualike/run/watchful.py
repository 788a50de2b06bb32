"""The books of a run whose f may be noisy. Until it is seen to be, they only keep the latest outcomes.

Those are searched for a repeat only by `catch_up`, so an exact f pays next to nothing.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..methods.auto.archive import digests
from ..methods.auto.noise.witness import PASS_OR_FAIL, Witness, allowance, block_size, is_coarse
from .best import Answer, Best, led_by
from .estimate import Estimate
from .goal import Goal
from .outcomes import Outcomes, merged

RECENT, RECENT_CELLS = 2**10, 2**17  # the latest rows are kept, up to twice these limits
SURE = 2  # standard errors by which an estimate must pass the target
ENOUGH = 30  # evaluations that must confirm it. They miss a loss with odds of 10% one time in 24


class Watchful(Best):
    """Once f is seen to vary, `cost` is the estimate, or +inf before there is one."""

    def __init__(self, goal: Goal, noisy: bool) -> None:
        super().__init__(goal)
        self.witness = Witness()
        self.estimate = Estimate(goal, self.witness) if noisy else None
        self.kept: list[tuple[Outcomes, bool]] = []  # each with whether it is prior
        self.witnessed = self.older = 0  # how many of those the witness has seen; are the next to be dropped
        self.room = 0  # rows, until then

    def see(self, outcomes: Outcomes, prior: bool = False) -> None:
        Best.see(self, outcomes)
        self.kept.append((outcomes, prior))
        self.room -= len(outcomes.trials)
        if self.eager or self.estimate or prior or not self.witness.agreed:
            self.catch_up()
        if self.room < 0:
            self.drop_older()
            self.room = min(RECENT, RECENT_CELLS // outcomes.rows.shape[1])

    def drop_older(self) -> None:
        """A method that has found noise goes on to measure blocks, which are quick to spot."""
        if (unseen := self.kept[self.witnessed :]) and holds_a_block([part for part, _ in unseen]):
            self.catch_up()
        del self.kept[: self.older]
        self.witnessed, self.older = max(self.witnessed - self.older, 0), len(self.kept)

    def catch_up(self) -> None:
        unseen, self.witnessed = [part for part, _ in self.kept[self.witnessed :]], len(self.kept)
        if unseen and self.witness.gaps is None:
            whole = inside(merged(unseen))
            if whole.trials and self.witness.see(whole.rows, self.goal.scores(whole)):
                self.estimate = self.estimate or Estimate(self.goal, self.witness)
        if self.estimate and self.rank[:2] != (0, -math.inf):
            for outcomes, prior in self.kept:
                self.estimate.read(inside(outcomes), in_blocks=not prior)
            self.kept, self.witnessed, self.older, self.cost = [], 0, 0, self.estimate.cost()

    def noisy(self) -> bool | None:
        return True if self.estimate else False if self.witness.agreed else None

    def meets(self, target: float, last: bool) -> bool:
        self.catch_up()
        if self.estimate and self.cost <= target:
            answer = self.snapshot()()
            return answer.repeats >= (ENOUGH if last else 2) and self.cost + SURE * answer.stderr <= target
        return self.cost <= target

    def doubted(self) -> Outcomes | None:
        """The leader is repeated once, within the allowance. Coarse values need more repeats to agree.

        A noisy answer needs many, because a few give no hint of a rare loss.
        """
        if self.estimate:
            answer = self.snapshot()()
            return answer.pick if answer.repeats < ENOUGH else None
        if not self.leader:
            return None
        leader, agreed = self.leader[0].take([self.leader[1]]), self.witness.agreed
        values = np.concatenate([leader.values, *(part.values for part, _ in self.kept)])
        values = values[np.isfinite(values)]
        needed = PASS_OR_FAIL if np.isin(values, (0, 1)).all() else 1 + is_coarse(values)
        if digests(leader.rows)[0] not in agreed:
            needed = max(needed, allowance(leader.trials[0]))
        return leader if len(agreed) < needed else None

    def missed(self) -> float:
        return self.estimate.missed() if self.estimate and self.estimate.named else super().missed()

    def snapshot(self) -> Callable[[], Answer]:
        if not self.estimate or self.cost == -math.inf:
            return super().snapshot()
        return partial(settled, self.estimate.answer(), self.leader)


def settled(answer: Answer | None, leader: tuple[Outcomes, int] | None) -> Answer:
    return answer or led_by(leader)._replace(stderr=math.nan)


def inside(outcomes: Outcomes) -> Outcomes:
    """Without any points that are outside the space."""
    if outcomes.notes and any(note.outside is not None for note in outcomes.notes):
        return outcomes.take([k for k, note in enumerate(outcomes.notes) if note.outside is None])
    return outcomes


def holds_a_block(parts: list[Outcomes]) -> bool:
    stride = block_size(parts[0].trials[0]) // 3
    rows = np.concatenate([part.rows for part in parts])[::stride]
    return bool((rows[1:] == rows[:-1]).all(axis=1).any())
