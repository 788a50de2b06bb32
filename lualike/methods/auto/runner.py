"""A lane over the archive: a row that is known, pending or not allowed is answered without being paid for."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from ...model.kernels.draws import Array
from ..lane import Judge, Lane
from ..protocol import Steps
from ..strategy import Scores
from .archive import Archive, digests

FREE_BATCHES = 30  # that a lane may have answered in a row before its turn passes
STRAGGLING = 2  # batches of other results, after which a lane counts its late rows as failed


class Source(Protocol):
    """Whatever the scheduler can get rows from."""

    def weight(self) -> float:
        """Its claim on the next evaluations, beside the other sources' weights."""

    def propose(self, n: int | None) -> Array:
        """Up to n unseen rows, or as many as suit it. None at all if it is waiting for scores."""

    def hear(self, names: list[int], scores: Scores) -> None:
        """The scores of some rows, whoever asked for them, and the digests of those rows as asked."""


class Runner:
    """A generator as a Source. It may yield any valid rows, in any number, and is sent `judge`'s costs."""

    def __init__(
        self, archive: Archive, steps: Steps, weight: Callable[[], float], judge: Judge | None = None
    ) -> None:
        self.archive, self.weight = archive, weight
        self.lane = Lane(steps, judge or archive.judge)
        self.taken = self.spent = 0  # rows that the generator has yielded, and those that were new
        self.due = 0  # the archive's count after which its latest rows are late
        self.found = math.inf  # the best cost, when one of its own rows last lowered that
        self.awaited: dict[int, int] = {}  # the digest of each that is out, by its number among those rows

    @property
    def over(self) -> bool:
        return self.lane.ended is not None

    def propose(self, n: int | None) -> Array:
        if self.awaited and self.archive.count > self.due:
            self.fail(list(self.awaited))
            self.awaited = {}
        for _ in range(FREE_BATCHES):
            rows = self.lane.take(self.taken, n)
            if not len(rows) or len(rows := self.sift(self.archive.canonical(rows))):
                break
        if len(rows):
            archive, self.spent = self.archive, self.spent + len(rows)
            self.due = archive.count + len(rows) + STRAGGLING * max(archive.batch, len(archive.out))
        return rows

    def sift(self, rows: Array) -> Array:
        """Answer what can be answered now, and return the rows that need an evaluation."""
        archive, first, names = self.archive, self.taken, digests(rows)
        self.taken += len(rows)
        out, places, allowed = archive.out, archive.places, archive.brief.allowed
        left = dict(enumerate(names, first))
        if not places.keys().isdisjoint(names):
            known = [number for number, name in left.items() if name in places]
            self.lane.give(known, archive.scores_at([places[left.pop(number)] for number in known]))
        if allowed and (refused := left.keys() & (first + np.flatnonzero(~allowed(rows))).tolist()):
            self.fail(sorted(refused))
            left = {number: name for number, name in left.items() if number not in refused}
        self.awaited |= left
        new = {name: number - first for number, name in left.items() if name not in out}
        return rows if len(new) == len(rows) else rows[list(new.values())]

    def fail(self, numbers: list[int]) -> None:
        self.lane.give(numbers, Scores(np.full(len(numbers), math.inf)))

    def hear(self, names: list[int], scores: Scores) -> None:
        awaited, archive = self.awaited, self.archive
        if not awaited:
            return
        if archive.best_at == archive.count and archive.best_name in awaited.values():
            self.found = archive.best
        if self.lane.whole and len(self.lane.whole) == len(names) and list(awaited.values()) == names:
            self.lane.give(self.lane.whole, scores)
            awaited.clear()
            return
        at = dict(zip(names, range(len(names)), strict=True))
        if numbers := [number for number, name in awaited.items() if name in at]:
            self.lane.give(numbers, scores.take([at[awaited.pop(number)] for number in numbers]))
