"""What every part of "auto" shares: the rows that have been measured, and those that are still out."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from ...model.kernels.draws import Array
from ...model.kernels.layout import Index, keys
from ...model.verbs import samples
from ..lane import Judge
from ..strategy import Brief, Scores
from ..taught import feasible_first
from .cube import Cube

# The cells remembered, and limits on the rows. A wholly discrete space forgets nothing.
CELLS, FEWEST, MOST = 2**18, 64, 2**14
DRAWS = 2**21  # cells drawn in search of an allowed row, before the search gives up
EXTRAS = "goals", "residuals", "excess"  # the arrays of `Scores` that a search may lack


def digests(rows: Array) -> list[int]:
    """64 bits for each row, so that a wide row costs no more to look up than a narrow one."""
    return list(map(hash, keys(rows)))


class Archive:
    """Rows are in the order told. When it is full, it keeps its best quarter and its latest quarter."""

    def __init__(self, brief: Brief, rng: np.random.Generator, judge: Judge = feasible_first) -> None:
        self.brief, self.rng, self.judge, self.batch = brief, rng, judge, brief.batch
        self.layout, self.cube = brief.model.layout, Cube(brief.model)
        self.discrete = bool(self.layout.whole[self.layout.free].all())
        self.describe: Callable[[], object] = lambda: brief.model  # makes `shown`, which is seldom wanted
        self.table: dict[str, Array] = {"rows": np.empty((0, self.layout.d))}  # each array has spare rows
        self.table |= {"merits": np.empty(0), "costs": np.empty(0)}
        self.urgency = 1.0  # divides the odds that the guide claims. The lanes set it
        self.slack: Array | None = None
        self.size = self.count = self.best_at = 0  # rows remembered; told; told when the best was found
        self.places: dict[int, int] = {}  # where the row with each digest is in the table
        self.out: dict[int, Array] = {}  # the pending rows, by digest
        self.best, self.best_name = math.inf, 0  # its cost and digest
        self.best_row: Array = brief.starts[0] if len(brief.starts) else samples(brief.model, 1, rng)[0]
        self.cursor, self.spare = self.every_row(), self.rows

    @property
    def shown(self) -> object:
        """The model that the latest rows came from, for `Result.model`."""
        with np.errstate(all="ignore"):  # as for the part that left it
            return self.describe()

    @shown.setter
    def shown(self, model: object) -> None:
        self.describe = lambda: model

    @property
    def rows(self) -> Array:
        return self.table["rows"][: self.size]

    @property
    def costs(self) -> Array:
        """By `judge`."""
        return self.table["merits"][: self.size]

    @property
    def scores(self) -> Scores:
        return self.scores_at(slice(self.size))

    @property
    def pending(self) -> Array:
        return np.array(list(self.out.values())).reshape(-1, self.layout.d)

    @property
    def plain(self) -> bool:
        """Whether a cost is all that is known of a row: there are no limits and no residuals."""
        return self.slack is None and "residuals" not in self.table

    def scores_at(self, at: slice | Index | list[int]) -> Scores:
        extras = {key: self.table[key][at] for key in EXTRAS if key in self.table}
        return Scores(self.table["costs"][at], **extras, slack=self.slack)

    def add(self, rows: Array, scores: Scores, names: Sequence[int]) -> None:
        """Remember the rows, under these digests."""
        costs, n, table = self.judge(scores), len(rows), self.table
        if self.size + n > len(table["rows"]):
            self.make_room(n)
        first, self.size, self.count, self.slack = self.size, self.size + n, self.count + n, scores.slack
        at = slice(first, self.size)
        table["rows"][at], table["merits"][at], table["costs"][at] = rows, costs, scores.costs
        for key in EXTRAS:
            if (cells := getattr(scores, key)) is not None:
                if key not in table:
                    table[key] = np.zeros((len(table["rows"]), cells.shape[1]))
                table[key][at] = cells
        self.places.update(zip(names, range(first, self.size), strict=True))
        if (low := costs.item(i := int(costs.argmin()))) < self.best:
            self.best, self.best_row, self.best_at, self.best_name = low, rows[i], self.count, names[i]

    def make_room(self, n: int) -> None:
        width = sum(cells[:1].size for cells in self.table.values()) or 1
        most, kept = min(max(CELLS // width, FEWEST), MOST), np.arange(self.size)
        if self.size + n > most and not self.discrete:
            kept = np.union1d(self.costs.argsort(kind="stable")[: most // 4], kept[-most // 4 :])
            moved = dict(zip(kept.tolist(), range(len(kept)), strict=True))
            self.places = {name: moved[i] for name, i in self.places.items() if i in moved}
        self.size = len(kept)
        for key, cells in self.table.items():
            self.table[key] = np.zeros((2 * self.size + n, *cells.shape[1:]))
            self.table[key][: self.size] = cells[kept]

    def canonical(self, rows: Array) -> Array:
        return self.layout.canonical(rows.copy()) if self.layout.conditional else rows

    def unseen(self, rows: Array) -> Array:
        """The rows that are allowed, and neither measured nor pending: in order, and without repeats."""
        rows = self.canonical(rows)
        if self.brief.allowed is not None and len(rows):
            rows = rows[self.brief.allowed(rows)]
        places, out = self.places, self.out
        new = {name: i for i, name in enumerate(digests(rows)) if name not in places and name not in out}
        return rows if len(new) == len(rows) else rows[list(new.values())]

    def anywhere(self, n: int) -> Array:
        """Up to n unseen rows: uniform ones, or else whichever are left."""
        rows, size = self.rows[:0], 2 * n + 20
        while True:
            drawn = self.cube.rows(self.rng.uniform(-0.5, 0.5, (size, self.cube.d)))
            rows, size = self.unseen(np.concatenate([rows, drawn]))[:n], 2 * size
            rare = self.brief.allowed is not None or self.layout.conditional
            if len(rows) == n or not rare or size * self.layout.d > self.most_draws():
                break
        return rows if len(rows) == n else self.unseen(np.concatenate([rows, self.leftover(n)]))[:n]

    def leftover(self, n: int) -> Array:
        """The next n unseen rows on the odometer, or all that there are."""
        self.spare, left = self.unseen(self.spare), DRAWS
        while len(self.spare) < n and left > 0 and (more := list(islice(self.cursor, n + 30))):
            self.spare, left = self.unseen(np.concatenate([self.spare, more])), left - np.size(more)
        return self.spare

    def most_draws(self) -> float:
        """There is no use in drawing many more rows than a discrete space has."""
        sizes = (self.layout.hi - self.layout.lo + 1).tolist()
        return min(DRAWS, 4 * self.layout.d * math.prod(sizes)) if self.discrete else DRAWS

    def every_row(self) -> Iterator[Array]:
        """Count through the whole-numbered columns, like an odometer."""
        layout = self.layout
        wholes = layout.free[layout.whole[layout.free]]
        sizes = [int(size) for size in (layout.hi - layout.lo + 1)[wholes]]
        for number in range(math.prod(sizes)):
            row = self.best_row.copy()
            for j, size in zip(wholes, sizes, strict=True):
                number, digit = divmod(number, size)
                row[j] = layout.lo[j] + digit
            yield row
