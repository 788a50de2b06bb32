"""The best evaluation so far, or with several goals the front. Nothing else in a run tracks a best."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .goal import Goal
from .outcomes import Outcomes, merged
from .plan import Plan

SIFT_ROWS = 256  # newcomers wait until there are this many, or as many as the front has


class Answer(NamedTuple):
    """The evaluation to report, alone, and the front that it was picked from."""

    pick: Outcomes | None = None
    front: Outcomes | None = None
    stderr: float = 0.0
    repeats: int = 1  # if f is noisy, `pick` is the mean of this many evaluations


class Best:
    """The lowest cost among the feasible, or else the nearest miss. The earlier trial wins a tie."""

    eager = False  # whether it must `catch_up` after every `see`

    def __init__(self, goal: Goal, exact: bool = False) -> None:
        self.goal, self.exact = goal, exact  # whether f was declared to be
        self.cost = math.inf  # of the best feasible evaluation
        self.rank = math.inf, -math.inf, -1  # the leader's violation, cost and trial
        self.leader: tuple[Outcomes, int] | None = None  # and where it is

    def see(self, outcomes: Outcomes, prior: bool = False) -> None:
        values, violations = outcomes.values, outcomes.violations
        first, sign = values[:, 0] if self.goal.several else values, self.goal.sign
        k = 0 if len(first) == 1 else int(first.argmin() if sign > 0 else first.argmax())
        if (cost := sign * first.item(k)) > self.cost:  # most batches end here
            return None
        if violations is None and first is values and cost < math.inf:  # not so for a NaN, where argmin stops
            return self.challenge(outcomes, k, 0, cost)
        costs = self.goal.first_costs(values)
        missed = np.where(costs < math.inf, 0 if violations is None else violations, math.inf)
        k = int(np.lexsort((costs, missed))[0])
        return self.challenge(outcomes, k, missed.item(k), costs.item(k))

    def challenge(self, outcomes: Outcomes, k: int, violation: float, cost: float) -> None:
        if (rank := (violation, cost, outcomes.trials[k])) < self.rank:
            self.rank, self.leader = rank, (outcomes, k)
            self.cost = math.inf if violation else cost

    def catch_up(self) -> None:
        """Before the answer is read. Until then, it may not know that f is noisy."""

    def noisy(self) -> bool | None:
        """None if nobody has checked."""
        return False if self.exact else None

    def meets(self, target: float, last: bool) -> bool:
        """`last` says that no evaluation is left to confirm it with."""
        return self.cost <= target

    def doubted(self) -> Outcomes | None:
        """The best evaluation, if it should be made again before a run ends on it."""
        return None

    def missed(self) -> float:
        """How far the answer misses the limits: 0 if it meets them, and +inf if there is none."""
        return self.rank[0]

    def snapshot(self) -> Callable[[], Answer]:
        """The answer as it is now, to be worked out only if it is wanted."""
        return partial(led_by, self.leader)


def led_by(leader: tuple[Outcomes, int] | None) -> Answer:
    return Answer(leader and leader[0].take([leader[1]]))


class Front(Best):
    """The feasible evaluations that no other beats in every goal. `cost` follows the first goal."""

    def __init__(self, goal: Goal, exact: bool = False) -> None:
        super().__init__(goal, exact)
        self.parts: list[Outcomes] = []  # the front, then newcomers. It only grows, or is replaced
        self.room = SIFT_ROWS

    def see(self, outcomes: Outcomes, prior: bool = False) -> None:
        super().see(outcomes)
        self.parts.append(outcomes)
        self.room -= len(outcomes.trials)
        if self.room < 0:
            front = sifted(self.goal, self.parts)
            self.parts = [front] if front.trials else []
            self.room = max(SIFT_ROWS, len(front.trials))

    def snapshot(self) -> Callable[[], Answer]:
        if self.cost == math.inf:
            return super().snapshot()
        return partial(nearest_ideal, self.goal, self.parts, len(self.parts))


def sifted(goal: Goal, parts: list[Outcomes]) -> Outcomes:
    from moocore import is_nondominated

    whole = merged(parts)
    costs = goal.costs(whole.values)
    feasible = (costs[:, 0] < math.inf) & (True if whole.violations is None else whole.violations == 0)
    at = np.flatnonzero(feasible)
    finite = np.nan_to_num(costs[at])
    return whole.take(at[is_nondominated(finite, keep_weakly=True)] if len(at) > 1 else at)


def nearest_ideal(goal: Goal, parts: list[Outcomes], n: int) -> Answer:
    """Menzies' distance to heaven: each goal is scaled by its range on the front."""
    front = sifted(goal, parts[:n])
    halves = np.nan_to_num(goal.costs(front.values)) / 2  # whose differences cannot overflow
    gaps, ranges = halves - halves.min(axis=0), np.ptp(halves, axis=0)
    distances = np.square(gaps / np.where(ranges > 0, ranges, 1)).sum(axis=1)
    chosen = distances.round(12).argmin()  # rounded, so that a goal's units never break a tie
    return Answer(front.take([int(chosen)]), front.take(np.lexsort(halves.T[::-1])))


def tracker(plan: Plan) -> Best:
    if plan.goal.several:
        return Front(plan.goal, plan.noisy is False)
    if plan.method is not None or plan.noisy is False:
        return Best(plan.goal, plan.noisy is False)
    from .watchful import Watchful  # here, to keep `import lualike` quick

    return Watchful(plan.goal, bool(plan.noisy))
