"""The default method on continuous spaces. No optimum here lies at the centre, where it starts."""

import math
import tracemalloc

import numpy as np
import pytest

import hillc
from lualike import NUM, Search, minimize
from lualike.methods.auto.continuous import Race
from lualike.methods.auto.local.trust import Trust
from lualike.methods.auto.wide.screen import Screen
from lualike.problems import ellipsoid, rastrigin, rosenbrock, sphere

SEEDS = range(3)


def box(d):
    return [(-5, 5)] * d


def moved(problem, d, seed, turn=False):
    """The problem with its origin at a random place, and perhaps turned so that its columns interact."""
    rng = np.random.default_rng(seed)
    centre = rng.uniform(-3, 3, d)
    axes = np.linalg.qr(rng.normal(size=(d, d)))[0] if turn else np.eye(d)
    return lambda x: problem((x - centre) @ axes)


def reaches(f, space, target, budget, seed, **options):
    return minimize(f, space, target=target, budget=budget, seed=seed, **options).reason == "target"


@pytest.mark.parametrize("seed", SEEDS)
class TestEachPartSolvesItsKindOfProblem:
    def test_a_descent_crosses_a_turned_narrow_valley(self, seed):
        assert reaches(moved(ellipsoid, 10, seed, turn=True), box(10), 1e-8, 500, seed)

    def test_a_descent_slides_along_a_bound(self, seed):
        assert reaches(lambda x: x[0] + 5 + rosenbrock(x[1:]), box(4), 1e-8, 500, seed)

    def test_a_descent_works_with_too_many_columns_for_a_matrix(self, seed):
        bowl = moved(lambda x: sphere(x * np.linspace(1, 5, 60)), 60, seed, turn=True)
        assert reaches(bowl, box(60), 1e-8, 5000, seed)

    def test_the_sweep_passes_thousands_of_local_minima(self, seed):
        assert reaches(moved(rastrigin, 6, seed), box(6), 1e-6, 1500, seed)

    def test_the_screened_gaussian_sees_through_noise(self, seed):
        bowl, rng = moved(sphere, 5, seed), np.random.default_rng(seed)
        result = minimize(lambda x: bowl(x) * rng.lognormal(0, 0.1), box(5), budget=450, seed=seed)
        assert bowl(result.x) < 1e-8

    def test_the_screened_gaussian_descends_a_staircase(self, seed):
        bowl = moved(sphere, 5, seed)
        assert reaches(lambda x: round(bowl(x), 3), box(5), 0, 200, seed)

    def test_restarts_find_a_small_island_among_failures(self, seed):
        assert reaches(
            lambda x: sphere(x - 3.5) if sphere(x - 3.5) < 1 else math.nan, box(2), 1e-8, 3000, seed
        )

    def test_a_vectorized_objective_gets_whole_batches(self, seed):
        sizes = []
        assert reaches(
            lambda x: sizes.append(len(x)) or rosenbrock(x), box(4), 1e-8, 4000, seed, vectorized=True
        )
        assert np.mean(sizes) > 7  # a gradient has four points, and a line search sixteen


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_the_size_of_the_costs_does_not_matter_even_beside_a_huge_penalty(scale):
    def f(x):
        return scale * sphere(x - 1.2) if x[0] > 0.5 else 1e308

    assert reaches(f, box(3), scale * 1e-7, 400, 0)


def test_bounds_a_million_times_too_wide_still_work():
    assert reaches(rosenbrock, [(-1e6, 1e6)] * 2, 1e-8, 500, 0)


def test_an_optimum_far_from_the_guess_is_found_and_one_at_infinity_diverges():
    assert reaches(lambda x: sphere(x - 1e6), [NUM(0, 1)] * 3, 1e-6, 200, 0)
    assert minimize(hillc.f, hillc.MODEL(), seed=0).reason == "diverged"


@pytest.mark.parametrize("batch", [1, 4])
def test_a_corner_is_evaluated_once(batch):
    result = minimize(np.sum, [(0, 1)] * 2, budget=200, seed=0, batch=batch, noisy=False)
    assert np.count_nonzero(result.costs == 0) == 1


@pytest.mark.parametrize("batch", [1, 8])
@pytest.mark.parametrize("f", [np.sum, lambda x: sphere(x - 1.3)], ids=["corner", "bowl"])
def test_descents_that_end_in_the_same_place_do_not_pay_for_it_again(f, batch):
    result = minimize(f, box(3), budget=400, seed=0, batch=batch, noisy=False)
    assert len({seen.x.tobytes() for seen in result.history}) == 400


@pytest.mark.parametrize("batch", [2, 7, 32])
def test_it_asks_in_multiples_of_the_batch(batch):
    search, f = Search(box(3), seed=0, batch=batch), moved(rastrigin, 3, 0)
    for _ in range(100):
        points = search.ask()
        assert points and len(points) % batch == 0
        search.tell(points, [f(x) for x in points])


def test_a_longer_run_extends_a_shorter_one():
    f = moved(rastrigin, 3, 0, turn=True)
    short, long = (minimize(f, box(3), budget=budget, seed=1) for budget in (137, 600))
    assert short.history == long.history[:137]


@pytest.mark.parametrize("after", [0, 100])
def test_it_descends_from_a_told_point_that_is_the_best_so_far(after):
    def needle(x):
        return min(sphere(x - 4) * 1e4 - 10, sphere(x + 1))

    search, tip = Search(box(3), seed=0), np.full(3, 4.01)
    if after:
        search.run(needle, budget=after)
    search.tell([tip], [needle(tip)])
    result = search.run(needle, budget=after + 80)
    assert result.fun == pytest.approx(-10, abs=1e-6)
    assert sum((item.x == tip).all() for item in result.history) == 1


def test_memory_is_linear_in_the_columns():
    tracemalloc.start()
    minimize(lambda x: sphere(x - 1), box(4000), budget=4200, seed=0, keep_history=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 8 / 2  # half of one d x d matrix


def test_ties_widen_a_trust_region_but_not_for_ever():
    trust = Trust(d=3)
    factors = [trust.after(share=0, length=1, near=3) for _ in range(8)]
    assert min(factors[:6]) > 1 > max(factors[6:])


def test_the_screen_sits_out_while_it_cannot_rank_the_points(monkeypatch):
    fits, refit = [], Screen.refit
    monkeypatch.setattr(Screen, "refit", lambda *args: fits.append(1) or refit(*args))
    monkeypatch.setattr(Race, "share", lambda self, leads: 0)
    minimize(lambda x: math.sin(1e9 * x.sum()), box(8), budget=1000, seed=0)
    assert 5 < len(fits) < 40  # of about 80 generations
