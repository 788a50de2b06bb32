"""The share of the evaluations that the guide claims: all at first, and then as much as its gains earn.

On a smooth objective the local lane soon gains at most steps and the guide at none, so the guide steps back.
"""

import math

from ....model.kernels.draws import Array
from ..archive import Archive, digests

# The evaluations that the guide has to itself.
OPENING, OPENING_LONG = 50, 100  # with one goal and no limits, and otherwise
OPENING_REAL, EACH_REAL = 30, 6  # if every column is real: in all, and at most for each column
OPENING_REAL_FRONT = 12  # the same with several goals
LEAD = 5  # evaluations a column that the lanes have to themselves instead, after a start on real columns
# The evaluations without a gain that halve a weight. The lanes' stops falling at WEARIEST times theirs.
PATIENCE, PATIENCE_DISCRETE, LANES, WEARIEST = 7, 25, 8, 2
SHORT = 100  # evaluations after which the guide's patience shrinks, if a descent has reals to finish


class Claim:
    def __init__(self, archive: Archive) -> None:
        self.archive, layout, d = archive, archive.layout, archive.cube.d
        self.real, self.several = not layout.whole[layout.free].any(), archive.brief.goals > 1
        self.lead = LEAD * (d + 1) if self.real and len(archive.brief.starts) else 0
        self.priors: int | None = None  # rows told before the first ask, which do not shorten the opening
        self.own: set[int] = set()  # the digests of the guide's pending rows
        self.idle = self.lanes_idle = 0  # evaluations by the guide and by the lanes, since each last gained
        self.best = math.inf

    def proposed(self, rows: Array) -> None:
        self.own.update(digests(rows))

    def learn(self, rows: Array) -> None:
        archive = self.archive
        own = self.own.intersection(digests(rows)) if self.own else set()
        self.own -= own
        self.idle, self.lanes_idle = self.idle + len(own), self.lanes_idle + len(rows) - len(own)
        if archive.best < self.best:
            if own and digests(archive.best_row[None])[0] in own:
                self.idle = 0
            else:
                self.lanes_idle = 0
            self.best = archive.best

    @property
    def opening(self) -> int:
        if self.real:
            return OPENING_REAL_FRONT if self.several else min(OPENING_REAL, EACH_REAL * self.archive.cube.d)
        return OPENING_LONG if self.several or self.archive.slack is not None else OPENING

    def share(self) -> float:
        if self.priors is None:
            self.priors = self.archive.count
        spent = self.archive.count - self.priors
        if spent < (self.lead or self.opening):
            return 0 if self.lead else 1
        if self.several:  # the front's lanes judge gains in hypervolume, and may give it more than this
            return min(self.opening / spent, 1) ** 4
        patience = PATIENCE_DISCRETE if self.archive.discrete else PATIENCE * min(SHORT / (spent + 1), 1)
        guide = 1 / (1 + (self.idle / patience) ** 2)
        lanes = 1 / (1 + min(self.lanes_idle / LANES, WEARIEST) ** 2)
        return guide / (guide + lanes)
