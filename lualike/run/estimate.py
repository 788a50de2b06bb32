"""The answer when f is noisy. It follows from the outcomes alone.

The method names the point that it believes best by measuring it several times running: a block. The answer
is the point of the latest block, and its value is the mean of its evaluations since it was first named.
Only a rival that is better by more than luck can explain takes its place.
"""

import math
from collections import deque

import numpy as np

from ..methods.auto.noise.witness import Witness, block_size
from ..model.kernels.layout import keys
from .best import Answer
from .goal import Goal
from .outcomes import Outcomes, merged
from .replicates import Replicates, Scatter, averaged, drift, mean, pooled, scatter_of, within

RECENT = 2**14  # trials, and points, that are remembered
BLOCKS = 12  # that have a say in the scatter
BEYOND_LUCK = 1.5  # standard errors past those by which the luckiest of all the evaluations should lead


class Estimate:
    def __init__(self, goal: Goal, witness: Witness) -> None:
        self.goal, self.witness, self.count = goal, witness, 0
        self.points: dict[bytes, Replicates] = {}
        self.recent: dict[int, tuple[bytes, Outcomes, int]] = {}  # by trial: its row's key, and where it is
        self.scatters = deque[Scatter](maxlen=BLOCKS)
        self.levels = deque[tuple[float, int]](maxlen=BLOCKS)  # each block's mean cost, and its size
        self.wildest = 0.0  # the sd at the points that have ever beaten the answer, with their rare losses
        self.named: Answer | None = None  # the latest block's point
        self.rival: Replicates | None = None
        self.flukes = False  # whether a rival has failed its second evaluation. Then one is never enough
        self.steady = True  # whether each block's evaluations have agreed in every limited measurement

    def read(self, outcomes: Outcomes, in_blocks: bool) -> None:
        costs = self.goal.scores(outcomes).costs.tolist() if outcomes.trials else []
        for k, key in enumerate(keys(outcomes.rows) if costs else ()):
            self.count += 1
            if costs[k] < math.inf:
                (point := self.points.setdefault(key, Replicates())).add(outcomes, k, costs[k])
                if not in_blocks and self.named and self.named.pick and keys(self.named.pick.rows) == [key]:
                    self.named = self.estimated(point.since(point.named_at), point.blocks)
                self.consider(point)
            if in_blocks:
                self.recent[trial := outcomes.trials[k]] = key, outcomes, k
                self.look_for_block(trial, key)
        if len(self.recent) > RECENT:
            self.recent = dict([*self.recent.items()][-RECENT // 2 :])
        if len(self.points) > RECENT:
            older, newer = [*self.points.items()][: -RECENT // 4], [*self.points.items()][-RECENT // 4 :]
            self.points = dict(sorted(older, key=lambda item: item[1].cost)[: RECENT // 4] + newer)

    def look_for_block(self, trial: int, key: bytes) -> None:
        recent, first, end = self.recent, trial, trial + 1
        while first - 1 in recent and recent[first - 1][0] == key:
            first -= 1
        while end in recent and recent[end][0] == key:
            end += 1
        if end - first >= (size := block_size(first)):
            block = merged([whole.take([k]) for _, whole, k in map(recent.pop, range(first, first + size))])
            worked = np.flatnonzero((scores := self.goal.scores(block)).costs < math.inf)
            if len(worked) > 1 and key in self.points:
                self.steady &= scores.excess is None or not np.ptp(scores.excess[worked], axis=0).any()
                self.scatters.append(scatter_of(block.take(worked)))
                self.levels.append((mean(scores.costs[worked].tolist()), len(worked)))
                self.name(self.points[key], first)

    def name(self, point: Replicates, trial: int) -> None:
        """A block names its point, unless an earlier block missed the limits by less, or it ended late."""
        point.blocks, point.named_at = point.blocks + 1, min(point.named_at, trial)
        old, new = self.named, self.estimated(point.since(point.named_at), point.blocks)
        if old and old.pick and new.pick and keys(old.pick.rows) != keys(new.pick.rows):
            new = min(old, new, key=lambda answer: (missed(answer), answer.pick and -answer.pick.trials[0]))
        self.named, cost = new, self.cost_of(new)
        self.wildest = within(each for each in self.points.values() if each.lowest < cost).sd
        self.find_rival()

    def estimated(self, repeats: Outcomes, blocks: int, sd: float = 0) -> Answer:
        """A few values often understate their own scatter, so blocks have a say in it. `sd` is the least."""
        n, own = len(repeats.trials), scatter_of(repeats)
        pool = pooled(self.scatters, own) if self.scatters else own
        if not own.sd and self.witness.gaps is not None:  # coarse values can all agree
            own = own._replace(sd=self.witness.gaps.item(0) / math.sqrt(n + 2))
        both = Scatter(own.median, max(own.sd, pool.sd), max(own.freedom, pool.freedom))
        sd = max(sd, both.widened())
        stderr = math.hypot(sd / math.sqrt(n), drift(self.levels, both.sd) / math.sqrt(blocks or 1))
        return Answer(averaged(self.goal, repeats), None, stderr, n)

    def sd(self) -> float:
        """Of one evaluation: at the named point, or before there is one, wherever a point was repeated."""
        if self.named:
            return self.named.stderr * math.sqrt(self.named.repeats)
        return within(list(self.points.values())).widened()

    def at_worst(self, point: Replicates, sd: float) -> float:
        """Its cost, if it was the luckiest of all, and then some."""
        if not point.feasible or (point.n == 1 and self.flukes):
            return math.inf
        error = max(sd, self.wildest, point.spread / math.sqrt(point.n - 1 or 1)) / math.sqrt(point.n)
        luck = math.sqrt(2 * math.log(self.count)) + BEYOND_LUCK
        return point.cost + luck * math.hypot(error, self.named.stderr if self.named else 0)

    def consider(self, point: Replicates) -> None:
        """Where a limit is noisy, a point that met it by luck could have any cost, so there are no rivals."""
        if not (self.named and self.steady):
            return
        to_beat, sd = math.inf if missed(self.named) else self.cost_of(self.named), self.sd()
        if point is self.rival and not self.at_worst(point, sd) < to_beat:
            self.flukes |= point.n == 2
            self.find_rival()
        elif self.at_worst(point, sd) < (self.at_worst(self.rival, sd) if self.rival else to_beat):
            self.rival = point

    def find_rival(self) -> None:
        self.rival = None
        for point in self.points.values():
            self.consider(point)

    def missed(self) -> float:
        return missed(self.named) if self.named and not self.rival else 0

    def cost(self) -> float:
        """Of the answer, or +inf until a block has met the limits."""
        if self.rival:
            return self.rival.cost
        return self.cost_of(self.named) if self.named and not missed(self.named) else math.inf

    def cost_of(self, answer: Answer) -> float:
        assert answer.pick
        return self.goal.sign * answer.pick.values.item()

    def answer(self) -> Answer | None:
        """Before the first block, a point that was measured only once has no known error."""
        answer, point, sd = self.named, self.rival, self.sd()
        if not answer:
            feasible = [each for each in list(self.points.values()) if each.feasible]
            point = min(feasible, key=lambda each: self.at_worst(each, sd), default=None)
        if point:
            answer = self.estimated(point.since(0), point.blocks, sd)
            answer = answer if self.named or point.n > 1 else answer._replace(stderr=math.nan)
        return answer


def missed(answer: Answer) -> float:
    return answer.pick.violations.item() if answer.pick and answer.pick.violations is not None else 0
