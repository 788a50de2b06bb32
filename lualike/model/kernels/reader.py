"""From a user's points back to rows, with a refusal for each point that does not belong."""

import math
from collections.abc import Mapping, Set
from numbers import Real
from typing import Any

import numpy as np

from ..kinds import Choices
from .draws import Array
from .layout import Layout

ABSENT = object()


class Outside(ValueError):
    """A point has the right names and kinds of cell, but lies outside the space."""


class Reader:
    def __init__(self, layout: Layout, plain: bool) -> None:
        self.layout, self.names, self.plain = layout, layout.names, plain
        self.positions = {
            j: kind.positions for j, kind in enumerate(layout.kinds) if isinstance(kind, Choices)
        }
        self.grids = {j: kind.grid for j, kind in enumerate(layout.kinds) if kind.grid}
        children = {child for child, _, _ in layout.conditions}
        self.known = set(self.names or ())
        self.needed = {name for j, name in enumerate(self.names or ()) if j not in children}

    def rows(self, points: Any, what: str, inside: bool) -> Array:
        layout, rows = self.layout, self.at_once(points)
        if rows is not None and not np.count_nonzero(layout.strays(rows)):
            return layout.canonical(rows)
        points = points_in(points) if isinstance(points, Mapping) else points
        values = [self.values(point, what) for point in points]
        cells = [kind.cell_or_nan(v) for row in values for kind, v in zip(layout.kinds, row, strict=True)]
        rows = layout.canonical(np.array(cells, float).reshape(-1, layout.d))
        errors = [self.refusal(what, j, values[i][j]) for i, j in np.argwhere(layout.strays(rows)).tolist()]
        for error in sorted(errors, key=lambda error: isinstance(error, Outside)):
            if inside or not isinstance(error, Outside):
                raise error
        return rows

    def at_once(self, points: Any) -> Array | None:
        """The rows, if the points come in a form that `ask` gives. All others are read a cell at a time."""
        try:
            array = np.array(points) if self.plain else np.array(self.columns(points)).T
        except (LookupError, TypeError, ValueError):
            return None
        if array.dtype.kind not in "fiu" or array.shape[1:] != (self.layout.d,):
            return None
        rows = array.astype(float, "C")
        for j, grid in self.grids.items():
            rows[:, j] = grid.positions(rows[:, j])
        return rows

    def columns(self, points: Any) -> list[Any]:
        """Each column's cells, with positions for its choices."""
        keys = self.names or range(self.layout.d)
        if type(points) is dict and self.names and len(points) == len(keys):
            columns = [points[key] for key in keys]
        elif {(type(point), len(point)) for point in points} == {(dict if self.names else list, len(keys))}:
            columns = [[point[key] for point in points] for key in keys]
        else:
            return []
        for j, positions in self.positions.items():
            cells = columns[j].tolist() if isinstance(columns[j], np.ndarray) else columns[j]
            if type(cells) is not list:
                return []
            columns[j] = list(map(positions.__getitem__, cells))
        return columns

    def values(self, point: Any, what: str) -> list[Any]:
        """A point's values, in the order of the columns."""
        if self.names is not None:
            if not isinstance(point, Mapping) or not self.needed <= point.keys() <= self.known:
                inactive = " (an inactive one may be left out)" * self.layout.conditional
                raise ValueError(f"{what} must be a dict with the keys {self.names}{inactive}, got {point!r}")
            return [point.get(name, ABSENT) for name in self.names]
        row = list(point) if np.iterable(point) and not isinstance(point, Mapping | Set | str) else []
        if len(row) != self.layout.d:
            raise ValueError(f"{what} must be a sequence of {self.layout.d} values, got {point!r}")
        return row

    def refusal(self, what: str, j: int, value: Any) -> ValueError:
        """`Outside` if the value is at least the sort of thing that column j takes."""
        layout, kind = self.layout, self.layout.kinds[j]
        if value is ABSENT:
            return ValueError(
                f"{what} lacks {layout.label(j)}, which is active there: give it {kind.takes()}"
            )
        shown = value.item() if isinstance(value, np.generic) else value
        takes = kind.takes() + ", as its own nearest() allows" * hasattr(kind.col, "nearest")
        message = f"{what} is outside the space: {layout.label(j)} is {shown!r}, but takes {takes}"
        try:
            kind.cell(value)
        except (OverflowError, TypeError):
            return ValueError(message)
        return (
            Outside if kind.choices or (isinstance(value, Real) and math.isfinite(value)) else ValueError
        )(message)


def points_in(table: Mapping[Any, Any]) -> list[dict[Any, Any]]:
    columns = table.values()
    if any(isinstance(cells, str) or not np.iterable(cells) for cells in columns) or (
        len({len(cells) for cells in columns}) > 1
    ):
        raise ValueError(f"expected a list of points, or a dict of equally long arrays, got {table!r}")
    return [dict(zip(table, cells, strict=True)) for cells in zip(*columns, strict=True)]
