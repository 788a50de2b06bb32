"""`scipy_method` gives no wrong answer, and calls no unfinished search a success."""

import json
import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from drive import Spy, sphere
from scipy import optimize

from lualike import read_journal, scipy_method

DATA = Path(__file__).parent
each_seed = pytest.mark.parametrize("seed", range(3))


def solve(f, x0, bounds=None, keywords=(), **options):
    return optimize.minimize(f, x0, method=scipy_method, bounds=bounds, options=options, **dict(keywords))


def shifted(x):
    return sphere(x - 1)


@each_seed
@pytest.mark.parametrize("bounds", [None, [(0, None), (1e-15, None)]])
def test_a_tiny_time_constant_is_fitted(bounds, seed):
    t = np.linspace(0, 5e-6, 30)

    def curve(a, c):
        with np.errstate(all="ignore"):
            return a * (1 - np.exp(-t / (1000 * c)))

    result = solve(lambda x: sphere(curve(*x) - curve(3.3, 1.2e-9)), [3, 1e-9], bounds, seed=seed, budget=64)
    assert result.x == pytest.approx([3.3, 1.2e-9], rel=1e-4, abs=0)


@pytest.mark.parametrize("method", ["auto", "ras"])
def test_a_tiny_negative_variable_is_searched_at_its_own_scale(method):
    f = Spy(lambda x: (x[0] / 1e-19 + 1.6) ** 2 + (x[1] / 1e6 - 3) ** 2)
    result = solve(f, [-1e-19, 1e6], seed=0, budget=200, method=method)
    assert result.fun < 1e-2 and max(abs(x[0]) for x in f.points) < 1e-16


@pytest.mark.parametrize("nearly_zero", [1e-5, -1e-17, 1e-200])
def test_a_start_that_only_stands_for_zero_does_not_confine_the_search(nearly_zero, tmp_path):
    f, journal = Spy(shifted), tmp_path / "run.jsonl"
    plain = solve(f, [nearly_zero, 3], seed=0, budget=50)
    assert plain.fun < 1e-8 and plain.nfev == len(f.points) == 50
    first, again = (solve(f, [nearly_zero, 3], budget=50, journal=journal, seed=0) for _ in range(2))
    assert first.fun == again.fun < 1e-8 and again.nfev == len(f.points) - 50 == 50


@each_seed
@pytest.mark.parametrize("limit", [{"maxiter": 2}, {"maxfev": 40}, {"budget": 300, "method": "random"}])
def test_a_search_that_a_limit_cut_short_is_no_success(limit, seed):
    result = solve(optimize.rosen, [-1.2, 1], seed=seed, **limit)
    assert (result.success, result.status) == (False, 1) and "before" in result.message


def test_running_out_of_time_is_no_success():
    result = solve(optimize.rosen, np.zeros(30), seconds=0.02)
    assert (result.success, result.reason) == (False, "seconds")


@pytest.mark.parametrize("scale", [1e-12, 1e9])
def test_success_does_not_depend_on_the_units_of_f(scale):
    short, long = (solve(lambda x: scale * optimize.rosen(x), [-1.2, 1], seed=0, budget=n) for n in (50, 350))
    assert not short.success and long.success and long.x == pytest.approx([1, 1], abs=1e-3)


@each_seed
@pytest.mark.parametrize("f", [shifted, sum, lambda x: shifted(x + [2, 0]), lambda x: sum(np.cosh(x - 1))])
def test_a_search_that_has_settled_succeeds_at_its_budget(f, seed):
    result = solve(f, [3, 3], [(0, None), (-5, 5)], seed=seed, budget=80)
    best = optimize.minimize(f, [3, 3], bounds=[(0, None), (-5, 5)]).fun
    assert result.success and result.reason == "budget" and result.fun < best + 1e-6


@each_seed
def test_a_start_that_is_the_minimum_succeeds_even_beside_a_fixed_variable(seed):
    result = solve(shifted, [1, 1, 5], [(None, None), (0, None), (5, 5)], seed=seed, budget=30)
    assert result.success and result.x.tolist() == [1, 1, 5]


@pytest.mark.parametrize("limit", [{"maxiter": 10**6}, {"maxfev": math.inf}, {"maxiter": math.inf}])
def test_a_high_limit_lets_a_search_go_on_for_as_long_as_it_gains(limit):
    f = Spy(lambda x: max(2500 - len(f.points), 0))
    result = solve(f, [3], method="random", seed=0, **limit)
    assert (result.fun, result.reason, result.nfev) == (0, "converged", 3500)


