"""The edge between the driver and a user's own method, which is not trusted as the built-in ones are."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import numpy as np

from ..data import DATA
from ..model.kernels.draws import Array
from ..model.kernels.layout import Layout
from .protocol import Method, Steps, given


def guarded(method: Method) -> Method:
    """Bring the method's rows into the space, and keep it from changing the arrays on record."""

    def run(model: DATA, rng: np.random.Generator, batch: int) -> Steps:
        model = given(model)
        steps: Any = method(model, rng, batch)
        if not isinstance(steps, Generator):
            raise TypeError(f"method must be a generator function that yields (rows, model), got {method!r}")
        costs = None
        while True:
            try:
                step = steps.send(costs)
            except StopIteration as stop:
                return "exhausted" if isinstance(stop.value, str) and stop.value == "exhausted" else None
            rows = valid_rows(step, model.layout)
            costs = yield rows, step[1]

    return run


def valid_rows(step: Any, layout: Layout) -> Array:
    if not (isinstance(step, tuple) and len(step) == 2):
        raise TypeError(f"a method must yield a pair (rows, model), got {step!r}")
    rows = np.array(step[0], float, order="C")
    if rows.ndim != 2 or rows.shape[1] != layout.d or not len(rows):
        raise ValueError(
            f"a method must yield rows of shape (n, {layout.d}) with n above 0, got {rows.shape}"
        )
    if not np.isfinite(rows).all():
        raise ValueError(f"a method must yield finite rows, got {rows[~np.isfinite(rows).all(axis=1)][0]}")
    return layout.repair(rows)
