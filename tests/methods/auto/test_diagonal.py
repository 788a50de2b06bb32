"""The Gaussian for many columns: a scale that follows two points, and a spread for each column."""

import zlib

import numpy as np
import pytest

from lualike import NUM, minimize
from lualike.methods.auto.diagonal import POPULATION, Diagonal
from lualike.problems import ackley, sphere

D = 60


def evolved(f, sigma, generations, seed=0):
    model, rng = Diagonal(np.ones(D), sigma, POPULATION), np.random.default_rng(seed)
    for _ in range(generations):
        points = model.sample(rng)
        model.update(points[f(points).argsort()])
    return model


def test_two_points_of_a_generation_lie_on_the_line_of_the_last_move():
    model = evolved(sphere, 0.1, 1)
    ahead, behind = (model.sample(np.random.default_rng(1))[:2] - model.mean) / model.sd()
    move = model.mean - 1
    assert ahead == pytest.approx(-behind)
    assert ahead == pytest.approx(move / np.linalg.norm(move) * np.sqrt(D))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sigma", [1e-4, 10])
def test_a_scale_that_is_far_off_is_soon_mended(sigma, seed):
    assert sphere(evolved(sphere, sigma, 400, seed).mean) < 1e-3 * D


@pytest.mark.parametrize("seed", range(3))
def test_steep_columns_get_narrow_spreads(seed):
    slopes = np.repeat([1, 100], D // 2)
    gentle, steep = evolved(lambda x: abs(x) @ slopes, 0.3, 500, seed).sd().reshape(2, -1)
    assert np.median(gentle) > 6 * np.median(steep)


def test_the_mean_stays_within_bounds_that_it_is_pressed_against():
    model, rng = Diagonal(np.zeros(D), 0.3, POPULATION), np.random.default_rng(0)
    for _ in range(100):
        points = np.minimum(model.sample(rng), 1)
        model.update(points[np.argsort(-points.sum(axis=1))])
        assert model.mean.max() <= 1
    assert np.median(model.mean) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_default_passes_the_ripples_of_many_columns(seed):
    centre = np.random.default_rng(seed).normal(0, 5, 120)
    result = minimize(lambda x: ackley(x - centre), [NUM(0, 5)] * 120, budget=4000, seed=seed)
    assert result.fun < 5


def test_failures_that_strike_at_random_do_not_mislead_it():
    def f(x):
        return np.nan if zlib.crc32(x.tobytes()) % 3 == 0 else np.rint(5 * abs(x - 1.3)).sum()

    assert np.median([minimize(f, [(-5, 5)] * 70, budget=5000, seed=seed).fun for seed in range(3)]) < 30
