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
NEAR = 0
SHARE = 0.3


def mixed(model: Given, rng: np.random.Generator, batch: int) -> Steps:
    ledger = Ledger(model, rng, batch)
    d = ledger.cube.d
    guide = Guide(ledger) if not model.cheap and d <= GUIDED_COLUMNS else None
    n = population(d) * (4.0 if model.cheap else POP)
    start, leader = None, None
    while not ledger.exhausted:
        if guide and (start is None or AGAIN):
            yield from guide.run(PATIENCE)
        if leader is None or ledger.best < leader.cost:
            leader = yield from refine(ledger, ledger.best_row, ledger.best)
        start = ledger.best_row if start is None or rng.random() < NEAR else samples(model.whole, 1, rng)[0]
        spent = ledger.spent
        row, cost = yield from breed(ledger, start, round_up(int(n), batch))
        if cost < leader.cost or (row != leader.row)[ledger.wholes].any():
            rival = yield from refine(ledger, row, cost)
            leader = rival if rival.cost < leader.cost else leader
        yield from leader.run(SHARE * (ledger.spent - spent))
        yield from ledger.evaluate(np.empty((0, model.layout.d)), int(n))
        n = min(n * GROWTH, 1000, max(8, 500_000 / model.layout.d))
    return "exhausted"
