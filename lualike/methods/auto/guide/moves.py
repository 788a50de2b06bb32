"""How a row of reals, integers and symbols mutates."""

import math

import numpy as np

from ....model.kernels.draws import Array, normals
from ..cube import Cube

ALONE = 0.4  # the chance that one cell changes alone. Each further one is rarer by the same factor
SHORTEST, LONGEST = 0.02, 1.0  # the sd of a step, in ranges, is log-uniform between these


def mutate(cube: Cube, rows: Array, rng: np.random.Generator, shorter: float = 1) -> Array:
    """Change a few active cells of each row. `shorter` scales the steps."""
    layout, n = cube.layout, len(rows)
    free, (count, length) = layout.lo < layout.hi, rng.random((2, n, 1))
    active = layout.active(rows) & free if layout.conditional else free
    further = np.floor(np.log1p(-count) / math.log(1 - ALONE))  # geometric
    draws, order = rng.random((2, *rows.shape))
    chosen = draws * active.sum(axis=-1, keepdims=True) < further
    chosen[np.arange(n), (order + active).argmax(axis=1)] = True
    shortest = np.zeros(layout.d)
    shortest[cube.columns] = shorter * SHORTEST * cube.width
    steps = normals(rng, n, layout.d) * np.exp(math.log(LONGEST / SHORTEST) * length) * shortest
    moved = layout.inward(rows.copy()) + steps
    moved = layout.clip(layout.exponentiate(moved) if layout.logs.size else moved)
    if layout.discrete:  # an integer takes at least a whole step, and a symbol any other value
        moved = layout.clip(moved + np.sign(steps) * (layout.whole & (moved == rows)))
        others = rows[:, layout.syms] + 1 + np.floor(rng.random((n, len(layout.syms))) * (layout.sizes - 1))
        moved[:, layout.syms] = others % layout.sizes
    return layout.canonical(np.where((chosen | ~active) & free, moved, rows))
