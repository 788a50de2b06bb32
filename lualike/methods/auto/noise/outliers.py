"""Splitting a site's costs into the usual ones and the outliers, which lie far from most of them.

So only a repeat can show an outlier. A cost that is merely far from its neighbours' may be a cliff.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index
from ..archive import digests
from .sites import Sites
from .warp import Warp, warp_for

RECENT = 1000  # costs that show the grain
Function = Callable[[Array], Array]


class Outliers(NamedTuple):
    sites: Index  # of each
    sizes: Array  # its distance above the site's usual cost, or below


class Costs:
    """Every cost that was measured at a site that is still remembered."""

    def __init__(self) -> None:
        self.names, self.values = np.zeros(0, np.int64), np.zeros(0)  # its row's digest, and the cost
        self.at, self.warped = np.zeros(0, np.intp), self.values  # its site, and the warped cost, in order
        self.warp = Warp()
        self.grain = 0.0  # the least step between two costs: 1 for counts, and next to 0 for most else

    def add(self, new: Sites) -> None:
        """`new` has a site for each measurement."""
        worked = new.counts > 0
        self.names = np.append(self.names, np.array(digests(new.rows), np.int64)[worked])
        self.values = np.append(self.values, new.means[worked, 0])

    def arrange(self, sites: Sites, radii: Array, columns: int) -> None:
        """Before `split`: forget the costs of any other sites, sort the rest, and choose their warp."""
        names = np.array(digests(sites.rows), np.int64)
        order = names.argsort()
        at = order.take(names.searchsorted(self.names, sorter=order), mode="clip")
        known = np.flatnonzero(names[at] == self.names)
        self.names, self.values, at = self.names[known], self.values[known], at[known]
        order, steps = np.lexsort((self.values, at)), np.diff(np.unique(self.values[-RECENT:]))
        self.at, costs, grain = at[order], self.values[order], float(steps.min()) if len(steps) else 0
        self.warp = warp_for(self.at, costs, radii, grain, len(costs) / columns)
        self.warped, self.grain = self.warp(costs), 0 if self.warp.logs else grain

    def split(self, sites: Sites, reach: Function, expected: Function) -> tuple[Sites, Outliers]:
        """The sites without their outliers, and those.

        `reach` gives how far from some true costs the usual ones lie. Where a site's quartiles lie farther
        apart, outliers may be its majority. Then the usual costs are those nearer to `expected`.
        """
        at, values, n = self.at, self.warped, len(sites.rows)
        tries = np.bincount(at, minlength=n)
        first, last = tries.cumsum() - tries, tries.cumsum() - 1
        places = (
            first + (tries - 1) // 4,
            (first + last) // 2,
            (first + last + 1) // 2,
            last - (tries - 1) // 4,
        )
        low, *middle, high = (values.take(place, mode="clip") for place in places)
        centres, reaches = (
            middle[0] / 2 + middle[1] / 2,
            reach(low) * np.sqrt(1 + 1 / np.maximum(tries - 1, 1)),
        )
        if (torn := (high - low > reaches) & (tries > 0)).any():
            choices = np.array([low, *middle, high])[:, torn]
            centres[torn] = np.choose(abs(choices - expected(sites.rows[torn])).argmin(axis=0), choices)
        usual = abs(values - centres[at]) <= reaches[at]
        counts = np.bincount(at, usual, n).astype(float)
        means, scatter = sites.means.copy(), sites.scatter.copy()
        means[:, 0] = np.bincount(at, values * usual, n) / np.maximum(counts, 1)
        misses = values - means[at, 0]
        scatter[:, 0] = np.bincount(at, (misses * usual) ** 2, n)
        return sites._replace(counts=counts, means=means, scatter=scatter), Outliers(
            at[~usual], misses[~usual]
        )
