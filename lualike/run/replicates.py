"""Several evaluations of one point: their mean, and how widely they scatter."""

import math
from collections import deque
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .goal import Goal
from .outcomes import NO_NOTE, Note, Outcomes, merged

MOST = 2000  # evaluations of a point that are kept
FADING = 0.85  # the weight of a block's scatter, beside the next block's
ALIKE = 6  # sds within which two blocks' medians count as one level


class Replicates:
    """The evaluations of one point that worked. `spread` is their distance from `cost`, their mean."""

    __slots__ = ("cost", "feasible", "kept", "n", "named_at", "spread")

    def __init__(self) -> None:
        self.kept = deque[tuple[Outcomes, int]](maxlen=MOST)
        self.n, self.cost, self.spread, self.feasible = 0, 0.0, 0.0, True
        self.named_at = math.inf  # the trial at which its first block began

    def add(self, outcomes: Outcomes, k: int, cost: float) -> None:
        """Welford's update, in a form that cannot overflow where the result does not."""
        self.kept.append((outcomes, k))
        self.n += 1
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
