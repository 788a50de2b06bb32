"""Every finished evaluation, in the order asked. Adding to it and taking a snapshot are both O(1)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .draws import Array
from .layout import Index

FOLD_CELLS = 65536  # batches are merged once they hold this many cells, counting 64 for each array


class Chunk(NamedTuple):
    rows: Array
    values: Array  # as f returned them
    kept: Index | None = None  # which values `rows` belongs to, if not all


class Record:
    """Both lists only grow, or are replaced, so a snapshot is the lists and their lengths."""

    def __init__(self, sign: int, keep_rows: bool) -> None:
        self.sign, self.keep_rows = sign, keep_rows
        self.folded: list[Chunk] = []
        self.recent: list[tuple[Array, Array]] = []
        self.cells = 0
        self.best = math.inf  # among the folded

    def add(self, rows: Array, values: Array) -> None:
        self.recent.append((rows, values))
        self.cells += rows.size + 64
        if self.cells > FOLD_CELLS:
            self.fold()

    def fold(self) -> None:
        """Merge the recent batches. Without history, keep only the rows that set a record."""
        chunk = merged(self.recent)
        if not self.keep_rows:
            kept = improving(self.sign * chunk.values, self.best)
            self.best = min([self.best, *(self.sign * chunk.values[kept[-1:]])])
            chunk = Chunk(chunk.rows[kept], chunk.values, kept)
        self.folded.append(chunk)
        self.recent, self.cells = [], 0

    def snapshot(self, tail: list[tuple[Array, Array]]) -> "Snapshot":
        return Snapshot(self.folded, len(self.folded), self.recent, len(self.recent), tail)


class Snapshot(NamedTuple):
    folded: list[Chunk]
    n_folded: int
    recent: list[tuple[Array, Array]]
    n_recent: int
    tail: list[tuple[Array, Array]]

    def chunks(self) -> Iterator[Chunk]:
        yield from self.folded[: self.n_folded]
        if loose := self.recent[: self.n_recent] + self.tail:
            yield merged(loose)

    def values(self) -> Array:
        return np.concatenate([np.empty(0), *(chunk.values for chunk in self.chunks())])

    def improvements(self, sign: int) -> Iterator[tuple[Array, float]]:
        best = math.inf
        for rows, values, kept in self.chunks():
            values = values if kept is None else values[kept]
            for i in improving(sign * values, best):
                best = sign * values[i]
                yield rows[i], float(values[i])


def merged(batches: list[tuple[Array, Array]]) -> Chunk:
    if len(batches) == 1:
        return Chunk(*batches[0])
    rows, values = zip(*batches, strict=True)
    return Chunk(np.concatenate(rows), np.concatenate(values))


def improving(costs: Array, best: float) -> Index:
    """The positions of the costs that beat `best` and every cost before them."""
    lows = np.fmin.accumulate(np.concatenate([[best], costs]))
    return np.flatnonzero(lows[1:] < lows[:-1])
