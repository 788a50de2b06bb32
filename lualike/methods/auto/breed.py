"""Generations of a mixed model: the correlated Gaussian for ordered columns, and shares for symbols."""

import math

import numpy as np

from ...packed import Packed
from ...verbs import draw_symbols
from ..protocol import Measured
from .cube import SPREAD, Cube
from .gaussian import Gaussian
from .ledger import Ledger, Part

RATE = 0.1
MARGIN = 0.2
FLOOR = 0.0
STALL = 10
SETTLED = 0.1
SMALL = 1e-2


def breed(ledger: Ledger, start: np.ndarray, n: int) -> Part[Measured]:
    layout, whole, rng = ledger.layout, ledger.model.whole, ledger.rng
    cube = Cube(whole, np.setdiff1d(layout.free, layout.syms))
    gaussian = Gaussian(cube.points(start[None])[0], SPREAD, n) if cube.d else None
    shares = whole.shares
    weights = np.maximum(math.log((n + 1) / 2) - np.log(np.arange(1, n + 1)), 0)
    weights /= weights.sum()
    rate = min(0.7, RATE / weights.dot(weights) / math.sqrt(max(1, len(layout.syms))))
    even = np.repeat(1 / layout.sizes, layout.sizes)
    best, best_row, idle = math.inf, start, 0
    while idle < STALL + STALL * 3 * ledger.cube.d / n:
        points = cube.clip(gaussian.sample(rng)) if gaussian else np.empty((n, 0))
        rows = cube.rows(points)
        margin = MARGIN / max(1, len(layout.syms))
        model = cube.summary(gaussian.mean, gaussian.sd()) if gaussian else whole
        ledger.shown = Packed(layout, model.mu, model.sd, shares + margin * (even - shares), None, 0)
        draw_symbols(ledger.shown, rows, rng)
        costs = yield from ledger.measure(layout.repair(rows))
        order = costs.argsort(kind="stable")
        symbols = rows[order][:, layout.syms].astype(np.intp) + layout.first
        counts = np.bincount(symbols.ravel(), weights.repeat(len(layout.syms)), layout.symbols)
        shares = shares + rate * (counts - shares)
        idle += 1
        if costs[order[0]] < best:
            best, best_row, idle = costs.item(order[0]), rows[order[0]], 0
        if gaussian:
            gaussian.update(points[order])
            sd = gaussian.sd()
            if (sd < np.where(layout.whole[cube.columns], SETTLED / cube.width, SMALL)).all():
                break
    return best_row, best
