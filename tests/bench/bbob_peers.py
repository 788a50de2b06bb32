"""The peers on BBOB. Each minimises f over [-5, 5]^d and restarts until f stops it.

A first run starts at the centre of the box, which helps on BBOB. Restarts are uniform in [-4, 4]^d,
with a step of 2: the settings of pycma's own published BBOB runs.
"""

import itertools
import warnings

import numpy as np


def starts(d, seed):
    rng = np.random.default_rng(seed)
    yield np.zeros(d)
    while True:
        yield rng.uniform(-4, 4, d)


def ipop(entry, bounded):
    def solve(f, d, seed):
        warnings.simplefilter("ignore")
        import cma

        options = {"seed": seed, "verbose": -9, "tolfun": 1e-11, "conditioncov_alleviate": False}
        if bounded:
            options["bounds"] = [-5, 5]
        points = starts(d, seed)
        while True:
            getattr(cma, entry)(f, lambda: next(points), 2, dict(options), restarts=9)
            options["seed"] += 1000

    return solve


def differential_evolution(f, d, seed):
    from scipy import optimize

    rng = np.random.default_rng(seed)
    for start in starts(d, seed):
        optimize.differential_evolution(f, [(-5, 5)] * d, x0=start, tol=1e-10, maxiter=10**6, rng=rng)


def dual_annealing(f, d, seed):
    from scipy import optimize

    for again, start in zip(itertools.count(), starts(d, seed)):
        optimize.dual_annealing(f, [(-5, 5)] * d, x0=start, maxiter=10**6, rng=seed + 1000 * again)


PEERS = {
    "pycma": ipop("fmin2", bounded=False),
    "pycma-bounded": ipop("fmin2", bounded=True),
    "lq-cma-es": ipop("fmin_lq_surr2", bounded=False),
    "differential_evolution": differential_evolution,
    "dual_annealing": dual_annealing,
}
