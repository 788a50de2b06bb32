"""Several evaluations of one point: their mean, and how widely they scatter."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .goal import Goal
from .outcomes import NO_NOTE, Note, Outcomes, merged

MOST = 2000  # evaluations of a point that are kept
FADING = 0.85  # the weight of a block's scatter, beside the next block's
DOUBT = 1.5  # allows for rises that are large by chance: about 0.7 of their standard error
STEEPEST = 3  # sds. A greater rise from block to block is a poor choice of point, and no drift
ALIKE = 6  # sds within which two blocks' medians count as one level


class Replicates:
    """The evaluations of one point that worked. `spread` is their distance from `cost`, their mean."""

    __slots__ = ("blocks", "cost", "feasible", "kept", "lowest", "n", "named_at", "spread")

    def __init__(self) -> None:
        self.kept = deque[tuple[Outcomes, int]](maxlen=MOST)
        self.n, self.cost, self.spread, self.feasible = 0, 0.0, 0.0, True
        self.lowest = math.inf
        self.blocks, self.named_at = (
            0,
            math.inf,
        )  # how many it has had, and the trial at which the first began

    def add(self, outcomes: Outcomes, k: int, cost: float) -> None:
        """Welford's update, in a form that cannot overflow where the result does not."""
        self.kept.append((outcomes, k))
        self.n, self.lowest = self.n + 1, min(self.lowest, cost)
        step = cost / self.n - self.cost / self.n
        self.cost, self.spread = (
            self.cost + step,
            math.hypot(self.spread, step * math.sqrt(self.n**2 - self.n)),
        )
        self.feasible &= outcomes.violations is None or not outcomes.violations.item(k)

    def since(self, trial: float) -> Outcomes:
        return merged([whole.take([k]) for whole, k in list(self.kept) if whole.trials[k] >= trial])


class Scatter(NamedTuple):
    """Of some values."""

    median: float
    sd: float
    freedom: float

    def widened(self) -> float:
        """The sd of Student's t, which allows for the doubt in an sd that few values gave."""
        freedom = max(self.freedom, 2.5)
        return self.sd * math.sqrt(freedom / (freedom - 2))


def scatter_of(repeats: Outcomes) -> Scatter:
    values, n = sorted(repeats.values.tolist()), len(repeats.values)
    centre = mean(values)
    sd = math.hypot(*(value - centre for value in values)) / math.sqrt(n - 1 or 1)
    return Scatter(values[n // 2], sd, n - 1)


def pooled(blocks: Sequence[Scatter], own: Scatter) -> Scatter:
    """Blocks at its own level count in full, with any rare value that they caught.

    Noise may be far greater at another level, so those blocks count for no more than ALIKE times its own.
    """
    weights = [FADING**age * block.freedom for age, block in enumerate(reversed(blocks))][::-1]

    def joined(near: float) -> float:
        sds = [b.sd if abs(b.median - own.median) <= near else min(b.sd, ALIKE * own.sd) for b in blocks]
        return math.hypot(*(sd * math.sqrt(w / sum(weights)) for sd, w in zip(sds, weights, strict=True)))

    return Scatter(own.median, joined(ALIKE * joined(0)), sum(weights))


def within(points: Iterable[Replicates]) -> Scatter:
    """Of each point's evaluations about their own mean."""
    repeated = [point for point in points if point.n > 1]
    freedom = sum(point.n - 1 for point in repeated)
    return Scatter(0, math.hypot(*(point.spread for point in repeated)) / math.sqrt(freedom or 1), freedom)


def drift(blocks: Sequence[tuple[float, int]], sd: float) -> float:
    """The sd of any noise that a whole block shares, as on a busy machine. Each block is a cost and a size.

    A fall from one block to the next may be progress, so only rises count: they hold half of the variance.
    """
    if not 0 < sd < math.inf or len(blocks) < 2:
        return 0
    costs, sizes = np.transpose(blocks)
    with np.errstate(over="ignore"):
        rises, by_chance = np.clip(np.diff(costs) / sd, 0, STEEPEST), (1 / sizes[1:] + 1 / sizes[:-1]) / 2
    beyond = np.mean(rises**2 - by_chance * (1 + DOUBT / math.sqrt(len(rises))))
    return sd * math.sqrt(max(0, beyond))


def averaged(goal: Goal, repeats: Outcomes) -> Outcomes:
    """Evaluations of one row, as one. It has the last one's trial, and is held to the limits on average."""
    last, note, violations = repeats.take([len(repeats.trials) - 1]), NO_NOTE, None
    if goal.names:
        every = [repeats.note(k).measures or {} for k in range(len(repeats.trials))]
        measures = {name: mean([each[name] for each in every if name in each]) for name in every[-1]}
        note = Note(measures)
        if goal.constraints:
            [excess], violations = goal.constraints.judge([goal.constraints.cells(measures)])
            note = Note(measures, excess=excess)
    value, seconds = np.array([mean(repeats.values.tolist())]), float(np.mean(repeats.seconds))
    return Outcomes(last.trials, last.rows, value, seconds, [note], violations)


def mean(cells: list[Any]) -> Any:
    """Of numbers, or of arrays of one length. If they are all equal, or have no mean, the last."""
    numeric = all(isinstance(cell, Real) or np.asarray(cell).dtype.kind in "fiub" for cell in cells)
    if not numeric or len(set(map(np.shape, cells))) > 1 or (np.array(cells) == cells[-1]).all():
        return cells[-1]
    with np.errstate(all="ignore"):
        total = (np.array(cells, float) / len(cells)).sum(axis=0)
    return total if total.ndim else total.item()
