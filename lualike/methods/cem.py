"""The cross-entropy method (Rubinstein): sample, weight by cost, fit, smooth, floor, repeat.

The z-score climb and q-weighted CEM are this loop with another weight rule.
"""

from statistics import NormalDist

import numpy as np
from attrs import frozen

from .. import checks
from ..data import DATA
from ..draws import Array
from ..layout import Layout
from ..packed import Packed, pack
from ..safeguards import floor_sd, smooth
from ..verbs import fit, samples
from ..weights import Weights, top
from .protocol import Stall, Steps, check_size, given

# Converged: 30 generations gain under a millionth. A model on its default floor creeps more slowly than that.
PATIENCE, TOLERANCE = 30, 1e-6
STRAYS = 0.25  # discrete cells in a row that leave a collapsed model's value, on average


@frozen
class CEM:
    """`n` points a generation. `alpha` smooths (1 is none), and `min_spread` floors each sd at that
    fraction of its starting value."""

    n: int = 100
    weights: Weights = top(10)
    alpha: float = 0.7
    min_spread: float = 1e-9

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "n", checks.count("CEM's n", self.n))
        checks.function("weights", self.weights, "a weight rule such as top(10), zscore() or q_weights()")
        checks.fraction("alpha", self.alpha)
        checks.number("min_spread", self.min_spread, "from 0 to 1", lambda v: 0 <= v <= 1)
        if isinstance(self.weights, top) and self.weights.ne > self.n:
            raise ValueError(f"{self.weights} keeps more than CEM's n={self.n} points: make ne at most n")

    def check(self, layout: Layout) -> None:
        check_size(f"CEM(n={self.n})", self.n, layout.d)

    def __call__(self, model: DATA, rng: np.random.Generator, batch: int = 1) -> Steps:
        floors, stall = Floors(given(model).whole, self.min_spread), Stall(PATIENCE, TOLERANCE)
        while True:
            rows = samples(model, self.n, rng)
            costs = yield rows, model
            if stall.after(costs.item(costs.argmin())):
                return None
            model = smooth(fit(model, rows, self.weights(costs)), model, self.alpha)
            model = floor_sd(model, floors.at(model))


class Floors:
    """Each column's floor: a fraction of its starting spread, or enough to reach the next value."""

    def __init__(self, start: Packed, fraction: float) -> None:
        layout = start.layout
        self.least = fraction * start.sd
        self.log_ints = layout.logs[layout.whole[layout.logs]]
        if layout.discrete and fraction > 0:
            leave = STRAYS / max(int(layout.whole.sum()), 5)
            self.step = 0.5 / NormalDist().inv_cdf(1 - leave / 2)  # this sd rounds away that often
            self.least[layout.whole] = np.maximum(self.least[layout.whole], self.step)
            self.least[layout.syms] = np.maximum(fraction, leave) / layout.sizes
            self.least[self.log_ints] = fraction * start.sd[self.log_ints]
        else:
            self.log_ints = self.log_ints[:0]

    def at(self, model: DATA) -> Array:
        if not self.log_ints.size:
            return self.least
        least, at = self.least.copy(), self.log_ints  # in log units, a step of 1 depends on where you stand
        least[at] = np.maximum(least[at], self.step * np.exp(-pack(model).mu[at]))
        return least
