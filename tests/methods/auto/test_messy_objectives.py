"""The default method where values are rounded, evaluations fail, and ranges say little about scale."""

import math

import numpy as np
import pytest
from bench import controllers

from lualike import NUM, Search, minimize
from lualike.problems import rosenbrock, sphere

pytestmark = pytest.mark.parametrize("seed", range(3))


def reaches(f, space, target, budget, seed, **options):
    return minimize(f, space, target=target, budget=budget, seed=seed, **options).reason == "target"


def six_digits(value):
    return float(f"{value:.6g}")


@pytest.mark.parametrize(("d", "radius"), [(10, 0.1), (3, 0.04)])
def test_a_start_on_a_small_island_leads_to_its_bottom(d, radius, seed):
    def f(x):
        return six_digits(1 + 100 * sphere(x - 0.52)) if sphere(x - 0.5) < radius**2 else math.inf

    assert reaches(f, [(0, 1)] * d, 1, 200, seed, start=[0.5] * d)


def test_a_rare_working_region_is_found_as_soon_as_by_chance_and_then_finished(seed):
    def f(x):
        """One random point in 98 works."""
        return math.nan if (x > -1).any() else sphere(x + 3)

    runs = [minimize(f, [(-5, 5)] * 5, target=1e-8, budget=700, seed=3 * k + seed) for k in range(4)]
    assert all(run.reason == "target" for run in runs)
    assert np.mean([np.isfinite(run.costs).argmax() for run in runs]) < 200


def test_two_thresholds_that_make_it_fail_meet_in_a_corner(seed):
    def f(x):
        return sphere(x - 0.3) if x[:2].min() >= 1.3 else math.nan

    assert reaches(f, [(-5, 5)] * 4, 2 + 1e-5, 500, seed, start=[3, 4, -2, 1])


def test_it_narrows_onto_a_wall_as_bisection_would(seed):
    assert reaches(lambda x: (x[0] - 2) ** 2 if x[0] >= 3 else math.inf, [(-50, 50)], 1 + 1e-8, 80, seed)


@pytest.mark.parametrize("normal", [[1, 0, 0], [0.6, 0.48, 0.64]], ids=["upright", "slanted"])
def test_it_slides_along_a_wall_to_the_minimum(normal, seed):
    def f(x):
        return sphere(x - 0.3) if (x - 0.3) @ normal >= 1 else math.nan

    assert reaches(f, [(-5, 5)] * 3, 1 + 1e-5, 400, seed)


@pytest.mark.parametrize("bounds", [(-1e7, 1e7), (-1e10, 1e10), (-2, 1e12)])
def test_bounds_far_too_wide_cost_little_beside_a_start(bounds, seed):
    assert reaches(rosenbrock, [bounds] * 2, 1e-10, 200, seed, start=[-1.2, 1])


@pytest.mark.parametrize(("well", "start"), [([3, -2], [2, -1]), ([0.7, 1], [0, 0])])
def test_a_well_beside_the_start_is_not_lost_in_a_wide_plateau(well, start, seed):
    assert reaches(
        lambda x: 1 - math.exp(-sphere(x - well)), [(-3000, 3000)] * 2, 1e-10, 80, seed, start=start
    )


@pytest.mark.parametrize("space", [[NUM(3, 3), NUM(1e-9, 1e-9)], [(0, 10), (0, 1)]], ids=["sized", "bounded"])
def test_a_curve_is_fitted_although_one_column_is_a_billionth(space, seed):
    def charge(a, c):
        return a * -np.expm1(-np.linspace(1e-7, 5e-6, 20) / (1000 * max(c, 1e-30)))

    assert reaches(
        lambda x: sphere(charge(*x) - charge(3.3, 1.2e-9)), space, 1e-10, 90, seed, start=[3, 1e-9]
    )


@pytest.mark.parametrize("rounded", [six_digits, np.float32])
@pytest.mark.parametrize("d", [4, 60])
def test_rounded_values_take_little_longer_than_exact_ones(rounded, d, seed):
    def bowl(x):
        return 1 + sphere(np.log(1 + np.exp(x - np.linspace(-2, 2, d))) - 1)

    def needed(f):
        return minimize(f, [(-5, 5)] * d, start=[0.0] * d, target=1.001, budget=60 * d, seed=seed).nfev

    assert needed(lambda x: float(rounded(bowl(x)))) <= 1.5 * needed(bowl) < 60 * d


def test_a_neural_controller_swings_up_a_pendulum(seed):
    assert controllers.needed(controllers.ours(), "pendulum-100", seed) <= 3000


@pytest.mark.parametrize("start", [None, [75, 2]])
def test_early_batches_are_worth_running_in_a_laboratory(start, seed):
    search, seen = Search([(50, 100), (0, 5)], batch=6, seed=seed, start=start, noisy=False), []
    for _ in range(2):
        points = search.ask()
        assert len(points) == 6
        seen += [x / [50, 5] for x in points]
        search.tell(points, [math.cosh((t - 83) / 9) + abs(p - 1.2) ** 1.5 for t, p in points])
    assert min(math.dist(a, b) for i, a in enumerate(seen) for b in seen[:i]) > 0.01
