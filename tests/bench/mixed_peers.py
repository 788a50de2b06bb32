"""The peers on spaces with integers and symbols, and a cache of their results.

A solver is `solve(f, space, budget, seed)`. The space is a dict of lualike columns and f takes a dict.
"""

import contextlib
import math
import time
import warnings
from pathlib import Path

import numpy as np

from lualike import INT, SYM, minimize

CACHE = Path(__file__).parent / "peers"


class Finished(Exception):
    """The budget is spent, or the target is reached."""


def auto(f, space, budget, seed):
    minimize(f, space, budget=budget, seed=seed)


def tpe(multivariate):
    def solve(f, space, budget, seed):
        import optuna

        def suggest(trial, name, col):
            if isinstance(col, SYM):
                return trial.suggest_categorical(name, list(col.has))
            kind = trial.suggest_int if isinstance(col, INT) else trial.suggest_float
            return kind(name, col.lo, col.hi, log=col.log)

        warnings.simplefilter("ignore")
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, multivariate=multivariate))
        study.optimize(lambda trial: f({k: suggest(trial, k, col) for k, col in space.items()}), budget)

    return solve


def catcmawm(f, space, budget, seed):
    """With its default settings, and restarts that double the population."""
    from cmaes import CatCMAwM

    syms = {k: list(col.has) for k, col in space.items() if isinstance(col, SYM)}
    ints = {k: list(range(col.lo, col.hi + 1)) for k, col in space.items() if isinstance(col, INT)}
    reals = {k: [col.lo, col.hi] for k, col in space.items() if k not in syms and k not in ints}
    spaces = [*reals.values()], [*ints.values()], [len(values) for values in syms.values()] or None

    def point(s):
        chosen = {k: values[s.c[i].argmax()] for i, (k, values) in enumerate(syms.items())}
        return dict(zip(reals, s.x, strict=True)) | dict(zip(ints, s.z, strict=True)) | chosen

    size = None
    while True:  # until f stops it
        optimizer = CatCMAwM(*spaces, population_size=size, seed=seed + 1000 * (size or 0))
        while True:
            asked = [optimizer.ask() for _ in range(optimizer.population_size)]
            optimizer.tell([(s, f(point(s))) for s in asked])
            if optimizer.should_stop():
                break
        size = 2 * optimizer.population_size


TPES = {"TPE, independent": tpe(multivariate=False), "TPE, multivariate": tpe(multivariate=True)}


def best_so_far(solve, f, space, budget, seed, target=-math.inf):
    """The lowest cost after each evaluation."""
    costs = []

    def counted(x):
        costs.append(f(x))
        if len(costs) >= budget or costs[-1] <= target:
            raise Finished
        return costs[-1]

    with contextlib.suppress(Finished):
        solve(counted, space, budget, seed)
    return np.pad(np.fmin.accumulate(costs), (0, budget - len(costs)), "edge")


def own_time(solve, f, space, budget, seed):
    """The solver's CPU seconds per evaluation, with the objective's left out."""
    inside = 0.0

    def timed(x):
        nonlocal inside
        began = time.process_time()
        cost = f(x)
        inside += time.process_time() - began
        return cost

    began = time.process_time()
    solve(timed, space, budget, seed)
    return (time.process_time() - began - inside) / budget


def cached(name, measure):
    """A peer's results do not depend on the machine. Delete a file to measure them again."""
    path = CACHE / f"{name.lower().replace(', ', '-')}.npz"
    if not path.exists():
        np.savez_compressed(path, results=measure())
    return np.load(path)["results"]
