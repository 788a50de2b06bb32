"""The few rows of the archive that the guide learns from, so that its time does not grow with the run."""

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index, Mask
from ..archive import Archive
from . import warps
from .features import Features

SIZE = 80  # half for the best rows, and half for the latest of the rest
TWIN = 0.002  # ranges. A row this near to a better one teaches a model of the whole space nothing


class Memory:
    """`rows` are in order, the best first. `x` has their features, and `beaten` how many beat each."""

    def __init__(self, archive: Archive, features: Features) -> None:
        self.archive, self.features = archive, features
        self.at: Index = np.empty(0, np.intp)  # places in the archive
        self.heard = 0  # the archive's count when it was last read
        self.forgotten = 0  # how many rows it had dropped by then

    def refresh(self) -> int:
        """Read what the archive has been told since the last time, and say how many rows that is."""
        archive, news = self.archive, self.archive.count - self.heard
        if not news:
            return 0
        first = archive.size - news
        if self.forgotten != archive.count - archive.size:  # its rows have moved
            self.at, self.forgotten, first = self.at[:0], archive.count - archive.size, 0
        new = np.arange(first, archive.size)
        if len(new) > 2 * SIZE:
            new = np.union1d(new[archive.costs[first:].argpartition(SIZE)[:SIZE]], new[-SIZE:])
        self.keep(np.append(np.sort(self.at), new))
        self.heard = archive.count
        return news

    def keep(self, at: Index) -> None:
        rows, scores = self.archive.rows[at], self.archive.scores_at(at)
        goals, excesses, x = warps.goals_of(scores), warps.excesses_of(scores), self.features(rows)
        beaten = warps.beaten(goals, excesses)
        order = beaten.argsort(kind="stable")
        order = order[~has_earlier_twin(x[order, : self.features.split])]
        if len(order) > SIZE:
            rest = order[SIZE // 2 :]
            order = np.append(order[: SIZE // 2], rest[rest >= np.sort(rest)[-SIZE // 2]])
        self.at, self.rows, self.x, self.beaten = at[order], rows[order], x[order], beaten[order]
        self.goals, self.excesses = goals[order], excesses[order]

    def leaders(self, n: int) -> Array:
        """The best n rows, or the whole front if there are several goals and it has more."""
        return self.rows[: max(n, np.count_nonzero(self.beaten == 0)) if self.goals.shape[1] > 1 else n]

    def varied(self) -> bool:
        """Whether any two rows differ in a goal or a limit, so that there is something to model."""
        return len(self.at) > 1 and bool((self.goals != self.goals[0]).any() or self.beaten.any())


def has_earlier_twin(points: Array) -> Mask:
    products = points.dot(points.T)
    halves = products.diagonal() / 2
    twins = halves[:, None] + halves - products < TWIN**2 / 2  # each row is its own twin
    return np.asarray(twins.argmax(axis=1) < np.arange(len(points)))
