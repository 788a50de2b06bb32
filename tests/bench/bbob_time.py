"""Processor time to BBOB's targets, against CMA-ES in C++: python tests/bench/bbob_time.py [instances]

f costs next to nothing, so this measures a solver's own time together with the evaluations that it needs.
"""

import contextlib
import sys
from time import process_time

import ioh
import numpy as np
from bbob_runs import FUNCTIONS, REPORTED, TARGETS, Finished

import lualike

D, SECONDS, LONGEST = 10, (0.1, 0.3), 0.8
CALLS = 32  # between looks at the clock, which takes as long as f


def modcma(f, seed):
    """IPOP restarts and active updates, from the centre."""
    from modcma import c_maes

    c_maes.utils.set_seed(seed)
    modules = c_maes.parameters.Modules()
    modules.restart_strategy, modules.active = c_maes.options.RestartStrategy.IPOP, True
    box = {"lb": np.full(D, -5.0), "ub": np.full(D, 5.0)}
    settings = c_maes.parameters.Settings(D, modules, x0=np.zeros(D), sigma0=2.0, budget=10**9, **box)
    c_maes.ModularCMAES(c_maes.Parameters(settings)).run(f)


def one_at_a_time(f, seed):
    lualike.minimize(f, [(-5, 5)] * D, seed=seed, budget=10**9)


def vectorized(f, seed):
    lualike.minimize(f, [(-5, 5)] * D, seed=seed, budget=10**9, vectorized=True)


SOLVERS = {"modcma": modcma, "a point a call": one_at_a_time, "vectorized": vectorized}


def first_times(solve, function, instance, seconds):
    """When each target was first reached, or inf."""
    problem = ioh.get_problem(function, instance, D)
    levels, times, calls = (problem.optimum.y + TARGETS).tolist(), [], 0

    def f(x):
        nonlocal calls
        y, calls = problem(x), calls + 1
        low = y if solve is not vectorized else min(y)
        if low <= levels[len(times)] or not calls % CALLS or solve is vectorized:
            spent = process_time() - began
            while len(times) < len(levels) and low <= levels[len(times)]:
                times.append(spent)
            if len(times) == len(levels) or spent > seconds:
                raise Finished
        return y

    began = process_time()
    with contextlib.suppress(Finished):
        solve(f, 100 * instance + function)
    return np.append(times, np.full(len(levels) - len(times), np.inf))


def all_times(instances, solvers=SOLVERS, longest=LONGEST):
    """For each solver, an array of (instance and function, target). The solvers take turns."""
    for solve in solvers.values():  # so that no import is timed
        first_times(solve, 8, 1, 1)
    runs = [[first_times(s, fn, i, longest) for s in solvers.values()] for i in instances for fn in FUNCTIONS]
    return dict(zip(solvers, np.swapaxes(runs, 0, 1), strict=True))


def report(times):
    reached = [np.count_nonzero(times["modcma"] <= seconds) for seconds in SECONDS]
    for name, runs in times.items():
        shares = " / ".join(f"{(runs <= seconds).mean():.3f}" for seconds in SECONDS)
        ups = SECONDS / np.sort(runs, axis=None)[np.subtract(reached, 1)]
        print(f"| {name} | {shares} | {' / '.join(f'{up:.1f}' for up in ups)} |")


if __name__ == "__main__":
    report(all_times(REPORTED[: int(sys.argv[1]) if sys.argv[1:] else 3]))
