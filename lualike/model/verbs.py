"""The port's verbs for many rows at once.

Rows are an (n, d) float array with a cell for each column. A cell is the value itself, except that the
cell of a SYM, an ORD or a column with a step is the position of its value.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..data import DATA, Column, add
from . import checks
from .box import BOX
from .conditions import unwrapped
from .kernels.draws import Array
from .kernels.fitting import as_rows, check_cells, elites_of
from .kernels.packed import Packed, pack
from .kernels.sampling import finish, noise
from .kinds import kind_of


def samples(model: DATA | Column, n: int, rng: np.random.Generator) -> Array:
    """Draw n independent rows from the model: mu + sd·z, where z is standard normal."""
    n = checks.draws(n, rng)
    if box := lone_box(model):
        return box.centre + rng.uniform(-1, 1, (n, len(box.basis))) @ box.basis
    model = pack(model)
    rows = noise(model, n, rng)
    rows *= model.sd
    rows += model.mu
    return finish(model, rows, rng)  # symbols, bounds, and columns that are still uniform


def fit(model: DATA, rows: ArrayLike, weights: ArrayLike) -> DATA:
    """A new model with the weighted mean and spread of the rows, or the old one if no row has weight."""
    old = pack(model)
    elites = elites_of(old.layout, rows, weights)
    if elites is None:
        return model
    mu = elites.centre()
    sd = np.sqrt(elites.mean((elites.cells - mu) ** 2))
    return elites.model(old, mu, sd, elites.shares())


def adds(model: DATA | Column, rows: ArrayLike) -> None:
    """Teach the model many rows, in place: the same statistics as `add` on each."""
    if box := lone_box(model):
        rows = as_rows(rows, len(box.centre))
        if not np.isfinite(rows).all():
            raise ValueError(f"a BOX takes finite numbers, got {rows}")
        for row in rows[-1:]:
            box.learn(row)
        box.n += len(rows)
    else:
        layout = pack(model).layout
        rows = as_rows(rows, layout.d)
        check_cells(layout, rows)
        data = model if isinstance(model, DATA) else DATA([model])
        data.check_separate()
        for (_, col), cells, active in zip(data.pairs(), rows.T, layout.active(rows).T, strict=True):
            teach(unwrapped(col), cells[active] if layout.conditional else cells)
    if isinstance(model, DATA):
        model.n += len(rows)


def teach(col: Column, cells: Array) -> None:
    kind = kind_of(col)
    if kind.overrides("learn"):
        for cell in cells.tolist():
            add(col, kind.value(cell))
    elif len(cells):
        kind.merge(cells)


def lone_box(model: DATA | Column) -> BOX | None:
    """The BOX, if the model is one or has one as its only column."""
    if isinstance(model, Packed):
        return None
    if isinstance(model, DATA) and len(model.cols) == 1:
        [(_, model)] = model.pairs()
    return model if isinstance(model, BOX) else None
