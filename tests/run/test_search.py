"""What `Search`, `minimize` and `Result` promise when nothing goes wrong."""

import copy
import math
import pickle
import sys
import threading

import numpy as np
import pytest
from drive import SMALL_CEM, SQUARE, Spy, by_ask_and_tell, by_run, every_method, sphere

from lualike import CEM, DATA, INT, NUM, REAL, SYM, Restart, Search, maximize, minimize, samples
from lualike.run import limits

MIXED = {"lr": REAL(1e-5, 0.1, log=True), "depth": INT(1, 12), "kernel": SYM(["rbf", None, ("a", 1)])}


@every_method
def test_every_interface_gives_the_same_history(method):
    options = {"method": method, "seed": 3, "start": [1, 2]}
    history = minimize(sphere, SQUARE, budget=230, **options).history
    assert history[0].x.tolist() == [1, 2]
    assert by_run(sphere, SQUARE, 230, **options).history == history
    assert by_ask_and_tell(sphere, SQUARE, 230, **options).history == history


@every_method
def test_maximize_is_minimize_in_the_users_sign(method):
    low = minimize(sphere, SQUARE, method=method, seed=0, budget=120)
    high = maximize(lambda x: -sphere(x), SQUARE, method=method, seed=0, budget=120)
    assert (high.fun, high.direction, low.direction) == (-low.fun, "max", "min")
    assert high.costs.tolist() == (-low.costs).tolist()
    assert [item.fun for item in high.improvements] == [-item.fun for item in low.improvements]


def test_a_point_is_a_dict_an_array_or_a_list():
    named = Search(MIXED).ask()[0]
    assert list(named) == list(MIXED) and (type(named["lr"]), type(named["depth"])) == (float, int)
    assert type(Search(list(MIXED.values())).ask()[0]) is list
    for space in [(0, 1), INT(1, 3)], np.array([[0, 1], [1, 3]]), DATA([NUM(0, 1), NUM(0, 1)]):
        point = Search(space).ask()[0]
        assert (point.dtype, point.shape) == (float, (2,))


def test_a_vectorized_f_takes_a_table_and_finds_what_a_plain_one_does():
    def f(x):
        return x["lr"] + x["depth"]

    options = {"method": "cem", "seed": 0, "budget": 300}
    table = minimize(f, MIXED, vectorized=True, keep_history=True, **options)
    assert table.history == minimize(f, MIXED, **options).history
    with pytest.raises(ValueError, match="named columns"):
        Search(list(MIXED.values()), vectorized=True)


def test_a_long_vectorized_run_keeps_costs_and_improvements_but_no_history():
    def f(xs):
        return np.where(xs[:, 1] > 4, np.nan, (xs**2).sum(axis=1))

    options = {"method": "random", "seed": 0, "budget": 80_000, "vectorized": True}
    lean, full = minimize(f, SQUARE, **options), minimize(f, SQUARE, keep_history=True, **options)
    assert lean.improvements == full.improvements and lean.improvements[-1].fun == np.nanmin(lean.costs)
    assert lean.nfail == np.isnan(lean.costs).sum() > 0 and len(lean.costs) == 80_000
    with pytest.raises(ValueError, match="keep_history=True"):
        _ = lean.history


def test_the_callers_model_is_never_changed_and_the_result_has_a_copy():
    model = DATA(copy.deepcopy(MIXED))
    result = minimize(lambda x: x["depth"], model, method="cem", budget=300)
    assert model == result.space == DATA(MIXED) and result.space.cols["lr"] is not model.cols["lr"]
    assert type(result.model) is DATA and result.model.cols["depth"].mu < 3
    assert minimize(sphere, SQUARE, budget=1).space == DATA([REAL(-5, 5), REAL(-3, 7)])


def test_the_default_budget_is_1000_a_free_column_and_each_bare_run_adds_that():
    space = [(0, 1), (2, 2)]
    assert minimize(sphere, space, method="random").nfev == 1000
    search = Search(space, method="random")
    assert [search.run(sphere).nfev for _ in range(2)] == [1000, 2000]


@every_method
def test_a_target_stops_at_the_first_value_that_is_good_enough(method):
    result = minimize(sphere, SQUARE, method=method, target=0.1, seed=0, noisy=False)
    assert result.reason == "target" and result.costs[-1] <= 0.1 < result.costs[:-1].min(initial=1)


def test_seconds_stop_inside_a_batch_and_lift_the_default_budget(monkeypatch):
    f = Spy()
    monkeypatch.setattr(limits, "monotonic", lambda: len(f.points))  # an evaluation takes a second
    result = minimize(f, [(0, 1)], method="random", seconds=1234)
    assert (result.reason, result.nfev) == ("seconds", 1234)


def test_a_callback_gets_a_snapshot_after_each_batch_and_may_stop_the_run():
    seen = []
    result = minimize(sphere, SQUARE, method=SMALL_CEM, callback=lambda r: seen.append(r) or r.nfev == 30)
    assert (result.reason, result.success) == ("callback", True)
    assert [(len(each.history), each.reason) for each in seen] == [(10, None), (20, None), (30, None)]


def test_a_drawn_seed_is_reported_and_any_int_is_a_seed():
    first = minimize(sphere, SQUARE, method="cem", budget=5)
    assert minimize(sphere, SQUARE, method="cem", budget=5, seed=first.seed).history == first.history
    seeds = [0, 1, -1, 2**100, np.int64(2)]
    assert len({minimize(sphere, SQUARE, method="cem", budget=1, seed=seed).fun for seed in seeds}) == 5


