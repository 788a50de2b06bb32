"""On a noisy f, "auto" finds a point whose true mean is far nearer the best than the noise is wide."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from lualike import INT, NUM, REAL, SYM, WHEN, minimize

SQUARE = [(-5, 5), (-3, 7)]
seeds = pytest.mark.parametrize("seed", range(2))


def bowl(x):
    return np.sum((x - 1.3) ** 2, axis=-1)


def run(f, space, sd, seed, budget=150, **options):
    rng = default_rng(seed)
    return minimize(lambda x: f(x) + sd * rng.normal(), space, budget=budget, seed=seed, **options)


@seeds
@pytest.mark.parametrize(("sd", "batch"), [(1, 1), (1, 8), (1e-6, 1)])
def test_regression_sees_through_the_noise(sd, batch, seed):
    assert bowl(run(bowl, SQUARE, sd, seed, batch=batch).x) < 0.1 * sd


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_units_do_not_matter(unit):
    assert bowl(run(lambda x: unit * bowl(x), SQUARE, unit, 0, budget=80).x) < 0.2


def test_a_long_vectorized_run_keeps_improving():
    rng = default_rng(0)
    result = minimize(
        lambda x: bowl(x) + rng.normal(size=len(x)), SQUARE, vectorized=True, budget=5000, seed=0
    )
    assert bowl(result.x) < 0.02 and abs(result.fun) < 3 * result.stderr < 0.9


def test_it_travels_far_from_a_guess():
    assert bowl(run(lambda x: bowl(x - 20), [NUM(0, 1)] * 2, 1, 0).x - 20) < 0.2


@seeds
def test_it_picks_the_best_of_ten_values_that_lie_closer_than_the_noise(seed):
    assert run(lambda x: abs(x[0] - 3) / 2, [INT(0, 9)], 1, seed, budget=300).x == [3]


@seeds
def test_it_searches_a_mixed_space_with_a_condition(seed):
    def f(p):
        return math.log(p["n"] / 20) ** 2 + (10 * (p["x"] - 0.3) ** 2 if "x" in p else 1)

    space = {"n": INT(1, 1000, log=True), "s": SYM(["a", "b", "c"]), "x": WHEN({"s": "b"}, REAL(0, 1))}
    assert f(run(f, space, 0.3, seed).x) < 0.1


@seeds
@pytest.mark.parametrize("sd", [0, 0.05], ids=["exact limit", "noisy limit"])
def test_the_answer_truly_meets_a_limit_and_lies_near_it(sd, seed):
    def f(x, rng=default_rng(seed)):  # noqa: B008
        return {"cost": x.sum() + 0.05 * rng.normal(), "size": x @ x + sd * rng.normal()}

    result = minimize(f, [(-2, 2)] * 2, goal="cost", constraints={"size": (None, 1)}, budget=150, seed=seed)
    assert result.success and result.measures["size"] <= 1
    assert result.x @ result.x <= 1 and result.x.sum() < 0.08 - math.sqrt(2)


def test_an_exact_equality_is_met():
    def f(x, trial):
        return {"cost": x.sum() + 0.05 * default_rng(trial).normal(), "size": x @ x}

    result = minimize(f, [(-2, 2)] * 2, goal="cost", constraints={"size": (1, 1)}, budget=150, seed=0)
    assert result.x @ result.x == pytest.approx(1, abs=1e-6) and result.x.sum() < -1.3


@pytest.mark.parametrize("outside", [math.nan, 1e9, None], ids=["failure", "penalty", "not allowed"])
def test_it_finds_a_minimum_at_the_edge_of_what_works(outside):
    allowed = None if outside else lambda x: x @ x < 1
    result = run(lambda x: x.sum() if x @ x < 1 else outside, [(-2, 2)] * 2, 0.05, 0, allowed=allowed)
    assert result.x @ result.x < 1 and result.x.sum() < -1.25


@seeds
def test_failures_by_chance_and_outliers_do_not_mislead_it(seed):
    rng = default_rng([seed, 1])
    spoilt = lambda x: bowl(x) + rng.choice([0, 100, math.nan], p=[0.7, 0.05, 0.25])  # noqa: E731
    assert bowl(run(spoilt, SQUARE, 1, seed, budget=200).x) < 0.3


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from([(0, 1), (2, 2), INT(0, 2), SYM(["a", "b"]), NUM(0, 1)]), min_size=1, max_size=3
    ),
    st.lists(
        st.sampled_from([0, 1, -2.5, 1e-310, 1.7e308, -1.7e308, math.nan, math.inf]), min_size=1, max_size=7
    ),
    st.sampled_from([1, 5]),
)
def test_whatever_f_returns_the_budget_is_spent_and_fun_lies_among_the_values_at_x(columns, script, batch):
    space, f = dict(zip("abc", columns, strict=False)), lambda x, trial: script[trial % len(script)]
    result = minimize(f, space, noisy=True, budget=30, batch=batch, seed=0)
    values = [e.fun for e in result.history if e.x == result.x and e.feasible]
    assert result.nfev == 30 and all(cell == cell for e in result.history for cell in e.x.values())
    assert min(values) <= result.fun <= max(values) if result.success else result.reason == "failed"