def test_an_unlimited_search_that_never_works_ends():
    assert solve(lambda x: math.nan, [3], method="random", maxfev=math.inf).status == 3


def test_workers_may_be_a_map_which_gets_whole_batches():
    sizes = []

    def map_like(function, items):
        sizes.append(len(items))
        return pool.map(function, items)

    with ThreadPoolExecutor(4) as pool:
        result = solve(shifted, [3, 3], workers=map_like, batch=4, budget=62, seed=0)
    assert result.fun < 1e-6 and sum(sizes) == 62 and np.median(sizes) == 4
    assert solve(shifted, [3, 3], workers=map, batch=4, budget=62, seed=0).x.tolist() == result.x.tolist()


def test_an_error_in_f_or_in_the_map_is_raised():
    with pytest.raises(ZeroDivisionError):
        solve(lambda x: 1 // 0, [3], workers=map)
    with pytest.raises(KeyError, match="no pool"):
        solve(sphere, [3], workers=lambda function, items: {}["no pool"])


def test_workers_may_be_minus_one_with_args_and_constraints():
    keywords = {"args": (1,), "constraints": {"type": "ineq", "fun": lambda x: x[0]}}
    result = solve(lambda x, up: x[0] + up, [3], keywords=keywords, workers=-1, budget=4)
    assert result.nfev == 4 and result.fun == result.x[0] + 1


@pytest.mark.parametrize("method", ["auto", "cem"])
@pytest.mark.parametrize("bounds", [[(0, None), (0.01, None)], [(None, -2), (-9, 9)]])
def test_a_journal_holds_the_points_that_f_saw(bounds, method, tmp_path):
    f, journal = Spy(), tmp_path / "run.jsonl"
    for budget in 30, 60:
        solve(f, [-3, 0.02], bounds, journal=journal, budget=budget, seed=0, method=method)
    assert [item.x.tolist() for item in read_journal(journal).history] == [x.tolist() for x in f.points]


def test_a_journal_resumes_within_a_tighter_bound(tmp_path):
    for low, budget in (0, 20), (1, 50):
        result = solve(
            sphere, [3, 3], [(low, None)] * 2, journal=tmp_path / "run.jsonl", budget=budget, seed=0
        )
        assert result.x.tolist() == [low, low]


def old_journal(name, folder):
    """Release 0.1 wrote these, from (3, 3) with both variables at least 0."""
    return shutil.copy(DATA / f"folded-{name}.jsonl", folder)


@pytest.mark.parametrize("bounds", [[(0, None)] * 2, [(-1, None)] * 2, None])
def test_an_old_journal_whose_best_point_was_folded_is_refused_and_left_alone(bounds, tmp_path):
    journal = old_journal("near", tmp_path)
    with pytest.raises(ValueError, match="one-sided bound"):
        solve(lambda x: sphere(x - 0.01), [3, 3], bounds, journal=journal, budget=50)
    assert Path(journal).read_text() == (DATA / "folded-near.jsonl").read_text()


def test_an_old_journal_whose_best_point_is_true_resumes(tmp_path):
    journal = old_journal("far", tmp_path)
    recorded = min(json.loads(line).get("fun", math.inf) for line in Path(journal).read_text().splitlines())
    for budget in 50, 60:
        result = solve(shifted, [3, 3], [(0, None)] * 2, journal=journal, budget=budget)
        assert result.nfev == budget and result.fun == shifted(result.x) <= recorded


def test_a_journal_notices_another_f_behind_jac_true(tmp_path):
    options = {"keywords": {"jac": True}, "journal": tmp_path / "run.jsonl", "budget": 9}
    solve(lambda x: (sphere(x), 2 * x), [3, 3], **options)
    with pytest.raises(ValueError, match="not the one that wrote"):
        solve(lambda x: (sphere(x) + 1, 2 * x), [3, 3], **options)


@pytest.mark.parametrize("noisy", [None, True])
def test_a_noisy_f_gives_an_estimate_with_its_error_and_not_its_luckiest_value(noisy):
    rng = np.random.default_rng(0)
    f = Spy(lambda x: shifted(x) + 0.5 * rng.normal())
    result = solve(f, [3, 3], [(0, None), (-5, 5)], noisy=noisy, budget=150, seed=0)
    assert result.success and 0 < result.stderr < 0.45 and shifted(result.x) < 0.3
    assert (
        min(f.values)
        < shifted(result.x) - 3 * result.stderr
        < result.fun
        < shifted(result.x) + 3 * result.stderr
    )
    assert solve(shifted, [3, 3], budget=9).stderr == 0
