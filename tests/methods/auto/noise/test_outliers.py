"""The answer is best in the mean, rare events included. Outliers that are alike everywhere cost little."""

import numpy as np
import pytest
from numpy.random import default_rng

from lualike import INT, SYM, minimize
from lualike.methods.auto.noise.outliers import Costs
from lualike.methods.auto.noise.sites import measured, pooled
from lualike.methods.strategy import Scores

seeds = pytest.mark.parametrize("seed", range(2))


def bowl(x):
    return 20 * np.sum((x - [0.7, 0.4]) ** 2, axis=-1)


def run(tail, seed, sd=0.5, budget=1600):
    rng = default_rng([seed, 1])

    def f(x):
        return bowl(x) + sd * rng.normal(size=len(x)) + tail(x[:, 0], rng)

    return minimize(f, [(0.0, 1.0)] * 2, vectorized=True, batch=40, budget=budget, seed=seed)


def events(odds, size):
    return lambda u, rng: size * (rng.random(len(u)) < odds(u)), lambda u: size * odds(u)


# What is added to the bowl, and its mean. At the best median, the mean is worse than its best by 7 or more.
TAILS = {
    "losses in one region": events(lambda u: 0.1 * (u > 0.5), 100),
    "wins that grow commoner": events(lambda u: 0.3 * (1 - u) ** 2, -80),
    "a queue that blows up": (
        lambda u, rng: 30 * u + rng.exponential(size=len(u)) ** 3 / 6 * 0.5 / (u + 0.01),
        lambda u: 30 * u + 0.5 / (u + 0.01),
    ),
    "lognormal": (
        lambda u, rng: rng.lognormal(0, 0.2 + 4 * u**2),
        lambda u: np.exp((0.2 + 4 * u**2) ** 2 / 2),
    ),
}


@pytest.mark.parametrize("name", TAILS)
def test_the_answer_has_a_good_mean_and_not_just_a_good_median(name):
    (tail, mean), line = TAILS[name], np.linspace(0, 1, 101)
    results, lowest = [run(tail, seed) for seed in range(2)], np.min(20 * (line - 0.7) ** 2 + mean(line))
    truths = [bowl(result.x) + mean(result.x[0]) for result in results]
    assert np.mean(truths) - lowest < 5.5
    assert all(abs(r.fun - truth) < 4 * r.stderr for r, truth in zip(results, truths, strict=True))


@seeds
@pytest.mark.parametrize(
    "tail",
    [events(lambda u: 0.1, 100)[0], lambda u, rng: rng.standard_cauchy(len(u))],
    ids=["losses", "Cauchy"],
)
def test_outliers_that_are_alike_everywhere_cost_little(tail, seed):
    assert bowl(run(tail, seed, budget=800).x) < 0.25


@seeds
def test_a_choice_that_is_usually_the_cheapest_is_passed_over_for_its_rare_losses(seed):
    def f(x, rng=default_rng(seed)):  # noqa: B008
        usual, odds = {"lean": (0, 0.1), "stocked": (2, 0)}[x[0]]
        return usual + x[1] + 0.1 * rng.normal() + 100 * (rng.random() < odds)

    result = minimize(f, [SYM(["lean", "stocked"]), INT(0, 2)], budget=300, batch=10, seed=seed)
    assert result.x == ["stocked", 0] and result.fun == pytest.approx(2, abs=0.2)


def test_noise_that_multiplies_the_cost_many_times_over_is_seen_through():
    def regret(seed):
        rng = default_rng(seed)
        f = lambda x: 50 + bowl(x) * rng.lognormal(0, 3, len(x))  # noqa: E731
        return bowl(minimize(f, [(-2.0, 1.0)] * 2, vectorized=True, budget=500, seed=seed).x)

    assert np.median([regret(seed) for seed in range(3)]) < 1


def test_a_cost_is_an_outlier_only_beside_other_costs_of_its_own_row():
    cells, values = [0, 1, 0, 2, 2, 0, 0, 0], [1, 900, 2, 1, 50, 90, 3, 2]
    each, costs = (
        measured(np.array(cells, float)[:, None], Scores(np.array(values, float)), np.ones(1)),
        Costs(),
    )
    costs.add(each)
    costs.arrange(pooled([each]), np.zeros(3), 1)
    sites, outliers = costs.split(
        pooled([each]), lambda costs: np.full(len(costs), 3), lambda rows: 20 * rows[:, 0]
    )
    assert (sites.counts.tolist(), sites.means[:, 0].tolist()) == ([4, 1, 1], [2, 900, 50])
    assert [cells.tolist() for cells in outliers] == [[0, 2], [88, -49]]
