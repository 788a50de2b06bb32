"""What regression over the sites near the best row says: of the cost, of each limit, and of failure."""

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Mask
from ...strategy import Scores
from ..archive import Archive
from ..guide.acquisition import log_chance
from .frame import Frame
from .regression import Regression
from .sites import LUCK, Sites, joined, measured, outputs, pooled
from .tails import Tails
from .warp import spread

MODELLED, EACH, MOST = 200, 4, 480  # sites: at least, for each column, and at most
KEPT = 3  # times as many are remembered
GOOD = 150  # noise sds. A cost this near the best is good, and the frame follows the good rows
FEWEST = 2  # good rows for each column, however small the noise
STEEPEST = 4  # a gap is cut to this many good spans, times 1 + its squared radius
LEADERS = 32
FAILURE = -1  # the output that is above 0 where f fails, more than it does by chance


class Belief:
    """`best` is the row believed best, and `level` its expected cost: in `units`, and perhaps warped."""

    def __init__(self, archive: Archive, gaps: Array | None) -> None:
        self.archive, self.news = archive, list[tuple[Array, Scores]]()
        self.units = np.ones(1)  # of the outputs, fixed by their first values, so that no square overflows
        self.best, self.level = archive.best_row, np.inf
        self.zero = 0.0  # the level at the latest fit, from which the regression measures costs
        self.frame = Frame(archive.cube, self.best)
        self.gaps = np.zeros(0) if gaps is None else gaps  # between two measurements of one row
        self.sites: Sites | None = None
        self.worked = False  # whether any measurement has
        self.models: dict[int, Regression] = {}  # by output
        self.tails = Tails(self.frame)

    @property
    def sd(self) -> float:
        """Of one measurement of the cost, near the best row."""
        return self.models[0].floor ** 0.5 if self.models else 0.0

    def learn(self, rows: Array, scores: Scores) -> None:
        if len(rows):
            self.news.append((rows, scores))
            if not self.worked and (worked := scores.costs < np.inf).any():
                sizes = np.quantile(abs(outputs(scores)[worked]), 0.5, axis=0, method="lower")
                self.units, self.worked = np.where(sizes > 0, sizes, 1), True

    def refresh(self) -> bool:
        """Fit to the news, if there is any and something has worked. Returns whether it did."""
        if not (self.news and self.worked):
            return False
        news, self.news = joined([measured(*each, self.units) for each in self.news]), []
        self.tails.costs.add(news)
        self.fit(pooled([self.sites, news] if self.sites else [news]))
        return True

    def equalities(self) -> Mask:
        """Which limits are."""
        return np.zeros(0, bool) if self.archive.slack is None else self.archive.slack > 0

    def leaders(self) -> Array:
        """The sites with the lowest costs, or with limits, all of them."""
        rows = self.near.rows[self.near.counts > 0]
        return rows[self.models[0].fitted.argsort()[:LEADERS]] if len(self.models) == 1 else rows

    def fit(self, whole: Sites) -> None:
        sites = whole
        if self.models:
            self.rewarp(whole)
            sites = self.tails.folded(whole, self.models[0], self.level, self.expected)
        span = self.recentre(sites.take(np.flatnonzero(sites.counts)))
        radii, ok = self.frame.radii(sites.rows), sites.counts > 0
        reach = STEEPEST * span * (1 + radii)
        gaps = np.clip(sites.means[:, 0] - self.level, -reach, reach) * ok
        worth = (sites.counts + sites.failures) / (1 + radii) / (1 + (gaps / span) ** 2)
        order, size = np.argsort(-worth, kind="stable"), min(max(MODELLED, EACH * self.frame.cube.d), MOST)
        kept, near = (np.union1d(order[:n], order[ok[order]][:1]) for n in (KEPT * size, size))
        self.sites, self.near, self.zero = whole.take(kept), sites.take(near), self.level
        self.far = sites.take(kept[np.argsort(-radii[kept])])  # the farthest first
        self.model(0, span).least = (self.tails.costs.grain / 2) ** 2  # a 1 among 0s is no outlier
        self.regress(self.near, gaps[near], span)

    def rewarp(self, sites: Sites) -> None:
        """Carry the level over to the latest warp. Between costs and their logs, the noise starts afresh."""
        costs, old = self.tails.costs, self.tails.costs.warp
        costs.arrange(sites, self.frame.radii(sites.rows), self.frame.cube.d)
        self.level, self.zero = costs.warp(old.undone(np.array([self.level, self.zero]))).tolist()
        if old.logs != costs.warp.logs:
            self.models[0].floor = spread(costs.at, costs.warped) ** 2
            self.level = self.zero = float(
                np.median(costs.warped[costs.at == np.bincount(costs.at).argmax()])
            )

    def regress(self, sites: Sites, gaps: Array, span: float) -> None:
        x, ok, tries = self.frame(sites.rows), sites.counts > 0, sites.counts + sites.failures
        for k, means in enumerate([gaps[ok], *sites.means[ok, 1:].T]):
            unit = 2 * float(np.median(abs(means)) or 1) if k else span
            self.model(k, unit).learn(x[ok], means, sites.counts[ok], sites.scatter[ok, k], unit)
        if sites.failures.any() or FAILURE in self.models:
            shares, by_chance = sites.failures / tries, sites.failures[ok].sum() / (1 + (tries[ok] - 1).sum())
            self.model(FAILURE, 1).learn(x, shares - (1 + by_chance) / 2, tries, sites.counts * shares, 1)

    def model(self, k: int, unit: float) -> Regression:
        if k not in self.models:
            gap = self.gaps[k] / self.units[k] if 0 <= k < len(self.gaps) else 0
            self.models[k] = Regression(self.frame, (gap or unit / GOOD) ** 2, robust=not k)
        return self.models[k]

    def recentre(self, sites: Sites) -> float:
        """Move the frame, to a site if one is plainly better than `best`. Returns the span of good costs."""
        costs, variances = sites.means[:, 0], self.sd**2 + sites.scatter[:, 0] / sites.counts
        doubt = LUCK * np.sqrt(variances / sites.counts)
        missed = np.maximum(sites.means[:, 1:], 0).sum(axis=1)
        k = np.lexsort((costs + doubt, missed))[0]
        if costs[k] + doubt[k] < self.level and not self.tails.flukes and (not missed[k] or not self.models):
            self.best, self.level = sites.rows[k], costs.item(k)
        gaps = abs(costs - self.level)
        fewest = min(FEWEST * (self.frame.cube.d + 1), (len(gaps) + 1) // 2)
        span = max(np.sort(gaps)[fewest - 1], min(GOOD * self.sd, gaps.max())) or gaps.max() or 1
        self.frame.move(self.best, sites.rows[gaps <= span])
        return float(span)

    def settle(self, row: Array) -> None:
        """On a new best row, once after each fit."""
        self.best, self.level = row, self.expected(row[None]).item()

    def expected(self, rows: Array) -> Array:
        """Their costs, as of the latest fit."""
        cost = self.models[0]
        return self.zero + cost.predict(self.frame(rows))[0] * cost.unit

    def log_chances(self, x: Array) -> tuple[Array, Array]:
        """For each row's features: that it works, and that it also meets every limit."""
        logs = {k: log_chance(-means, variances) for k, (means, variances) in self.limits(x).items()}
        return logs.get(FAILURE, np.zeros(len(x))), sum(logs.values(), np.zeros(len(x)))

    def limits(self, x: Array) -> dict[int, tuple[Array, Array]]:
        """The means and variances of each output but the cost."""
        return {k: model.predict(x) for k, model in self.models.items() if k}
