"""The peers of speed.py, each with the fastest settings found for it.

A contender is made by `name(d, n, generations)`, which does any importing and compiling. Calling the
contender then minimises the sphere from scratch, and returns how many evaluations it made.
"""

from math import hypot

import numpy as np


def sphere(rows):
    return np.vecdot(rows, rows)


def one_sphere(x):
    x = np.asarray(x)
    return x.dot(x)


def plain_sphere(x):
    """The fastest sphere for a peer that passes f a list."""
    return hypot(*x) ** 2


def pycma(d, n, generations):
    """Diagonal (faster than full at both sizes), with no bounds, logging, active update or stop checks."""
    import cma

    options = {"popsize": n, "seed": 1, "verbose": -9, "CMA_diagonal": True, "CMA_active": False}

    def run():
        strategy = cma.CMAEvolutionStrategy(np.ones(d), 3, options)
        for _ in range(generations):
            points = strategy.ask()
            strategy.tell(points, sphere(np.array(points)).tolist())
        return n * generations

    return run


def cmaes(d, n, generations):
    """Diagonal (faster than full at both sizes), with no bounds."""
    from cmaes import SepCMA

    def run():
        strategy = SepCMA(np.ones(d), 3, population_size=n, seed=1)
        for _ in range(generations):
            points = [strategy.ask() for _ in range(n)]
            strategy.tell(list(zip(points, sphere(np.array(points)).tolist(), strict=True)))
        return n * generations

    return run


def differential_evolution(d, n, generations):
    """Vectorized, with no polishing."""
    from scipy import optimize

    def run():
        result = optimize.differential_evolution(
            lambda columns: sphere(columns.T), [(-5, 5)] * d, maxiter=generations - 1, tol=0, rng=1,
            init=np.random.default_rng(1).uniform(-5, 5, (n, d)),
            vectorized=True, updating="deferred", polish=False,
        )  # fmt: skip
        return n * (result.nit + 1)

    return run


def evosax(d, n, generations):
    """SimpleES in float64, with the whole run under `jit` and `scan`, compiled beforehand.

    JAX's other bit generators (rbg, unsafe_rbg) were no faster than its default.
    """
    import jax

    jax.config.update("jax_enable_x64", True)
    from evosax.algorithms import SimpleES

    strategy = SimpleES(n, jax.numpy.zeros(d))
    strategy.elite_ratio = 0.1
    params = strategy.default_params

    def generation(state, key):
        rows, state = strategy.ask(key, state, params)
        return strategy.tell(key, rows, (rows * rows).sum(1), state, params)[0], None

    @jax.jit
    def search(key):
        state = strategy.init(key, jax.numpy.ones(d), params)
        return jax.lax.scan(generation, state, jax.random.split(key, generations))[0].best_fitness

    def run():
        search(jax.random.key(1)).block_until_ready()
        return n * generations

    run()
    return run


def pypop7(d, n, generations):
    """SCEM, which takes a point a call and ignores its bounds after the start."""
    from pypop7.optimizers.cem.scem import SCEM

    problem = {"fitness_function": one_sphere, "ndim_problem": d}
    options = {"n_individuals": n, "n_parents": n // 10, "mean": np.ones(d), "sigma": 3, "verbose": 0}
    options |= {"max_function_evaluations": n * generations, "seed_rng": 1}
    return lambda: SCEM(problem, options).optimize()["n_function_evaluations"]


def io_shaker(d, n, generations, f=one_sphere):
    """The authors' C++ RAS."""
    from io_shaker import reactive_affine_shaker

    def shake(f):
        reactive_affine_shaker(f, d, seed=1, lb=[-5.0] * d, ub=[5.0] * d, maxevals=n * generations)

    calls = []
    shake(lambda x: calls.append(None) or f(x))  # it may stop early, so count once, untimed
    return lambda: shake(f) or len(calls)


LUA = """
local log, cos, pi, random = math.log, math.cos, math.pi, math.random
local function sample(num) return num.mu + num.sd * (-2 * log(random())) ^ 0.5 * cos(2 * pi * random()) end
local function add(num, v)
  local delta = v - num.mu
  num.n = num.n + 1
  num.mu = num.mu + delta / num.n
  num.m2 = num.m2 + delta * (v - num.mu)
  num.sd = num.n < 2 and 0 or (num.m2 / (num.n - 1)) ^ 0.5
end
return function(d, n)
  local model, seen = {}, {}
  for j = 1, d do model[j], seen[j] = {mu = j, sd = 1}, {n = 0, mu = 0, m2 = 0, sd = 0} end
  for _ = 1, n do
    local row = {}
    for j = 1, d do row[j] = sample(model[j]) end
    for j = 1, d do add(seen[j], row[j]) end
  end
  return seen[1].n
end
"""


def lua(d, n):
    """Sample n rows of d NUMs and add each, in Lua 5.4. It is leaner than data.lua, with no dispatch."""
    from lupa.lua54 import LuaRuntime

    work = LuaRuntime().execute(LUA)
    return lambda: work(d, n)


def bare_loop(d, n, generations):
    """CEM's arithmetic on lualike's draws, for one kind of space, with no checks, record or stopping rule."""
    from lualike.model.kernels.draws import normals
    from lualike.model.kernels.stream import Stream

    def run():
        rng, mu, sd = Stream(np.random.SFC64(1)), np.zeros(d), np.full(d, 3.0)
        weights = np.full(n // 10, 1 / (n // 10))
        for _ in range(generations):
            rows = normals(rng, n, d)
            rows *= sd
            rows += mu
            rows.clip(-5, 5, out=rows)
            elites = rows.take(sphere(rows).argsort()[: n // 10], 0)
            mean = weights.dot(elites)
            elites -= mean
            mu = 0.7 * mean + 0.3 * mu
            sd = np.maximum(0.7 * np.sqrt(weights.dot(elites * elites)) + 0.3 * sd, 1e-9)
        return n * generations

    return run


def numpy_floor(d, n, generations):
    """No search at all: only NumPy's own normals, and f."""

    def run():
        rng = np.random.Generator(np.random.SFC64(1))
        for _ in range(generations):
            sphere(rng.standard_normal((n, d)))
        return n * generations

    return run
