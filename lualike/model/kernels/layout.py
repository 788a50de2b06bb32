"""What never changes about a model's columns (kinds, ranges, symbols, conditions), held as arrays."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..conditions import WHEN, conditions_of, unwrapped
from ..kinds import Kind, kind_of
from .draws import Array

Index = NDArray[np.intp]
Mask = NDArray[np.bool]
SHORT = 16  # up to this many values, comparing with each beats a binary search


def detached(col: Any) -> Any:
    """A copy of a column that shares nothing with it but the symbols themselves."""
    return WHEN(col.conditions, col.col) if isinstance(col, WHEN) else kind_of(col).copy()


class Layout:
    """Shared by a model and every model made from it.

    A row holds a cell for each column (see kinds.py). `inward` takes it to the units of mu and sd, which
    differ only in log columns, and `outward` brings it back as a valid row. Both take one row or many. They
    pick columns through `rows.T`, because `samples` stores mixed rows column by column.
    """

    def __init__(self, columns: Sequence[Any], names: Sequence[Any] | None) -> None:
        self.names, self.d = names, len(columns)
        self.hold([detached(col) for col in columns])
        kinds = self.kinds
        ends = np.array([kind.ends() for kind in kinds], float).reshape(-1, 4).T.copy()
        self.lo, self.hi, self.low, self.high = ends
        self.logs = np.flatnonzero([kind.log for kind in kinds])
        self.syms = np.flatnonzero([not kind.ordered for kind in kinds])
        self.tris = np.flatnonzero([kind.peak is not None for kind in kinds])
        self.peaks = np.array([kind.peak or 0 for kind in kinds])
        self.whole = np.array([kind.whole for kind in kinds], bool)
        self.own = [j for j, kind in enumerate(kinds) if kind.own]  # a user's own columns
        self.discrete = bool(self.whole.any())
        self.mixed = self.discrete or bool(self.logs.size)  # some columns need steps of their own
        self.bounded = bool(np.isfinite([self.lo, self.hi]).any())
        self.free = np.flatnonzero(self.lo < self.hi)
        # Just past the largest hi, so that exp can neither overflow nor fall short.
        self.log_limit = np.array(self.high[self.logs].max(initial=-math.inf) + 1e-13)
        self.index_symbols()
        self.index_conditions()

    def hold(self, declared: list[Any]) -> None:
        self.declared = declared  # as the user wrote them
        self.columns = [unwrapped(col) for col in declared]  # without their WHENs
        self.kinds: list[Kind] = [kind_of(col) for col in self.columns]

    def replacing(self, columns: dict[int, Any]) -> "Layout":
        """The same layout, with some columns swapped for others that have the same cells."""
        new = copy.copy(self)
        new.hold(
            [self.wrapped(j, columns[j]) if j in columns else old for j, old in enumerate(self.declared)]
        )
        return new

    def wrapped(self, j: int, col: Any) -> Any:
        """The column, inside column j's WHEN if it has one."""
        return WHEN(self.declared[j].conditions, col) if isinstance(self.declared[j], WHEN) else col

    def index_conditions(self) -> None:
        self.conditional = any(isinstance(col, WHEN) for col in self.declared)
        self.conditions, self.rest = [], np.zeros(self.d)  # `rest` is what each cell holds while inactive
        if self.conditional:
            cols = self.declared if self.names is None else dict(zip(self.names, self.declared, strict=True))
            self.conditions = conditions_of(cols, self.kinds)
            for j, kind in enumerate(self.kinds):
                middle = (self.low[j] + self.high[j]) / 2 if np.isfinite(self.lo[j]) else kind.moments()[0]
                self.rest[j] = math.exp(middle) if kind.log else middle if kind.ordered else 0
            self.clip(self.rest)

    def index_symbols(self) -> None:
        """Every SYM's shares lie end to end in one array. These say what is where in it."""
        self.sizes: Index = (self.hi[self.syms] + 1).astype(np.intp)
        self.first: Index = np.cumsum(self.sizes) - self.sizes
        self.symbols = int(self.sizes.sum())
        # For each share: its SYM, its column, its value's position, and what an equal share would be.
        self.sym_of = np.arange(len(self.syms)).repeat(self.sizes)
        self.column_of, self.even = self.syms[self.sym_of], 1 / self.sizes[self.sym_of]
        self.position_of = (np.arange(self.symbols) - self.first[self.sym_of]).astype(float)
        # If every SYM is short: grid[k, i] is the i-th SYM's k-th share, or its last if it has too few.
        self.grid: Index | None = None
        if 0 < (most := self.sizes.max(initial=0)) <= SHORT:
            self.grid = (self.first + np.minimum(np.arange(most - 1)[:, None], self.sizes - 1))[..., None]

    def label(self, j: int) -> str:
        return f"column {j if self.names is None else self.names[j]!r}"

    def inward(self, rows: Array) -> Array:
        """In place."""
        if self.logs.size:
            rows.T[self.logs] = np.log(rows.T.take(self.logs, 0))
        return rows

    def outward(self, rows: Array) -> Array:
        """In place."""
        return self.repair(self.exponentiate(rows) if self.logs.size else rows)

    def exponentiate(self, rows: Array) -> Array:
        rows.T[self.logs] = np.exp(np.minimum(rows.T.take(self.logs, 0), self.log_limit))
        return rows

    def repair(self, rows: Array) -> Array:
        """In place: make each row valid and canonical."""
        return self.canonical(self.clip(rows)) if self.conditional else self.clip(rows)

    def clip(self, rows: Array) -> Array:
        """In place: round the whole-numbered columns and bring every cell into its range."""
        if self.discrete:
            np.rint(rows, out=rows, where=self.whole)
        if self.bounded:
            np.maximum(rows, self.lo, out=rows)
            np.minimum(rows, self.hi, out=rows)
        for j in self.own:
            if hasattr(self.columns[j], "nearest"):
                cells = rows[..., j]
                cells.flat[:] = [self.nearest(j, cell) for cell in cells.ravel().tolist()]
        return rows

    def nearest(self, j: int, cell: float) -> float:
        if not math.isfinite(cell):
            return cell
        return self.own_cell(j, "nearest", self.columns[j].nearest(self.kinds[j].value(cell)))

    def own_cell(self, j: int, method: str, value: Any) -> float:
        """The cell for a value that came from a user's own column."""
        kind = self.kinds[j]
        cell = kind.cell_or_nan(value)
        if not (math.isfinite(cell) and self.lo[j] <= cell <= self.hi[j]) or (kind.whole and cell % 1):
            raise ValueError(f"{self.label(j)} takes {kind.takes()}, but its {method} gave {value!r}")
        return cell

    def check_steps(self, method: str) -> None:
        """Refuse a method that picks cells itself, if only a column's own `draw` knows which are valid."""
        for j in self.own:
            if not hasattr(self.columns[j], "nearest"):
                raise ValueError(
                    f"{self.label(j)} is your own {type(self.columns[j]).__name__}, and {method} steps to "
                    "values that its draw never gave. Give it a method nearest(self, v) that returns the "
                    "valid value closest to v (v itself, if all are valid), or use method 'cem', 'climb', "
                    "'qcem' or 'random'"
                )

    def active(self, rows: Array) -> Mask:
        """Marks the cells whose conditions hold."""
        mask = np.ones(rows.shape, bool)
        for child, parent, cells in self.conditions:
            met = rows[..., parent] == cells[0] if len(cells) == 1 else np.isin(rows[..., parent], cells)
            mask[..., child] &= met & mask[..., parent]
        return mask

    def canonical(self, rows: Array) -> Array:
        """In place: give the same form to rows that differ only in inactive cells."""
        if self.conditional:
            np.copyto(rows, self.rest, where=~self.active(rows))
        return rows

    def strays(self, rows: Array) -> Mask:
        """Marks the active cells that their columns cannot hold."""
        wrong = ~np.isfinite(rows)
        if self.bounded or self.own:
            wrong |= self.clip(rows.copy("K")) != rows
        return wrong & self.active(rows) if self.conditional else wrong


def keys(rows: Array) -> list[bytes]:
    """Something hashable for each row, which equal rows share."""
    cells = np.add(rows, 0.0, order="C")  # adding 0 turns -0.0 into 0.0
    if len(cells) == 1:
        return [cells.tobytes()]
    return list(cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel().tolist())
