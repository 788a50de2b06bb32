"""Where to measure next: wherever tells the most about which of the likely rows is the best.

That is seldom the best row itself. On a bowl, rows well up its sides show best where the bottom is. This is
the idea of the knowledge gradient (Frazier, Powell and Dayanik), in a form that needs no integral.
"""

import numpy as np

from ....model.kernels.draws import Array
from ..archive import digests
from ..guide.acquisition import log_improvement
from .belief import Belief
from .choice import neighbours

CANDIDATES, SITES = 120, 12  # new rows to choose among, and the best of those measured
RIVALS = 24  # the rows that are likeliest to beat the best one
DIRECT = 0.4  # the share of the rows that are the likeliest rival itself
SHORTEST, LONGEST = 0.1, 2.0  # steps, in the frame's sds


def design(belief: Belief, n: int, count: int) -> Array:
    """Up to n rows, to be measured `count` times each. A row comes twice only if that is worth the most."""
    model, rng = belief.models[0], belief.archive.rng
    leaders = belief.near.rows[belief.near.counts > 0][model.fitted.argsort()[:SITES]]
    others = neighbours(belief, belief.best, CANDIDATES, SHORTEST, LONGEST)
    rows = np.concatenate([belief.best[None], leaders, others])
    rows = np.array(list(dict(zip(digests(rows), rows, strict=True)).values()))
    x = belief.frame(rows)
    means, covariance = model.joint(x)
    noise, (works, feasible), chosen = model.error(means, count), belief.log_chances(x), []
    for _ in range(n):
        apart = covariance - covariance[0]  # of each row's lead over the best, with each row
        doubts = np.maximum(apart.diagonal() - apart[:, 0], 1e-14)
        promise = log_improvement(means[0] - means, doubts) + feasible
        promise[0] = -np.inf if len(rows) > 1 else 0
        rivals = np.argsort(-promise)[:RIVALS]
        weights = np.exp(promise[rivals] - promise.max()) / doubts[rivals]
        total = np.maximum(covariance.diagonal(), 0) + noise
        value = weights @ apart[rivals] ** 2 / total * np.exp(works)
        i = rivals[0] if rng.random() < DIRECT else value.argmax()
        chosen.append(i)
        covariance = covariance - np.outer(covariance[i], covariance[i] / total[i])
    return rows[chosen]
