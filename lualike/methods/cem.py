"""The cross-entropy method (Rubinstein): sample, weight by cost, fit, smooth, floor, repeat.

The z-score climb and q-weighted CEM are this loop with another weight rule.
"""

from __future__ import annotations

import numpy as np
from attrs import frozen

from ..data import DATA
from ..model import checks
from ..model.kernels.floors import Floors
from ..model.kernels.layout import Layout
from ..model.safeguards import floor_sd, smooth
from ..model.verbs import fit, samples
from ..model.weights import Weights, top
from .patience import ByDistance
from .protocol import Steps, check_size, given


@frozen
class CEM:
    """`n` points a generation. `alpha` smooths (1 is none), and `min_spread` floors each sd at that
    fraction of its starting value."""

    n: int = 100
    weights: Weights = top(10)
    alpha: float = 0.7
    min_spread: float = 1e-9

    def __call__(self, model: DATA, rng: np.random.Generator, batch: int = 1) -> Steps:
        start = given(model).whole
        floors, patience = Floors(start, self.min_spread), ByDistance(start, self.min_spread)
        while True:
            rows = samples(model, self.n, rng)
            costs = yield rows, model
            if patience.spent_after(rows, costs):
                return None
            elites = fit(model, rows, self.weights(costs))
            model = smooth(elites, model, self.alpha)
            model = floor_sd(model, floors.at(model))

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "n", checks.count("CEM's n", self.n))
        checks.function("weights", self.weights, "a weight rule such as top(10), zscore() or q_weights()")
        checks.fraction("alpha", self.alpha)
        checks.number("min_spread", self.min_spread, "from 0 to 1", lambda v: 0 <= v <= 1)
        if isinstance(self.weights, top) and self.weights.ne > self.n:
            raise ValueError(f"{self.weights} keeps more than CEM's n={self.n} points: make ne at most n")

    def check(self, layout: Layout) -> None:
        check_size(f"CEM(n={self.n})", self.n, layout.d)
