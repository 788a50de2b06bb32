"""The Reactive Affine Shaker (Battiti and Brunato): one point, and a box around it that learns the valley.

Try a step δ from the box, and then -δ. Stretch the box along δ if either helped, and squeeze it if not.

The basis vectors are the rows of B, so the stretch is B·A, as in the authors' C++; their tutorial has A·B.
Added here: steps stop at the bounds, each column is measured against its own range, a step too small to
change the point widens the box without an evaluation, an INT or ORD now and then tries its neighbours, and
the search ends when it stops improving.
"""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import Any

import numpy as np
from attrs import frozen

from ..data import DATA, add
from ..model import checks
from ..model.box import BOX, stretch
from ..model.kernels.draws import Array
from ..model.kernels.layout import Layout
from ..model.kernels.shots import Shots
from ..model.verbs import samples
from .patience import ByCost
from .protocol import Given, Measured, Steps, check_size, given, widths

VANISHED, EXPLODED = 1e-60, 1e120  # squared lengths of a step, in ranges, at which the search ends


@frozen
class RAS:
    """The box starts at `size` times each column's range. `dilation` defaults to 1 / `contraction`.

    Each point depends on the cost of the one before, so RAS ignores `batch` and keeps one worker busy.
    """

    size: float = 0.1
    contraction: float = 0.9
    dilation: float | None = None

    def __call__(self, model: DATA, rng: np.random.Generator, batch: int = 1) -> Steps:
        model = given(model)
        self.check(layout := model.layout)
        shots, patience = Shots(layout, rng), ByCost(len(layout.free), self.contraction)
        dilation, ranges = self.dilation or 1 / self.contraction, widths(model.whole)
        here, best = yield from first_point(model, rng)
        box = BOX(layout.inward(here.copy()), np.diag(self.size * ranges), ranges=ranges)
        while True:
            delta, rho = shots.draw(box), dilation
            for x in box.centre + delta, box.centre - delta:
                row = layout.outward(x)  # rounded, and inside the bounds
                if row.tobytes() == here.tobytes():
                    continue
                cost = (yield row[None], box).item()
                if cost < best:
                    add(box, layout.inward(row.copy()))
                    here, best, rho = row, cost, dilation
                    break
                rho = self.contraction
            if patience.spent_after(best) or not VANISHED < box.measure(delta)[1] < EXPLODED:
                return None
            box = stretch(box, delta, rho)

    def __attrs_post_init__(self) -> None:
        checks.number("size", self.size, "above 0 and at most 1000", lambda v: 0 < v <= 1000)
        checks.number("contraction", self.contraction, "between 0 and 1", lambda v: 0 < v < 1)
        if self.dilation is not None:
            checks.number(
                "dilation", self.dilation, "a finite number of at least 1", lambda v: 1 <= v < math.inf
            )

    def check(self, layout: Layout) -> None:
        check_size("RAS's box", layout.d, layout.d)
        layout.check_steps("RAS")
        for j in layout.syms[layout.sizes > 1].tolist():
            raise ValueError(
                f"RAS moves through numbers, but {layout.label(j)} is {layout.columns[j]}: "
                "use method 'auto', 'cem', 'climb', 'qcem' or 'random'"
            )


def first_point(model: Given, rng: np.random.Generator) -> Generator[tuple[Array, Any], Array, Measured]:
    """The start, or else the first sample that does not fail."""
    row, cost = model.start or (model.mu, math.inf)
    while cost == math.inf:
        rows = samples(model.whole, 1, rng)
        row, cost = rows[0], (yield rows, model).item()
    return row, cost
