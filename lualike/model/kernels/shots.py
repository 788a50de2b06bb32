"""RAS's steps: drawn many at a time for speed, with extra ones for the columns of whole numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ..box import BOX
from .draws import Array
from .layout import Layout

ROUND = 64  # steps drawn at once


class Shots:
    def __init__(self, layout: Layout, rng: np.random.Generator) -> None:
        self.layout, self.turns = layout, turns(layout, rng)

    def draw(self, box: BOX) -> Array:
        """δ = u·B, with u uniform in [-1, 1]^d; or now and then, one whole step in one column."""
        u = next(self.turns)
        if not isinstance(u, int):
            return u.dot(box.basis)  # type: ignore[no-any-return]
        unit = math.log1p(math.exp(-box.centre[u])) if u in self.layout.logs else 1
        return unit * np.eye(1, self.layout.d, u)[0]  # type: ignore[no-any-return]


def turns(layout: Layout, rng: np.random.Generator) -> Iterator[Array | int]:
    while True:
        yield from rng.uniform(-1, 1, (ROUND, layout.d))
        # A box that has shrunk to suit the real columns would never move these again.
        yield from layout.free[layout.whole[layout.free]].tolist()
