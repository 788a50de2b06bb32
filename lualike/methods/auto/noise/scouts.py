"""Looking for rows where outliers are rarer, or where lucky ones are commoner.

Outliers take many evaluations to count, and the evidence lies far from the best row. But rows that far up
the sides of a bowl also show where its bottom is, so little is lost if the outliers are the same everywhere.
"""

import numpy as np

from ....model.kernels.draws import Array
from .belief import Belief

SCOUTS = 0.8  # the share of the regression's evaluations, when the risk dwarfs the noise
UNLIKELY = 0.1  # below this chance that the risk varies, the share fades
ENDS, CANDIDATES = 30, 120  # the farthest sites, and the rows tried on the way from the best row to them
STAKE = 2  # a row is tried if its usual cost is within this many times the risk
HOPE = 1.5  # sds of doubt that count for a row
THRIFT = 0.1  # how much its usual cost counts against it. That grows to 1 once the risk surely varies


def scouts_share(belief: Belief) -> float:
    rate = sum(risk.rate * min(1, risk.chance / UNLIKELY) for risk in belief.tails.risks)
    return SCOUTS * rate / (rate + 2 * belief.sd) if rate else 0


def scouts(belief: Belief, n: int) -> Array:
    """Up to n rows where the risk may be the least, since it seems so or has not been measured."""
    sites, frame, archive = belief.far, belief.frame, belief.archive
    ends = np.flatnonzero((sites.counts > 0) & (sites.means[:, 1:] <= 0).all(axis=1))[:ENDS]
    if not (n and len(ends)):
        return sites.rows[:0]
    ends = archive.rng.choice(ends, CANDIDATES)
    rows, best = sites.rows[ends], belief.best[None]
    gaps = sites.means[ends, 0] - belief.tails.risk(rows) - belief.level + belief.tails.risk(best)
    stake = STAKE * max(risk.stake(best) for risk in belief.tails.risks)
    squares = stake / np.maximum(gaps, stake) * archive.rng.random(CANDIDATES)  # of the share of the way
    points = frame.cube.points(rows)
    points[:, frame.ordered] += (1 - np.sqrt(squares[:, None])) * (frame.origin - points)[:, frame.ordered]
    rows = archive.canonical(frame.cube.rows(frame.cube.clip(points)))
    thrift = max(THRIFT, *(risk.chance**4 for risk in belief.tails.risks))
    rows = rows[np.argsort(thrift * squares * gaps + sum(risk.at(rows, HOPE) for risk in belief.tails.risks))]
    return (rows[archive.brief.allowed(rows)] if archive.brief.allowed else rows)[:n]
