"""The sites to measure again, since only a repeat tells an outlier from a cliff or a narrow dip."""

import numpy as np

from ....model.kernels.draws import Array
from .belief import Belief
from .regression import OUTLYING

PLAIN = 5  # noise sds. A gain of this size is no luck
SETTLED = 10  # measurements of a site, after which it is left alone
# The odd sites that are checked: this many, so many more for each outlier, and one in so many trials.
FREE, EARNED, SPACING = 2, 2, 50


class Rechecks:
    """On a rugged f many sites look odd and are not, so checks are rationed until they find outliers."""

    def __init__(self, belief: Belief) -> None:
        self.belief, self.tails, self.spent = belief, belief.tails, 0

    def rows(self, evaluations: int) -> Array:
        ration = FREE + EARNED * self.tails.outliers + evaluations // SPACING
        rows = [self.odd()[: max(0, ration - self.spent)], self.too_good()]
        self.spent += len(rows[0])
        return np.unique(np.concatenate(rows), axis=0)

    def odd(self) -> Array:
        """Far from their neighbours, after one measurement. Or after two: outliers can come in pairs."""
        sites = self.belief.near.take(np.flatnonzero(self.belief.near.counts))
        few = sites.counts + sites.failures <= 1 + bool(self.tails.outliers)
        return sites.rows.compress(few & (abs(self.belief.models[0].surprises) > OUTLYING), axis=0)

    def too_good(self) -> Array:
        """Feasible, and plainly better than the row believed best."""
        belief, sites = self.belief, self.belief.near
        few = (sites.counts <= (SETTLED if self.tails.flukes else 1)) & (sites.failures == 0)
        better = (sites.means[:, 0] < belief.level - PLAIN * belief.sd) & (sites.means[:, 1:] <= 0).all(
            axis=1
        )
        return sites.rows.compress(few & better, axis=0)
