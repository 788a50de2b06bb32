"""The default method. docs/default.md explains it; then read search.py.

It decides from the space, the batch, whether f is vectorized, and the costs it has seen. It never knows
the budget, so a longer run extends a shorter one.
"""

from __future__ import annotations

import numpy as np

from ...data import DATA
from ..protocol import Steps, given
from ..strategy import Brief, Scores


def auto(model: DATA, rng: np.random.Generator, batch: int) -> Steps:
    """`Auto` as a generator, for a method that wraps it. A run drives `Auto` itself."""
    from .search import Auto  # here, to keep `import lualike` quick

    model = given(model)
    starts = np.empty((0, model.layout.d)) if model.start is None else model.start[0][None]
    search = Auto(Brief(model.whole, starts, batch, False), rng)
    trial = len(starts)
    if model.start is not None:
        search.tell([0], starts, Scores(np.array([model.start[1]])))
    while len(rows := search.ask(trial, None)):
        search.tell(range(trial, trial + len(rows)), rows, Scores((yield rows, search.model)))
        trial += len(rows)
    return search.ended
