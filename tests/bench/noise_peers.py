"""Other optimisers of a noisy problem. Each returns its answer, in the unit cube, after `budget` evaluations.

Only Optuna takes steps, symbols and noisy limits. The rest search the cube, with a penalty for any excess.
"""

import warnings
from functools import partial

import numpy as np
from noise_problems import PENALTY


def penalised(problem, rng):
    def f(x):
        cost, *excess = np.ravel(problem.draw(np.asarray(x), rng))
        return float(cost + PENALTY * max([0, *excess]))

    return f


def pybads(problem, rng, budget, seed):
    """Told of the noise, and kept from stopping early."""
    from pybads import BADS

    options = {"uncertainty_handling": True, "max_fun_evals": budget, "random_seed": seed, "display": "off"}
    options |= {"tol_stall_iters": budget, "tol_mesh": 1e-12, "noise_final_samples": 0}
    start_and_bounds = np.outer([0.5, 0, 1, 0.05, 0.95], np.ones(problem.d))
    return BADS(penalised(problem, rng), *start_and_bounds, options=options).optimize()["x"]


def pycma(problem, rng, budget, seed, times=1, handler=False):
    """The mean of its Gaussian. It may finish its last generation."""
    import cma

    f, d = penalised(problem, rng), problem.d
    options = {"bounds": [0, 1], "seed": seed + 1, "verbose": -9, "popsize": times * (4 + int(3 * np.log(d)))}
    search = cma.CMAEvolutionStrategy(np.full(d, 0.5), 0.2, options)
    noise, calls = cma.NoiseHandler(d, maxevals=[1, 1, 30]), []

    def counted(x):
        calls.append(x)
        return f(x)

    while len(calls) < budget:
        points, costs = search.ask_and_eval(counted, evaluations=noise.evaluations if handler else 1)
        search.tell(points, costs)
        if handler:
            search.sigma *= noise(points, costs, counted, search.ask)
    return search.result.xfavorite


def suggested(trial, problem):
    steps = [
        trial.suggest_categorical(f"x{j}", range(n))
        if j < problem.symbols
        else trial.suggest_int(f"x{j}", 0, n - 1)
        for j, n in enumerate(problem.levels)
    ]
    return problem.point(steps + [trial.suggest_float(f"x{j}", 0, 1) for j in range(len(steps), problem.d)])


def optuna_gp(problem, rng, budget, seed):
    """Optuna would answer with its luckiest trial. This is the trial that a Gaussian process rates best."""
    import optuna
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    def objective(trial):
        points.append(suggested(trial, problem))
        values.append(np.ravel(problem.draw(points[-1], rng)))
        if problem.excess:
            trial.set_constraint("limit", values[-1][1])
        return values[-1][0]

    points, values = [], []
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed)).optimize(objective, budget)
    kernel = kernels.ConstantKernel() * kernels.Matern(np.full(problem.d, 0.5), nu=2.5) + kernels.WhiteKernel(
        0.1
    )
    model = GaussianProcessRegressor(kernel, normalize_y=True)
    costs, *excess = (model.fit(points, y).predict(points) for y in np.transpose(values))
    return points[np.argmin(costs + PENALTY * np.maximum(sum(excess), 0))]


def random_search(problem, rng, budget, seed):
    return min(np.random.default_rng(seed).random((budget, problem.d)), key=penalised(problem, rng))


def quietly(solve, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return solve(*arguments, **options)


PEERS = {
    "PyBADS": partial(quietly, pybads),
    "Optuna GP": partial(quietly, optuna_gp),
    "pycma": partial(quietly, pycma),
    "pycma x4": partial(quietly, pycma, times=4),
    "pycma handler": partial(quietly, pycma, handler=True),
    "random": random_search,
}