def test_ask_repeats_the_points_that_still_wait():
    search = Search(MIXED, method=SMALL_CEM)
    points = search.ask()
    search.tell([points[7], points[2]], [7, 2])
    early = search.result
    search.tell(points[0], 0)
    assert search.ask() == [point for i, point in enumerate(points) if i not in (0, 2, 7)]
    assert search.result.costs.tolist() == [0, 2, 7] and early.costs.tolist() == [2, 7]


def test_equal_points_each_take_one_cost():
    search = Search([INT(0, 1)], method=SMALL_CEM, seed=0)
    for point in search.ask():
        search.tell([point], [1])
    assert search.result.nfev == len(search.ask()) == 10


def test_telling_a_batch_a_point_at_a_time_takes_linear_work():
    def calls(n):
        search, events = Search(SQUARE, method=CEM(n=n)), []
        points = search.ask()
        sys.setprofile(lambda frame, event, arg: events.append(event))
        try:
            for point in points:
                search.tell(point, search.result.nfev)
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(400) < 4.4 * calls(100)


@every_method
def test_a_point_never_asked_is_a_prior_measurement(method):
    search = Search(SQUARE, method=method, seed=0)
    search.tell([[1, 1]], [2])
    waiting = search.ask()
    search.tell([[0, 0]], [-1])
    assert np.array_equal(search.ask(), waiting)
    f = Spy()
    result = search.run(f, budget=120)
    assert (result.x.tolist(), result.fun, len(f.points)) == ([0, 0], -1, 118)
    assert result.costs[[0, 1 + len(waiting)]].tolist() == [2, -1]


def test_a_start_that_was_told_is_not_evaluated_again():
    search = Search(SQUARE, method="ras", start=[1, 1])
    search.tell([1, 1], 2)
    assert search.ask()[0].tolist() != [1, 1]


def test_a_refused_tell_changes_nothing():
    search = Search(MIXED, method=SMALL_CEM)
    points = search.ask()
    slip = points[0] | {"kernel": "RBF"}
    for told in (points, [1] * 9), ([points[1], slip], [1, 1]), (points[:2], [1, "2"]), (points[0], [1]):
        with pytest.raises((ValueError, TypeError)):
            search.tell(*told)
    search.tell([], [])
    assert search.ask() == points and search.result.nfev == 0


def test_vectorized_ask_and_tell_trade_tables():
    search = Search(MIXED, method=SMALL_CEM, vectorized=True)
    table = search.ask()
    search.tell({name: cells[:4] for name, cells in table.items()}, table["lr"][:4])
    assert search.ask()["lr"].tolist() == table["lr"][4:].tolist()


@pytest.mark.parametrize(("returned", "reason"), [(None, "converged"), ("exhausted", "exhausted")])
def test_ask_is_empty_once_the_method_has_ended(returned, reason):
    def once(model, rng, batch):
        yield samples(model, 3, rng), threading.Lock()  # any object may stand as the model
        return returned

    search = Search(SQUARE, method=once)
    assert (search.run(sphere).reason, search.result.nfev, search.ask()) == (reason, 3, [])
    again = minimize(sphere, SQUARE, method=Restart(once), budget=10)
    assert (again.nfev, again.reason) == ((3, "exhausted") if returned else (10, "budget"))


def test_batch_is_fixed_at_the_first_ask():
    def hinted(model, rng, batch):
        while True:
            yield samples(model, batch, rng), model

    search = Search(SQUARE, method=hinted, batch=5)
    assert (len(search.ask()), len(Search(SQUARE, method=hinted).ask())) == (5, 1)


def test_a_result_prints_briefly_and_pickles():
    result = minimize(sphere, [(0, 1)] * 500, method="cem", budget=150)
    assert len(repr(result).splitlines()) < 10 and len(repr(result)) < 600
    again = pickle.loads(pickle.dumps(result))
    assert again.history == result.history and again.model == result.model
    assert math.isnan(Search(SQUARE).result.fun)


def test_a_printed_result_shows_the_error_that_was_caught():
    result = minimize(lambda x: x.typo, SQUARE, budget=3, catch=Exception)
    assert "AttributeError" in repr(result) and "caught" not in repr(minimize(sphere, SQUARE, budget=3))


def test_two_truth_values_are_not_taken_for_a_range():
    with pytest.raises(TypeError, match="SYM"):
        Search({"cache": [False, True]})


@pytest.mark.parametrize(
    "table",
    [
        {"s": "ab", "x": [0.5, 0.5]},
        {"s": ["a", "z"], "x": [0.5, 0.5]},
        {"s": ["a", "b"], "x": ["0.5", "0.5"]},
        {"s": ["a", "b"], "x": [0.5]},
        {"s": ["a", "b"], "x": [0.5, 0.5], "y": [0, 0]},
        [{"s": "a", "x": 0.5}, {"s": "a", "y": 0.5}],
        [["a", 0.5], ["b", 0.5]],
    ],
)
def test_points_that_only_resemble_what_ask_gives_are_refused(table):
    search = Search({"s": SYM(["a", "b"]), "x": (0, 1)})
    with pytest.raises(ValueError):
        search.tell(table, [1, 2])
    assert search.result.nfev == 0
