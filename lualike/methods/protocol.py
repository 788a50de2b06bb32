"""The shape of every method, and the few things that methods share.

A method is a generator function `method(model, rng, batch)`. It yields `(rows, model)`, is sent the rows'
costs, and returns when it has converged. It always minimises, and sees a failure as +inf.
"""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from ..data import DATA
from ..model.kernels.draws import Array
from ..model.kernels.packed import Packed, either, pack

Steps = Generator[tuple[Array, Any], Array, str | None]
Method = Callable[[DATA, "np.random.Generator", int], Steps]
Measured = tuple[Array, float]  # a row and its cost

MOST_CELLS = 50_000_000  # in any one array that a method makes: 400 MB


class Given(Packed):
    """The model that a Search gives its method: an ordinary model, which also remembers the start."""

    __slots__ = ("start", "whole")

    def __init__(self, whole: Packed, start: Measured | None) -> None:
        model = whole if start is None else around(whole, start[0])
        super().__init__(model.layout, model.mu, model.sd, model.shares, model.fresh, model.n)
        self.whole = whole  # the space, before it was centred on the start
        self.start = start

    def afresh(self) -> "Given":
        return Given(self.whole, None)


def given(model: DATA) -> Given:
    return model if isinstance(model, Given) else Given(pack(model), None)


def around(model: Packed, row: Array) -> Packed:
    """Centre a model on a row. Bounded columns halve their spread, and its symbols get half the share."""
    layout = model.layout
    sd = np.where(np.isinf(layout.low), model.sd, model.sd / 2)
    shares = model.shares / 2
    shares[layout.first + row[layout.syms].astype(np.intp)] += 0.5
    centred = Packed(layout, layout.inward(row[None].copy())[0], sd, shares, None, 0)
    return either(centred, model, ~layout.active(row))


def widths(model: Packed) -> Array:
    """Each column's range in the units of mu: 10 sd for a NUM, and 0 for a constant."""
    layout = model.layout
    return np.where(
        np.isfinite(layout.low), (layout.high - layout.low) * (layout.lo < layout.hi), 10 * model.sd
    )


def round_up(n: int, batch: int) -> int:
    return -(-n // batch) * batch


def check_size(what: str, n: int, d: int) -> None:
    if n * d > MOST_CELLS:
        raise ValueError(f"{what} needs {n:,} x {d:,} cells, over the limit of {MOST_CELLS:,}: use fewer")
