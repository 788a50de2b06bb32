"""What `samples` does for speed, and for the columns that are not normal."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from .draws import Array, normals
from .layout import Layout
from .packed import Packed, column

TILE = 10_000  # cells, up to which a generation's bounds are kept in full


def noise(model: Packed, n: int, rng: np.random.Generator) -> Array:
    """Standard normals for n rows. Mixed rows are stored column by column, for the steps that follow."""
    layout = model.layout
    shape = (layout.d, n) if layout.mixed else (n, layout.d)
    needed = model.fresh is None or not model.fresh.all()
    z = normals(rng, *shape) if needed else np.zeros(shape)
    return z.T if layout.mixed else z


def finish(model: Packed, rows: Array, rng: np.random.Generator) -> Array:
    """In place: draw again each column that is not normal, and bring every cell into its range."""
    layout = model.layout
    if model.fresh is not None:
        draw_fresh(model, rows, rng)
    if layout.symbols:
        draw_symbols(model, rows, rng)
    if layout.own:
        return layout.repair(draw_own(model, layout.clip(layout.exponentiate(rows)), rng))
    if layout.bounded and not layout.mixed and rows.size <= TILE and not layout.conditional:
        lo, hi = tiled_bounds(layout, len(rows))
        return np.minimum(np.maximum(rows, lo, out=rows), hi, out=rows)
    return layout.outward(rows)


@lru_cache(maxsize=2)
def tiled_bounds(layout: Layout, n: int) -> tuple[Array, Array]:
    """NumPy clips short rows three times as fast against bounds of their own shape."""
    return layout.lo[None].repeat(n, 0), layout.hi[None].repeat(n, 0)


def draw_fresh(model: Packed, rows: Array, rng: np.random.Generator) -> None:
    """Overwrite the columns that have not learnt: uniform, or triangular by the port's formula."""
    assert model.fresh is not None
    layout, fresh = model.layout, np.flatnonzero(model.fresh)
    u = rng.random((len(rows), len(fresh)))
    if layout.tris.size:
        at = np.flatnonzero(np.isin(fresh, layout.tris))
        v = rng.random((len(rows), len(at)))
        u[:, at] = np.minimum(u[:, at], v) + layout.peaks[fresh[at]] * np.abs(u[:, at] - v)
    u *= layout.high[fresh] - layout.low[fresh]
    u += layout.low[fresh]
    rows[:, fresh if len(fresh) < layout.d else slice(None)] = u


def draw_symbols(model: Packed, rows: Array, rng: np.random.Generator) -> None:
    """Overwrite each SYM with how many of its running totals of shares a uniform number has passed."""
    layout = model.layout
    u = rng.random((len(layout.syms), len(rows)))
    totals = np.add.accumulate(model.shares)  # these climb from k to k + 1 over the k-th SYM
    if layout.grid is None:
        u += np.arange(len(u))[:, None]
        rows.T[layout.syms] = layout.position_of.take(totals.searchsorted(u, "right"), mode="clip")
    else:
        passed = u >= (totals - layout.sym_of).take(layout.grid)
        rows.T[layout.syms] = np.add.reduce(passed.view(np.uint8), 0, np.uint8)


def draw_own(model: Packed, rows: Array, rng: np.random.Generator) -> Array:
    """Overwrite each of a user's own columns, by calling its `draw` for every row."""
    layout = model.layout
    for j in layout.own:
        col = column(model, j)
        rows[:, j] = [layout.own_cell(j, "draw", col.draw(rng)) for _ in range(len(rows))]
    return rows
