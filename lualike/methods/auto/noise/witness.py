"""What a method and a run's books agree on: when f counts as noisy, and how a method names its answer."""

import math
from itertools import compress

import numpy as np

from ....model.kernels.draws import Array
from ...strategy import Scores
from ..archive import digests

REMEMBERED = 2**14  # rows, of which the older half are then forgotten
FIRST = 5  # measurements that show the usual size of a value
DOUBLE, SINGLE = 1e-12, 1e-6  # relative differences that summing in another order can cause, by precision
SPACING, SHORT_RUN = 50, 2  # an exact f pays one repeat in SPACING evaluations, or SHORT_RUN in all
PASS_OR_FAIL = 8  # or this many, if it may be a toss of a coin: then two repeats agree one time in four


def block_size(trial: int) -> int:
    """A block is this many trials in a row at one point, from this trial on.

    The method chooses the point before the block begins, so luck in that choice cannot flatter its mean.
    """
    return max(3, math.isqrt(trial) // 2)


def allowance(evaluations: int) -> int:
    """The most repeats, among this many evaluations, that may be spent on finding out."""
    return max(SHORT_RUN, evaluations // SPACING)


def is_coarse(costs: Array) -> bool:
    """Whether many costs tie, or the latest have few digits. Then a repeat may agree by chance."""
    short = all(float(f"{cost:.6g}") == cost for cost in costs[-FIRST:].tolist())
    return short or len(costs) > 1.5 * len(np.unique(costs))


class Witness:
    """It watches for a row that is measured twice, with different results in its cost or in a limit."""

    def __init__(self) -> None:
        self.known: dict[int, float | list[float]] = {}  # by the digest of a row
        self.first: list[float | list[float]] = []
        self.agreed: list[int] = []  # the digest of each repeat that gave the same result
        self.gaps: Array | None = None  # between two results that did not: in the cost, then in each limit

    def remember(self, rows: Array, scores: Scores) -> None:
        """Measurements that it may have seen already."""
        self.known.update(results_of(rows, scores))

    def see(self, rows: Array, scores: Scores) -> bool:
        """New measurements. Returns whether f is now known to be noisy."""
        known, results = self.known, results_of(rows, scores)
        self.first += [result for _, result in results[: FIRST - len(self.first)]]
        for name, result in results:
            if name not in known:
                known[name] = result
            elif self.gaps is None:
                self.compare(name, np.array(known[name], ndmin=1), np.array(result, ndmin=1))
        if len(known) > REMEMBERED:
            self.known = dict([*known.items()][-REMEMBERED // 2 :])
        return self.gaps is not None

    def compare(self, name: int, old: Array, new: Array) -> None:
        """Rounding error is not noise. Where terms cancel, it follows the usual size of a value."""
        sizes = np.sort(np.abs(self.first), axis=0)
        with np.errstate(all="ignore"):
            gaps, size = abs(old - new), np.maximum(abs(old), abs(new))
            single = (old.astype(np.float32) == old) & (new.astype(np.float32) == new) & (gaps % 1 > 0)
        rounding = np.where(single, SINGLE, DOUBLE) * np.maximum(size, sizes[len(sizes) // 3])
        if (gaps > rounding).any():
            self.gaps = np.where(gaps > rounding, gaps, 0)
        else:
            self.agreed.append(name)


def results_of(rows: Array, scores: Scores) -> list[tuple[int, float | list[float]]]:
    """For each measurement that worked: the digest of its row, and its cost with any excesses."""
    results = scores.costs if scores.excess is None else np.column_stack([scores.costs, scores.excess])
    pairs = zip(digests(rows), results.tolist(), strict=True)
    return list(compress(pairs, np.isfinite(scores.costs).tolist()))
