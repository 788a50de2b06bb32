"""The lanes for real columns, and how they share the evaluations. They work on the reals of the best row.

The constants here and in the lanes' folders that cite no source were settled on the problems that
docs/benchmarks.md lists as tuned.
"""

import math
from collections import deque

from .archive import Archive
from .gaussian import FULL_COLUMNS
from .local.lane import Local
from .local.stages import polish
from .runner import Runner, Source
from .trials import reals
from .wide.lane import Wide

__all__ = ["lanes", "polish"]

# The local lane's share: while it is improving the best row, when the wide lane has had a full run and not
# beaten it, and otherwise.
LEADING, AHEAD, BEHIND = 0.97, 0.3, 0.06
MODELLED = 0.9  # its share with limits or residuals, which the wide lane cannot model
FRUITLESS = 12  # searches that gain nothing, after which it yields to the wide lane, which takes less time
# On many columns, its share where the cost is rugged. If it gains less than BRISK of the cost in two steps,
# it shares evenly, unless the wide lane has found no best in TRIAL evaluations a column and an eighth of all.
LOST, BRISK, TRIAL = 0.02, 0.25, 10
HEADWAY, URGENT = 0.01, 10  # a descent that gains this share of the cost divides the guide's odds by this
LATE = 100  # evaluations after which the guide's odds fade


def lanes(archive: Archive) -> list[Source]:
    race = Race(archive)
    return [race.local, race.runner]


class Race:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.alone = archive, not archive.layout.whole[archive.layout.free].any()
        self.local, self.wide = Local(archive, lambda: self.weights()[0]), Wide(archive)
        self.runner = Runner(archive, self.wide.steps(), lambda: self.weights()[1])
        self.recent: deque[tuple[int, float]] = deque()  # counts, and the best cost at each
        self.latest = 0.0, 0.0

    def weights(self) -> tuple[float, float]:
        """The local lane's and the wide lane's. They change only when a result comes."""
        archive, recent = self.archive, self.recent
        if recent and recent[-1][0] == archive.count:
            return self.latest
        recent.append((archive.count, archive.best))
        while recent[0][0] < archive.count - 2 * archive.cube.d - 2:
            recent.popleft()
        if archive.layout.conditional and not len(reals(archive, archive.best_row)):
            self.latest = 0.0, 0.0
        elif archive.best == math.inf:  # the guide's uniform rows are the best bet, unless a start failed
            self.latest = float(archive.count >= len(archive.brief.starts) > 0), 0.0
        else:
            share = self.share(leads := self.local.leads())
            self.latest = share, 1 - share
            if self.alone:
                archive.urgency = 1 + (archive.count / LATE) ** 8
                archive.urgency *= URGENT if leads and self.promising() else 1
        return self.latest

    def gains(self, share: float) -> bool:
        """Whether the best cost has fallen by this share of itself, in the last two evaluations a column."""
        return self.recent[0][1] - self.archive.best > share * abs(self.archive.best)

    def promising(self) -> bool:
        """Whether the local lane has more than costs to go by, is on its way from a start, or gains fast."""
        archive = self.archive
        from_start = len(archive.brief.starts) > 0 and self.local.searches <= 1
        return not archive.plain or from_start or self.gains(HEADWAY)

    def share(self, leads: bool) -> float:
        archive, local, wide = self.archive, self.local, self.wide
        fading = min(FRUITLESS / (local.fruitless + 1), 1)
        if not archive.plain:
            return LEADING if leads else max(MODELLED * fading, BEHIND)
        if local.trials and local.trials.rugged:
            return LOST
        if leads and not (local.searches > 1 and (wide.hot or wide.holds_best())):
            return 0.5 if local.trials and self.crawls(local.trials.d) else LEADING
        return fading**2 * (AHEAD if wide.runs and not wide.holds_best() else BEHIND)

    def crawls(self, d: int) -> bool:
        """Whether a search on many columns is slow enough for the wide lane to have a trial."""
        count = self.archive.count
        hopeful = self.wide.record < math.inf or self.runner.spent < max(TRIAL * d, count / 8)
        return d > FULL_COLUMNS and count > 2 * d and hopeful and not self.gains(BRISK)
