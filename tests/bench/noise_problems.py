"""Noisy problems whose true means are known. Each is posed on the unit cube, and made from a seed.

The seed picks a BBOB function's instance, so its minimum moves.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import ioh
import numpy as np
from lcbench import COLUMNS, FLOATS, train
from numpy.random import default_rng
from scipy.optimize import differential_evolution, minimize

PENALTY = 3  # for a unit of excess. Each limit is scaled so that this is three times what breaking it gains


class Problem(NamedTuple):
    d: int
    draw: Callable  # (x, rng) -> one measurement. With a limit, the cost and the excess over it
    truth: Callable  # x -> the mean and the sd of a measurement
    lowest: float  # of the mean
    levels: tuple = ()  # for each of the first columns, how many equal steps it has
    symbols: int = 0  # how many of the very first have steps in no order
    excess: Callable | None = None  # x -> the mean excess over the limit

    def point(self, cells):
        """In the cube, from the number of each step and then the reals."""
        x, n = np.array(cells, float), len(self.levels)
        x[:n] = (x[:n] + 0.5) / self.levels
        return x

    def regret(self, x):
        missed = max(self.excess(x), 0) if self.excess else 0
        return self.truth(x)[0] + PENALTY * missed - self.lowest


def added(mean, x, rng=None):
    return mean + rng.normal() if rng else (mean, 1.0)


def varying(mean, x, rng=None):
    """The sd grows tenfold along the first column."""
    sd = 0.3 * 10 ** x[0]
    return mean + sd * rng.normal() if rng else (mean, sd)


def outliers(mean, x, rng=None):
    """One measurement in twenty is late by ten sds, on average."""
    if rng:
        return mean + rng.normal() + (rng.random() < 0.05) * rng.exponential(10)
    return mean + 0.5, (1 + 0.05 * 200 - 0.25) ** 0.5


def multiplied(mean, x, rng=None):
    """The severe Gaussian noise of COCO's bbob-noisy, which fades at the minimum."""
    return mean * np.exp(rng.normal() - 0.5) if rng else (mean, mean * (np.e - 1) ** 0.5)


def losses(mean, x, rng=None):
    """A loss of 40 is added at odds that rise from 0 to 15% along the first column."""
    odds = 0.15 * x[0] ** 2
    if rng:
        return mean + rng.normal() + 40 * (rng.random() < odds)
    return mean + 40 * odds, (1 + 1600 * odds * (1 - odds)) ** 0.5


def skewed(mean, x, rng=None):
    """A lognormal delay, whose median is 2 everywhere and whose tail grows along the first column."""
    spread = 0.3 + 1.2 * x[0]
    if rng:
        return mean + 2 * np.exp(spread * rng.normal())
    delay = 2 * np.exp(spread**2 / 2)
    return mean + delay, delay * np.expm1(spread**2) ** 0.5


def with_noise(d, f, noise, lowest):
    return Problem(d, lambda x, rng: noise(f(x), x, rng), lambda x: noise(f(x), x), noise(lowest, [0])[0])


def bbob(function, d, noise, unit=1):
    def make(seed):
        problem = ioh.get_problem(function, 101 + seed, d)
        return with_noise(d, lambda x: (problem(10 * x - 5) - problem.optimum.y) / unit, noise, 0)

    return make


def lowest_of(f, d, **options):
    return differential_evolution(f, [(0, 1)] * d, seed=0, polish=False, **options).fun


def risky(noise, d):
    """A bowl whose bottom lies where the noise's tail is long, so the best mean is not the best median."""

    def make(seed):
        bottom = default_rng(seed).uniform([0.75] + [0.2] * (d - 1), [0.95] + [0.8] * (d - 1))
        problem = with_noise(d, lambda x: 12 * np.sum((x - bottom) ** 2), noise, 0)
        line = [problem.truth(np.append(u, bottom[1:]))[0] for u in np.linspace(0, 1, 1001)]
        return problem._replace(lowest=min(line))

    return make


def step_of(x, levels):
    return np.minimum(np.multiply(x[: len(levels)], levels).astype(int), np.subtract(levels, 1))


def mixed(function, d, levels, symbols, unit=1):
    """A BBOB function with its first columns in steps, one of which is the best. A symbol's are shuffled."""

    def make(seed):
        problem, rng = ioh.get_problem(function, 101 + seed, d), default_rng(seed)
        grids = [(best + 5 + np.arange(n) * 10 / n) % 10 - 5 for best, n in zip(problem.optimum.x, levels)]  # noqa: B905
        grids = [rng.permutation(grid) if j < symbols else np.sort(grid) for j, grid in enumerate(grids)]

        def f(x):
            cells = [grid[k] for grid, k in zip(grids, step_of(x, levels), strict=True)]
            return (problem([*cells, *(10 * x[len(levels) :] - 5)]) - problem.optimum.y) / unit

        return with_noise(d, f, added, 0)._replace(levels=levels, symbols=symbols)

    return make


