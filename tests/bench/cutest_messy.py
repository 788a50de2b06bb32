"""CUTEst as messy as real use: python tests/bench/cutest_messy.py [--tuned]

Each cell is how many times the evaluations of the clean run a form needs, for the share of targets that the
clean run has at a budget. There are four targets, which six digits can resolve.
"""

import math
import sys

import numpy as np
from cutest_runs import Job, Suite, curve
from scipy import optimize

import lualike

BUDGETS, SEEDS = (5, 10, 30), range(2)  # evaluations for each of d + 1


def solver(spoil=lambda job, rng: lambda x: job(x)[0], decades=0, width=math.inf):
    def solve(job, seed):
        p, rng = job.problem, np.random.default_rng(seed)
        scales, f = rng.permutation(np.logspace(-decades, decades, p.d)), spoil(job, rng)
        reach = width * np.maximum(abs(p.x0), 1)
        lo, hi = np.where(p.lo > -math.inf, p.lo, -reach), np.where(p.hi < math.inf, p.hi, reach)
        optimize.minimize(
            lambda x: f(x / scales),
            p.x0 * scales,
            method=lualike.scipy_method,
            bounds=optimize.Bounds(lo * scales, hi * scales),
            options={"budget": 10**6, "seed": seed},
        )

    return solve


def rounded(cut):
    return lambda job, rng: lambda x: float(cut(job(x)[0]))


def failing(job, rng):
    """It fails beyond a slanted plane, a little way from the start and from where a clean run ends."""
    p, normal = job.problem, rng.normal(size=job.problem.d)
    sizes = np.maximum(abs(p.x0), abs(p.end)) + 0.1
    normal /= np.linalg.norm(normal) * sizes
    edge = max(normal @ p.x0, normal @ p.end) + 0.1

    def f(x):
        before, cost = len(job.costs), job(x)[0]
        if normal @ x > edge:
            job.costs[before:] = [math.inf] * (len(job.costs) - before)
            job.best = 0, min(job.costs)
            return math.nan
        return cost

    return f


FORMS = {
    "six digits": solver(rounded("{:.6g}".format)),
    "float32": solver(rounded(np.float32)),
    "a failing region": solver(failing),
    "scales from 1e-6 to 1e6": solver(decades=6),
    "bounds a million times too wide": solver(width=1e6),
}


def main(held_out):
    suite = Suite("plain", held_out, True)
    suite.rounded = False  # its targets suit six digits, and each form does its own rounding
    for problem, targets in zip(suite.problems, suite.targets, strict=True):
        curve(solver(), job := Job(problem, False, targets[-1]))
        problem.end = job.best_x
    clean = np.sort([suite.hits(solver(), seed, max(BUDGETS)) for seed in SEEDS], axis=None)
    at = [np.count_nonzero(clean <= budget) - 1 for budget in BUDGETS]
    for name, solve in FORMS.items():
        needed = np.sort([suite.hits(solve, seed) for seed in SEEDS], axis=None)
        print(f"| {name} | {' / '.join(f'{cell:.2f}' for cell in needed[at] / BUDGETS)} |", flush=True)


if __name__ == "__main__":
    main("--tuned" not in sys.argv)
