"""The default for spaces with integers or symbols."""

import numpy as np

from ...verbs import samples
from ..protocol import MOST_CELLS, Given, Steps, round_up
from .breed import breed
from .gaussian import population
from .guide import Guide
from .ledger import Ledger
from .refine import refine

GUIDED_COLUMNS = 100
PATIENCE = 50
GROWTH = 1.5
POP = 1.5
AGAIN = 1
REFINE = 1
NEAR = 1


def mixed(model: Given, rng: np.random.Generator, batch: int) -> Steps:
    ledger = Ledger(model, rng, batch)
    d = ledger.cube.d
    guide = Guide(ledger) if not model.cheap and d <= GUIDED_COLUMNS else None
    n = population(d) * (4.0 if model.cheap else POP)
    first, refined = True, None
    while not ledger.exhausted:
        if guide and (first or AGAIN):
            yield from guide.run(PATIENCE)
        if (
            REFINE
            and ledger.best < np.inf
            and (refined is None or (refined != ledger.best_row)[ledger.wholes].any())
        ):
            yield from refine(ledger, ledger.best_row, ledger.best)
        start = ledger.best_row if first and NEAR else samples(model.whole, 1, rng)[0]
        refined = ledger.best_row
        row, cost = yield from breed(ledger, start, round_up(int(n), batch))
        if row is ledger.best_row or cost <= ledger.best or (row != ledger.best_row)[ledger.wholes].any():
            yield from refine(ledger, row, cost)
            refined = ledger.best_row
        yield from ledger.evaluate(np.empty((0, model.layout.d)), int(n))
        n, first = min(n * GROWTH, 1000, max(8, 500_000 / model.layout.d)), False
    return "exhausted"
