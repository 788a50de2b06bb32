"""The default method on small CUTEst problems: python tests/bench/cutest.py [suite ...]

Prints the share of targets reached at each budget, on the held-out problems, and the speed-up over whichever
peer has the most at that budget. The suites are plain, constrained, squares, rugged and ode.
"""

import math
import sys

import numpy as np
from cutest_runs import Suite
from scipy import optimize

import lualike
from lualike.adapters.scipy.variables import Variables

BUDGETS = {"plain": (5, 10, 30, 100), "constrained": (10, 30, 100, 300), "squares": (5, 10, 30, 100)}
PEERS = {
    "plain": ["BOBYQA", "BOBYQA-relative", "COBYQA", "L-BFGS-B", "L-BFGS-B-relative", "Nelder-Mead"],
    "constrained": ["SLSQP", "SLSQP-relative", "COBYQA", "COBYLA", "pycma"],
    "squares": ["DFO-LS", "DFO-LS-relative", "least_squares", "least_squares-relative"],
}
SEEDS = {"plain": 4}  # of lualike. The other suites have one
LIKE = {"rugged": "constrained", "ode": "squares"}


def ours(job, seed):
    """Through SciPy's `minimize`, or with the same columns through `least_squares`."""
    p, options = job.problem, {"budget": 10**6, "seed": seed}
    bounds = optimize.Bounds(p.lo, p.hi)
    if p.kind == "squares":
        space = Variables(p.x0, bounds).columns()
        lualike.least_squares(lambda x: job.excess(job(x)), space, start=p.x0, **options)
        return
    limits = [optimize.NonlinearConstraint(lambda x: job(x)[1:], p.low, p.high)] if len(p.low) else []
    method = lualike.scipy_method
    optimize.minimize(
        lambda x: job(x)[0], p.x0, method=method, bounds=bounds, constraints=limits, options=options
    )


def shares(hits, budgets):
    return np.array([(hits <= budget).mean() for budget in budgets])


def report(kind, rounded):
    suite, budgets, peers = Suite(kind, True, rounded), BUDGETS[LIKE.get(kind, kind)], {}
    for name in PEERS[LIKE.get(kind, kind)]:
        found, peer = shares(hits := suite.peer_hits(name), budgets), name.removesuffix("-relative")
        found = np.append(found, np.isfinite(hits[:, -1]).sum())
        peers[peer] = np.maximum(found, peers.get(peer, 0))
    seeds = SEEDS.get(kind, 1)
    hits = np.concatenate([suite.hits(ours, seed) for seed in range(seeds)])
    name = f"{kind}, {'six digits' if rounded else 'exact'}"
    print(f"\n{name}: {len(suite.problems)} problems, at {budgets}; then solved")
    own = [*shares(hits, budgets), np.isfinite(hits[:, -1]).sum() / seeds]
    for name, cells in {"lualike": own, **peers}.items():
        print(f"| {name} | {' / '.join(f'{cell:.2f}' for cell in cells[:-1])} | {cells[-1]:.0f} |")
    needed, best = np.sort(hits, axis=None), np.max(list(peers.values()), axis=0)
    ups = [
        budget / needed[round(share * hits.size) - 1] for budget, share in zip(budgets, best, strict=False)
    ]
    print(
        f"| speed-up | {' / '.join(f'{up:.2f}' for up in ups)} | {math.prod(ups) ** (1 / len(ups)):.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    for kind in sys.argv[1:] or [*BUDGETS, *LIKE]:
        for rounded in [False] if kind in LIKE else [False, True]:
            report(kind, rounded)
