"""`ask(n)`, trial numbers, and points that come back changed, late, twice or from elsewhere."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from drive import SMALL_CEM, SQUARE, Spy, every_method, sphere

from lualike import INT, REAL, SYM, Search, minimize, read_journal

OVEN = {"heat": (50, 100), "acid": (0.1, 0.9)}
ROUNDINGS = {
    "%.15g": lambda v: float(f"{v:.15g}"),
    "float32": lambda v: float(np.float32(v)),
    "%.3g": lambda v: float(f"{v:.3g}"),
    "dial": lambda v: 2.5 * round(v / 2.5) if v > 1 else round(0.05 * round(v / 0.05), 2),
}


def bake(p):
    return (p["heat"] - 71) ** 2 + 900 * (p["acid"] - 0.33) ** 2


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize(("method", "batch"), [("auto", 1), ("auto", 6), (SMALL_CEM, 1)])
@pytest.mark.parametrize("singly", [False, True])
def test_a_rounded_point_settles_the_one_that_was_asked_and_is_recorded_as_told(
    rounding, method, batch, singly
):
    search, told = Search(OVEN, method=method, batch=batch, seed=0), []
    while len(told) < 30:
        points = [{name: ROUNDINGS[rounding](v) for name, v in p.items()} for p in search.ask()]
        for some in [[p] for p in points] if singly else [points]:
            search.tell(some, list(map(bake, some)))
        told += points
        assert search.waiting == {}
    assert [item.x for item in search.result.history] == told and search.result.fun < 40


def test_rounded_points_settle_in_any_order_and_in_a_new_process(tmp_path):
    asked = Search(OVEN, batch=6, seed=0, journal=tmp_path / "j").ask()
    points = [{name: round(v, 3) for name, v in p.items()} for p in asked]
    for k in 4, 0, 5, 2, 1, 3:
        Search(OVEN, journal=tmp_path / "j").tell(points[k], bake(points[k]))
    assert [item.x for item in read_journal(tmp_path / "j").history] == points


@pytest.mark.parametrize("move", [lambda v: 25.0 * round(v / 25), lambda v: v + 7 + np.random.rand()])
def test_a_loop_whose_points_come_back_too_far_off_is_stopped_with_the_cause(move):
    search = Search([(0, 100)], seed=0, start=[60])
    with pytest.raises(ValueError, match="trials=list"):
        for _ in range(3):
            search.tell([[move(x[0])] for x in search.ask()], [1])
    search.tell([[50]], [1], trials=list(search.waiting))
    assert search.waiting == {}


@every_method
def test_ask_n_gives_new_points_whatever_is_waiting(method):
    search = Search(SQUARE, method=method, seed=0)
    points = [*search.ask(3), *search.ask(1), *search.ask(120)]
    assert len({tuple(x) for x in points}) == 124 and list(search.waiting) == list(range(124))
    assert np.array_equal(list(search.waiting.values()), points) and np.array_equal(search.ask(), points)
    search.tell(points[::-1], list(map(sphere, points[::-1])))
    assert search.run(sphere, budget=150).nfev == 150


def test_trials_settle_with_the_points_as_they_were_measured():
    search = Search(SQUARE, seed=0)
    search.ask(3)
    search.tell([[4, 4], [9, 0], [1, 1]], [32, -1, 2], trials=[2, 0, None])
    assert list(search.waiting) == [1] and search.result.x.tolist() == [1, 1]
    assert [(item.trial, item.x.tolist()) for item in search.result.history] == [
        (0, [9, 0]),
        (2, [4, 4]),
        (3, [1, 1]),
    ]
    search.tell([[4, 4], [9, 0], [1, 1]], [32, -1, 2], trials=[2, 0, None])
    assert search.result.nfev == 3 and len(search.ask(2)) == 2


@pytest.mark.parametrize(
    ("trials", "message"),
    [([1, 7], "7 was never"), ([1, 1], "1 is told twice"), ([1, 0], "0 is not waiting"), ([1], "as many")]
    + [([1, 1.5], "whole number")],
)
def test_trial_numbers_that_cannot_be_right_are_refused_and_change_nothing(trials, message):
    search = Search(SQUARE, seed=0)
    search.tell(search.ask(3)[0], 5)
    with pytest.raises(ValueError, match=message):
        search.tell([[1, 1], [2, 2]], [2, 8], trials=trials)
    assert list(search.waiting) == [1, 2] and search.result.nfev == 1


@pytest.mark.parametrize("batch", [6, 100])
def test_a_prior_measurement_in_a_new_process_leaves_the_batch_waiting(tmp_path, batch):
    def reopened():
        return Search(
            OVEN, batch=batch, seed=0, method="auto" if batch == 6 else "cem", journal=tmp_path / "j"
        )

    points = reopened().ask()
    reopened().tell({"heat": 99.5, "acid": 0.115}, 3)
    reopened().tell(points[1], 4)
    assert reopened().ask() == [points[0], *points[2:]]


def test_a_script_that_tells_the_same_old_trials_on_each_run_counts_them_once(tmp_path):
    for budget in 10, 10, 20:
        search = Search(SQUARE, method=SMALL_CEM, seed=0, journal=tmp_path / "j")
        search.tell([[1, 1], [1, 1], [2, 0], [9, 9]], [2, 2, None, 0])  # the first two are replicates
        result = search.run(sphere, budget=budget)
        search.tell(result.history)
    assert search.result.nfev == 20 and search.result.costs.tolist().count(2) == 2


def test_tell_takes_a_history_or_a_dataframe():
    def f(p):
        return {"loss": p["x"] + p["n"], "ms": 2.0} if p["n"] else 1 / 0

    space = {"x": (0, 1), "n": INT(0, 3), "k": SYM(["a", None])}
    old = minimize(f, space, goal="loss", method="random", budget=20, seed=0, catch=ZeroDivisionError)
    frame = pd.DataFrame(old.table())
    for told in (old.history,), (frame,), (frame[["k", "n", "x"]], frame[["loss", "ms"]]):
        search = Search(space, goal="loss")
        search.tell(*told)
        new = search.result
        assert (new.x, new.measures, new.nfev, new.nfail) == (old.x, old.measures, 20, old.nfail)
    plain, search = minimize(sphere, SQUARE, budget=5), Search(SQUARE)
    search.tell(pd.DataFrame(plain.table()))
    assert search.result.history == plain.history


def test_a_point_outside_the_space_is_kept_and_is_never_the_answer(tmp_path):
    search = Search({"x": (0, 0.1), "n": INT(1, 3), "s": REAL(0.5, 0.7, step=0.01)}, journal=tmp_path / "j")
    inside = {"x": 0.1, "n": 1, "s": 0.62}
    outside = [inside | {"x": 0.11}, inside | {"n": 0}, inside | {"s": 0.625}]
    search.tell([*outside, {name: np.float32(v) for name, v in inside.items()}], [-1, -2, -3, 5])
    for result in search.result, read_journal(tmp_path / "j"):
        assert (result.x, result.fun) == (inside, 5) and "never the answer: trials 0, 1, 2" in repr(result)
        assert [item.x for item in result.history[:3]] == outside
    assert search.run(lambda p: 1, budget=9).fun == 1


@every_method
def test_several_starts_are_evaluated_first_and_once(method):
    starts = [[4, 4], [1, 0], [4, 4], [-2, 3]]
    minimize(f := Spy(), SQUARE, start=starts, method=method, budget=5, seed=0)
    assert [x.tolist() for x in f.points[:3]] == [[4, 4], [1, 0], [-2, 3]]
    assert minimize(bake, OVEN, start=[{"heat": 71, "acid": 0.33}], method=method, budget=1).fun == 0


def test_a_search_that_has_begun_points_to_the_journal_when_it_is_pickled():
    search = Search(SQUARE, seed=0)
    search.ask()
    with pytest.raises(TypeError, match="journal="):
        pickle.dumps(search)


def test_seeds_whose_words_once_ran_together_give_different_searches():
    seeds = [7, -7, 2**32 + 7, -(2**32) - 7, 2**64 + 7, 2**64 + 2**32 + 7]
    assert len({minimize(sphere, SQUARE, method="cem", budget=1, seed=seed).fun for seed in seeds}) == 6


@pytest.mark.parametrize("method", ["auto", "random"])
def test_a_huge_batch_with_a_small_budget_makes_no_huge_batch(method):
    search = Search(SQUARE, method=method, batch=25_000_000)
    assert search.run(sphere, budget=10).nfev == 10 and len(search.ask()) < 110_000


def test_tol_stops_once_100_evaluations_a_column_have_gained_no_more():
    result = minimize(sphere, SQUARE, tol=1e-3, method="ras", seed=0)
    best = np.minimum.accumulate(result.costs)
    assert result.reason == "converged" and best[-201] - best[-1] <= 1e-3 and best[-202] > best[-201]
    assert minimize(sphere, SQUARE, tol=1e-9, method="ras", seed=0).nfev > result.nfev


def test_a_printed_result_says_when_its_best_was_found_and_what_is_wrong_with_it():
    options = {"start": [0, 0], "method": "random", "budget": 100, "seed": 0}
    text = repr(minimize(lambda x: math.nan if x.any() else 1, SQUARE, **options))
    assert (
        "(at trial 0)" in text
        and "99% of the evaluations failed" in text
        and "nothing beat the start" in text
    )
    assert minimize(lambda x: sphere(x - 2), SQUARE, **options).remarks == []