def limited(function, d, sd, unit=1):
    """A BBOB function, kept in a ball that leaves out its minimum. The limit's noise has this sd."""

    @cache
    def make(seed):
        plain, bottom = (
            bbob(function, d, added, unit)(seed),
            ioh.get_problem(function, 101 + seed, d).optimum.x,
        )
        centre = 0.5 + bottom / 10 - 0.45 * bottom / np.linalg.norm(bottom)
        outside = lambda x: np.sum((x - centre) ** 2) - 0.3**2  # noqa: E731
        options = {"bounds": [(0, 1)] * d, "constraints": {"type": "ineq", "fun": lambda x: -outside(x)}}
        best = minimize(lambda x: plain.truth(x)[0], centre, method="SLSQP", **options)
        excess = lambda x: best.multipliers[0] * outside(x)  # noqa: E731
        draw = lambda x, rng: (plain.draw(x, rng), excess(x) + sd * rng.normal())  # noqa: E731
        return plain._replace(draw=draw, lowest=best.fun, excess=excess)

    return make


def coco(function, d):
    """COCO's bbob-noisy. Its noise-free values, by which it is scored, come from pycma's copy of it."""

    def make(seed):
        import cocoex
        from cma.bbobbenchmarks import instantiate

        suite = cocoex.Suite("bbob-noisy", f"instances:{seed + 1}", f"dimensions:{d}")
        problem = suite.get_problem_by_function_dimension_instance(function, d, seed + 1)
        copy, lowest = instantiate(function, seed + 1)
        truth = lambda x: (copy._evalfull(10 * x - 5)[1], np.nan)  # noqa: E731
        return Problem(d, lambda x, rng: problem(10 * x - 5), truth, lowest)

    return make


def whole_network(path, code):
    """As `network`, over all seven columns. Only the layers are few enough to count as steps."""
    columns = {"layers": COLUMNS["layers"]} | COLUMNS

    def error(x):
        point = {
            name: col.lo * (col.hi / col.lo) ** u if col.log else col.lo + u * (col.hi - col.lo)
            for (name, col), u in zip(columns.items(), x, strict=True)
        }
        return train(path, code, point | {"layers": np.minimum(5 * x[0] // 1, 4) + 1})[..., 0][()]

    lowest = cache(lambda: lowest_of(error, 7, vectorized=True, updating="deferred", popsize=30, tol=1e-4))
    return lambda seed: with_noise(7, error, added, lowest())._replace(levels=(5,))


def network(path, code):
    """LCBench's error in percent, over its four floats, with noise of one point."""

    def error(x):
        point = {
            name: col.lo + u * (col.hi - col.lo) for (name, col), u in zip(FLOATS.items(), x, strict=True)
        }
        return train(path, code, point | {"learning rate": 1e-4 * 1000 ** x[0]})[..., 0][()]

    lowest = cache(lambda: lowest_of(error, 4, vectorized=True, updating="deferred", popsize=50, tol=1e-5))
    return lambda seed: with_noise(4, error, added, lowest())


def inventory(x, rng, n):
    """The daily cost of 100 days of an (s, S) policy: when stock falls below s, order up to S."""
    s, top = 100 * x[0], 100 * x[0] + 200 * x[1]
    stock, cost = np.full(n, top), np.zeros(n)
    for demand in rng.exponential(10, (100, n)):
        stock -= demand
        low = stock < s
        cost += np.maximum(stock, 0) + 20 * np.maximum(-stock, 0) + 100 * low
        stock[low] = top
    return cost / 100


def queues(x, rng, n):
    """The mean time of 100 customers in three queues in a row, plus the price of each server's speed."""
    rates, left = 1 + 4 * x, rng.exponential(1, (100, n)).cumsum(axis=0)
    came = left
    for rate in rates:
        work = rng.exponential(1 / rate, (100, n))
        done = work.cumsum(axis=0)
        left = done + np.maximum.accumulate(left - done + work, axis=0)  # Lindley's recursion
    return (left - came).mean(axis=0) + rates @ [0.2, 0.5, 1.0]


def simulation(d, simulate):
    """The truth is the mean of 2,000 runs, with the same random numbers at every point."""

    def truth(x):
        costs = simulate(x, default_rng(0), 2000)
        return costs.mean(), costs.std()

    @cache
    def lowest():
        options = {"method": "Nelder-Mead", "bounds": [(0, 1)] * d, "options": {"fatol": 1e-6}}
        return minimize(lambda x: truth(x)[0], np.full(d, 0.3), **options).fun

    return lambda seed: Problem(d, lambda x, rng: simulate(x, rng, 1).item(), truth, lowest())
