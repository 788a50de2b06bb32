"""Outliers, in a search for the best mean. The regression would be slow with them, and wrong without them.

So the mean is taken in two parts. The usual costs show the fine shape of f, with little noise. The outliers
are counted over a wide region, and move the answer only as far as they seem to depend on the row.
"""

import numpy as np

from ....model.kernels.draws import Array
from .frame import Frame
from .outliers import Costs, Function
from .regression import Regression
from .risk import FEWEST, Risk
from .sites import LUCK, Sites

COMMON = 0.28  # odds above which they are no outliers, but the noise itself
FLUKE = 6  # noise sds. A lucky outlier of this size could pass for a discovery


class Tails:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.costs, self.risks = frame, Costs(), list[Risk]()
        self.outliers = 0  # how many there are
        self.flukes = False  # whether lucky ones reach about as low as the best site

    def folded(self, whole: Sites, cost: Regression, level: float, expected: Function) -> Sites:
        """Each site's cost becomes the mean of its usual values, plus the risk. `level` is the best cost."""
        sites, outliers = self.costs.split(whole, lambda costs: cost.reach(costs - level), expected)
        usual, sd = sites.means[:, 0], cost.floor**0.5
        self.outliers = len(outliers.sizes)
        deep = usual[outliers.sites] + 1.5 * outliers.sizes < usual[sites.counts > 0].min()
        self.flukes = bool((deep & (outliers.sizes < -FLUKE * sd)).any())
        signs = np.unique(np.sign(outliers.sizes)).tolist()
        risks = [Risk(self.frame, sites, outliers, usual - level - LUCK * sd, sign) for sign in signs]
        self.risks = [risk for risk in risks if risk.rate]
        common = any(risk.odds > COMMON and risk.events > FEWEST for risk in self.risks)
        if common and not self.costs.warp.logs:
            cost.floor = max(cost.floor, whole.scatter[:, 0].sum() / np.maximum(whole.counts - 1, 0).sum())
            self.risks = []
            return whole
        usual += self.risk(sites.rows)
        return sites

    def risk(self, rows: Array) -> Array:
        """What outliers are believed to add to the cost of each row, beyond what they add everywhere."""
        return sum((risk.believed(rows) for risk in self.risks), np.zeros(len(rows)))
