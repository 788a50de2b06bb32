"""Tsallis's q-exponential gives soft weights, whose heavy tail sometimes escapes a decoy."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lualike import CEM, DATA, NUM, minimize, q_exp, q_weights
from lualike.problems import DECOY_MINIMUM, DECOY_TRAP, decoy


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=20), st.floats(0.1, 10))
def test_q_of_1_is_boltzmann(costs, temperature):
    boltzmann = np.exp(-(np.array(costs) - min(costs)) / temperature)
    assert q_weights(1, temperature)(costs) == pytest.approx(boltzmann / boltzmann.sum())


@given(st.floats(-20, 0), st.sampled_from([1.5, 2, 2.5, 4]))
def test_q_exp_follows_its_formula(u, q):
    assert q_exp(u, q) == pytest.approx((1 + (1 - q) * u) ** (1 / (1 - q)))


@given(st.floats(-20, 20), st.floats(-1e-12, 1e-12))
def test_q_exp_stays_accurate_next_to_q_of_1(u, gap):
    assert q_exp(u, 1 + gap) == pytest.approx(math.exp(u), rel=1e-9)


def test_q_exp_is_cut_off_below_q_of_1_and_has_a_pole_above_it():
    assert list(q_exp([-3, -2, 0], 0.5)) == [0, 0, 1]
    assert list(q_exp([0, 1, 2], 2)) == [1, math.inf, math.inf]


def test_a_larger_q_gives_a_poor_point_more_weight():
    poor = [q_weights(q, 1)([0, 10])[1] for q in (1, 1.5, 2.5, 4)]
    assert poor == sorted(poor) and poor[0] < 1e-4 and poor[2] > 0.1


@pytest.mark.parametrize("options", [{"q": math.nan}, {"temperature": 0}, {"temperature": -1}])
def test_a_rule_that_makes_no_sense_is_refused(options):
    with pytest.raises(ValueError, match="must be"):
        q_weights(**options)


def test_the_decoy_landscape_has_a_deep_well_and_a_shallower_trap():
    assert decoy([DECOY_MINIMUM, DECOY_TRAP]) == pytest.approx([-2.6261, -2.2268], abs=1e-4)


@cache
def decoy_run(q, seed):
    """The best value, and the model's last mean."""
    method = CEM(n=120, weights=q_weights(q, 0.5), alpha=1, min_spread=1e-3 / 2.3)
    result = minimize(decoy, [NUM(-2, 2.3)] * 2, method=method, budget=120 * 48, vectorized=True, seed=seed)
    return result.fun, [col.mu for col in result.model.cols]


@pytest.mark.parametrize("q", [0.5, 1, 1.5, 2.5])
def test_each_generation_is_fitted_with_the_weights_of_its_own_q(q):
    steps = CEM(n=120, weights=q_weights(q, 0.5), alpha=1)(DATA([NUM(-2, 2.3)] * 2), np.random.default_rng(0))
    rows, _ = next(steps)
    u = -(decoy(rows) - decoy(rows).min()) / 0.5
    weights = np.exp(u) if q == 1 else np.maximum(0, 1 + (1 - q) * u) ** (1 / (1 - q))
    _, model = steps.send(decoy(rows))
    assert [col.mu for col in model.cols] == pytest.approx(np.average(rows, axis=0, weights=weights))


@pytest.mark.parametrize(("q", "rate"), [(1, 0.57), (2.5, 0.62)])
def test_either_q_ends_in_the_deep_well_a_little_over_half_the_time(q, rate):
    """The rates are those of a direct NumPy implementation over 1000 seeds."""
    runs, escapes = 400, 0
    for seed in range(runs):
        _, mean = decoy_run(q, seed)
        escapes += math.dist(mean, DECOY_MINIMUM) < math.dist(mean, DECOY_TRAP)
    error = math.sqrt(rate * (1 - rate) * (1 / runs + 1 / 1000))
    assert escapes / runs == pytest.approx(rate, abs=3 * error)


def test_a_heavy_tail_finds_a_point_below_the_decoy_far_more_often():
    """The rates are near 62% and 94%. Their gap over 100 seeds has a standard error of 5 points."""
    light, heavy = (sum(decoy_run(q, seed)[0] < -2.23 for seed in range(100)) for q in (1, 2.5))
    assert heavy - light > 16
